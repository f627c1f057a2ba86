//! The reader of sentences.

use burn::prelude::*;
use burn::tensor::activation::relu;
use serde::{Deserialize, Serialize};

use super::{Blueprint, FeatureEmbedding, Pass, RelationClassifier, RelationClassifierConfig};
use crate::bag::{Batch, Features, Lessons};
use crate::data::{Seed, builders};
use crate::ops::{self, Groups};

/// How far a relation's logit must move when its word is exchanged for a rival's, and the weight of that in the loss.
/// At this margin a confident sentence loses most of its score.
const MARGIN: f32 = 4.5;
const MARGIN_WEIGHT: f32 = 0.2;
/// Logits are held within this before they are raised to a power, so that no sum overflows or vanishes.
const LARGEST: f32 = 30.0;

/// The settings of [`SentenceReader`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SentenceReaderConfig {
    /// The width of the vector that a sentence's features are summed into. Default: 64.
    pub width: usize,
    /// The dropout rate on that vector. Default: 0.5.
    pub dropout: f32,
}

impl Default for SentenceReaderConfig {
    fn default() -> Self {
        Self { width: 64, dropout: 0.5 }
    }
}

impl SentenceReaderConfig {
    builders! { with_width: width: usize, with_dropout: dropout: f32 }

    /// Builds the module.
    pub fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> SentenceReader {
        let classifier = RelationClassifierConfig::new(self.width, blueprint.relations).with_biases(blueprint.priors());
        SentenceReader {
            wording: FeatureEmbedding::new(blueprint.wording, self.width, 0.03, seed.named("wording"), device),
            classifier: classifier.init(seed.named("classifier"), device),
            dropout: self.dropout,
        }
    }
}

/// Scores how far one sentence states each relation between two of its mentions, from its wording alone.
///
/// A model that has one sets [`Needs::reads`](crate::bag::Needs::reads), and answers
/// [`readings`](super::RelationModel::readings) and [`reading_loss`](super::RelationModel::reading_loss) with it.
#[derive(Module, Debug)]
pub struct SentenceReader {
    wording: FeatureEmbedding,
    classifier: RelationClassifier,
    #[module(skip)]
    dropout: f32,
}

impl SentenceReader {
    /// The log-odds that each sentence states each relation.
    ///
    /// # Shapes
    /// - output: `[sentences, relations]`
    pub fn forward(&self, wording: &Features, pass: &Pass) -> Tensor<2> {
        self.classifier.forward(vec![relu(self.wording.forward(wording, pass))], None)
    }

    /// The loss on a training batch, if it has a sentence. A bag's odds are the sum of its sentences', so one sentence
    /// is enough to account for a label, and the others need not state it.
    pub fn loss(&self, batch: &Batch, pass: &Pass) -> Option<Tensor<1>> {
        let lessons = Some(&batch.lessons).filter(|all| !all.sizes.is_empty())?;
        let vectors = relu(self.wording.forward(&lessons.wording, pass));
        // A sentence and its altered copy lose the same units, so that they differ by the word alone.
        let kept = Tensor::ones(vectors.dims(), &vectors.device().without_autodiff());
        let kept = ops::gather_rows(pass.dropout(kept, self.dropout, "reader"), &lessons.twins, None);
        Some(lessons.loss(self.classifier.forward(vec![vectors * kept.autodiff()], None)) / batch.len() as f32)
    }
}

impl Lessons {
    /// The total loss of a reader that gives these `logits` for the lessons' sentences.
    pub(crate) fn loss(&self, logits: Tensor<2>) -> Tensor<1> {
        let Self { sizes, labels, exchanges, .. } = self;
        let (device, read) = (logits.device(), sizes.iter().sum());
        let odds = logits.clone().narrow(0, 0, read).clamp(-LARGEST, LARGEST).exp();
        let odds = ops::weighted_sums(odds, Tensor::ones([read, 1], &device), &Groups::whole(sizes));
        let loss = ops::log_loss(odds.log(), labels).sum();
        if exchanges.is_empty() {
            return loss;
        }
        let (count, relations) = (exchanges.len(), logits.dims()[1]);
        let twins = logits.narrow(0, read, 2 * count).reshape([count, 2 * relations]);
        let fall = twins.clone().narrow(1, 0, relations) - twins.narrow(1, relations, relations);
        let sign = |&[less, more]: &[u32; 2]| {
            (0..relations as u32).map(move |at| f32::from(at == less) - f32::from(at == more))
        };
        let signs = ops::matrix(exchanges.iter().flat_map(sign).collect(), [count, relations], &device);
        loss + relu(signs.clone().abs() * MARGIN - fall * signs).sum() * MARGIN_WEIGHT
    }
}
