//! One small network that scores every relation.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::relu;
use serde::{Deserialize, Serialize};

use super::tables::DEVIATION;
use super::{Dense, FeatureEmbedding, Pass, normal};
use crate::bag::Features;
use crate::data::{Seed, builders};
use crate::ops::Activation;

/// The settings of [`SharedScorer`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SharedScorerConfig {
    /// The number of features.
    pub features: usize,
    /// The number of target relations.
    pub relations: usize,
    /// The width of the vector that describes the pair.
    pub context_width: usize,
    /// The width of its hidden layer. Default: 32.
    pub width: usize,
}

impl SharedScorerConfig {
    /// The usual settings for these sizes.
    pub fn new(features: usize, relations: usize, context_width: usize) -> Self {
        Self { features, relations, context_width, width: 32 }
    }

    builders! { with_width: width: usize }

    /// Builds the module.
    pub fn init(&self, seed: Seed, device: &Device) -> SharedScorer {
        SharedScorer {
            features: FeatureEmbedding::new(self.features, self.width, DEVIATION, seed.named("features"), device),
            relations: normal([self.relations, self.width], DEVIATION, seed.named("relations"), device),
            context: Dense::new(self.context_width, self.width, Activation::Identity, seed.named("context"), device),
            output: Dense::new(self.width, 1, Activation::Identity, seed.named("output"), device),
        }
    }
}

/// Scores each relation from the pair's features with that relation, by weights that all relations share.
///
/// A lesson such as "entities like the head have this relation to the tail" is then learnt once, from
/// the examples of every relation, and serves the rare ones.
#[derive(Module, Debug)]
pub struct SharedScorer {
    /// The features' vectors.
    pub features: FeatureEmbedding,
    /// `[relations, width]`.
    pub relations: Param<Tensor<2>>,
    /// What the pair as a whole adds.
    pub context: Dense,
    /// From the hidden layer to a logit.
    pub output: Dense,
}

impl SharedScorer {
    /// # Shapes
    /// - features: `bags * relations` vectors, as [`Batch::relation_features`](crate::bag::Batch::relation_features)
    /// - context: `[bags, context width]`
    /// - output: `[bags, relations]`
    pub fn forward(&self, features: &Features, context: Tensor<2>, pass: &Pass) -> Tensor<2> {
        let ([bags, _], [relations, width]) = (context.dims(), self.relations.lazy_shape().dims());
        let own = self.features.forward(features, pass).reshape([bags, relations, width]);
        let hidden = own + self.relations.val().unsqueeze_dim(0) + self.context.forward(context).unsqueeze_dim(1);
        self.output.forward(relu(hidden.reshape([bags * relations, width]))).reshape([bags, relations])
    }
}
