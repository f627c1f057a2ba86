//! The choice of an optimiser and of its rates.

use serde::Serialize;

use crate::data::builders;

/// How gradients become steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// Plain stochastic gradient descent, as in the paper.
    Sgd,
    /// Adam. A table row's moments move only in the steps that read it.
    Adam,
}

impl Optimizer {
    /// The learning rates that suit it.
    pub fn rates(self) -> Rates {
        match self {
            Self::Sgd => Rates::uniform(0.05),
            Self::Adam => Rates::uniform(2e-3).with_tables(5e-3),
        }
    }
}

/// Learning rates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// For parameters that every step updates.
    pub dense: f32,
    /// For the rows of tables.
    pub tables: f32,
    /// The weight of the knowledge graph's loss. Under SGD, its learning rate is this times the others.
    pub kg_weight: f32,
}

impl Rates {
    /// One rate for everything.
    pub fn uniform(rate: f32) -> Self {
        Self { dense: rate, tables: rate, kg_weight: 1.0 }
    }

    builders! { with_tables: tables: f32, with_kg_weight: kg_weight: f32 }
}

/// One of Burn's optimisers or schedulers, which cannot be compared or written down, with a label that can.
#[derive(Clone, Serialize)]
#[serde(transparent, bound = "")]
pub(super) struct Labelled<T>(pub String, #[serde(skip)] pub T);

impl<T> PartialEq for Labelled<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> std::fmt::Debug for Labelled<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}
