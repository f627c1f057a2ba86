//! The classification layer: equations 6, 7 and 9.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::normal_with;
use super::{Dense, Pass};
use crate::data::{Seed, builders};
use crate::ops::{self, Activation};

/// The settings of [`RelationClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RelationClassifierConfig {
    /// The total width of the vectors that it reads.
    pub inputs: usize,
    /// The number of logits; for a softmax, the relations and NA.
    pub classes: usize,
    /// The dropout rate on the inputs (0.5).
    pub dropout: f32,
    /// Each class's weight in the loss; empty for equal weights (empty).
    pub class_weights: Vec<f32>,
    /// The values that `d` starts at; empty for zeros (empty).
    pub biases: Vec<f32>,
}

impl RelationClassifierConfig {
    /// The paper's settings for these sizes.
    pub fn new(inputs: usize, classes: usize) -> Self {
        Self { inputs, classes, dropout: 0.5, class_weights: Vec::new(), biases: Vec::new() }
    }

    builders! { with_dropout: dropout: f32, with_class_weights: class_weights: Vec<f32>, with_biases: biases: Vec<f32> }

    /// Builds the module.
    pub fn init(&self, seed: Seed, device: &Device) -> RelationClassifier {
        let (mut output, biases) =
            (Dense::new(self.inputs, self.classes, Activation::Identity, seed, device), self.biases.clone());
        output.bias = normal_with([1, self.classes], 0.0, seed, device, move |values| {
            values.iter_mut().zip(biases).for_each(|(value, bias)| *value = bias)
        });
        RelationClassifier { output, config: self.clone() }
    }
}

/// `o = M [s_all; p_all; …] + d`.
#[derive(Module, Debug)]
pub struct RelationClassifier {
    /// `M` and `d`.
    pub output: Dense,
    #[module(skip)]
    config: RelationClassifierConfig,
}

impl RelationClassifier {
    /// The logits of bags whose vectors are `parts` side by side.
    ///
    /// # Shapes
    /// - parts: each `[bags, any width]`, adding up to `inputs`
    /// - output: `[bags, classes]`
    pub fn forward(&self, parts: Vec<Tensor<2>>, pass: &Pass) -> Tensor<2> {
        self.output.forward(pass.dropout(Tensor::cat(parts, 1), self.config.dropout, "classifier"))
    }

    /// The text term of equation 7: the mean of minus the log of the softmax at each bag's class.
    pub fn loss(&self, logits: Tensor<2>, classes: &[u32]) -> Tensor<1> {
        let losses = ops::cross_entropy(logits, 1.0, classes);
        if self.config.class_weights.is_empty() {
            return losses.mean();
        }
        let weights = classes.iter().map(|&class| self.config.class_weights[class as usize]).collect();
        let weights = ops::matrix(weights, [classes.len(), 1], &losses.device());
        (losses * weights).mean()
    }
}
