//! The universal graph: a knowledge graph and a corpus joined by their entities, and the paths through it.

mod builder;
mod copies;
mod corpus;
mod goal;
mod hop;
mod links;
mod names;
mod search;
mod signatures;
mod soundness;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashSet;

pub use builder::GraphBuilder;
pub(crate) use corpus::{Corpus, StoredMention, TextEdge};
pub(crate) use goal::{Goal, Others};
pub(crate) use hop::Edge;
pub use hop::{Hop, MAX_HOPS, Path};
pub use links::Link;
use links::Links;
use names::Names;
pub use search::PathSearch;
pub(crate) use search::Searcher;
pub(crate) use signatures::Signatures;

use crate::data::{Array, Fact, Name, Pair, Ragged, Sentence, Sink, Strings, columns};
use crate::formats::{Inputs, Reading};
use crate::synthetic::World;
use crate::{Error, Result};

/// An entity's place among a graph's entities, which are sorted by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct EntityId(pub(crate) u32);

/// A relation's place among a graph's relations, which are sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct RelationId(pub(crate) u32);

impl EntityId {
    /// The id as an index, below [`Graph::entity_count`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl RelationId {
    /// The id as an index into [`Graph::relations`].
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A fact in a graph's own ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Triple {
    /// The entity that the fact is about.
    pub head: EntityId,
    /// The relation.
    pub relation: RelationId,
    /// The other entity.
    pub tail: EntityId,
}

/// What ids stand for. A token is an entity's index, or a word's index plus the number of entities.
#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    pub entities: Strings,
    /// Each entity's mention type as an index into `kinds`; the empty type where it has none.
    pub entity_kinds: Array<u32>,
    pub kinds: Strings,
    pub words: Strings,
    pub relations: Strings,
    pub relation_tokens: Ragged<u32>,
    names: Names,
}
columns!(Lexicon { entities, entity_kinds, kinds, words, relations, relation_tokens, names });

/// Entities joined by the facts of a knowledge graph and by the sentences that mention them together.
///
/// Cloning is cheap. Entities, words and facts are kept sorted, so the order of a knowledge graph's rows changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) lexicon: Arc<Lexicon>,
    pub(crate) corpus: Arc<Corpus>,
    facts: Arc<Array<Triple>>,
    links: Arc<Links>,
}
columns!(Graph { lexicon, corpus, facts, links } if is_sound);

impl Graph {
    /// Builds the graph of facts and sentences that are in memory.
    pub fn new(facts: impl IntoIterator<Item = Fact>, sentences: Vec<Sentence>) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        facts.into_iter().try_for_each(|fact| builder.fact(fact))?;
        builder.sentences(sentences)?;
        builder.build()
    }

    /// Builds the graph of files, and tells what was understood of them.
    pub fn read(inputs: &Inputs) -> Result<(Self, Reading)> {
        let mut builder = GraphBuilder::default();
        let reading = inputs.read(&mut builder)?;
        Ok((builder.build()?, reading))
    }

    /// A graph of newer files. Where they have no knowledge graph or no corpus, it keeps this one's.
    /// It keeps this one's names too, after any new ones, and links plain text by them. The facts are those that
    /// the files deny.
    pub(crate) fn updated(&self, mut inputs: Inputs) -> Result<(Self, Reading, Vec<Fact>)> {
        let mut builder = GraphBuilder::default();
        if inputs.needs_names() {
            let names = self.lexicon.names.all().filter(|name| self.relation(&name.id).is_none());
            inputs.known_names = names.collect();
        }
        let mut kept = self.facts.iter().filter(|_| inputs.kg.is_empty()).map(|&fact| self.fact(fact));
        let reading = inputs.read_beside(&mut kept.clone(), &mut builder)?;
        self.names().try_for_each(|name| builder.name(name))?;
        kept.try_for_each(|fact| builder.fact(fact))?;
        if inputs.corpus.is_empty() {
            self.sentences().try_for_each(|sentence| builder.sentence(&sentence).map(drop))?;
        }
        builder.inherit_kinds(self);
        let denied = builder.denied().to_vec();
        Ok((builder.build()?, reading, denied))
    }

    /// Builds the graph of a synthetic world.
    pub fn synthetic(world: &World) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        world.read(&mut builder)?;
        builder.build()
    }

    /// Sentences and their edges alone, to be read as hops but never searched.
    pub(crate) fn unlinked(lexicon: Arc<Lexicon>, corpus: Arc<Corpus>) -> Self {
        Self { lexicon, corpus, ..Self::default() }
    }

    /// The same graph with only the facts that `keep` accepts.
    #[must_use]
    pub fn retain_facts(&self, keep: impl Fn(&Triple) -> bool) -> Self {
        let facts: Array<Triple> = self.facts.iter().copied().filter(keep).collect();
        if facts.len() == self.facts.len() {
            return self.clone();
        }
        let links = Links::new(self.entity_count(), &facts, &self.corpus);
        Self { facts: Arc::new(facts), links: Arc::new(links), ..self.clone() }
    }

    /// The same graph with no fact between the two entities of any of `pairs`, in either direction.
    #[must_use]
    pub fn without_facts_between(&self, pairs: &[Pair]) -> Self {
        let unordered = |a: EntityId, b: EntityId| (a.min(b), a.max(b));
        let ends = |pair: &Pair| Some(unordered(self.entity(&pair.head)?, self.entity(&pair.tail)?));
        let hidden: HashSet<_> = pairs.iter().filter_map(ends).collect();
        self.retain_facts(|fact| !hidden.contains(&unordered(fact.head, fact.tail)))
    }

    /// The number of entities.
    pub fn entity_count(&self) -> usize {
        self.lexicon.entities.len()
    }

    /// Every entity.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityId> + Clone + use<> {
        (0..self.entity_count() as u32).map(EntityId)
    }

    /// The number of distinct sentences.
    pub fn sentence_count(&self) -> usize {
        self.corpus.texts.len()
    }

    /// The entity with this id.
    pub fn entity(&self, id: &str) -> Option<EntityId> {
        self.lexicon.entities.find(id).map(EntityId)
    }

    /// An entity's id, as the input spelt it.
    pub fn entity_id(&self, entity: EntityId) -> &str {
        self.lexicon.entities.get(entity.index())
    }

    /// The type that most of an entity's mentions have.
    pub fn entity_kind(&self, entity: EntityId) -> Option<&str> {
        Some(self.lexicon.kinds.get(self.lexicon.entity_kinds[entity.index()] as usize)).filter(|kind| !kind.is_empty())
    }

    /// The names of the knowledge graph's relations, sorted.
    pub fn relations(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lexicon.relations.iter()
    }

    /// The relation with this name.
    pub fn relation(&self, name: &str) -> Option<RelationId> {
        self.lexicon.relations.find(name).map(RelationId)
    }

    /// A relation's name, as the input spelt it.
    pub fn relation_name(&self, relation: RelationId) -> &str {
        self.lexicon.relations.get(relation.index())
    }

    /// What people call an entity or a relation: its first given name, else the text of its first
    /// mention, else the id itself.
    pub fn readable<'a>(&'a self, id: &'a str) -> &'a str {
        self.lexicon.names.first(id).unwrap_or(id)
    }

    /// Every name that was given, aliases included.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.lexicon.names.given()
    }

    /// The names by which new text is linked: the given ones, and its first mention for an entity that has none.
    pub(crate) fn linking_names(&self) -> impl Iterator<Item = Name> {
        self.lexicon.names.all().filter(|name| self.entity(&name.id).is_some())
    }

    /// The entity with this id or, failing that, the one with this name in any case. A name that several have is an error.
    pub fn find(&self, id_or_name: &str) -> Result<Option<EntityId>> {
        if let Some(entity) = self.entity(id_or_name) {
            return Ok(Some(entity));
        }
        let wanted = id_or_name.to_lowercase();
        let mut names: Vec<Name> = self.linking_names().filter(|name| name.name.to_lowercase() == wanted).collect();
        if names.iter().any(|name| name.name == id_or_name) {
            names.retain(|name| name.name == id_or_name);
        }
        let mut ids: Vec<String> = names.into_iter().map(|name| name.id).collect();
        ids.dedup();
        if ids.len() > 1 {
            let ids = ids.join(", ");
            return Err(Error::Data(format!("{id_or_name:?} names several entities; give one of their ids: {ids}")));
        }
        Ok(ids.first().and_then(|id| self.entity(id)))
    }

    /// As [`find`](Self::find), but it is an error if there is none.
    pub fn resolve(&self, id_or_name: &str) -> Result<EntityId> {
        self.find(id_or_name)?.ok_or_else(|| Error::Data(format!("no entity has the id or the name {id_or_name:?}")))
    }

    /// The knowledge graph's distinct facts, sorted.
    pub fn facts(&self) -> &[Triple] {
        &self.facts
    }

    /// A fact with its ids spelt out.
    pub fn fact(&self, triple: Triple) -> Fact {
        Fact::new(self.entity_id(triple.head), self.relation_name(triple.relation), self.entity_id(triple.tail))
    }

    /// Whether the knowledge graph holds this fact.
    pub fn has_fact(&self, head: &str, relation: &str, tail: &str) -> bool {
        let triple =
            || Some(Triple { head: self.entity(head)?, relation: self.relation(relation)?, tail: self.entity(tail)? });
        triple().is_some_and(|triple| self.holds(triple))
    }

    fn holds(&self, triple: Triple) -> bool {
        self.facts.binary_search(&triple).is_ok()
    }

    /// The corpus's distinct sentences, in the order that they were read.
    pub fn sentences(&self) -> impl Iterator<Item = Sentence> {
        (0..self.sentence_count()).map(|index| self.corpus.sentence(index, self))
    }

    pub(crate) fn token_count(&self) -> usize {
        self.entity_count() + self.lexicon.words.len()
    }
}
