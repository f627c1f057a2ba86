//! The rows of a model's tables.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::pair::locate;
use super::{Bags, Dataset, Feature, Needs, Retriever};
use crate::data::{Array, Strings, WordVectors, all_below, columns};
use crate::graph::{Edge, EntityId, Graph};

/// A word with fewer occurrences in the training evidence shares the unknown word's row, which training thereby learns.
const MIN_WORD_COUNT: u32 = 2;
/// A feature that fewer training pairs have is left out.
const MIN_FEATURE_COUNT: u32 = 5;
/// Likewise a feature of wording, of which the pairs of one sentence often share several copies.
const MIN_WORDING_COUNT: u32 = 10;

/// Which row of a model's tables each word, entity and feature has.
///
/// It is frozen at training and holds only what training sees, so nothing is ever read from a row
/// that stayed random. It is keyed by spelling, so newer data can take the graph's place.
#[derive(Debug, Default)]
pub struct Vocabulary {
    /// Each of these is sorted. Rows run through the two unknowns, `kinds`, `entities`, then `words`.
    kinds: Strings,
    entities: Strings,
    words: Strings,
    /// The keys that a pair has with a relation come first. Older model folders do not say how many those are.
    features: Array<u32>,
    relation_features: Option<Array<u32>>,
    wording: Option<Array<u32>>,
}
columns!(Vocabulary { kinds, entities, words, features, relation_features, wording });

impl Vocabulary {
    /// The row of every word that training did not see.
    const UNKNOWN_WORD: u32 = 0;
    /// The row of every entity that has none of its own or of its type.
    const UNKNOWN_ENTITY: u32 = 1;
    /// The number of rows for unknown tokens, which come first and start at zero.
    pub(crate) const UNKNOWN_ROWS: usize = 2;

    /// The vocabulary of the training bags. Every word of `vectors` has a row too.
    pub(crate) fn new(bags: &Bags, needs: &Needs, vectors: Option<&WordVectors>) -> Self {
        let counts = token_counts(bags, needs);
        let (mut kinds, mut entities, mut words) = (BTreeSet::new(), Vec::new(), HashMap::<&str, u32>::new());
        for (graph, counts) in bags.graphs.iter().zip(&counts) {
            for entity in graph.entities().filter(|entity| counts[entity.index()] > 0) {
                if needs.entity_rows {
                    entities.push(graph.entity_id(entity))
                } else {
                    kinds.extend(graph.entity_kind(entity))
                }
            }
            for (at, count) in counts[graph.entity_count()..].iter().enumerate() {
                *words.entry(graph.tokens().words.get(at)).or_default() += count;
            }
        }
        let pretrained: Vec<String> =
            vectors.iter().flat_map(|vectors| &vectors.words).map(|word| word.to_lowercase()).collect();
        let mut words: Vec<&str> =
            words.into_iter().filter(|&(_, count)| count >= MIN_WORD_COUNT).map(|(word, _)| word).collect();
        words.extend(pretrained.iter().map(String::as_str));
        let sorted = |mut texts: Vec<&str>| {
            texts.par_sort_unstable();
            texts.dedup();
            Strings::from_iter(texts)
        };
        let (mut counts, mut of_relations) = (HashMap::new(), HashSet::new());
        for features in bags.features.iter() {
            for &Feature { key, slot, .. } in &*features {
                *counts.entry(key).or_default() += 1;
                of_relations.extend((slot > 0).then_some(key));
            }
        }
        let most =
            needs.most_rows.map(|least| least.saturating_mul(bags.len().max(Dataset::MAX_PAIRS)) / Dataset::MAX_PAIRS);
        let (first, rest): (Vec<u32>, Vec<u32>) =
            common(counts, MIN_FEATURE_COUNT, most[0]).partition(|key| of_relations.contains(key));
        let wording = bags.wording.as_ref().map(|wording| {
            let mut counts = HashMap::new();
            wording.iter().for_each(|keys| keys.iter().for_each(|&key| *counts.entry(key).or_default() += 1));
            common(counts, MIN_WORDING_COUNT, most[1]).collect()
        });
        Self {
            kinds: Strings::from_iter(kinds),
            entities: sorted(entities),
            words: sorted(words),
            relation_features: Some(vec![first.len() as u32].into()),
            features: [first, rest].concat().into(),
            wording,
        }
    }

    /// The number of rows in a table of words and entities.
    pub fn rows(&self) -> usize {
        Self::UNKNOWN_ROWS + self.kinds.len() + self.entities.len() + self.words.len()
    }

    /// The number of rows in a table of features.
    pub fn features(&self) -> usize {
        self.features.len()
    }

    /// The number of those rows, from the first, that a pair's features with a relation can have.
    pub(crate) fn relation_features(&self) -> Option<usize> {
        Some(*self.relation_features.as_ref()?.first()? as usize)
    }

    /// The number of rows in a table of wording.
    pub(crate) fn wording(&self) -> usize {
        self.wording.as_ref().map_or(0, |keys| keys.len())
    }

    /// The row of a lower-case word.
    pub fn word(&self, word: &str) -> Option<u32> {
        self.words.find(word).map(|index| (self.rows() - self.words.len()) as u32 + index)
    }

    /// The row of an entity that has one of its own.
    pub fn entity(&self, id: &str) -> Option<u32> {
        self.entities.find(id).map(|index| (Self::UNKNOWN_ROWS + self.kinds.len()) as u32 + index)
    }

    /// The row of each of `graph`'s entities and then, `with_words`, of each of its words. An entity that `typed`
    /// knows has the type that it has there.
    pub(crate) fn token_rows(&self, graph: &Graph, typed: &Graph, with_words: bool) -> Vec<u32> {
        let entity_row = |entity: EntityId| {
            let id = graph.entity_id(entity);
            let kind = || typed.entity(id).and_then(|known| typed.entity_kind(known)).or(graph.entity_kind(entity));
            let kind_row = || Some(Self::UNKNOWN_ROWS as u32 + self.kinds.find(kind()?)?);
            self.entity(id).or_else(kind_row).unwrap_or(Self::UNKNOWN_ENTITY)
        };
        let row = |token: usize| match token.checked_sub(graph.entity_count()) {
            None => entity_row(EntityId(token as u32)),
            Some(word) => self.word(graph.tokens().words.get(word)).unwrap_or(Self::UNKNOWN_WORD),
        };
        (0..graph.token_count(with_words)).into_par_iter().with_min_len(1024).map(row).collect()
    }

    /// Each pretrained vector with its row. Of words that differ only in case, the first is taken.
    pub(crate) fn pretrained<'a>(&self, vectors: &'a WordVectors) -> Vec<(u32, &'a [f32])> {
        let mut seen = HashSet::new();
        let all = vectors.words.iter().zip(vectors.values.chunks(vectors.width.max(1)));
        all.filter_map(|(word, vector)| Some((self.word(&word.to_lowercase())?, vector)))
            .filter(|(row, _)| seen.insert(*row))
            .collect()
    }
}

/// A vocabulary's rows for the tokens of one graph, and for feature keys.
#[derive(Debug)]
pub(crate) struct Rows {
    pub vocabulary: Arc<Vocabulary>,
    pub tokens: Array<u32>,
    pub features: HashMap<u32, u32>,
    relation_features: usize,
    pub wording: HashMap<u32, u32>,
}

impl Rows {
    pub fn new(vocabulary: Arc<Vocabulary>, retriever: &Retriever) -> Self {
        let Retriever { graph, needs, .. } = retriever;
        Self::with_tokens(vocabulary.token_rows(graph, graph, needs.tokens).into(), vocabulary)
    }

    pub fn with_tokens(tokens: Array<u32>, vocabulary: Arc<Vocabulary>) -> Self {
        let keys = [&vocabulary.features[..], vocabulary.wording.as_deref().unwrap_or_default()];
        let [features, wording] = keys.map(|keys| keys.iter().copied().zip(0..).collect());
        Self {
            tokens,
            features,
            relation_features: vocabulary.relation_features().unwrap_or(usize::MAX),
            wording,
            vocabulary,
        }
    }

    /// The row of a feature with this key in this slot, if training saw it.
    #[inline]
    pub fn of_feature(&self, key: u32, slot: u32) -> Option<u32> {
        self.features.get(&key).copied().filter(|&row| slot == 0 || (row as usize) < self.relation_features)
    }

    /// Whether rows that were read from a file give each of `graph`'s tokens, and each feature, a row of the tables.
    pub fn are_sound(&self, graph: &Graph, with_words: bool) -> bool {
        [self.features.len(), self.wording.len()] == [self.vocabulary.features(), self.vocabulary.wording()]
            && self.tokens.len() >= graph.token_count(with_words)
            && all_below(&self.tokens, self.vocabulary.rows())
    }
}

/// The `most` keys with the highest `counts`, of those that occur at least `least` times. They are sorted.
fn common(counts: HashMap<u32, u32>, least: u32, most: usize) -> impl Iterator<Item = u32> {
    let ranked = counts.into_iter().filter(|&(_, count)| count >= least).map(|(key, count)| (Reverse(count), key));
    ranked.sorted_unstable().take(most).map(|(_, key)| key).sorted_unstable()
}

/// How often each token of the two graphs occurs in what training reads, each sentence counted once.
fn token_counts(bags: &Bags, needs: &Needs) -> [Vec<u32>; 2] {
    let graphs = &bags.graphs;
    let mut counts = graphs.each_ref().map(|graph| vec![0u32; graph.token_count(needs.tokens)]);
    let mut last_sentence = None;
    for hop in bags.hops_read(needs) {
        let (side, hop) = locate(graphs, hop);
        let again = match graphs[side].edge(hop) {
            Edge::Text { sentence, .. } => last_sentence.replace((side, sentence)) == Some((side, sentence)),
            Edge::Fact(_) => false,
        };
        let (counts, entities) = (&mut counts[side], graphs[side].entity_count() as u32);
        graphs[side].hop_tokens(hop, bags.max_tokens, |tokens| {
            tokens.iter().for_each(|&token| counts[token as usize] += u32::from(!again || token < entities));
        });
    }
    let [main, own] = &mut counts;
    let facts = if needs.facts_per_bag > 0 { graphs[0].facts() } else { &[] };
    for token in bags.ends.iter().copied().chain(facts.iter().map(|fact| [fact.head.0, fact.tail.0])).flatten() {
        match (token as usize).checked_sub(graphs[0].entity_count()) {
            None => main[token as usize] += 1,
            Some(token) => own[token] += 1,
        }
    }
    counts
}
