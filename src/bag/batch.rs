//! Ragged batches, which list each distinct row and hop once.

use std::cell::RefCell;
use std::sync::Arc;

use hashbrown::HashMap;

use super::bags::locate;
use super::{Bags, Feature, Sequences, Vocabulary};
use crate::data::{PathKind, Ragged, Seed};
use crate::graph::{Hop, Path};

/// The sentences of a batch, or its paths. Either is an item of one or more hops.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// The distinct table rows that the hops use.
    pub rows: Vec<u32>,
    /// The distinct hops. Their tokens index `rows`.
    pub hops: Arc<Sequences>,
    /// Each item's hops, as indices into `hops`.
    pub items: Arc<Ragged<u32>>,
    /// The number of items in each bag. A bag's items are consecutive.
    pub sizes: Vec<usize>,
    /// Each item's number of tokens and of distinct tokens; empty where complexity is not to be ranked.
    pub complexity: Vec<[u32; 2]>,
}

/// Sparse vectors.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// The distinct rows of the feature table that they use.
    pub rows: Vec<u32>,
    /// Each vector's entries, whose keys index `rows`.
    pub entries: Arc<Ragged<Feature>>,
}

/// Facts of the knowledge graph for one training step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Facts {
    /// Each head's table row.
    pub heads: Vec<u32>,
    /// Each relation's index among the graph's relations.
    pub relations: Vec<u32>,
    /// Each tail's table row.
    pub tails: Vec<u32>,
}

/// What a model reads in one step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Batch {
    /// Each bag's head, as a table row.
    pub heads: Vec<u32>,
    /// Each bag's tail, as a table row.
    pub tails: Vec<u32>,
    /// The bags' sentences.
    pub sentences: Evidence,
    /// The bags' paths.
    pub paths: Evidence,
    /// Each bag's features.
    pub features: Features,
    /// The features of each bag with each target relation, bag by bag; empty for a model with no features.
    pub relation_features: Features,
    /// In training, each bag's relations as indices among the target relations; none for NA.
    pub labels: Ragged<u32>,
    /// In training, facts for the knowledge graph's encoder.
    pub facts: Facts,
}

impl Batch {
    /// The number of bags.
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    /// Whether there are no bags.
    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// Each bag's class for a softmax: 0 for NA, else one more than its first label.
    pub fn classes(&self) -> Vec<u32> {
        self.labels.iter().map(|labels| labels.first().map_or(0, |label| label + 1)).collect()
    }
}

/// Which paths a batch holds, and whether it counts their complexity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selection<'a> {
    pub kinds: &'a [PathKind],
    pub complexity: bool,
    /// If not, it holds no sentence or path at all.
    pub tokens: bool,
}

/// Makes batches of some bags, in a model's vocabulary.
pub(crate) struct Batcher<'a> {
    pub bags: &'a Bags,
    table_rows: usize,
    /// The table row of each token of the main graph, and of the bags' own.
    main_rows: &'a [u32],
    own_rows: Vec<u32>,
    feature_rows: &'a HashMap<u32, u32>,
    pub relations: usize,
}

thread_local! {
    /// For each table row, one more than its index in the batch being made; all zero between batches.
    static SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// Calls `work` with a function that numbers rows below `bound` from 1, and returns the rows in that order.
fn distinct_rows(bound: usize, work: impl FnOnce(&mut Numbering)) -> Vec<u32> {
    let mut numbering = Numbering { slots: SLOTS.take(), rows: Vec::new() };
    numbering.slots.resize(bound.max(numbering.slots.len()), 0);
    work(&mut numbering);
    numbering.rows.iter().for_each(|&row| numbering.slots[row as usize] = 0);
    SLOTS.set(numbering.slots);
    numbering.rows
}

struct Numbering {
    slots: Vec<u32>,
    rows: Vec<u32>,
}

impl Numbering {
    #[inline]
    fn of(&mut self, row: u32) -> u32 {
        let slot = &mut self.slots[row as usize];
        if *slot == 0 {
            self.rows.push(row);
            *slot = self.rows.len() as u32;
        }
        *slot
    }
}

impl<'a> Batcher<'a> {
    pub fn new(
        bags: &'a Bags,
        vocabulary: &Vocabulary,
        main_rows: &'a [u32],
        feature_rows: &'a HashMap<u32, u32>,
        relations: usize,
    ) -> Self {
        let own_rows = vocabulary.token_rows(&bags.graphs[1], &bags.graphs[0]);
        Self { bags, table_rows: vocabulary.rows(), main_rows, own_rows, feature_rows, relations }
    }

    /// The batch of the bags at `indices`, with no labels or facts.
    pub fn batch(&self, indices: &[usize], selection: Selection) -> Batch {
        let row = |token: u32| match (token as usize).checked_sub(self.main_rows.len()) {
            None => self.main_rows[token as usize],
            Some(own) => self.own_rows[own],
        };
        let [heads, tails] = [0, 1].map(|end| indices.iter().map(|&index| row(self.bags.ends[index][end])).collect());
        let bags = indices.iter().filter(|_| selection.tokens).map(|&index| self.bags.get(index));
        let sentences = self.evidence(bags.clone().map(|bag| bag.sentences.chunks(1)));
        let mut paths = self.evidence(bags.map(|bag| bag.paths_of(selection.kinds).map(Path::hops)));
        if selection.complexity {
            paths.complexity = complexity(&paths);
        }
        let [features, relation_features] =
            if self.bags.features.is_empty() { Default::default() } else { self.features(indices) };
        Batch { heads, tails, sentences, paths, features, relation_features, ..Batch::default() }
    }

    /// The features of the bags, and those of each bag with each relation. Any that training did not see are dropped.
    fn features(&self, indices: &[usize]) -> [Features; 2] {
        let (mut of_pairs, mut of_relations) = (Ragged::default(), Vec::new());
        for (bag, &index) in indices.iter().enumerate() {
            of_pairs.push_with(|of_pair| {
                for feature in self.bags.features(index) {
                    match (self.feature_rows.get(&feature.key), feature.slot as usize) {
                        (Some(&key), 0) => of_pair.push(Feature { key, ..*feature }),
                        (Some(&key), slot) if slot <= self.relations => {
                            of_relations.push((bag * self.relations + slot - 1, Feature { key, ..*feature }))
                        }
                        _ => {}
                    }
                }
            });
        }
        [of_pairs, Ragged::grouped(indices.len() * self.relations, of_relations.iter().copied())].map(|mut entries| {
            let rows = distinct_rows(self.feature_rows.len(), |numbering| {
                entries.values_mut().iter_mut().for_each(|entry| entry.key = numbering.of(entry.key) - 1)
            });
            Features { rows, entries: Arc::new(entries) }
        })
    }

    /// `count` facts of the graph, drawn at random.
    pub fn facts(&self, count: usize, mut seed: Seed) -> Facts {
        let (all, mut facts) = (self.bags.graphs[0].facts(), Facts::default());
        for _ in 0..if all.is_empty() { 0 } else { count } {
            let fact = all[seed.below(all.len())];
            facts.heads.push(self.main_rows[fact.head.index()]);
            facts.relations.push(fact.relation.0);
            facts.tails.push(self.main_rows[fact.tail.index()]);
        }
        facts
    }

    fn evidence<'h>(&self, bags: impl Iterator<Item = impl Iterator<Item = &'h [Hop]>>) -> Evidence {
        let (mut items, mut sizes) = (Ragged::default(), Vec::new());
        let (mut distinct, mut places) = (Vec::new(), HashMap::with_capacity(32 * bags.size_hint().0));
        for bag in bags {
            let before = items.len();
            for item in bag {
                items.push(item.iter().map(|&hop| {
                    *places.entry(hop).or_insert_with(|| {
                        distinct.push(hop);
                        distinct.len() as u32 - 1
                    })
                }));
            }
            sizes.push(items.len() - before);
        }
        // Copying first, in a loop that never waits on what it reads, lets the cache misses overlap.
        let (graphs, mut hops) = (&self.bags.graphs, Sequences::default());
        hops.padded.reserve(40 * distinct.len());
        for &hop in &distinct {
            let (side, hop) = locate(graphs, hop);
            hops.push_with(|padded| {
                graphs[side].hop_tokens(hop, self.bags.max_tokens, |tokens| padded.extend_from_slice(tokens))
            });
        }
        let rows = distinct_rows(self.table_rows, |numbering| {
            for (&hop, span) in distinct.iter().zip(&hops.spans) {
                let rows = [self.main_rows, &self.own_rows][locate(graphs, hop).0];
                hops.padded[span.start..][..span.len]
                    .iter_mut()
                    .for_each(|token| *token = numbering.of(rows[*token as usize]));
            }
        });
        Evidence { rows, hops: Arc::new(hops), items: Arc::new(items), sizes, complexity: Vec::new() }
    }
}

fn complexity(evidence: &Evidence) -> Vec<[u32; 2]> {
    let mut last_item = vec![u32::MAX; evidence.rows.len()];
    let count = |(item, hops): (u32, &[u32])| {
        let [mut tokens, mut distinct] = [0, 0];
        for &hop in hops {
            for token in evidence.hops.tokens(hop as usize) {
                tokens += 1;
                distinct += u32::from(std::mem::replace(&mut last_item[token as usize], item) != item);
            }
        }
        [tokens, distinct]
    };
    (0..).zip(evidence.items.iter()).map(count).collect()
}
