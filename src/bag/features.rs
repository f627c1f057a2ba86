//! Sparse features of a pair, for models that read more than sentences and paths.

use std::fmt::Debug;
use std::ops::Deref;

use bytemuck::{Pod, Zeroable};

use super::Bag;
use super::pool::Origin;
use crate::data::Ragged;
use crate::graph::{EntityId, Graph, Hop};

/// One entry of a sparse vector.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Feature {
    /// Which feature it is. A [`Featurizer`] gives a hash of names, which stays the same when newer
    /// data takes the graph's place; a [`Batch`](super::Batch) gives an index.
    pub key: u32,
    /// Its value.
    pub value: f32,
    /// 0 for a feature of the pair; one more than a target relation's index for a feature of the pair with that relation.
    pub slot: u32,
}

impl Feature {
    /// The words that a device holds of each: its key and its value.
    pub(crate) const WORDS: usize = 2;

    /// A feature of the pair.
    pub fn new(key: u32, value: f32) -> Self {
        Self { key, value, slot: 0 }
    }

    pub(crate) fn words(entries: &Ragged<Self>) -> impl Iterator<Item = u32> {
        entries.values().iter().flat_map(|entry| [entry.key, entry.value.to_bits()])
    }
}

/// A sparse matrix, as each row's entries.
#[derive(Clone, Debug, Default)]
pub struct SparseRows {
    pub(crate) entries: Ragged<Feature>,
    #[cfg_attr(not(feature = "wgpu"), allow(dead_code, reason = "only the GPU kernels read it"))]
    pub(crate) origin: Option<Origin>,
}

impl Deref for SparseRows {
    type Target = Ragged<Feature>;

    #[inline]
    fn deref(&self) -> &Ragged<Feature> {
        &self.entries
    }
}

impl From<Ragged<Feature>> for SparseRows {
    fn from(entries: Ragged<Feature>) -> Self {
        Self { entries, origin: None }
    }
}

impl<Row: IntoIterator<Item = Feature>> FromIterator<Row> for SparseRows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Ragged::from_iter(rows).into()
    }
}

/// What a [`Featurizer`] is shown of a pair.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PairView<'a> {
    /// The graph that evidence is drawn from.
    pub graph: &'a Graph,
    /// The head and the tail, where the graph has them and its evidence may be used.
    pub ends: [Option<EntityId>; 2],
    /// The pair's sentences and paths.
    pub bag: Bag<'a>,
    /// Hops whose edges must count as absent, in either direction: explanations measure a piece of evidence so.
    pub hidden: &'a [Hop],
}

/// Computes sparse features of pairs from one graph.
///
/// No feature may depend on a fact between the pair's two entities: training pairs have such facts and new pairs do not.
pub trait Featurizer: Debug + Send + Sync {
    /// Appends the pair's features.
    fn features(&self, pair: PairView, features: &mut Vec<Feature>);
}
