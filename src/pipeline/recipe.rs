//! The settings that a variant, a preset and a user's options come to.

use burn::prelude::Device;
use serde::Serialize;

use super::{Departure, Preset, Variant};
use crate::bag::Dataset;
use crate::data::{PathKind, Seed, builders};
use crate::graph::PathSearch;
use crate::model::{
    Architecture, BestConfig, Blueprint, Builtin, ComplexityRankedAttentionConfig, KgLoss, PaperConfig, TablesConfig,
};
use crate::ops::Activation;
use crate::train::{Curriculum, FineTuning, Observer, Optimizer, Rates};
use crate::{Error, Extractor, Result};

/// The epochs of `best`. On a small dataset it takes up to five times as many, so as to see this many pairs in all.
const BEST_EPOCHS: usize = 6;
const FEWEST_PAIRS_SEEN: usize = 5000;
/// On a large dataset its batch grows to take the pairs in this many steps, up to the largest size. A step costs by
/// the distinct features that it updates, and those grow far more slowly than the pairs.
const BEST_STEPS: usize = 160;
const LARGEST_BATCH: usize = 512;

/// A variant and a preset, with any settings that replace theirs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The model and its curriculum.
    pub variant: Variant,
    /// The paper's settings for a dataset. Without one: Adam, keeping the best validation epoch.
    pub preset: Option<Preset>,
    /// The authors' departures from their paper to follow.
    pub departures: Vec<Departure>,
    /// The optimiser.
    pub optimizer: Option<Optimizer>,
    /// The learning rate of the dense parameters; the others keep their ratio to it.
    pub learning_rate: Option<f32>,
    /// The most epochs of the last stage.
    pub epochs: Option<usize>,
    /// The epochs of each pretraining stage.
    pub pretrain_epochs: Option<usize>,
    /// The number of filters in an encoder. `best` has encoders only if this or `width` is set.
    pub filters: Option<usize>,
    /// The width of word and entity vectors.
    pub width: Option<usize>,
    /// Bags in a step.
    pub batch: Option<usize>,
    /// The most paths of each kind in a bag.
    pub paths_per_kind: Option<usize>,
    /// The most hops in a path.
    pub max_hops: Option<usize>,
    /// Models to train and average.
    pub members: Option<usize>,
    /// A pretrained encoder to fine-tune as `best`'s second reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fine_tuning: Option<FineTuning>,
    /// The source of all randomness.
    pub seed: Seed,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::new(Variant::Best)
    }
}

impl Recipe {
    /// A variant with its own settings.
    pub fn new(variant: Variant) -> Self {
        Self {
            variant,
            preset: None,
            departures: Vec::new(),
            optimizer: None,
            learning_rate: None,
            epochs: None,
            pretrain_epochs: None,
            filters: None,
            width: None,
            batch: None,
            paths_per_kind: None,
            max_hops: None,
            members: None,
            fine_tuning: None,
            seed: Seed(0),
        }
    }

    builders! {
        with_variant: variant: Variant,
        with_preset: preset: Option<Preset>,
        with_departures: departures: Vec<Departure>,
        with_optimizer: optimizer: Option<Optimizer>,
        with_learning_rate: learning_rate: Option<f32>,
        with_epochs: epochs: Option<usize>,
        with_pretrain_epochs: pretrain_epochs: Option<usize>,
        with_filters: filters: Option<usize>,
        with_width: width: Option<usize>,
        with_batch: batch: Option<usize>,
        with_paths_per_kind: paths_per_kind: Option<usize>,
        with_max_hops: max_hops: Option<usize>,
        with_members: members: Option<usize>,
        with_fine_tuning: fine_tuning: Option<FineTuning>,
        with_seed: seed: Seed,
    }

    /// Trains on `dataset`, with this recipe's search for paths in place of the dataset's.
    pub fn train(&self, mut dataset: Dataset, device: &Device, observer: &mut dyn Observer) -> Result<Extractor> {
        self.check(device)?;
        let (architecture, curriculum) = self.resolve(&mut dataset);
        curriculum.train(&architecture, &dataset, device, observer)
    }

    /// All that a run on `dataset` is configured by. The dataset gets the search for paths, and gives the width of
    /// its word vectors unless another is set.
    pub(super) fn resolve(&self, dataset: &mut Dataset) -> (Builtin, Curriculum) {
        let width = self.width.or(dataset.word_vectors.as_ref().map(|vectors| vectors.width));
        dataset.search = self.search();
        let mut recipe = self.clone().with_width(width);
        if self.variant == Variant::Best && self.epochs.is_none() {
            recipe.epochs = Some((FEWEST_PAIRS_SEEN / dataset.train.len().max(1)).clamp(BEST_EPOCHS, 5 * BEST_EPOCHS));
        }
        let mut curriculum = recipe.curriculum();
        if self.variant == Variant::Best && self.batch.is_none() {
            curriculum.batch = (dataset.train.len() / BEST_STEPS).clamp(curriculum.batch, LARGEST_BATCH);
        }
        (recipe.architecture(), curriculum)
    }

    /// Refuses settings that are out of range, or that the variant would ignore.
    pub(super) fn check(&self, device: &Device) -> Result<()> {
        let variant = self.variant;
        if variant == Variant::Best && (self.preset.is_some() || !self.departures.is_empty()) {
            let cause = "presets and departures are for the paper's variants; name one, such as `variant` sent+ug+ranking+pretrain";
            return Err(Error::Config(cause.into()));
        }
        if self.pretrain_epochs.is_some() && !matches!(variant, Variant::Pretrain | Variant::RankingPretrain) {
            return Err(Error::Config(format!(
                "`pretrain_epochs` is for a variant that pretrains, which {variant} does not"
            )));
        }
        if self.fine_tuning.is_some() && variant != Variant::Best {
            return Err(Error::Config(format!("`encoder` is for the variant best, and not for {variant}")));
        }
        self.curriculum().check()?;
        self.search().check()?;
        // Weights are drawn at first use, so this only checks the settings.
        self.architecture().init(&Blueprint::default(), self.seed, device).map(drop)
    }

    /// The preset's value of a setting.
    fn of_preset<T>(&self, nyt10: T, biomedical: T) -> Option<T> {
        self.preset.map(|preset| if preset == Preset::Nyt10 { nyt10 } else { biomedical })
    }

    fn departs(&self, departure: Departure) -> bool {
        self.departures.contains(&departure)
    }

    /// How much evidence a pair gets.
    pub fn search(&self) -> PathSearch {
        let usual = PathSearch::default();
        let paths = self.paths_per_kind.or(self.of_preset(11, 43)).unwrap_or(usual.paths_per_kind);
        PathSearch { paths_per_kind: paths, max_hops: self.max_hops.unwrap_or(usual.max_hops), ..usual }
    }

    /// The model's settings.
    pub fn architecture(&self) -> Builtin {
        let (usual, ranking, tables) =
            (PaperConfig::default(), ComplexityRankedAttentionConfig::default(), TablesConfig::default());
        let tables = TablesConfig { width: self.width.unwrap_or(tables.width), ..tables };
        if self.variant == Variant::Best {
            // Word vectors are of use only to encoders.
            let filters = self.filters.or(self.width.map(|_| 64));
            return Builtin::Best(BestConfig { filters, tables, ..BestConfig::default() });
        }
        let ranks = matches!(self.variant, Variant::Ranking | Variant::RankingPretrain);
        Builtin::Paper(PaperConfig {
            kinds: match self.variant {
                Variant::Sent => Vec::new(),
                Variant::SentKg => vec![PathKind::Kg],
                _ => usual.kinds,
            },
            ranking: ranks.then(|| ComplexityRankedAttentionConfig {
                top: self.of_preset(30, 50).unwrap_or(ranking.top),
                ..ranking
            }),
            tables,
            filters: self.filters.or(self.of_preset(230, 100)).unwrap_or(usual.filters),
            activation: if self.departs(Departure::Relu) { Activation::Relu } else { usual.activation },
            attention_activation: if self.departs(Departure::LinearAttention) {
                Activation::Identity
            } else {
                usual.attention_activation
            },
            kg_loss: if self.departs(Departure::Hinge) { KgLoss::Hinge { margin: 1.0 } } else { usual.kg_loss },
            class_weight_power: if self.departs(Departure::ClassWeights) { -0.05 } else { usual.class_weight_power },
            ..usual
        })
    }

    /// How the model is trained.
    pub fn curriculum(&self) -> Curriculum {
        let epochs = self.epochs.or(self.of_preset(50, 100)).unwrap_or(20);
        let pretraining = self.pretrain_epochs.or(self.of_preset(50, 50)).unwrap_or(1);
        let usual = match self.variant {
            Variant::Pretrain | Variant::RankingPretrain if self.departs(Departure::Interleaved) => {
                Curriculum::interleaved(pretraining, epochs)
            }
            Variant::Pretrain | Variant::RankingPretrain => Curriculum::pretrained(pretraining, epochs),
            Variant::Best => Curriculum::plain(self.epochs.unwrap_or(BEST_EPOCHS))
                .with_patience(None)
                .with_rates(Some(Rates::uniform(3e-3).with_tables(1e-2)))
                .with_anneal(true)
                .with_batch(128)
                .with_min_steps(if self.batch.is_some() { 1 } else { 80 })
                .with_members(5)
                .with_calibrate(true),
            _ => Curriculum::plain(epochs),
        };
        let optimizer = self.optimizer.or(self.preset.map(|_| Optimizer::Sgd)).unwrap_or(usual.optimizer);
        let table_5 = self.of_preset((0.05, 0.001), (0.02, 0.05)).filter(|_| optimizer == Optimizer::Sgd);
        let rates = table_5
            .map(|(text, kg)| Rates::uniform(text).with_kg_weight(kg / text))
            .or(usual.rates.filter(|_| optimizer == usual.optimizer))
            .unwrap_or(optimizer.rates());
        let dense = self.learning_rate.unwrap_or(rates.dense);
        let (batch, members) =
            (self.batch.or(self.of_preset(160, 50)).unwrap_or(usual.batch), self.members.unwrap_or(usual.members));
        let patience = usual.patience.filter(|_| self.preset.is_none());
        let rates = Rates { dense, tables: rates.tables * (dense / rates.dense), ..rates };
        let usual = usual.with_optimizer(optimizer).with_rates(Some(rates)).with_batch(batch);
        usual
            .with_patience(patience)
            .with_members(members)
            .with_fine_tuning(self.fine_tuning.clone())
            .with_seed(self.seed)
    }
}
