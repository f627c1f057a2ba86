//! Ragged batches, which list each distinct row and hop once.

use std::sync::Arc;

use crate::data::Ragged;
use crate::graph::Hop;
use crate::ops::{Sequences, SparseRows};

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
    /// Which of the bags' hops each of `hops` is.
    pub(crate) ids: Vec<Hop>,
}

/// Sparse vectors.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// The distinct rows of the feature table that they use.
    pub rows: Vec<u32>,
    /// Each vector's entries, whose keys index `rows`.
    pub entries: Arc<SparseRows>,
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

/// What a reader of sentences learns from in one step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lessons {
    /// The sentences of the bags, and then each exchange's sentence and its altered copy.
    pub wording: Features,
    /// For each of those, the one whose dropout it takes.
    pub twins: Vec<u32>,
    /// Each bag's number of sentences, and its relations.
    pub sizes: Vec<usize>,
    pub labels: Ragged<u32>,
    /// The relation that each altered copy speaks less for, and the one that it speaks more for.
    pub exchanges: Vec<[u32; 2]>,
}

impl Lessons {
    /// Adds a bag of so many sentences.
    pub fn push(&mut self, sentences: usize, labels: &[u32]) {
        self.sizes.push(sentences);
        self.labels.push(labels.iter().copied());
    }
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
    /// Outside training, the wording of each of the bags' sentences, for a model that [reads](super::Needs::reads).
    pub wording: Features,
    pub(crate) lessons: Lessons,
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
