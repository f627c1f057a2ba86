//! The classification layer: equations 6, 7 and 9.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::Dense;
use super::dense::normal_with;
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
    /// The dropout rate on the inputs. Default: 0.5.
    pub dropout: f32,
    /// Each class's weight in the loss. A class past the end of the list has weight 1. Default: empty.
    pub class_weights: Vec<f32>,
    /// The values that `d` starts at, with zeros past the end of the list. Default: empty.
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
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*};
/// # let device = ugre::device("cpu").unwrap();
/// let classifier = RelationClassifierConfig::new(2 * 230, 53).init(Seed(0), &device);
/// let (sentences, paths) = (Tensor::ones([4, 230], &device), Tensor::ones([4, 230], &device));
/// let logits = classifier.forward(vec![sentences, paths], None); // a seed would turn dropout on
/// assert_eq!(logits.dims(), [4, 53]);
/// assert_eq!(classifier.loss(logits, &[0, 7, 0, 52]).dims(), [1]);
/// ```
#[derive(Module, Debug)]
pub struct RelationClassifier {
    /// `M` and `d`.
    pub output: Dense,
    #[module(skip)]
    config: RelationClassifierConfig,
}

impl RelationClassifier {
    /// The logits of bags whose vectors are `parts` side by side. Dropout is drawn from `seed`, which is a [`Seed`],
    /// a [`&Pass`](super::Pass), or `None` for no dropout.
    ///
    /// # Shapes
    /// - parts: each `[bags, any width]`, adding up to `inputs`
    /// - output: `[bags, classes]`
    pub fn forward(&self, parts: Vec<Tensor<2>>, seed: impl Into<Option<Seed>>) -> Tensor<2> {
        let seed = seed.into().map(|seed| seed.named("classifier"));
        self.output.forward(ops::dropout(Tensor::cat(parts, 1), self.config.dropout, seed))
    }

    /// The text term of equation 7: the mean of minus the log of the softmax at each bag's class.
    /// Bags past the end of `classes` have no label, and are left out.
    pub fn loss(&self, logits: Tensor<2>, classes: &[u32]) -> Tensor<1> {
        if classes.is_empty() {
            return logits.sum() * 0.0;
        }
        let logits = if classes.len() < logits.dims()[0] { logits.narrow(0, 0, classes.len()) } else { logits };
        let losses = ops::cross_entropy(logits, 1.0, classes);
        if self.config.class_weights.is_empty() {
            return losses.mean();
        }
        let weights =
            classes.iter().map(|&class| *self.config.class_weights.get(class as usize).unwrap_or(&1.0)).collect();
        let weights = ops::matrix(weights, [classes.len(), 1], &losses.device());
        (losses * weights).mean()
    }
}
