//! The graph, and its entities, relations and facts by name.

use std::sync::Arc;

use hashbrown::HashSet;

use super::{Corpus, EntityId, Lexicon, Links, RelationId, Triple};
use crate::data::{Array, Fact, Name, Pair, Sentence, columns};
use crate::{Error, Result};

/// Entities joined by the facts of a knowledge graph and by the sentences that mention them together.
///
/// Cloning is cheap. Entities, words and facts are kept sorted, so the order of a knowledge graph's rows changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) lexicon: Arc<Lexicon>,
    pub(crate) corpus: Arc<Corpus>,
    pub(super) facts: Arc<Array<Triple>>,
    pub(super) links: Arc<Links>,
    /// The first sentence of each graph that was merged into this one, the latest last.
    pub(super) additions: Option<Arc<Array<u32>>>,
}
columns!(Graph { lexicon, corpus, facts, links, additions } if is_sound);

impl Graph {
    /// Sentences and their edges alone, to be read as hops but never searched.
    pub(crate) fn unlinked(lexicon: Arc<Lexicon>, corpus: Arc<Corpus>) -> Self {
        Self { lexicon, corpus, ..Self::default() }
    }

    /// The same graph with only the facts that `keep` accepts.
    #[must_use]
    pub(crate) fn retain_facts(&self, keep: impl FnMut(&Triple) -> bool) -> Self {
        let facts: Array<Triple> = self.facts.iter().copied().filter(keep).collect();
        if facts.len() == self.facts.len() {
            return self.clone();
        }
        let links = Links::new(self.entity_count(), &facts, &self.corpus);
        Self { facts: Arc::new(facts), links: Arc::new(links), ..self.clone() }
    }

    /// The same graph with no fact between the two entities of any of `pairs`, in either direction.
    #[must_use]
    pub(crate) fn without_facts_between(&self, pairs: &[Pair]) -> Self {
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

    /// The first sentence of each addition to the corpus, the latest last.
    pub(crate) fn additions(&self) -> &[u32] {
        self.additions.as_deref().map_or(&[], |starts| starts)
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
        self.lexicon.kind(entity)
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
        self.lexicon.names.all().filter(|name| self.entity(&name.id).is_some()).chain(self.ids_as_names())
    }

    /// A name for each entity that has none because the corpus mentions it by its id.
    pub(super) fn ids_as_names(&self) -> impl Iterator<Item = Name> {
        let spelt = self.corpus.first_mentions(self.entity_count());
        spelt
            .filter(|&(entity, text)| {
                self.lexicon.entities.get(entity) == text && self.lexicon.names.first(text).is_none()
            })
            .map(|(_, id)| Name { id: id.into(), name: id.into() })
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
    pub(crate) fn has_fact(&self, head: &str, relation: &str, tail: &str) -> bool {
        let triple =
            || Some(Triple { head: self.entity(head)?, relation: self.relation(relation)?, tail: self.entity(tail)? });
        triple().is_some_and(|triple| self.holds(triple))
    }

    pub(super) fn holds(&self, triple: Triple) -> bool {
        self.facts.binary_search(&triple).is_ok()
    }

    /// The corpus's distinct sentences, in the order that they were read.
    pub fn sentences(&self) -> impl Iterator<Item = Sentence> {
        (0..self.sentence_count()).map(|index| self.corpus.sentence(index, &self.lexicon))
    }

    /// Each word, with how often the corpus has it.
    pub(crate) fn word_counts(&self) -> impl Iterator<Item = (&str, u64)> {
        let mut counts = vec![0; self.token_count()];
        self.corpus.tokens.values().iter().for_each(|&token| counts[token as usize] += 1);
        self.lexicon.words.iter().zip(counts.split_off(self.entity_count()))
    }

    /// Whether its sentences are a corpus, and not single ones that were passed in with pairs.
    pub(crate) fn is_linked(&self) -> bool {
        !self.links.neighbours.is_empty()
    }

    pub(crate) fn token_count(&self) -> usize {
        self.entity_count() + self.lexicon.words.len()
    }
}
