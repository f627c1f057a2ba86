//! Counts records on their way from the readers to the sink.

use std::path::Path;

use hashbrown::HashMap;

use super::hints::{self, TypeTally};
use super::ids::{self, Ids};
use super::linking::Linking;
use super::reading::{FileReading, Irregular, MentionType, Reading, Unlinked};
use crate::data::{Census, Fact, Index, Linker, Mention, Name, Sentence, Sink};
use crate::formats::scan::overlap;
use crate::formats::settings::Inputs;
use crate::{Error, Result};

/// Text in a batch for the sink: a few thousand sentences.
const BATCH_BYTES: usize = 1 << 18;
/// Sample records, and line numbers for each irregularity.
const SAMPLES: usize = 3;
/// Ids kept of each mention type, from which to guess how the KG would spell them.
const UNKNOWN_IDS: usize = 200;
/// The plain text from which the share of names that are not linked is estimated.
const SAMPLE_BYTES: usize = 400_000;
/// Mention types told apart; any further ones count as untyped.
const TYPES: usize = 64;

/// The distinct values in the columns of one file of facts.
#[derive(Default)]
pub(crate) struct Distinct {
    pub heads: usize,
    pub relations: usize,
    pub tails: usize,
}

pub(crate) struct Tally<'a> {
    sink: &'a mut (dyn Sink + Send),
    pub inputs: &'a Inputs,
    pub ids: Ids<'a>,
    pub reading: Reading,
    file: FileReading,
    pub distinct: Distinct,
    /// For each entity, the last file (counted from 1) that had it as a head, and as a tail.
    entities: HashMap<String, [u32; 2]>,
    /// For each relation, the last file that had it.
    relations: HashMap<String, u32>,
    types: Vec<TypeTally>,
    batch: Vec<Sentence>,
    batch_bytes: usize,
    kg_knows_a_name: bool,
    /// Kept only where there is plain text to link.
    pub linking: Option<Linking>,
    /// The first sentences that were linked by names, and their bytes.
    sample: (Vec<Sentence>, usize),
}

impl<'a> Tally<'a> {
    pub fn new(inputs: &'a Inputs, sink: &'a mut (dyn Sink + Send)) -> Result<Self> {
        Ok(Self {
            sink,
            inputs,
            ids: Ids::new(inputs)?,
            reading: Reading::default(),
            file: FileReading::default(),
            distinct: Distinct::default(),
            entities: HashMap::new(),
            relations: HashMap::new(),
            types: Vec::new(),
            batch: Vec::new(),
            batch_bytes: 0,
            kg_knows_a_name: false,
            linking: None,
            sample: Default::default(),
        })
    }

    /// Files what was counted since the last call under `path`.
    pub fn end_file(&mut self, path: &Path, format: &'static str) {
        let file = FileReading { path: path.display().to_string(), format, ..std::mem::take(&mut self.file) };
        self.reading.facts += file.facts;
        self.reading.names += file.names;
        self.reading.sentences += file.sentences;
        self.reading.files.push(file);
        self.distinct = Distinct::default();
    }

    pub fn fact(&mut self, fact: Fact) -> Result<()> {
        let file = self.reading.files.len() as u32 + 1;
        let is_new = |last: &mut u32| usize::from(std::mem::replace(last, file) != file);
        self.distinct.heads += is_new(&mut self.entities.entry_ref(&*fact.head).or_default()[0]);
        self.distinct.tails += is_new(&mut self.entities.entry_ref(&*fact.tail).or_default()[1]);
        self.distinct.relations += is_new(self.relations.entry_ref(&*fact.relation).or_default());
        self.file.facts += 1;
        self.linking.iter_mut().for_each(|linking| linking.fact(&fact));
        if self.reading.sample_facts.len() < SAMPLES {
            self.reading.sample_facts.push(fact.clone());
        }
        self.sink.fact(fact)
    }

    pub fn denial(&mut self, fact: Fact, line: u64) -> Result<()> {
        self.irregular("denied facts, left out of the KG", line);
        self.reading.denials += 1;
        self.sink.denial(fact)
    }

    /// Notes a fact that the sink already has, so that the corpus is checked against its entities.
    pub fn know(&mut self, fact: Fact) {
        self.linking.iter_mut().for_each(|linking| linking.fact(&fact));
        [&fact.head, &fact.tail].into_iter().for_each(|id| _ = self.entities.entry_ref(&**id).or_default());
        if self.reading.sample_facts.is_empty() {
            self.reading.sample_facts.push(fact);
        }
    }

    pub fn name(&mut self, name: Name) -> Result<()> {
        self.file.names += 1;
        self.kg_knows_a_name = self.kg_knows_a_name
            || name.id == name.name
            || self.entities.contains_key(&name.id)
            || self.is_relation(&name.id);
        self.linking.iter_mut().for_each(|linking| linking.names.push(name.clone()));
        self.sink.name(name)
    }

    pub fn is_relation(&self, id: &str) -> bool {
        self.relations.contains_key(id)
    }

    /// Names each relation that is an IRI by its last part, so that its hops have words. Any name read before wins.
    pub fn name_iri_relations(&mut self) -> Result<()> {
        let mut iris: Vec<_> = self.relations.keys().filter(|relation| relation.contains("://")).collect();
        iris.sort();
        iris.into_iter().try_for_each(|iri| self.sink.name(Name { id: iri.clone(), name: ids::words_of_iri(iri) }))
    }

    /// A linker for the entities' names, if there is plain text and there are names. Ids that serve as names are passed on.
    pub fn linker(&mut self) -> Result<Option<Linker>> {
        let Some(mut linking) = self.linking.take() else { return Ok(None) };
        // Wikidata labels all of its properties, whether or not a fact here has them.
        linking.names.retain(|name| !self.is_relation(&name.id) && !name.id.contains("/prop/direct/P"));
        for name in linking.ids_as_names() {
            linking.names.push(name.clone());
            self.sink.name(name)?;
        }
        let linker = linking.into_linker()?;
        self.reading.ambiguous_names.extend(linker.iter().flat_map(Linker::ambiguous_names));
        Ok(linker)
    }

    /// As [`sentences`](Self::sentences), for those that were linked by names.
    pub fn linked(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        let (sample, bytes) = &mut self.sample;
        for sentence in sentences.iter().filter(|sentence| sentence.text.len() < SAMPLE_BYTES) {
            if *bytes < SAMPLE_BYTES {
                *bytes += sentence.text.len();
                sample.push(sentence.clone());
            }
        }
        self.sentences(sentences)
    }

    /// Takes sentences, and passes them on once there are enough for a batch.
    pub fn sentences(&mut self, sentences: impl IntoIterator<Item = Sentence>) -> Result<()> {
        for mut sentence in sentences {
            if self.sentence(&mut sentence) {
                self.batch_bytes += sentence.text.len();
                self.batch.push(sentence);
            }
        }
        if self.batch_bytes >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Passes an index on, unless the settings would have given its sentences other mentions.
    pub fn index(&mut self, index: Index) -> Result<()> {
        if index.about.settings != self.ids.settings {
            let cause = "was indexed with other `id_prefixes`, `id_replacements`, `id_maps`, `skipped_types` or `known_only`; give the same here";
            return Err(Error::store(index.path(), cause));
        }
        self.file.sentences += index.about.sentences;
        self.reading.linked_sentences += index.about.linked_sentences;
        let Census { ids, kinds, mentions } = &index.census;
        for ((id, kind), &count) in ids.iter().zip(kinds.iter()).zip(&**mentions) {
            self.count_mentions(id, Some(kind).filter(|kind| !kind.is_empty()), count.into());
        }
        self.sink.index(index)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.batch_bytes = 0;
        let next = Vec::with_capacity(self.batch.len());
        let batch = std::mem::replace(&mut self.batch, next);
        if batch.is_empty() { Ok(()) } else { self.sink.sentences(batch) }
    }

    /// Respells and counts a sentence's mentions. False if the sentence is to be left out.
    pub fn sentence(&mut self, sentence: &mut Sentence) -> bool {
        self.ids.apply(&mut sentence.mentions);
        let (mut first_known, mut two_known) = (None, false);
        for mention in &sentence.mentions {
            if self.count_mentions(&mention.id, mention.kind.as_deref(), 1) {
                two_known |= *first_known.get_or_insert(&mention.id) != &mention.id;
            }
        }
        if self.inputs.known_only && !two_known && !self.entities.is_empty() {
            self.count_irregular("sentences left out for not mentioning two of the KG's entities");
            return false;
        }
        self.file.sentences += 1;
        if links_two(&sentence.mentions) {
            self.reading.linked_sentences += 1;
            if self.reading.sample_sentences.len() < SAMPLES {
                self.reading.sample_sentences.push(sentence.clone());
            }
        }
        true
    }

    /// Counts some mentions of one entity, and returns whether the KG has it.
    fn count_mentions(&mut self, id: &str, kind: Option<&str>, count: u64) -> bool {
        let (is_known, tally) = (self.entities.contains_key(id), self.type_tally(kind, id));
        tally.counts.mentions += count;
        if is_known {
            tally.counts.known += count;
            tally.know(id);
        } else if tally.unknown.len() < UNKNOWN_IDS {
            tally.unknown.get_or_insert_with(id, str::to_owned);
        }
        is_known
    }

    fn type_tally(&mut self, kind: Option<&str>, id: &str) -> &mut TypeTally {
        match self.types.iter().position(|tally| tally.counts.kind.as_deref() == kind) {
            Some(place) => &mut self.types[place],
            None if kind.is_some() && self.types.len() >= TYPES => self.type_tally(None, id),
            None => {
                let counts = MentionType { kind: kind.map(Into::into), example: id.into(), ..MentionType::default() };
                self.types.push_mut(TypeTally::new(counts))
            }
        }
    }

    /// Counts a row that is left out or mended; `what` says which, and why.
    pub fn irregular(&mut self, what: &'static str, line: u64) {
        let rows = self.count_irregular(what);
        if rows.lines.len() < SAMPLES {
            rows.lines.push(line);
        }
    }

    /// As `irregular`, for what has no line of its own.
    pub fn count_irregular(&mut self, what: &'static str) -> &mut Irregular {
        let list = &mut self.file.irregular;
        let rows = match list.iter().position(|rows| rows.what == what) {
            Some(place) => &mut list[place],
            None => list.push_mut(Irregular { what, count: 0, lines: Vec::new() }),
        };
        rows.count += 1;
        rows
    }

    /// The reading, or an error if the corpus and the KG have no id in common.
    pub fn finish(mut self) -> Result<Reading> {
        self.types.sort_by_key(|tally| std::cmp::Reverse(tally.counts.mentions));
        let mut reading = self.reading;
        reading.settings = self.ids.settings;
        reading.unlinked = Unlinked::new(&self.sample.0);
        reading.entities = self.entities.len() as u64;
        reading.relations = self.relations.len() as u64;
        reading.mention_types = self.types.iter().map(|tally| tally.counts.clone()).collect();
        let respellings = hints::respellings(&self.types, self.entities.keys().map(|id| &**id));
        hints::require_shared_id(&reading, &respellings)?;
        reading.hints.extend(respellings);
        reading.hints.extend(hints::oddities(&reading, self.inputs, self.kg_knows_a_name));
        Ok(reading)
    }
}

/// Whether two entities are mentioned by different words.
fn links_two(mentions: &[Mention]) -> bool {
    let first = mentions.iter().min_by_key(|mention| mention.span.end);
    let last = mentions.iter().max_by_key(|mention| mention.span.start);
    let is_apart = |end: &Mention| mentions.iter().any(|other| other.id != end.id && !overlap(&other.span, &end.span));
    first.into_iter().chain(last).any(is_apart)
}

/// A sink that keeps the sentences alone.
#[derive(Default)]
pub(crate) struct Sentences(pub Vec<Sentence>);

impl Sink for Sentences {
    fn fact(&mut self, _: Fact) -> Result<()> {
        Ok(())
    }

    fn name(&mut self, _: Name) -> Result<()> {
        Ok(())
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        self.0.extend(sentences);
        Ok(())
    }
}

/// A sink that keeps the facts, if it has a list for them, and drops the rest.
pub(crate) struct Facts(pub Option<Vec<Fact>>);

impl Sink for Facts {
    fn fact(&mut self, fact: Fact) -> Result<()> {
        if let Some(facts) = &mut self.0 {
            facts.push(fact);
        }
        Ok(())
    }

    fn name(&mut self, _: Name) -> Result<()> {
        Ok(())
    }

    fn sentences(&mut self, _: Vec<Sentence>) -> Result<()> {
        Ok(())
    }

    fn index(&mut self, _: Index) -> Result<()> {
        Ok(())
    }
}
