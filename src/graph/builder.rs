//! From a stream of facts, names and sentences to a [`Graph`].

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::copies::hash_of_words;
use super::lexicon::commonest_kinds;
use super::placed::Placed;
use super::writer::Writer;
use super::{Corpus, EntityId, Graph, Lexicon, Names, Part, RelationId, StoredMention, Triple};
use crate::data::{Fact, Index, Interner, Name, RaggedSpool, Scratch, Sentence, Sink, limits};
use crate::{Error, Result};

/// Collects records, as a [`Sink`], into a [`Graph`].
///
/// A repeated fact counts once. So does a repeated sentence, even if its copies differ in their spaces or their last
/// stop: it gets the mentions of them all, and the text and the source of the first. Copies in which the same words
/// name different entities stay apart.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    /// What came up to the latest index, and what has come since.
    parts: Vec<Part>,
    latest: Records,
    denied: Vec<Fact>,
    scratch: Scratch,
}

/// A part that is being read. Its entities, relations and types are numbered in order of first sight.
#[derive(Debug, Default)]
struct Records {
    entities: Interner,
    relations: Interner,
    kinds: Interner,
    facts: Vec<[u32; 3]>,
    names: Vec<Name>,
    sentences: Writer,
    /// Mentions by entity and type.
    kind_counts: HashMap<(u32, u32), u64>,
}

impl Sink for GraphBuilder {
    fn fact(&mut self, fact: Fact) -> Result<()> {
        let Records { entities, relations, facts, .. } = &mut self.latest;
        facts.push([entities.intern(&fact.head), relations.intern(&fact.relation), entities.intern(&fact.tail)]);
        within_limit("hops", 2 * facts.len())
    }

    fn denial(&mut self, fact: Fact) -> Result<()> {
        self.denied.push(fact);
        Ok(())
    }

    fn name(&mut self, name: Name) -> Result<()> {
        self.latest.names.push(name);
        Ok(())
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        let indexed: Vec<_> = sentences.par_iter().with_min_len(64).map_init(Vec::new, Indexed::new).collect();
        indexed.into_iter().try_for_each(|indexed| self.latest.push(indexed?).map(drop))
    }

    fn index(&mut self, index: Index) -> Result<()> {
        let before = self.end_part()?;
        self.parts.extend([before, index.part()?]);
        Ok(())
    }
}

impl GraphBuilder {
    /// A builder that keeps whatever grows with the text in temporary files in `folder`, so that the corpus may be
    /// larger than memory. The files have no names, and are gone once the graph is.
    pub fn on_disk(folder: impl AsRef<Path>) -> Self {
        Self::new(Scratch::new(Some(folder.as_ref())))
    }

    pub(crate) fn new(scratch: Scratch) -> Self {
        Self { latest: Records::new(&scratch), scratch, ..Self::default() }
    }

    /// The facts that were denied, in the order read. A denial adds nothing to the graph and takes nothing from
    /// it, so a fact that is also stated stays. Put these in [`Dataset::judged`](crate::bag::Dataset::judged), so
    /// that they are never discovered.
    pub fn denied(&self) -> &[Fact] {
        &self.denied
    }

    /// Adds an entity that may have no edge.
    pub(crate) fn entity(&mut self, id: &str) {
        self.latest.entities.intern(id);
    }

    /// Gives each entity the type that it has in `older`, unless its own mentions state one.
    pub(super) fn inherit_kinds(&mut self, older: &Graph) {
        let Records { entities, kinds, kind_counts, .. } = &mut self.latest;
        self.parts.iter().flat_map(|part| part.lexicon.entities.iter()).for_each(|id| _ = entities.intern(id));
        for (entity, id) in (0..).zip(entities.strings.iter()) {
            if let Some(kind) = older.entity(id).and_then(|known| older.entity_kind(known)) {
                kind_counts.entry((entity, kinds.intern(kind))).or_default();
            }
        }
    }

    /// Adds a sentence and returns its index in the part; `None` if it mentions nothing, and so is not kept.
    pub(crate) fn sentence(&mut self, sentence: &Sentence) -> Result<Option<u32>> {
        self.latest.push(Indexed::new(&mut Vec::new(), sentence)?)
    }

    /// Merges the copies of each sentence, and links the entities.
    pub fn build(self) -> Result<Graph> {
        let scratch = self.scratch.clone();
        Graph::linked(Part::merged(self.into_parts()?, 0, &scratch)?, &scratch)
    }

    /// [`build`](Self::build), with the records of an `earlier` graph before these.
    pub(super) fn build_after(self, earlier: &Graph) -> Result<Graph> {
        let scratch = self.scratch.clone();
        earlier.followed_by(self.into_parts()?, &scratch)
    }

    /// Everything as one part. Unless an index came, the copies of a sentence are not merged.
    pub(crate) fn into_part(mut self) -> Result<Part> {
        let scratch = self.scratch.clone();
        if self.parts.is_empty() { self.end_part() } else { Part::merged(self.into_parts()?, 0, &scratch) }
    }

    fn into_parts(mut self) -> Result<Vec<Part>> {
        let last = self.end_part()?;
        Ok(self.parts.into_iter().chain([last]).collect())
    }

    fn end_part(&mut self) -> Result<Part> {
        std::mem::replace(&mut self.latest, Records::new(&self.scratch)).into_part(&self.scratch)
    }
}

/// A sentence with all that is worked out from it alone. Its entities are numbered by their places in `ids`.
struct Indexed<'a> {
    sentence: &'a Sentence,
    ids: Vec<&'a str>,
    placed: Placed,
    hash: u64,
}

impl<'a> Indexed<'a> {
    fn new(buffer: &mut Vec<u8>, sentence: &'a Sentence) -> Result<Self> {
        let Sentence { text, mentions, .. } = sentence;
        let refuse = |cause: String| {
            let start: String = text.chars().take(40).collect();
            Error::Data(format!("the sentence that starts {start:?} {cause}"))
        };
        if text.len() > limits::LINE_BYTES || mentions.len() > limits::MENTIONS {
            return Err(refuse(format!("is over the limit of 16 MiB or {} mentions", limits::MENTIONS)));
        }
        if let Some(bad) = mentions.iter().find(|mention| text.get(mention.span.clone()).is_none()) {
            return Err(refuse(format!("has no bytes {:?} on character boundaries for {:?}", bad.span, bad.id)));
        }
        let ids = Vec::from_iter(mentions.iter().map(|mention| &*mention.id).sorted_unstable().dedup());
        let stored = mentions.iter().map(|mention| StoredMention {
            start: mention.span.start as u32,
            end: mention.span.end as u32,
            entity: EntityId(ids.partition_point(|id| **id < *mention.id) as u32),
            token: 0,
        });
        Ok(Self { placed: Placed::new(text, stored.collect()), hash: hash_of_words(text, buffer), sentence, ids })
    }
}

impl Records {
    fn new(scratch: &Scratch) -> Self {
        Self { sentences: Writer::new(scratch), ..Self::default() }
    }

    fn push(&mut self, Indexed { sentence, ids, mut placed, hash }: Indexed) -> Result<Option<u32>> {
        if ids.is_empty() {
            return Ok(None);
        }
        for mention in &mut placed.mentions {
            mention.entity = EntityId(self.entities.intern(ids[mention.entity.index()]));
        }
        for (id, kind) in sentence.mentions.iter().filter_map(|mention| Some((&mention.id, mention.kind.as_ref()?))) {
            *self.kind_counts.entry((self.entities.intern(id), self.kinds.intern(kind))).or_default() += 1;
        }
        self.sentences.push(&sentence.text, hash, sentence.source.as_deref(), &placed);
        within_limit("sentences", self.sentences.len())?;
        within_limit("entities", self.entities.strings.len())?;
        Ok(Some(self.sentences.len() as u32 - 1))
    }

    fn into_part(mut self, scratch: &Scratch) -> Result<Part> {
        let (entities, entity_places) = self.entities.sorted();
        let (relations, relation_places) = self.relations.sorted();
        let entity = |old: u32| EntityId(entity_places[old as usize]);
        let triple = |[head, relation, tail]: [u32; 3]| Triple {
            head: entity(head),
            relation: RelationId(relation_places[relation as usize]),
            tail: entity(tail),
        };
        let mut facts: Vec<Triple> = self.facts.into_iter().map(triple).collect();
        facts.par_sort_unstable();
        facts.dedup();

        self.kinds.intern("");
        let (kinds, kind_places) = self.kinds.sorted();
        let counts = self.kind_counts.iter().map(|(&(old, kind), &count)| {
            [entity(old).0, kind_places[kind as usize], count.try_into().unwrap_or(u32::MAX)]
        });
        let (entity_kinds, kind_counts) = commonest_kinds(counts.collect(), entities.len(), &kinds);

        let (corpus, mut mentions) = (self.sentences.finish()?, RaggedSpool::new(scratch));
        mentions.append_rows(&corpus.mentions, 0..corpus.len(), |mention| mention.renumbered(&entity_places));
        let corpus = Corpus { mentions: mentions.finish()?, ..corpus };
        let names = Names::new(self.names.iter().map(|name| (&*name.id, &*name.name)), &entities, &corpus);
        let lexicon = Lexicon { entities, entity_kinds, kind_counts, kinds, relations, names };
        Ok(Part { lexicon: Arc::new(lexicon), corpus: Arc::new(corpus), facts: Arc::new(facts.into()) })
    }
}

pub(super) fn within_limit(what: &str, count: usize) -> Result<()> {
    if count > limits::ITEMS {
        return Err(Error::Data(format!(
            "the graph has more than 2^32 {what}; keep less with `known_only` or `skipped_types`"
        )));
    }
    Ok(())
}
