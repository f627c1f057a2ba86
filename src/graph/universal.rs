//! The graph, and its entities, relations and facts by name.

use std::sync::{Arc, OnceLock};

use hashbrown::{HashMap, HashSet};

use super::documents::Documents;
use super::tokens::Tokens;
use super::writer::Writer;
use super::{Corpus, EntityId, Hop, Lexicon, Links, Part, RelationId, StoredMention, Triple};
use crate::data::{Array, Fact, Mention, Name, Pair, Scratch, Sentence, columns, once};
use crate::{Error, Result};

/// Entities joined by the facts of a knowledge graph and by the sentences that mention them together.
///
/// Cloning is cheap. Entities, words and facts are kept sorted, so the order of a knowledge graph's rows changes nothing.
#[derive(Clone, Debug)]
pub struct Graph {
    pub(crate) lexicon: Arc<Lexicon>,
    pub(crate) corpus: Arc<Corpus>,
    pub(super) facts: Arc<Array<Triple>>,
    pub(super) links: Arc<Links>,
    /// The first sentence of each graph that was merged into this one, the latest last.
    pub(super) additions: Option<Arc<Array<u32>>>,
    /// Older model folders have none, so it is worked out at first use.
    documents: Arc<OnceLock<Documents>>,
    /// Worked out at first use, which never comes for the default model.
    tokens: Arc<OnceLock<Tokens>>,
    /// Where the large arrays go of the graphs that are made from this one.
    pub(crate) scratch: Scratch,
}
columns!(Graph { lexicon, corpus, facts, links, additions, documents, tokens = "", scratch } if is_sound);

impl Graph {
    /// Sentences and their edges alone, to be read as hops but never searched.
    pub(crate) fn unlinked(Part { lexicon, corpus, facts }: Part) -> Self {
        let (links, documents, tokens, scratch) = Default::default();
        Self { lexicon, corpus, facts, links, additions: None, documents, tokens, scratch }
    }

    pub(super) fn linked(part: Part, scratch: &Scratch) -> Result<Self> {
        let entities = part.lexicon.entities.len();
        let (links, documents) = rayon::join(
            || Links::new(entities, &part.facts, &part.corpus, scratch),
            || Documents::new(&part.corpus, entities, scratch),
        );
        let (links, documents) = (Arc::new(links?), Arc::new(documents?.into()));
        Ok(Self { links, documents, scratch: scratch.clone(), ..Self::unlinked(part) })
    }

    pub(super) fn part(&self) -> Part {
        Part { lexicon: self.lexicon.clone(), corpus: self.corpus.clone(), facts: self.facts.clone() }
    }

    /// Whether arrays that were mapped from a file can be read without an index going astray.
    fn is_sound(&self) -> bool {
        let (sentences, entities) = (self.sentence_count(), self.entity_count());
        self.part().is_sound()
            && self.links.are_sound(entities, self.hop_count())
            && self.documents.get().is_none_or(|documents| documents.are_sound(sentences, entities))
            && self.tokens.get().is_none_or(|tokens| tokens.are_sound(&self.part()))
    }

    /// The same graph with only the facts that `keep` accepts.
    pub(crate) fn retain_facts(&self, mut keep: impl FnMut(&Triple) -> bool, scratch: &Scratch) -> Result<Self> {
        let mut facts = Vec::new();
        let place = |fact: &Triple| keep(fact).then(|| (facts.len() as u32, facts.push(*fact)).0);
        let places = Vec::from_iter(self.facts.iter().map(place));
        let lost = self.facts.len() - facts.len();
        if lost == 0 {
            return Ok(self.clone());
        }
        let change = |hop: Hop| {
            let edge = places.get(hop.edge()).map_or_else(|| Some(hop.edge() - lost), |&place| Some(place? as usize));
            Some(Hop::new(edge?, hop.is_backwards()))
        };
        let links = Arc::new(self.links.filter_map(change, scratch)?);
        Ok(Self { facts: Arc::new(facts.into()), links, ..self.clone() })
    }

    /// The same graph with no fact between the two entities of any of `pairs`, in either direction.
    pub(crate) fn without_facts_between(&self, pairs: &[Pair], scratch: &Scratch) -> Result<Self> {
        let unordered = |a: EntityId, b: EntityId| (a.min(b), a.max(b));
        let ends = |pair: &Pair| Some(unordered(self.entity(&pair.head)?, self.entity(&pair.tail)?));
        let hidden: HashSet<_> = pairs.iter().filter_map(ends).collect();
        self.retain_facts(|fact| !hidden.contains(&unordered(fact.head, fact.tail)), scratch)
    }

    pub(crate) fn documents(&self) -> &Documents {
        once(&self.documents, || {
            Scratch::in_memory(|scratch| Documents::new(&self.corpus, self.entity_count(), scratch))
        })
    }

    #[inline]
    pub(crate) fn tokens(&self) -> &Tokens {
        once(&self.tokens, || Tokens::new(&self.part()))
    }

    /// Whether [`tokens`](Self::tokens) have been worked out, and so are saved with it.
    pub(crate) fn has_tokens(&self) -> bool {
        self.tokens.get().is_some()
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
        self.corpus.len()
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
        let mention = |stored: &StoredMention| Mention {
            id: self.entity_id(stored.entity).into(),
            span: stored.span(),
            kind: self.entity_kind(stored.entity).map(Into::into),
        };
        self.corpus.mentions.iter().enumerate().map(move |(index, mentions)| Sentence {
            text: self.corpus.texts.get(index).into(),
            mentions: mentions.iter().map(mention).collect(),
            source: self.corpus.source(index).map(Into::into),
        })
    }

    /// Each word, with how often the first documents have it, in the order of their keys.
    pub(crate) fn word_counts(&self) -> HashMap<String, u64> {
        const DOCUMENTS: usize = 1 << 14;
        let mut counts = HashMap::new();
        for &sentence in self.documents().sentences.iter().take(DOCUMENTS).flatten() {
            self.corpus.words(sentence as usize, 0..usize::MAX, |_, word| *counts.entry_ref(word).or_default() += 1);
        }
        counts
    }

    /// Whether its sentences are a corpus, and not single ones that were passed in with pairs.
    pub(crate) fn is_linked(&self) -> bool {
        !self.links.neighbours.is_empty()
    }

    /// The number of entities and, `with_words`, of words.
    pub(crate) fn token_count(&self, with_words: bool) -> usize {
        self.entity_count() + if with_words { self.tokens().words.len() } else { 0 }
    }
}

impl Default for Graph {
    /// The graph of nothing.
    fn default() -> Self {
        let (entities, kinds, relations, entity_kinds, names) = Default::default();
        let lexicon = Arc::new(Lexicon { entities, entity_kinds, kind_counts: None, kinds, relations, names });
        let corpus = Arc::new(Scratch::in_memory(|scratch| Writer::new(scratch).finish()));
        Self::unlinked(Part { lexicon, corpus, facts: Arc::default() })
    }
}
