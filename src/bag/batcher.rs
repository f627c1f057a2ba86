//! From bags to batches, in a model's vocabulary.

use std::sync::Arc;

use burn::prelude::Device;
use hashbrown::HashMap;

use super::bags::locate;
use super::numbering::distinct_rows;
use super::pool::{Pool, PoolBuilder};
use super::{Bags, Batch, Evidence, Facts, Feature, Features, Needs, Sequences, SparseRows, Vocabulary};
use crate::data::{PathKind, Ragged, Seed};
use crate::graph::{Hop, Path};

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
    resident: Option<Resident>,
}

/// The bags' tokens and features on a device.
struct Resident {
    pool: Arc<Pool>,
    /// Where each edge's tokens start.
    edges: Vec<u32>,
    /// Where each bag's features start, and where those with the relations do.
    features: Vec<[u32; 2]>,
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
        Self { bags, table_rows: vocabulary.rows(), main_rows, own_rows, feature_rows, relations, resident: None }
    }

    /// Copies the tokens and features that a model with these needs reads to `device`, unless they are too many.
    /// Batches then tell the kernels where to find theirs.
    pub fn keep_on(&mut self, device: &Device, needs: &Needs) {
        self.resident = self.upload(PoolBuilder::new(device), needs);
    }

    fn upload(&self, mut pool: PoolBuilder, needs: &Needs) -> Option<Resident> {
        let (bags, mut edges, mut words) = (self.bags, Vec::new(), Vec::new());
        for hop in bags.hops_read(needs) {
            let (side, within) = locate(&bags.graphs, hop);
            let rows = self.token_rows(side);
            words.clear();
            bags.graphs[side].hop_tokens(within, bags.max_tokens, |tokens| {
                words.extend(tokens.iter().map(|&token| rows[token as usize]))
            });
            edges.resize(hop.edge(), 0);
            edges.push(pool.push(&words)?);
        }
        let mut features = Vec::new();
        for index in (0..bags.len()).filter(|_| !bags.features.is_empty()) {
            let starts = self.entries(&[index]).map(|entries| pool.push(&Vec::from_iter(Feature::words(&entries))));
            features.push([starts[0]?, starts[1]?]);
        }
        Some(Resident { pool: pool.finish(), edges, features })
    }

    fn token_rows(&self, side: usize) -> &[u32] {
        [self.main_rows, &self.own_rows][side]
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

    /// The features of the bags, and those of each bag with each relation.
    fn features(&self, indices: &[usize]) -> [Features; 2] {
        let [of_pairs, of_relations] = self.entries(indices);
        [(0, 1, of_pairs), (1, self.relations, of_relations)].map(|(part, per_bag, mut entries)| {
            let rows = distinct_rows(self.feature_rows.len(), |numbering| {
                entries.values_mut().iter_mut().for_each(|entry| entry.key = numbering.of(entry.key) - 1)
            });
            let origin = self.resident.as_ref().map(|resident| {
                let runs = indices.iter().enumerate().map(|(bag, &index)| {
                    let (first, last) = (entries.range(bag * per_bag), entries.range((bag + 1) * per_bag - 1));
                    (resident.features[index][part], Feature::WORDS * first.start..Feature::WORDS * last.end)
                });
                resident.pool.origin(runs, &rows, Feature::WORDS)
            });
            Features { rows, entries: Arc::new(SparseRows { entries, origin }) }
        })
    }

    /// The same, keyed by table row. Any that training did not see are dropped.
    fn entries(&self, indices: &[usize]) -> [Ragged<Feature>; 2] {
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
        [of_pairs, Ragged::grouped(indices.len() * self.relations, of_relations.iter().copied())]
    }

    /// `count` facts of the graph, drawn at random.
    pub fn facts(&self, count: usize, seed: &mut Seed) -> Facts {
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
                let rows = self.token_rows(locate(graphs, hop).0);
                hops.padded[span.range()].iter_mut().for_each(|token| *token = numbering.of(rows[*token as usize]));
            }
        });
        hops.origin = self.resident.as_ref().map(|resident| {
            let runs = distinct.iter().zip(&hops.spans).map(|(hop, span)| (resident.edges[hop.edge()], span.range()));
            resident.pool.origin(runs, &rows, 1)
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
