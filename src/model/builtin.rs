//! The models that the command line trains, behind one type.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Architecture, BestConfig, BestModel, Blueprint, HopVectors, PaperConfig, PaperModel, Pass, RelationModel, Scores,
};
use crate::Result;
use crate::bag::{Batch, Facts, Featurizer, Needs};
use crate::data::Seed;
use crate::graph::Graph;

/// The settings of any built-in model. A saved folder says which it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Builtin {
    /// One of the paper's six variants.
    Paper(PaperConfig),
    /// The default model.
    Best(BestConfig),
}

/// The model that a [`Builtin`] builds.
#[derive(Module, Debug)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "there are a handful of models, and they are not moved about")]
pub enum BuiltinModel {
    /// One of the paper's six variants.
    Paper(PaperModel),
    /// The default model.
    Best(BestModel),
}

/// Evaluates `$call` with `$inner` bound to whichever variant `$value` is.
macro_rules! either {
    ($value:expr, $inner:ident => $call:expr) => {
        match $value {
            Self::Paper($inner) => $call,
            Self::Best($inner) => $call,
        }
    };
}

impl Architecture for Builtin {
    type Model = BuiltinModel;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<BuiltinModel> {
        match self {
            Self::Paper(config) => config.init(blueprint, seed, device).map(BuiltinModel::Paper),
            Self::Best(config) => config.init(blueprint, seed, device).map(BuiltinModel::Best),
        }
    }

    fn needs(&self) -> Needs {
        either!(self, config => config.needs())
    }

    fn featurizer(&self, graph: &Graph, relations: &[String]) -> Option<Box<dyn Featurizer>> {
        either!(self, config => config.featurizer(graph, relations))
    }
}

impl RelationModel for BuiltinModel {
    fn encode(&self, batch: &Batch, pass: &Pass) -> HopVectors {
        either!(self, model => model.encode(batch, pass))
    }

    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        either!(self, model => model.score(batch, hops, pass))
    }

    fn logits(&self, batch: &Batch, pass: &Pass) -> Tensor<2> {
        either!(self, model => model.logits(batch, pass))
    }

    fn loss(&self, batch: &Batch, logits: Tensor<2>) -> Tensor<1> {
        either!(self, model => model.loss(batch, logits))
    }

    fn kg_loss(&self, facts: &Facts, pass: &Pass) -> Option<Tensor<1>> {
        either!(self, model => model.kg_loss(facts, pass))
    }

    fn readings(&self, batch: &Batch, pass: &Pass) -> Option<Tensor<2>> {
        either!(self, model => model.readings(batch, pass))
    }

    fn reading_loss(&self, batch: &Batch, pass: &Pass) -> Option<Tensor<1>> {
        either!(self, model => model.reading_loss(batch, pass))
    }

    fn probabilities(&self, logits: &[f32], probabilities: &mut [f64]) {
        either!(self, model => model.probabilities(logits, probabilities));
    }
}
