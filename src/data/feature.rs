//! The entries of sparse vectors.

use bytemuck::{Pod, Zeroable};

use super::Ragged;

/// One entry of a sparse vector.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Feature {
    /// Which feature it is. A [`Featurizer`](crate::bag::Featurizer) gives a hash of names, which stays the same when newer
    /// data takes the graph's place; a [`Batch`](crate::bag::Batch) gives an index.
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
