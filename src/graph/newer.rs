//! A graph of newer files, read in the terms of the graph that a model has.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::{Graph, GraphBuilder};
use crate::data::{Fact, Index, Name, Sentence, Sink};
use crate::formats::{Inputs, Reading};
use crate::{Error, Result};

impl Graph {
    /// A graph of newer files, for a model that predicts `targets`. Where they have no knowledge graph or no corpus,
    /// it keeps this one's. It keeps this one's names too, after any new ones, and links plain text by them. The facts
    /// are those that the files deny.
    pub(crate) fn updated(&self, inputs: Inputs, targets: &[String]) -> Result<(Self, Reading, Vec<Fact>)> {
        let mut kept = self.facts.iter().filter(|_| inputs.kg.is_empty()).map(|&fact| self.fact(fact));
        let (mut builder, mut reading) = self.read_alike(inputs.clone(), targets, inputs.kg.is_empty())?;
        self.names().try_for_each(|name| builder.name(name))?;
        kept.try_for_each(|fact| builder.fact(fact))?;
        if inputs.corpus.is_empty() {
            self.sentences().try_for_each(|sentence| builder.sentence(&sentence).map(drop))?;
        }
        builder.inherit_kinds(self);
        let (denied, mut newer) = (builder.denied().to_vec(), builder.build()?);
        if inputs.corpus.is_empty() {
            newer.additions.clone_from(&self.additions);
        }
        if !inputs.kg.is_empty() {
            reading.hints.extend(self.compare_relations(&newer, targets)?);
        }
        reading.hints.extend(self.compare_kinds(&newer));
        Ok((newer, reading, denied))
    }

    /// As [`updated`](Self::updated), but the files are added to this graph, and take the place of nothing.
    pub(crate) fn extended(&self, inputs: Inputs, targets: &[String]) -> Result<(Self, Reading, Vec<Fact>)> {
        let (builder, mut reading) = self.read_alike(inputs, targets, true)?;
        let (denied, merged) = (builder.denied().to_vec(), builder.build_after(self)?);
        reading.hints.extend(self.compare_kinds(&merged));
        Ok((merged, reading, denied))
    }

    /// Reads files with this graph's names and spellings. If its facts stay, the corpus's ids are checked against them.
    fn read_alike(&self, mut inputs: Inputs, targets: &[String], facts_stay: bool) -> Result<(GraphBuilder, Reading)> {
        let links = inputs.needs_names();
        if links {
            let names = self.lexicon.names.all().filter(|name| self.relation(&name.id).is_none());
            inputs.known_names = names.chain(self.ids_as_names()).collect();
        }
        let mut sink = Respelling {
            builder: GraphBuilder::for_inputs(&inputs),
            relations: Spellings::new("relation", self.relations().chain(targets.iter().map(String::as_str))),
            kinds: Spellings::new("type", self.kinds()),
        };
        // Unless text is to be linked, only the entities matter, so a fact that brings no new one is passed over.
        let mut is_seen = vec![!facts_stay; self.entity_count()];
        let facts = self.facts.iter().filter(|fact| {
            [fact.head, fact.tail].map(|end| std::mem::replace(&mut is_seen[end.index()], true)) != [true; 2]
                || links && facts_stay
        });
        let reading = inputs.read_beside(&mut facts.map(|&fact| self.fact(fact)), &mut sink)?;
        Ok((sink.builder, reading))
    }

    /// Refuses a newer KG that has none of the relations that matter to the model, and names the targets that it lacks.
    fn compare_relations(&self, newer: &Self, targets: &[String]) -> Result<Option<String>> {
        if newer.facts.is_empty() {
            return Err(Error::Data("`kg` holds no fact; leave it out to use the model's own".into()));
        }
        let own = Vec::from_iter(targets.iter().map(String::as_str).filter(|name| self.relation(name).is_some()));
        // A model that learnt from labelled pairs may predict relations that its KG never had.
        let expected = if own.is_empty() { self.relations().collect() } else { own.clone() };
        let is_missing = |name: &&str| newer.relation(name).is_none();
        if !expected.is_empty() && expected.iter().all(is_missing) {
            return Err(Error::Data(format!(
                "`kg` has none of the model's relations: it has {}, and the model has {}",
                listed(newer.relations()),
                listed(expected)
            )));
        }
        let missing = Vec::from_iter(own.into_iter().filter(is_missing));
        Ok((!missing.is_empty()).then(|| {
            format!("`kg` has no fact of {}, so every fact of these counts as new, whatever its types", listed(missing))
        }))
    }

    fn compare_kinds(&self, newer: &Self) -> Option<String> {
        let own = BTreeSet::from_iter(self.kinds());
        let unknown = Vec::from_iter(newer.kinds().filter(|kind| !own.contains(kind)));
        (!own.is_empty() && !unknown.is_empty()).then(|| {
            format!("`corpus` has the types {}, which are not among the model's: {}", listed(unknown), listed(own))
        })
    }

    fn kinds(&self) -> impl Iterator<Item = &str> {
        self.lexicon.kinds.iter().filter(|kind| !kind.is_empty())
    }
}

/// The first few of some names, in quotes.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let first = Vec::from_iter(names.by_ref().take(5).map(|name| format!("{name:?}"))).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

/// The model's names for one sort of thing, by their lower case.
struct Spellings<'a> {
    what: &'static str,
    known: HashMap<String, BTreeSet<&'a str>>,
}

impl<'a> Spellings<'a> {
    fn new(what: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        let mut known = HashMap::<_, BTreeSet<_>>::new();
        names.for_each(|name| _ = known.entry(name.to_lowercase()).or_default().insert(name));
        Self { what, known }
    }

    /// Gives `name` the case that the model knows it in. It is an error if the model knows it in several others.
    fn respell(&self, name: &mut String) -> Result<()> {
        match self.known.get(&name.to_lowercase()).filter(|known| !known.contains(name.as_str())) {
            Some(known) if known.len() > 1 => Err(Error::Data(format!(
                "the {} {name:?} could be any of the model's {}; spell it as the model does",
                self.what,
                listed(known.iter().copied())
            ))),
            known => {
                known.into_iter().flatten().for_each(|&known| known.clone_into(name));
                Ok(())
            }
        }
    }
}

/// Passes records on to a builder, with their relations and types spelt as the model's are.
struct Respelling<'a> {
    builder: GraphBuilder,
    relations: Spellings<'a>,
    kinds: Spellings<'a>,
}

impl Sink for Respelling<'_> {
    fn fact(&mut self, mut fact: Fact) -> Result<()> {
        self.relations.respell(&mut fact.relation)?;
        self.builder.fact(fact)
    }

    fn denial(&mut self, mut fact: Fact) -> Result<()> {
        self.relations.respell(&mut fact.relation)?;
        self.builder.denial(fact)
    }

    fn name(&mut self, name: Name) -> Result<()> {
        self.builder.name(name)
    }

    fn sentences(&mut self, mut sentences: Vec<Sentence>) -> Result<()> {
        let mentions = sentences.iter_mut().flat_map(|sentence| &mut sentence.mentions);
        mentions.filter_map(|mention| mention.kind.as_mut()).try_for_each(|kind| self.kinds.respell(kind))?;
        self.builder.sentences(sentences)
    }

    fn index(&mut self, index: Index) -> Result<()> {
        for kind in BTreeSet::from_iter(index.census.kinds.iter()) {
            let mut known = kind.to_owned();
            self.kinds.respell(&mut known)?;
            if known != kind {
                let cause =
                    format!("has the type {kind:?}, which the model spells {known:?}; give its documents instead");
                return Err(Error::store(index.path(), cause));
            }
        }
        self.builder.index(index)
    }
}
