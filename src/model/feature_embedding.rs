//! A bag of embeddings over sparse features.

use burn::module::Param;
use burn::prelude::*;

use super::{Pass, normal};
use crate::bag::Features;
use crate::data::Seed;

/// Sums a learned vector for each feature, times the feature's value.
#[derive(Module, Debug)]
pub struct FeatureEmbedding {
    /// `[features, width]`.
    pub table: Param<Tensor<2>>,
}

impl FeatureEmbedding {
    /// A table for [`Blueprint::features`](super::Blueprint::features) features, drawn with this standard deviation.
    pub fn new(features: usize, width: usize, deviation: f32, seed: Seed, device: &Device) -> Self {
        Self { table: normal([features.max(1), width], deviation, seed, device) }
    }

    /// # Shapes
    /// - output: `[features.entries.len(), width]`
    pub fn forward(&self, features: &Features, pass: &Pass) -> Tensor<2> {
        pass.sums(&self.table, features)
    }
}
