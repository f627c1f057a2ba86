//! What to train on, in which order, and how.

use std::path::PathBuf;

use burn::lr_scheduler::DynLrScheduler;
use burn::optim::ModuleOptimizer;
use serde::Serialize;

use super::optimizer::Labelled;
use super::{FineTuning, Optimizer, Rates};
use crate::data::{PathKind, Seed, builders, limits};
use crate::{Error, Result};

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
    /// Whether paths are ranked by complexity, for a model that does so. If not, its ranked groups are empty. Default: true.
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
    /// The optimiser. Default: Adam.
    pub optimizer: Optimizer,
    /// The learning rates; `None` for the optimiser's own.
    pub rates: Option<Rates>,
    /// The share of each weight that a step removes, as a multiple of its learning rate. Default: 0.
    pub weight_decay: f32,
    /// Whether the rates fall in a line to zero over the last stage's epochs. Default: false.
    pub anneal: bool,
    /// The steps over which the rates rise in a line from zero. Default: 0.
    pub warmup: usize,
    /// The largest norm of all gradients together; a larger one is scaled down to it. Default: none.
    pub clip: Option<f32>,
    /// Bags in a step. Default: 160.
    pub batch: usize,
    /// The batch shrinks, down to 16, so that an epoch of a small dataset still has this many steps. Default: 1.
    pub min_steps: usize,
    /// Keeps the best validation epoch, and stops after this many with no gain. `None` runs every epoch and keeps the last. Default: 3.
    pub patience: Option<usize>,
    /// Models to train and average. With more than one, each holds out a fold of the pairs. Default: 1.
    pub members: usize,
    /// Whether scores are calibrated on the validation pairs. Default: false.
    pub calibrate: bool,
    /// A pretrained encoder to fine-tune as a second reader, for a model that [reads](crate::bag::Needs::reads). Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fine_tuning: Option<FineTuning>,
    /// The source of all randomness: weights, paths, order and dropout.
    pub seed: Seed,
    /// A folder in which a checkpoint is kept after every epoch. If it holds one, training continues from it.
    #[serde(skip)]
    pub checkpoints: Option<PathBuf>,
    pub(super) dense_optimizer: Option<Labelled<ModuleOptimizer>>,
    pub(super) schedule: Option<Labelled<DynLrScheduler>>,
    pub(super) groups: Vec<(String, f32)>,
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
            fine_tuning: None,
            seed: Seed(0),
            checkpoints: None,
            warmup: 0,
            clip: None,
            dense_optimizer: None,
            schedule: None,
            groups: Vec::new(),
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
        with_warmup: warmup: usize,
        with_clip: clip: Option<f32>,
        with_batch: batch: usize,
        with_min_steps: min_steps: usize,
        with_patience: patience: Option<usize>,
        with_members: members: usize,
        with_calibrate: calibrate: bool,
        with_fine_tuning: fine_tuning: Option<FineTuning>,
        with_seed: seed: Seed,
        with_checkpoints: checkpoints: Option<PathBuf>,
    }

    /// Steps the dense parameters with one of Burn's optimisers, such as `AdamWConfig::new().init()`. Tables keep
    /// the row-sparse update of [`optimizer`](Self::optimizer). A run is resumed only under the same `label`.
    #[must_use]
    pub fn with_dense_optimizer(self, label: &str, optimizer: ModuleOptimizer) -> Self {
        Self { dense_optimizer: Some(Labelled(label.into(), optimizer)), ..self }
    }

    /// Multiplies all rates by what one of Burn's schedulers gives for each step, so its own rate should start at 1.
    /// It starts again for each member. A run is resumed only under the same `label`.
    #[must_use]
    pub fn with_schedule(self, label: &str, schedule: impl Into<DynLrScheduler>) -> Self {
        Self { schedule: Some(Labelled(label.into(), schedule.into())), ..self }
    }

    /// Multiplies the rates of the parameters under the field `name`, such as `encoder` or `encoder.bias`.
    /// Where several groups hold a parameter, the last one counts.
    #[must_use]
    pub fn with_group(mut self, name: &str, factor: f32) -> Self {
        self.groups.push((name.into(), factor));
        self
    }

    /// Keeps the parameters under the field `name` as they start. Fresh members all share them, and they are stored once.
    #[must_use]
    pub fn with_frozen(self, name: &str) -> Self {
        self.with_group(name, 0.0)
    }

    /// The place among the groups of the one that decides the rate of the parameter with this dotted name.
    pub(super) fn group_of(&self, parameter: &str) -> Option<usize> {
        self.groups.iter().rposition(|(name, _)| format!("{parameter}.").contains(&format!(".{name}.")))
    }

    pub(super) fn factor_of(&self, parameter: &str) -> f32 {
        self.group_of(parameter).map_or(1.0, |group| self.groups[group].1)
    }

    pub(super) fn rates_of(&self, stage: &Stage) -> Rates {
        stage.rates.or(self.rates).unwrap_or(self.optimizer.rates())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.fine_tuning.iter().try_for_each(FineTuning::check)?;
        Error::unless_within("the batch size", self.batch, 1..=1 << 16)?;
        Error::unless_within("the weight decay", self.weight_decay, 0.0..=100.0)?;
        Error::unless_within("the largest norm of the gradients", self.clip.unwrap_or(1.0), 1e-9..=1e9)?;
        self.groups.iter().try_for_each(|(_, factor)| Error::unless_within("a group's factor", *factor, 0.0..=1e9))?;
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
