//! What a model asks of bags and batches.

use super::{Bags, Feature, Sequences};
use crate::data::{PathKind, builders};
use crate::graph::PathSearch;

/// What a model wants in its batches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// The kinds of path that it reads (all).
    pub kinds: Vec<PathKind>,
    /// Whether it reads the tokens of sentences and paths (yes), rather than features alone.
    pub tokens: bool,
    /// Whether each entity has a row of its own (yes). If not, all entities of a mention type share one.
    pub entity_rows: bool,
    /// Whether a pair with several relations gives a training example for each (yes), or one with them all.
    pub example_per_relation: bool,
    /// Facts of the knowledge graph drawn for each bag of a training step (4).
    pub facts_per_bag: usize,
    /// Whether each path's distinct tokens are counted (yes).
    pub complexity: bool,
    /// The width of its widest vector for a hop or a layer (1,024). A batch that would then pass a
    /// GPU's limit on a buffer is taken in parts.
    pub width: usize,
    /// Likewise, the width of what it computes for each bag and target relation (1).
    pub relation_width: usize,
}

impl Default for Needs {
    fn default() -> Self {
        Self {
            kinds: PathKind::ALL.into(),
            tokens: true,
            entity_rows: true,
            example_per_relation: true,
            facts_per_bag: 4,
            complexity: true,
            width: 1024,
            relation_width: 1,
        }
    }
}

impl Needs {
    builders! {
        with_kinds: kinds: Vec<PathKind>,
        with_tokens: tokens: bool,
        with_entity_rows: entity_rows: bool,
        with_example_per_relation: example_per_relation: bool,
        with_facts_per_bag: facts_per_bag: usize,
        with_complexity: complexity: bool,
        with_width: width: usize,
        with_relation_width: relation_width: usize,
    }

    /// The kinds of path that bear on a score. Counted features come from the routes that paths take,
    /// so for a model that has them every path is evidence, even if none is encoded.
    pub(crate) fn evidence(&self, has_features: bool) -> &[PathKind] {
        if has_features { &PathKind::ALL } else { &self.kinds }
    }

    /// No less than what the `index`-th bag adds to the largest matrix of a step, in floats.
    pub(crate) fn floats(&self, bags: &Bags, index: usize, relations: usize) -> usize {
        let width = self.width.max(bags.max_tokens + Sequences::GAP);
        let hops = if self.tokens { bags.get(index).hops_of(&self.kinds).count() } else { 0 };
        let features = bags.features(index).len();
        // Long lists are summed in stretches, each into a row; and a bag has a few vectors side by side.
        (hops + (hops + features) / 64 + 8) * width
            + features * Feature::WORDS
            + (relations + 1) * self.relation_width
            + self.facts_per_bag * bags.graphs[0].relations().len().max(width)
    }

    /// `search`, without the search for paths if none are evidence.
    pub(crate) fn search(&self, search: &PathSearch, has_features: bool) -> PathSearch {
        search.clone().with_paths_per_kind(if self.evidence(has_features).is_empty() {
            0
        } else {
            search.paths_per_kind
        })
    }
}
