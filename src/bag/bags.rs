//! The evidence of many pairs.

use std::sync::Arc;

use rayon::prelude::*;

use super::own::Own;
use super::pair::locate;
use super::{Bag, Feature, Featurizer, Needs, PairView, Stored};
use crate::Result;
use crate::data::{Pair, Ragged, Seed};
use crate::graph::{Edge, EntityId, Graph, Hop, Path, PathSearch, Searcher};

/// Pairs that one task searches for.
const CHUNK: usize = 256;

/// The sentences, paths and features of many pairs, held as hop ids.
#[derive(Clone, Debug)]
pub struct Bags {
    /// The main graph, then the pairs' own evidence. The second's hops and tokens are numbered after the first's.
    pub(crate) graphs: [Graph; 2],
    /// The token of each head and tail.
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) max_tokens: usize,
    stored: Stored,
    sentences: Ragged<Hop>,
    paths: Ragged<Path>,
    pub(crate) features: Arc<Ragged<Feature>>,
}

impl Bags {
    /// Gathers each pair's evidence, in parallel. A pair's bag depends on no other pair.
    pub fn new(graph: &Graph, pairs: &[Pair], search: &PathSearch, stored: Stored, seed: Seed) -> Result<Self> {
        search.check()?;
        let found: Vec<_> = pairs
            .par_iter()
            .with_min_len(CHUNK)
            .map(|pair| [graph.entity(&pair.head), graph.entity(&pair.tail)])
            .collect();
        let ids = pairs.iter().zip(&found).flat_map(|(pair, &[head, tail])| [(&pair.head, head), (&pair.tail, tail)]);
        let own = Own::new(graph, pairs, ids.clone().filter(|(_, entity)| entity.is_none()).map(|(id, _)| id))?;
        let own_token = |id: &str| graph.token_count() as u32 + own.graph.entity(id).map_or(0, |entity| entity.0);
        let tokens: Vec<u32> =
            ids.map(|(id, entity)| entity.map_or_else(|| own_token(id), |entity| entity.0)).collect();
        let mut bags = Self {
            graphs: [graph.clone(), own.graph.clone()],
            ends: tokens.as_chunks().0.to_vec(),
            max_tokens: search.max_tokens,
            stored,
            sentences: Ragged::default(),
            paths: Ragged::default(),
            features: Arc::default(),
        };
        let gather = |range: std::ops::Range<usize>| {
            let mut searcher = Searcher::new(graph, search);
            let (mut sentences, mut paths) = (Ragged::default(), Ragged::default());
            for index in range {
                let (pair, ends) = (&pairs[index], bags.entities(index));
                let ends = ends[0].zip(ends[1]);
                let linked =
                    ends.filter(|_| stored == Stored::Everything).map(|(head, tail)| graph.link(head, tail).sentences);
                let seed_of_pair = seed.named(&pair.head).named(&pair.tail);
                sentences.push(bags.choose(
                    &own.sentences[index],
                    linked.unwrap_or_default(),
                    search.max_sentences,
                    seed_of_pair,
                ));
                paths.push_with(|paths| {
                    paths.extend(&own.paths[index]);
                    ends.into_iter().for_each(|(head, tail)| searcher.find(head, tail, seed, paths));
                });
            }
            (sentences, paths)
        };
        let (mut sentences, mut paths) = (Ragged::default(), Ragged::default());
        in_chunks(pairs.len(), gather, |chunk| {
            sentences.append(&chunk.0);
            paths.append(&chunk.1);
        });
        (bags.sentences, bags.paths) = (sentences, paths);
        Ok(bags)
    }

    /// At most `limit` sentences: the pair's own first, then stored ones of another text.
    fn choose(&self, own: &[Hop], linked: &[Hop], limit: usize, mut seed: Seed) -> Vec<Hop> {
        let text = |hop: Hop| {
            let (side, hop) = locate(&self.graphs, hop);
            match self.graphs[side].edge(hop) {
                Edge::Text { sentence, .. } => self.graphs[side].corpus.texts.get(sentence),
                Edge::Fact(_) => "",
            }
        };
        let mut chosen: Vec<Hop> = seed.sample(own.len(), limit).into_iter().map(|index| own[index]).collect();
        let more = seed.sample(linked.len(), limit - chosen.len()).into_iter().map(|index| linked[index]);
        chosen.extend(more.filter(|&hop| own.iter().all(|&other| text(other) != text(hop))));
        chosen
    }

    /// Computes each pair's features.
    #[must_use]
    pub fn with_features(mut self, featurizer: Option<&dyn Featurizer>) -> Self {
        let Some(featurizer) = featurizer else { return self };
        let compute = |range: std::ops::Range<usize>| {
            let mut chunk = Ragged::default();
            range.for_each(|index| chunk.push_with(|features| featurizer.features(self.view(index, &[]), features)));
            chunk
        };
        let mut features = Ragged::default();
        in_chunks(self.len(), compute, |chunk| features.append(&chunk));
        self.features = Arc::new(features);
        self
    }

    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no pairs.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The evidence of the `index`-th pair.
    #[inline]
    pub fn get(&self, index: usize) -> Bag<'_> {
        Bag { sentences: &self.sentences[index], paths: &self.paths[index], graphs: &self.graphs }
    }

    /// Every pair's evidence.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Bag<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The features of the `index`-th pair, as its [`Featurizer`] gave them.
    pub fn features(&self, index: usize) -> &[Feature] {
        if self.features.is_empty() { &[] } else { &self.features[index] }
    }

    /// The number of tokens that the encoder reads of a path.
    pub(crate) fn path_tokens(&self, path: &Path) -> usize {
        let mut count = 0;
        for (side, hop) in path.hops().iter().map(|&hop| locate(&self.graphs, hop)) {
            self.graphs[side].hop_tokens(hop, self.max_tokens, |tokens| count += tokens.len());
        }
        count
    }

    /// A hop along each edge whose tokens a model with these needs reads, in the order of the edges.
    pub(crate) fn hops_read(&self, needs: &Needs) -> impl Iterator<Item = Hop> {
        let mut used = vec![false; (self.graphs[0].hop_count() + self.graphs[1].hop_count()) / 2];
        for bag in self.iter().filter(|_| needs.tokens) {
            bag.hops_of(&needs.kinds).for_each(|hop| used[hop.edge()] = true);
        }
        (0..used.len()).filter(move |&edge| used[edge]).map(|edge| Hop::new(edge, false))
    }

    fn entities(&self, index: usize) -> [Option<EntityId>; 2] {
        let usable = |token: u32| self.stored != Stored::Nothing && (token as usize) < self.graphs[0].entity_count();
        self.ends[index].map(|token| usable(token).then_some(EntityId(token)))
    }

    pub(crate) fn view<'a>(&'a self, index: usize, hidden: &'a [Hop]) -> PairView<'a> {
        PairView { graph: &self.graphs[0], ends: self.entities(index), bag: self.get(index), hidden }
    }

    /// Copies of the `index`-th bag, one for each entry of `hidden`, as if those hops' edges were not
    /// there: without the pair's sentences and paths that use them, and with its features counted anew.
    pub(crate) fn without(&self, index: usize, hidden: &[Vec<Hop>], featurizer: Option<&dyn Featurizer>) -> Self {
        let bag = self.get(index);
        let sentences =
            hidden.iter().map(|hidden| bag.sentences.iter().copied().filter(move |hop| !hop.shares_edge_with(hidden)));
        let paths = hidden.iter().map(|hidden| {
            bag.paths.iter().copied().filter(move |path| path.hops().iter().all(|hop| !hop.shares_edge_with(hidden)))
        });
        let mut copies = Self {
            graphs: self.graphs.clone(),
            ends: vec![self.ends[index]; hidden.len()],
            sentences: sentences.collect(),
            paths: paths.collect(),
            features: Arc::default(),
            ..*self
        };
        if let Some(featurizer) = featurizer {
            let mut features = Ragged::default();
            for (copy, hidden) in hidden.iter().enumerate() {
                features.push_with(|features| featurizer.features(copies.view(copy, hidden), features));
            }
            copies.features = Arc::new(features);
        }
        copies
    }
}

/// Runs `work` over `0..count` in parallel chunks and hands the results to `take` in order, a few at a time.
fn in_chunks<T: Send>(count: usize, work: impl Fn(std::ops::Range<usize>) -> T + Sync, mut take: impl FnMut(T)) {
    let size = (count / (8 * rayon::current_num_threads())).clamp(8, CHUNK);
    let starts: Vec<usize> = (0..count).step_by(size).collect();
    for starts in starts.chunks(64 * rayon::current_num_threads()) {
        let done: Vec<T> =
            starts.par_iter().with_max_len(1).map(|&start| work(start..count.min(start + size))).collect();
        done.into_iter().for_each(&mut take);
    }
}
