//! One step of training: its batch, its loss and its update.

use burn::prelude::*;

use super::checkpoint::State;
use super::optimizer::Update;
use super::prepared::{Example, Prepared};
use super::{Curriculum, Rates, Stage};
use crate::bag::{Batch, Selection};
use crate::data::{PathKind, Seed};
use crate::infer::Scorer;
use crate::model::{Architecture, Pass, RelationModel};
use crate::ops::floats;

/// The batch of `examples`, in several parts if it would not fit the device.
pub(super) fn batches<A: Architecture>(
    prepared: &Prepared<A>,
    scorer: &Scorer,
    examples: &[Example],
    stage: &Stage,
    round: usize,
    mut seed: Seed,
) -> Vec<Batch> {
    let needs = &scorer.needs;
    let kinds: Vec<PathKind> = stage.rounds[round].iter().copied().filter(|kind| needs.kinds.contains(kind)).collect();
    let selection = Selection { kinds: &kinds, complexity: needs.complexity && stage.ranked, ..scorer.selection() };
    let part = |examples: &[Example]| Batch {
        labels: prepared.labels(examples),
        facts: scorer.batcher.facts(needs.facts_per_bag * examples.len(), &mut seed),
        ..scorer.batcher.batch(&Vec::from_iter(examples.iter().map(|example| example.bag)), selection)
    };
    scorer.fitting(examples, |example| example.bag).into_iter().map(part).collect()
}

pub(super) fn step<M: RelationModel>(
    mut state: State<M>,
    parts: &[Batch],
    curriculum: &Curriculum,
    rates: Rates,
    seed: Seed,
    losses: &mut Vec<Tensor<1>>,
) -> State<M> {
    let (model, position, pass) = (&state.model, &mut state.position, Pass::sparse(seed));
    let bags: usize = parts.iter().map(Batch::len).sum();
    let loss_of = |batch: &Batch| {
        let mut loss = model.loss(batch, model.forward(batch, &pass).logits);
        let facts = Some(&batch.facts).filter(|facts| !facts.heads.is_empty());
        if let Some(kg_loss) = facts.and_then(|facts| model.kg_loss(facts, &pass)) {
            loss = loss + kg_loss * rates.kg_weight;
        }
        if parts.len() > 1 { loss * (batch.len() as f32 / bags as f32) } else { loss }
    };
    let loss = parts.iter().map(loss_of).reduce(|total, loss| total + loss).expect("a batch has a part");
    let gradients = loss.backward();
    losses.push(loss.without_autodiff());
    (position.step, position.steps) = (position.step + 1, position.steps + 1);
    position.bags += bags;
    position.paths += parts.iter().map(|batch| batch.paths.items.len()).sum::<usize>();
    let Curriculum { optimizer, weight_decay, .. } = *curriculum;
    let update = Update { optimizer, rates, weight_decay, step: position.steps, moments: &mut state.moments };
    state.model = update.apply(state.model, gradients, pass);
    state
}

/// Adds `losses` to `total`, and returns whether that is still a number.
pub(super) fn read_losses(losses: &mut Vec<Tensor<1>>, total: &mut f64) -> bool {
    if !losses.is_empty() {
        floats(Tensor::cat(std::mem::take(losses), 0)).into_iter().for_each(|loss| *total += f64::from(loss));
    }
    total.is_finite()
}
