//! Attention over a bag of sentences or paths: equations 4 and 5.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::Dense;
use crate::data::{Seed, builders};
use crate::ops::{self, Activation, Groups};

/// The settings of [`BagAttention`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BagAttentionConfig {
    /// The width of the items' vectors.
    pub width: usize,
    /// The width of a bag's query.
    pub query_width: usize,
    /// The function on an item's key. Default: tanh (the authors' code has none).
    pub activation: Activation,
}

impl BagAttentionConfig {
    /// The paper's settings for these widths.
    pub fn new(width: usize, query_width: usize) -> Self {
        Self { width, query_width, activation: Activation::Tanh }
    }

    builders! { with_activation: activation: Activation }

    /// Builds the module.
    pub fn init(&self, seed: Seed, device: &Device) -> BagAttention {
        BagAttention { key: Dense::new(self.width, self.query_width, self.activation, seed, device) }
    }
}

/// Sums each bag's items, weighted by a softmax of `⟨query, tanh(W · item + b)⟩`.
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*};
/// # let device = ugre::device("cpu").unwrap();
/// let attention = BagAttentionConfig::new(230, 50).init(Seed(0), &device);
/// let (items, queries) = (Tensor::ones([5, 230], &device), Tensor::ones([2, 50], &device));
/// let attended = attention.forward(items, queries, &[3, 2]); // two bags, of three items and of two
/// assert_eq!((attended.vectors.dims(), attended.weights.dims()), ([2, 230], [5, 1]));
/// ```
#[derive(Module, Debug)]
pub struct BagAttention {
    /// `W` and `b`.
    pub key: Dense,
}

/// What attention gives.
#[derive(Clone, Debug)]
pub struct Attended {
    /// Each bag's sum for each group, side by side, and zero for an empty one: `[bags, groups * width]`.
    pub vectors: Tensor<2>,
    /// Each item's weight in each group: `[items, groups]`.
    pub weights: Tensor<2>,
}

impl BagAttention {
    /// Attends over each whole bag. `sizes` has each bag's number of items.
    ///
    /// # Shapes
    /// - items: `[items, width]`
    /// - queries: `[bags, query width]`
    pub fn forward(&self, items: Tensor<2>, queries: Tensor<2>, sizes: &[usize]) -> Attended {
        self.forward_groups(items, queries, &Groups::whole(sizes))
    }

    /// Attends over each group of each bag, with a softmax of its own.
    pub(crate) fn forward_groups(&self, items: Tensor<2>, queries: Tensor<2>, groups: &Groups) -> Attended {
        let weights = ops::attention_weights(self.key.forward(items.clone()), queries, groups);
        Attended { vectors: ops::weighted_sums(items, weights.clone(), groups), weights }
    }
}
