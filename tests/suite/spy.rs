//! The paper's model in a wrapper that records what training shows it.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use ugre::bag::{Batch, Dataset, Facts, Featurizer, Needs};
use ugre::burn::prelude::*;
use ugre::data::Seed;
use ugre::graph::Graph;
use ugre::model::{
    Architecture, Blueprint, HopVectors, PaperConfig, PaperModel, Pass, RelationModel, Scores, TablesConfig,
};
use ugre::{Curriculum, Extractor};

use crate::weights::{Weights, weights};

#[derive(Debug, Default)]
pub struct Log {
    /// The graph that each featurizer was asked for.
    pub graphs: Vec<Graph>,
    pub label_counts: Vec<u64>,
    /// Each training step's batch, with the weights before it.
    pub steps: Vec<(Batch, Weights)>,
}

/// A few dozen weights to a layer, and no dropout.
pub fn tiny() -> PaperConfig {
    let tables = TablesConfig::default().with_width(4).with_position_width(2);
    PaperConfig::default().with_tables(tables).with_filters(5).with_dropout(0.0)
}

/// Trains `paper`, and tells what it saw.
pub fn spy_on(
    paper: PaperConfig,
    curriculum: &Curriculum,
    dataset: &Dataset,
    device: &Device,
) -> (Extractor<Spy>, Log) {
    let spy = Spy { paper, log: Arc::default() };
    let extractor = curriculum.train(&spy, dataset, device, &mut ()).unwrap();
    let log = std::mem::take(&mut *spy.log.lock().unwrap());
    (extractor, log)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spy {
    paper: PaperConfig,
    #[serde(skip)]
    log: Arc<Mutex<Log>>,
}

#[derive(Module, Debug)]
pub struct Spied {
    pub paper: PaperModel,
    #[module(skip)]
    log: Arc<Mutex<Log>>,
}

impl Architecture for Spy {
    type Model = Spied;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> ugre::Result<Spied> {
        self.log.lock().unwrap().label_counts.clone_from(&blueprint.label_counts);
        Ok(Spied { paper: self.paper.init(blueprint, seed, device)?, log: self.log.clone() })
    }

    fn needs(&self) -> Needs {
        self.paper.needs()
    }

    fn featurizer(&self, graph: &Graph, _: &[String]) -> Option<Box<dyn Featurizer>> {
        self.log.lock().unwrap().graphs.push(graph.clone());
        None
    }
}

impl RelationModel for Spied {
    fn encode(&self, batch: &Batch, pass: &Pass) -> HopVectors {
        self.paper.encode(batch, pass)
    }

    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        self.paper.score(batch, hops, pass)
    }

    fn loss(&self, batch: &Batch, logits: Tensor<2>) -> Tensor<1> {
        let step = (batch.clone(), weights(&self.paper));
        self.log.lock().unwrap().steps.push(step);
        self.paper.loss(batch, logits)
    }

    fn kg_loss(&self, facts: &Facts, pass: &Pass) -> Option<Tensor<1>> {
        self.paper.kg_loss(facts, pass)
    }
}
