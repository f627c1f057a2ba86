//! The knowledge graph's encoder: equations 1 to 3.

use std::sync::Arc;

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::relu;
use serde::{Deserialize, Serialize};

use super::dense::normal;
use super::tables::DEVIATION;
use super::{Pass, Tables};
use crate::bag::Facts;
use crate::data::{Feature, Seed, builders};
use crate::ops;

/// How [`TransE`] learns from facts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KgLoss {
    /// Equation 3: a softmax over relations.
    #[default]
    Softmax,
    /// As in the authors' code: a fact's L1 distance must be less, by a margin, than that of the
    /// same fact with another head or tail.
    Hinge {
        /// The authors use 1.
        margin: f32,
    },
}

/// The settings of [`TransE`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TransEConfig {
    /// The number of relations in the knowledge graph.
    pub relations: usize,
    /// The width of entity and relation vectors.
    pub width: usize,
    /// The constant `b` of equation 1. It cancels in the softmax. Default: 0.
    pub bias: f32,
    /// The loss. Default: the softmax.
    pub loss: KgLoss,
}

impl TransEConfig {
    /// The paper's settings for this many relations and this width.
    pub fn new(relations: usize, width: usize) -> Self {
        Self { relations, width, bias: 0.0, loss: KgLoss::default() }
    }

    builders! { with_bias: bias: f32, with_loss: loss: KgLoss }

    /// Builds the module.
    pub fn init(&self, seed: Seed, device: &Device) -> TransE {
        TransE {
            relations: normal([self.relations.max(1), self.width], DEVIATION, seed, device),
            bias: self.bias,
            loss: self.loss,
        }
    }
}

/// Scores a fact by how near `tail − head` lies to its relation's vector (Bordes et al., 2013).
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*};
/// # let device = ugre::device("cpu").unwrap();
/// let kg = TransEConfig::new(7, 50).init(Seed(0), &device);
/// let (heads, tails) = (Tensor::zeros([3, 50], &device), Tensor::ones([3, 50], &device));
/// assert_eq!(kg.forward(tails.clone() - heads.clone()).dims(), [3, 7]);
/// assert_eq!(kg.loss_of(heads, &[0, 6, 2], tails).dims(), [1]);
/// ```
#[derive(Module, Debug)]
pub struct TransE {
    /// `[relations, width]`.
    pub relations: Param<Tensor<2>>,
    #[module(skip)]
    bias: f32,
    #[module(skip)]
    loss: KgLoss,
}

impl TransE {
    /// Equation 2: each pair's latent relation, `tail − head`, from their table rows.
    ///
    /// # Shapes
    /// - output: `[pairs, width]`
    pub fn latent(&self, tables: &Tables, heads: &[u32], tails: &[u32], pass: &Pass) -> Tensor<2> {
        tables.entities(tails, pass) - tables.entities(heads, pass)
    }

    /// Equation 1: `b − ‖latent − r‖` for every relation `r`.
    ///
    /// # Shapes
    /// - latent: `[pairs, width]`
    /// - output: `[pairs, relations]`
    pub fn forward(&self, latent: Tensor<2>) -> Tensor<2> {
        -ops::distances(latent, self.relations.val()) + self.bias
    }

    /// The mean loss on `facts`, of which there is at least one.
    pub fn loss(&self, tables: &Tables, facts: &Facts, pass: &Pass) -> Tensor<1> {
        let [tails, heads] = [&facts.tails, &facts.heads].map(|rows| tables.entities(rows, pass));
        self.loss_of(heads, &facts.relations, tails)
    }

    /// The same from the vectors of the facts' entities, and each fact's relation.
    ///
    /// # Shapes
    /// - heads, tails: `[facts, width]`
    pub fn loss_of(&self, heads: Tensor<2>, relations: &[u32], tails: Tensor<2>) -> Tensor<1> {
        let latent = tails.clone() - heads.clone();
        let KgLoss::Hinge { margin } = self.loss else {
            return ops::cross_entropy(ops::distances(latent, self.relations.val()), -1.0, relations).mean();
        };
        // Facts come in random order, so the next one's head or tail is a random entity.
        let count = relations.len() as u32;
        // A sparse product, since the gradient of Burn's `select` on wgpu varies from run to run.
        let pick = |vectors, rows: &[u32]| {
            ops::sparse_sums(vectors, &Arc::new(rows.iter().map(|&row| [Feature::new(row, 1.0)]).collect()))
        };
        let corrupt = |parity: u32| Vec::from_iter((0..count).map(|at| (at + u32::from(at % 2 == parity)) % count));
        let wrong = pick(tails, &corrupt(1)) - pick(heads, &corrupt(0));
        let relations = pick(self.relations.val(), relations);
        let distance = |latent: Tensor<2>| (latent - relations.clone()).abs().sum_dim(1);
        relu(distance(latent) - distance(wrong) + margin).mean()
    }
}
