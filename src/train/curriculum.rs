//! What to train on, in which order, and how.

use std::path::PathBuf;

use burn::prelude::*;
use serde::Serialize;

use super::{Observer, Optimizer, run};
use crate::bag::Dataset;
use crate::data::{PathKind, Seed, builders, limits};
use crate::model::Architecture;
use crate::store::Extractor;
use crate::{Error, Result};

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

/// Some epochs on some kinds of path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stage {
    /// What progress reports call it.
    pub name: String,
    /// Each batch takes a step for each entry, with the paths of those kinds that the model reads.
    pub rounds: Vec<Vec<PathKind>>,
    /// The most epochs that it runs.
    pub epochs: usize,
    /// Its learning rates; `None` for the curriculum's.
    pub rates: Option<Rates>,
    /// Whether paths are ranked by complexity, for a model that does so (yes). If not, its ranked groups are empty.
    pub ranked: bool,
}

impl Stage {
    /// A stage of one step for each batch.
    pub fn new(name: impl Into<String>, kinds: &[PathKind], epochs: usize) -> Self {
        Self { name: name.into(), rounds: vec![kinds.into()], epochs, rates: None, ranked: true }
    }

    builders! { with_rounds: rounds: Vec<Vec<PathKind>>, with_rates: rates: Option<Rates>, with_ranked: ranked: bool }
}

/// Trains a model in stages, on its text loss and its knowledge graph loss together.
///
/// The result depends on the data and these settings alone: not on the number of threads, nor on
/// whether the run was interrupted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Curriculum {
    /// The stages, in order. Only the last is validated.
    pub stages: Vec<Stage>,
    /// The optimiser (Adam).
    pub optimizer: Optimizer,
    /// The learning rates; `None` for the optimiser's own.
    pub rates: Option<Rates>,
    /// The share of each weight that a step removes, as a multiple of its learning rate (0).
    pub weight_decay: f32,
    /// Whether the rates fall in a line to zero over the last stage's epochs (no).
    pub anneal: bool,
    /// Bags in a step (160).
    pub batch: usize,
    /// The batch shrinks, down to 16, so that an epoch of a small dataset still has this many steps (1).
    pub min_steps: usize,
    /// Keeps the best validation epoch, and stops after this many with no gain (3). `None` runs every epoch and keeps the last.
    pub patience: Option<usize>,
    /// Models to train and average (1). With more than one, each holds out a fold of the pairs.
    pub members: usize,
    /// Whether scores are calibrated on the validation pairs (no).
    pub calibrate: bool,
    /// The source of all randomness: weights, paths, order and dropout.
    pub seed: Seed,
    /// A folder in which a checkpoint is kept after every epoch. If it holds one, training continues from it.
    #[serde(skip)]
    pub checkpoints: Option<PathBuf>,
}

impl Curriculum {
    /// A curriculum of these stages.
    pub fn new(stages: Vec<Stage>) -> Self {
        Self {
            stages,
            optimizer: Optimizer::Adam,
            rates: None,
            weight_decay: 0.0,
            anneal: false,
            batch: 160,
            min_steps: 1,
            patience: Some(3),
            members: 1,
            calibrate: false,
            seed: Seed(0),
            checkpoints: None,
        }
    }

    /// One stage, on all the paths that the model reads.
    pub fn plain(epochs: usize) -> Self {
        Self::new(vec![Stage::new("all", &PathKind::ALL, epochs)])
    }

    /// The paper's Path Type Adaptive Pretraining: `pretraining` epochs on each of textual, hybrid
    /// and KG paths, then `epochs` on all.
    pub fn pretrained(pretraining: usize, epochs: usize) -> Self {
        let stages = ["textual", "hybrid", "kg"]
            .into_iter()
            .zip(PathKind::ALL)
            .map(|(name, kind)| Stage::new(name, &[kind], pretraining));
        Self::new(stages.chain(Self::plain(epochs).stages).collect())
    }

    /// Pretraining as the authors' code does it: for `pretraining` epochs each batch takes a step on
    /// each kind of path in turn, unranked. Then come `epochs` on all.
    pub fn interleaved(pretraining: usize, epochs: usize) -> Self {
        let first = Stage::new("interleaved", &[], pretraining)
            .with_rounds(PathKind::ALL.map(|kind| vec![kind]).into())
            .with_ranked(false);
        Self::new([first].into_iter().chain(Self::plain(epochs).stages).collect())
    }

    builders! {
        with_optimizer: optimizer: Optimizer,
        with_rates: rates: Option<Rates>,
        with_weight_decay: weight_decay: f32,
        with_anneal: anneal: bool,
        with_batch: batch: usize,
        with_min_steps: min_steps: usize,
        with_patience: patience: Option<usize>,
        with_members: members: usize,
        with_calibrate: calibrate: bool,
        with_seed: seed: Seed,
        with_checkpoints: checkpoints: Option<PathBuf>,
    }

    /// Trains a model of `architecture` on `dataset`, on the threads of the current rayon pool.
    pub fn train<A: Architecture>(
        &self,
        architecture: &A,
        dataset: &Dataset,
        device: &Device,
        observer: &mut dyn Observer,
    ) -> Result<Extractor<A>> {
        self.check()?;
        dataset.check()?;
        // Inside the pool, where handing work to another thread needs no system call.
        rayon::scope(|_| run::train(self, architecture, dataset, device, observer))
    }

    pub(super) fn rates_of(&self, stage: &Stage) -> Rates {
        stage.rates.or(self.rates).unwrap_or(self.optimizer.rates())
    }

    pub(crate) fn check(&self) -> Result<()> {
        Error::unless_within("the batch size", self.batch, 1..=1 << 16)?;
        Error::unless_within("the weight decay", self.weight_decay, 0.0..=100.0)?;
        Error::unless_within("the number of members", self.members, 1..=limits::MEMBERS)?;
        Error::unless_within(
            "the last stage's epochs",
            self.stages.last().map_or(0, |stage| stage.epochs),
            1..=1 << 20,
        )?;
        self.stages.iter().try_for_each(|stage| {
            let rates = self.rates_of(stage);
            Error::unless_within("a stage's rounds", stage.rounds.len(), 1..=64)?;
            [rates.dense, rates.tables, rates.kg_weight]
                .into_iter()
                .try_for_each(|rate| Error::unless_within("a learning rate", rate, 0.0..=f32::MAX))
        })
    }
}
