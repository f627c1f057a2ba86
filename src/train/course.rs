//! What the steps of an epoch are taken on.

use burn::prelude::*;

use super::loader::Example;
use super::resident::Resident;
use super::{Loader, Rates, Stage};
use crate::bag::{Batch, Batcher};
use crate::data::Seed;
use crate::model::{Architecture, Pass, RelationModel};

/// Examples for a model, with its loss on them.
pub(super) trait Course: Sync {
    type Model: Module;
    type Batch: Send + Sync;

    /// One epoch's examples for a member, in order. Every epoch has as many.
    fn examples(&self, member: usize, seed: Seed) -> Vec<Example>;

    /// What a step reads of `examples` in this `round` of `stage`.
    fn batch(&self, examples: &[Example], stage: &Stage, round: usize, seed: Seed) -> Self::Batch;

    fn loss(&self, model: &Self::Model, batch: &Self::Batch, pass: &Pass, rates: Rates) -> Tensor<1>;

    fn paths(_batch: &Self::Batch) -> usize {
        0
    }

    fn validation_auc(&self, _model: &Self::Model) -> Option<f64> {
        None
    }
}

/// The course of a model's members.
pub(super) struct Members<'a, A> {
    pub loader: &'a Loader<A>,
    pub batcher: &'a Batcher<'a>,
    pub resident: Option<&'a Resident>,
}

impl<A: Architecture> Course for Members<'_, A> {
    type Model = A::Model;
    /// In as many parts as fit the device.
    type Batch = Vec<Batch>;

    fn examples(&self, member: usize, seed: Seed) -> Vec<Example> {
        self.loader.examples(member, seed)
    }

    fn batch(&self, examples: &[Example], stage: &Stage, round: usize, seed: Seed) -> Vec<Batch> {
        let mut kinds = stage.rounds[round].clone();
        kinds.retain(|kind| self.batcher.retriever.needs.kinds.contains(kind));
        self.loader.parts(self.batcher, self.resident, examples, &kinds, stage.ranked, seed)
    }

    fn loss(&self, model: &A::Model, parts: &Vec<Batch>, pass: &Pass, rates: Rates) -> Tensor<1> {
        let bags: usize = parts.iter().map(Batch::len).sum();
        let loss_of = |batch: &Batch| {
            let mut loss = model.loss(batch, model.logits(batch, pass));
            let facts = Some(&batch.facts).filter(|facts| !facts.heads.is_empty());
            if let Some(kg_loss) = facts.and_then(|facts| model.kg_loss(facts, pass)) {
                loss = loss + kg_loss * rates.kg_weight;
            }
            loss = model.reading_loss(batch, pass).into_iter().fold(loss, |loss, reading| loss + reading);
            if parts.len() > 1 { loss * (batch.len() as f32 / bags as f32) } else { loss }
        };
        parts.iter().map(loss_of).reduce(|total, loss| total + loss).expect("a batch has a part")
    }

    fn paths(parts: &Vec<Batch>) -> usize {
        parts.iter().map(|batch| batch.paths.items.len()).sum()
    }

    fn validation_auc(&self, model: &A::Model) -> Option<f64> {
        self.loader.validation_auc(model)
    }
}
