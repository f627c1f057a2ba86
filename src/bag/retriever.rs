//! Gathers, from one graph, the evidence that one model reads.

use std::sync::Arc;

use super::{Bags, Feature, Featurizer, Needs, Stored, Tokenizer};
use crate::Result;
use crate::data::{Pair, PathKind, Scratch, Seed};
use crate::device::require_fit;
use crate::graph::{Graph, PathSearch};
use crate::ops::Sequences;

#[derive(Clone, Debug)]
pub(crate) struct Retriever {
    pub graph: Graph,
    pub search: PathSearch,
    pub seed: Seed,
    pub needs: Needs,
    /// Whether only the pairs that have no sentence get paths.
    pub spares_paths: bool,
    pub featurizer: Option<Arc<dyn Featurizer>>,
    pub tokenizer: Option<Arc<dyn Tokenizer>>,
    /// The number of target relations.
    pub relations: usize,
    /// The most floats in a matrix on the model's device.
    pub room: Option<usize>,
    /// Where the bags' features and wording go if they are large.
    pub scratch: Scratch,
}

impl Retriever {
    /// The evidence and the features of `pairs`, whose own sentences are those of a new `text` if there is one.
    pub fn bags(&self, pairs: &[Pair], text: Option<&Graph>, stored: Stored) -> Result<Bags> {
        let bags = self.gather(pairs, text, stored)?;
        self.require_fit(bags.with_features_in(self.featurizer.as_deref(), &self.scratch)?, pairs)
    }

    /// One that gives the same scores sooner, since a pair that has a sentence gets no paths that would only be shown.
    pub fn sparing(&self) -> Self {
        Self { spares_paths: self.needs.only_shows_paths, ..self.clone() }
    }

    /// The same with no features.
    pub fn gather(&self, pairs: &[Pair], text: Option<&Graph>, stored: Stored) -> Result<Bags> {
        let paths = if self.path_kinds().is_empty() { 0 } else { self.search.paths_per_kind };
        let search = self.search.clone().with_paths_per_kind(paths);
        let bags =
            Bags::gather(&self.graph, pairs, text, &search, stored, self.seed, (&self.needs, self.spares_paths))?;
        if self.needs.reads { bags.with_wording(&self.scratch) } else { Ok(bags) }
    }

    /// Refuses the bags of `pairs` if one of them alone is too large for the device.
    pub fn require_fit(&self, bags: Bags, pairs: &[Pair]) -> Result<Bags> {
        let sizes = self.room.iter().flat_map(|_| 0..bags.len()).map(|index| (self.floats(&bags, index), index));
        if let Some((floats, index)) = sizes.max() {
            let Pair { head, tail, .. } = &pairs[index];
            require_fit(&format!("the evidence of ({head:?}, {tail:?})"), floats, self.room)?;
        }
        Ok(bags)
    }

    /// The kinds of path that bear on a score. Features may count the routes that paths take, so for a model that
    /// has features every path is evidence, even if none is encoded.
    pub fn path_kinds(&self) -> &[PathKind] {
        if self.featurizer.is_some() { &PathKind::ALL } else { &self.needs.kinds }
    }

    /// No less than what the `index`-th bag adds to the largest matrix of a step, in floats.
    pub(super) fn floats(&self, bags: &Bags, index: usize) -> usize {
        let needs = &self.needs;
        let width = needs.width.max(bags.max_tokens + Sequences::GAP);
        let hops = if needs.tokens { bags.get(index).hops_of(&needs.kinds).count() } else { 0 };
        let wording = bags.wording.iter().flat_map(|all| bags.sentence_places(index).map(|place| all.size(place)));
        let features = bags.feature_count(index) + 2 * wording.sum::<usize>();
        // Long lists are summed in stretches, each into a row; and a bag has a few vectors side by side.
        (hops + (hops + features) / 64 + 8) * width
            + features * Feature::WORDS
            + (self.relations + 1) * needs.relation_width
            + needs.facts_per_bag * self.graph.relations().len().max(width)
    }
}
