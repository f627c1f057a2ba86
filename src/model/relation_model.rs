//! What a model must provide to be trained, saved and asked.

use std::fmt::Debug;
use std::sync::Arc;

use burn::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Pass;
use crate::Result;
use crate::bag::{Batch, Facts, Featurizer, Needs, Tokenizer};
use crate::data::Seed;
use crate::graph::Graph;
use crate::ops;

/// The sizes that the data sets for a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blueprint {
    /// Rows in a table of words and entities.
    pub rows: usize,
    /// Rows in a table of features.
    pub features: usize,
    /// Rows in a table of the features that a pair has with a relation, if those are only the first so many.
    #[serde(default)]
    pub relation_features: Option<usize>,
    /// Rows in a table of wording.
    #[serde(default)]
    pub wording: usize,
    /// Relations to predict, NA not counted.
    pub relations: usize,
    /// Relations in the knowledge graph.
    pub kg_relations: usize,
    /// The most tokens in a hop.
    pub max_tokens: usize,
    /// Training pairs labelled NA, then those with each relation.
    pub label_counts: Vec<u64>,
    /// Table rows with the pretrained vectors that they start from.
    #[serde(skip)]
    pub pretrained: Arc<Vec<(u32, Vec<f32>)>>,
}

impl Blueprint {
    /// The log of each relation's share of the training pairs, which is a good start for its bias.
    pub(crate) fn priors(&self) -> Vec<f32> {
        let pairs = self.label_counts.iter().sum::<u64>() as f32;
        self.label_counts.iter().skip(1).map(|&count| ((count as f32 + 1.0) / (pairs + 1.0)).ln()).collect()
    }
}

/// A model's settings, from which it is built for training and again for loading.
pub trait Architecture: Clone + Debug + Send + Sync + Serialize + DeserializeOwned {
    /// The model that these settings build.
    type Model: RelationModel;

    /// Builds a model with fresh weights, all drawn from `seed`.
    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<Self::Model>;

    /// What the model wants in its batches.
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// What computes the model's features of a pair from `graph`, if it reads any. `relations` are the target relations.
    fn featurizer(&self, _graph: &Graph, _relations: &[String]) -> Option<Box<dyn Featurizer>> {
        None
    }

    /// What turns sentences into the model's tokens, if it does not take the built-in words and entities.
    fn tokenizer(&self) -> Option<Box<dyn Tokenizer>> {
        None
    }
}

/// A vector for each distinct hop of a batch.
#[derive(Clone, Debug)]
pub struct HopVectors {
    /// `[batch.sentences.hops.len(), width]`.
    pub sentences: Tensor<2>,
    /// `[batch.paths.hops.len(), width]`.
    pub paths: Tensor<2>,
}

impl HopVectors {
    pub(super) fn none(batch: &Batch, device: &Device) -> Self {
        let [sentences, paths] = [&batch.sentences, &batch.paths].map(|all| Tensor::zeros([all.hops.len(), 0], device));
        Self { sentences, paths }
    }
}

/// A batch's logits, with the attention behind them.
#[derive(Clone, Debug)]
pub struct Scores {
    /// `[bags, classes]`, as [`RelationModel::loss`] and [`RelationModel::probabilities`] read them.
    pub logits: Tensor<2>,
    /// `[sentences, groups]`. The first column is each sentence's weight within its bag.
    pub sentence_weights: Tensor<2>,
    /// `[paths, groups]`. The first column is each path's weight within its bag.
    pub path_weights: Tensor<2>,
}

/// A model that scores bags. One that encodes sentences and paths implements [`encode`](Self::encode) and
/// [`score`](Self::score). One that has no attention to show implements [`logits`](Self::logits) alone.
///
/// By default the logits are those of a softmax, with NA as class 0.
pub trait RelationModel: Module + Sync {
    /// Encodes each distinct hop. A hop's vector must depend on that hop alone. By default the vectors have no columns.
    fn encode(&self, batch: &Batch, _pass: &Pass) -> HopVectors {
        HopVectors::none(batch, &self.devices().pop().unwrap_or_default())
    }

    /// Scores each bag from its hops' vectors. By default there is no attention, so the weights have no columns.
    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        assert!(hops.sentences.dims()[1] == 0, "a model that implements `encode` must implement `score`");
        Scores { logits: self.logits(batch, pass), sentence_weights: hops.sentences, path_weights: hops.paths }
    }

    /// `[bags, classes]`, which is all that training and prediction ask for.
    fn logits(&self, batch: &Batch, pass: &Pass) -> Tensor<2> {
        let hops = self.encode(batch, pass);
        assert!(hops.sentences.dims()[1] > 0, "a model must implement `logits`, or `encode` and `score`");
        self.score(batch, hops, pass).logits
    }

    /// The mean loss of a batch's logits against its labels.
    fn loss(&self, batch: &Batch, logits: Tensor<2>) -> Tensor<1> {
        ops::cross_entropy(logits, 1.0, &batch.classes()).mean()
    }

    /// The mean loss on facts of the knowledge graph, for a model that learns from them. There is at least one.
    fn kg_loss(&self, _facts: &Facts, _pass: &Pass) -> Option<Tensor<1>> {
        None
    }

    /// For a model that [reads](Needs::reads), the log-odds that each of the batch's sentences states each relation:
    /// `[sentences, relations]`. They are joined with the logits, and give each sentence its stance.
    fn readings(&self, _batch: &Batch, _pass: &Pass) -> Option<Tensor<2>> {
        None
    }

    /// The loss of that reader on a training batch. It has one of its own, or the stronger opinion would starve the other.
    fn reading_loss(&self, _batch: &Batch, _pass: &Pass) -> Option<Tensor<1>> {
        None
    }

    /// Turns one bag's logits into the probability of each relation other than NA. It works in
    /// double precision, since single precision would tie the most confident facts at 1.
    fn probabilities(&self, logits: &[f32], probabilities: &mut [f64]) {
        let peak = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        let power = |logit: f32| f64::from(logit - peak).exp();
        probabilities.iter_mut().zip(&logits[1..]).for_each(|(probability, &logit)| *probability = power(logit));
        let total = power(logits[0]) + probabilities.iter().sum::<f64>();
        probabilities.iter_mut().for_each(|probability| *probability /= total);
    }

    /// Encodes and scores.
    fn forward(&self, batch: &Batch, pass: &Pass) -> Scores {
        self.score(batch, self.encode(batch, pass), pass)
    }
}
