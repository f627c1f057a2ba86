//! The evidence of many pairs.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::choice::Choice;
use super::own::Own;
use super::pair::locate;
use super::{Bag, Feature, Featurizer, Needs, PairView, Stored};
use crate::Result;
use crate::data::{Pair, Ragged, RaggedSpool, Scratch, Seed, Shelf};
use crate::graph::{EntityId, Graph, Hop, Path, PathSearch, Searcher};
use crate::reading::{Outline, wording};

/// Pairs that one task searches for.
const CHUNK: usize = 128;

/// The sentences, paths and features of many pairs, held as hop ids.
#[derive(Clone, Debug)]
pub struct Bags {
    /// The main graph, then the pairs' own evidence. The second's hops and entities are numbered after the first's.
    pub(crate) graphs: [Graph; 2],
    /// The number of each head and tail.
    pub(crate) ends: Vec<[u32; 2]>,
    pub(crate) max_tokens: usize,
    stored: Stored,
    sentences: Ragged<Hop>,
    denials: Ragged<Hop>,
    paths: Ragged<Path>,
    /// Only training puts these two on disk.
    pub(crate) features: Arc<Shelf<Feature>>,
    /// The keys of each of the bags' sentences, for a model that reads.
    pub(crate) wording: Option<Arc<Shelf<u32>>>,
}

impl Bags {
    /// Gathers each pair's evidence, in parallel. A pair's bag depends on no other pair.
    pub fn new(graph: &Graph, pairs: &[Pair], search: &PathSearch, stored: Stored, seed: Seed) -> Result<Self> {
        Self::gather(graph, pairs, None, search, stored, seed, (&Needs::default(), false))
    }

    /// The pairs' own sentences are those of `text`, if there is one. For a model that reads, denials are set apart.
    pub(super) fn gather(
        graph: &Graph,
        pairs: &[Pair],
        text: Option<&Graph>,
        search: &PathSearch,
        stored: Stored,
        seed: Seed,
        (needs, spares_paths): (&Needs, bool),
    ) -> Result<Self> {
        search.check()?;
        let found: Vec<_> = pairs
            .par_iter()
            .with_min_len(CHUNK)
            .map(|pair| [graph.entity(&pair.head), graph.entity(&pair.tail)])
            .collect();
        let ids = pairs.iter().zip(&found).flat_map(|(pair, &[head, tail])| [(&pair.head, head), (&pair.tail, tail)]);
        let strangers = ids.clone().filter(|(_, entity)| entity.is_none()).map(|(id, _)| id);
        let own =
            text.map_or_else(|| Own::new(graph, pairs, strangers), |text| Ok(Own::of_text(graph, text, pairs)))?;
        let own_number = |id: &str| graph.entity_count() as u32 + own.graph.entity(id).map_or(0, |entity| entity.0);
        let tokens: Vec<u32> =
            ids.map(|(id, entity)| entity.map_or_else(|| own_number(id), |entity| entity.0)).collect();
        let mut bags = Self {
            graphs: [graph.clone(), own.graph.clone()],
            ends: tokens.as_chunks().0.to_vec(),
            max_tokens: search.max_tokens,
            stored,
            sentences: Ragged::default(),
            denials: Ragged::default(),
            wording: None,
            paths: Ragged::default(),
            features: Arc::default(),
        };
        let gather = |range: Range<usize>| {
            let mut searcher = Searcher::new(graph, search);
            let (mut sentences, mut denials, mut paths) = (Ragged::default(), Ragged::default(), Ragged::default());
            for index in range {
                let (pair, ends) = (&pairs[index], bags.entities(index));
                let ends = ends[0].zip(ends[1]);
                let linked =
                    ends.filter(|_| stored == Stored::Everything).map(|(head, tail)| graph.link(head, tail).sentences);
                let (own_sentences, linked) = (&own.sentences[index], linked.unwrap_or_default());
                let choice = Choice { graphs: &bags.graphs, own: own_sentences, linked, limit: search.max_sentences };
                let seed_of_pair = seed.named(&pair.head).named(&pair.tail);
                let [chosen, denying] = if needs.reads {
                    choice.by_text(seed_of_pair)
                } else {
                    [choice.by_place(seed_of_pair), Vec::new()]
                };
                let wants_paths = search.paths_per_kind > 0 && (chosen.is_empty() || !spares_paths);
                sentences.push(chosen);
                denials.push(denying);
                paths.push_with(|paths| {
                    paths.extend(&own.paths[index]);
                    let Some((head, tail)) = ends.filter(|_| wants_paths) else { return };
                    let first = paths.len();
                    searcher.find(head, tail, seed, paths);
                    if needs.across && own_sentences.is_empty() {
                        let within =
                            Vec::from_iter(graph.paths_across([head, tail]).filter(|it| !paths[first..].contains(it)));
                        paths.splice(first..first, within);
                    }
                });
            }
            (sentences, denials, paths)
        };
        let (mut sentences, mut denials, mut paths) = (Ragged::default(), Ragged::default(), Ragged::default());
        in_chunks(pairs.len(), gather, |chunk| {
            sentences.append(&chunk.0);
            denials.append(&chunk.1);
            paths.append(&chunk.2);
        });
        (bags.sentences, bags.denials, bags.paths) = (sentences, denials, paths);
        Ok(bags)
    }

    /// Computes each pair's features.
    #[must_use]
    pub fn with_features(self, featurizer: Option<&dyn Featurizer>) -> Self {
        Scratch::in_memory(|scratch| self.with_features_in(featurizer, scratch))
    }

    pub(crate) fn with_features_in(self, featurizer: Option<&dyn Featurizer>, scratch: &Scratch) -> Result<Self> {
        let mut features = RaggedSpool::new(scratch);
        featurizer.inspect(|featurizer| self.write_features(self.len(), *featurizer, &self.graphs[0], &mut features));
        Ok(Self { features: Arc::new(Shelf::new(features)?), ..self })
    }

    /// Adds to `features` those of the next `count` pairs, from `graph`, which is the bags' own with any facts left out.
    pub(crate) fn write_features(
        &self,
        count: usize,
        featurizer: &dyn Featurizer,
        graph: &Graph,
        features: &mut RaggedSpool<Feature>,
    ) {
        let first = features.len();
        let compute = |range: Range<usize>| {
            let (mut chunk, views) =
                (Ragged::default(), range.map(|at| PairView { graph, ..self.view(first + at, &[]) }));
            views.for_each(|view| chunk.push_with(|features| featurizer.features(view, features)));
            chunk
        };
        in_chunks(count, compute, |chunk| chunk.iter().for_each(|row| features.push(row)));
    }

    /// Computes the wording of each sentence.
    pub(crate) fn with_wording(self, scratch: &Scratch) -> Result<Self> {
        let compute = |range: Range<usize>| {
            let sentences = range
                .map(|index| self.get(index))
                .flat_map(|bag| bag.sentences.iter().map(move |&hop| bag.sentence(hop)));
            // An altered graph can list a fact among a pair's sentences, and each hop still needs its row.
            Vec::from_iter(
                sentences.map(|sentence| sentence.map(|sentence| wording(&Outline::new(sentence))).unwrap_or_default()),
            )
        };
        let mut all = RaggedSpool::new(scratch);
        in_chunks(self.len(), compute, |chunk| chunk.iter().for_each(|row| all.push(row)));
        Ok(Self { wording: Some(Arc::new(Shelf::new(all)?)), ..self })
    }

    /// The places of the `index`-th bag's sentences among those of all bags.
    pub(crate) fn sentence_places(&self, index: usize) -> Range<usize> {
        self.sentences.range(index)
    }

    /// The keys of the sentence at this place among those of all bags, if they have been computed.
    pub(crate) fn wording(&self, place: usize) -> Option<Cow<'_, [u32]>> {
        self.wording.as_ref().map(|all| all.get(place))
    }

    pub(crate) fn has_features(&self) -> bool {
        self.features.len() > 0
    }

    pub(crate) fn feature_count(&self, index: usize) -> usize {
        if self.has_features() { self.features.size(index) } else { 0 }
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
        Bag {
            sentences: &self.sentences[index],
            denials: &self.denials[index],
            paths: &self.paths[index],
            graphs: &self.graphs,
        }
    }

    /// Every pair's evidence.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Bag<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The features of the `index`-th pair, as its [`Featurizer`] gave them.
    pub fn features(&self, index: usize) -> &[Feature] {
        match &*self.features {
            Shelf::Memory(all) if !all.is_empty() => &all[index],
            _ => &[],
        }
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
    /// Each has all of the denials, so that their words are counted in none.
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
            denials: hidden.iter().map(|_| bag.denials.iter().copied()).collect(),
            wording: None,
            paths: paths.collect(),
            features: Arc::default(),
            ..*self
        };
        if let Some(featurizer) = featurizer {
            let mut features = Ragged::default();
            for (copy, hidden) in hidden.iter().enumerate() {
                features.push_with(|features| featurizer.features(copies.view(copy, hidden), features));
            }
            copies.features = Arc::new(Shelf::Memory(features));
        }
        copies
    }
}

/// Runs `work` over `0..count` in parallel chunks and hands the results to `take` in order, a few at a time.
fn in_chunks<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync, mut take: impl FnMut(T)) {
    let size = (count / (8 * rayon::current_num_threads())).clamp(8, CHUNK);
    let starts: Vec<usize> = (0..count).step_by(size).collect();
    for starts in starts.chunks(16 * rayon::current_num_threads()) {
        let done: Vec<T> =
            starts.par_iter().with_max_len(1).map(|&start| work(start..count.min(start + size))).collect();
        done.into_iter().for_each(&mut take);
    }
}
