//! A transformer as a reader of sentences.

use burn::prelude::*;

use super::{Blueprint, HopEncoder, Pass, RelationClassifier, RelationClassifierConfig, Transformer};
use crate::data::Seed;
use crate::ops::Sequences;

/// Scores how far a sentence states each relation, from the states of its first token and of the marks on its pair.
#[derive(Module, Debug)]
pub(crate) struct TransformerReader {
    pub encoder: Transformer,
    classifier: RelationClassifier,
}

impl TransformerReader {
    pub fn new(encoder: Transformer, blueprint: &Blueprint, seed: Seed, device: &Device) -> Self {
        let classifier = RelationClassifierConfig::new(encoder.width(), blueprint.relations)
            .with_dropout(0.1)
            .with_biases(blueprint.priors());
        Self { classifier: classifier.init(seed.named("classifier"), device), encoder }
    }

    /// Each sentence's vector: `[sentences, width]`.
    pub fn encode(&self, batches: &[Sequences], pass: &Pass) -> Tensor<2> {
        Tensor::cat(batches.iter().map(|batch| self.encoder.encode_ends(batch, pass)).collect(), 0)
    }

    /// The log-odds of each relation, from those vectors: `[sentences, relations]`.
    pub fn classify(&self, vectors: Tensor<2>, pass: &Pass) -> Tensor<2> {
        self.classifier.forward(vec![vectors], pass)
    }

    /// `sentences`, each with the places of its pair, in batches of about `tokens` tokens. Where a device has `room`
    /// for only so many floats in a matrix, they are small enough for that.
    pub fn batches<'a>(
        &self,
        sentences: impl Iterator<Item = &'a (Vec<u32>, [usize; 2])>,
        tokens: usize,
        room: Option<usize>,
    ) -> Vec<Sequences> {
        let config = self.encoder.config();
        let (mut batches, mut count) = (Vec::<Sequences>::new(), 0);
        for (own, ends) in sentences {
            let longest = batches.last().map_or(0, |batch| batch.longest).max(own.len());
            let widest = config.inner.max(2 * config.width).max(config.heads * longest);
            if batches.is_empty() || count >= tokens || room.is_some_and(|room| (count + own.len()) * widest > room) {
                batches.push(Sequences::default());
                count = 0;
            }
            batches.last_mut().into_iter().for_each(|batch| batch.push(own, *ends));
            count += own.len();
        }
        batches
    }
}
