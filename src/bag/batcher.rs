//! From bags to batches, in a model's vocabulary.

use std::sync::Arc;

use hashbrown::HashMap;

use super::numbering::distinct_rows;
use super::pair::locate;
use super::{Bags, Batch, Evidence, Facts, Feature, Features, Retriever, Rows, Tokenizer};
use crate::data::{PathKind, Ragged, Seed};
use crate::graph::{Hop, Path, SentenceView};
use crate::ops::Sequences;

/// Makes batches of some bags, in a model's vocabulary.
pub(crate) struct Batcher<'a> {
    pub bags: &'a Bags,
    pub retriever: &'a Retriever,
    rows: &'a Rows,
    /// The table row of each token of the bags' own graph.
    own_rows: Vec<u32>,
}

impl<'a> Batcher<'a> {
    pub fn new(bags: &'a Bags, retriever: &'a Retriever, rows: &'a Rows) -> Self {
        let own_rows = rows.vocabulary.token_rows(&bags.graphs[1], &bags.graphs[0], retriever.needs.tokens);
        Self { bags, retriever, rows, own_rows }
    }

    /// `items` in as few runs as give batches that fit the device. `bag` gives each one's bag.
    pub fn fitting<'i, T>(&self, items: &'i [T], bag: impl Fn(&T) -> usize) -> Vec<&'i [T]> {
        let Some(room) = self.retriever.room else { return vec![items] };
        let (mut runs, mut start, mut total) = (Vec::new(), 0, 0);
        for (at, item) in items.iter().enumerate() {
            let floats = self.retriever.floats(self.bags, bag(item));
            if total + floats > room && at > start {
                runs.push(&items[start..at]);
                (start, total) = (at, 0);
            }
            total += floats;
        }
        runs.push(&items[start..]);
        runs
    }

    fn token_rows(&self, side: usize) -> &[u32] {
        [&self.rows.tokens[..], &self.own_rows][side]
    }

    /// The table rows of a hop's built-in tokens.
    pub fn rows_of(&self, hop: Hop) -> Vec<u32> {
        let ((side, hop), mut rows) = (locate(&self.bags.graphs, hop), Vec::new());
        self.bags.graphs[side].hop_tokens(hop, self.bags.max_tokens, |tokens| {
            rows.extend(tokens.iter().map(|&token| self.token_rows(side)[token as usize]))
        });
        rows
    }

    /// The batch of the bags at `indices`, with no labels or facts.
    pub fn batch(&self, indices: &[usize]) -> Batch {
        let places = indices.iter().flat_map(|&index| self.bags.sentence_places(index));
        let wording =
            self.wording(places.filter_map(|place| self.bags.wording(place)).map(|keys| (keys.len() as f32, keys)));
        Batch { wording, ..self.batch_with(indices, &self.retriever.needs.kinds, true) }
    }

    /// The same with no wording, with only the paths of these `kinds`, and with their complexity only if they are `ranked`.
    pub fn batch_with(&self, indices: &[usize], kinds: &[PathKind], ranked: bool) -> Batch {
        let row = |token: u32| match (token as usize).checked_sub(self.bags.graphs[0].entity_count()) {
            None => self.rows.tokens[token as usize],
            Some(own) => self.own_rows[own],
        };
        let [heads, tails] = [0, 1].map(|end| indices.iter().map(|&index| row(self.bags.ends[index][end])).collect());
        let Retriever { needs, tokenizer, .. } = self.retriever;
        let bags = indices.iter().filter(|_| needs.tokens).map(|&index| self.bags.get(index));
        let sentences = self.evidence(bags.clone().map(|bag| bag.sentences.chunks(1)), tokenizer.as_deref());
        let mut paths = self.evidence(bags.map(|bag| bag.paths_of(kinds).map(Path::hops)), None);
        if needs.complexity && ranked {
            paths.complexity = complexity(&paths);
        }
        let entries = self.bags.has_features().then(|| self.entries(indices));
        let [features, relation_features] =
            entries.map(|both| both.map(|all| numbered(all, self.rows.features.len()))).unwrap_or_default();
        Batch { heads, tails, sentences, paths, features, relation_features, ..Batch::default() }
    }

    /// Sentences' wording as a reader takes it. Each has a count and its keys, and the count is that by whose root their sum is divided so
    /// that a long sentence weighs no more than a short one. Keys that training did not see are dropped.
    pub fn wording(&self, sentences: impl Iterator<Item = (f32, impl AsRef<[u32]>)>) -> Features {
        let mut all = Ragged::default();
        for (count, keys) in sentences {
            let value = count.sqrt().recip();
            all.push(keys.as_ref().iter().filter_map(|key| Some(Feature::new(*self.rows.wording.get(key)?, value))));
        }
        numbered(all, self.rows.wording.len())
    }

    /// The features of the bags, and those of each bag with each relation, keyed by table row. Any that training did not see are dropped.
    pub fn entries(&self, indices: &[usize]) -> [Ragged<Feature>; 2] {
        let (mut of_pairs, mut of_relations, relations) = (Ragged::default(), Vec::new(), self.retriever.relations);
        for (bag, &index) in indices.iter().enumerate() {
            of_pairs.push_with(|of_pair| {
                for feature in &*self.bags.features.get(index) {
                    match (self.rows.of_feature(feature.key, feature.slot), feature.slot as usize) {
                        (Some(key), 0) => of_pair.push(Feature { key, ..*feature }),
                        (Some(key), slot) if slot <= relations => {
                            of_relations.push((bag * relations + slot - 1, Feature { key, ..*feature }))
                        }
                        _ => {}
                    }
                }
            });
        }
        [of_pairs, Ragged::grouped(indices.len() * relations, of_relations.iter().copied())]
    }

    /// `count` facts of the graph, drawn at random.
    pub fn facts(&self, count: usize, seed: &mut Seed) -> Facts {
        let (all, mut facts) = (self.bags.graphs[0].facts(), Facts::default());
        for _ in 0..if all.is_empty() { 0 } else { count } {
            let fact = all[seed.below(all.len())];
            facts.heads.push(self.rows.tokens[fact.head.index()]);
            facts.relations.push(fact.relation.0);
            facts.tails.push(self.rows.tokens[fact.tail.index()]);
        }
        facts
    }

    fn evidence<'h>(
        &self,
        bags: impl Iterator<Item = impl Iterator<Item = &'h [Hop]>>,
        tokenizer: Option<&dyn Tokenizer>,
    ) -> Evidence {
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
        let (graphs, mut hops, mut tokens) = (&self.bags.graphs, Sequences::default(), Vec::new());
        hops.padded.reserve(40 * distinct.len());
        for &hop in &distinct {
            let (side, hop) = locate(graphs, hop);
            hops.push_with(|padded| {
                match tokenizer.and_then(|own| Some((own, SentenceView::new(&graphs[side], &graphs[0], hop)?))) {
                    Some((tokenizer, sentence)) => {
                        let ends = tokenizer.tokenize(sentence, &mut tokens);
                        padded.append(&mut tokens);
                        ends
                    }
                    None => {
                        graphs[side].hop_tokens(hop, self.bags.max_tokens, |tokens| padded.extend_from_slice(tokens))
                    }
                }
            });
        }
        let rows = distinct_rows(tokenizer.map_or(self.rows.vocabulary.rows(), Tokenizer::rows), |numbering| {
            for (&hop, span) in distinct.iter().zip(&hops.spans) {
                let rows = tokenizer.is_none().then(|| self.token_rows(locate(graphs, hop).0));
                let row = |token: u32| rows.map_or(token, |rows| rows[token as usize]);
                hops.padded[span.range()].iter_mut().for_each(|token| *token = numbering.of(row(*token)));
            }
        });
        Evidence { rows, hops: Arc::new(hops), items: Arc::new(items), sizes, complexity: Vec::new(), ids: distinct }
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

fn numbered(mut entries: Ragged<Feature>, table_rows: usize) -> Features {
    let rows = distinct_rows(table_rows, |numbering| {
        entries.values_mut().iter_mut().for_each(|entry| entry.key = numbering.of(entry.key) - 1)
    });
    Features { rows, entries: Arc::new(entries.into()) }
}
