//! The steps of one epoch, with its validation and its checkpoint.

use std::time::Instant;

use burn::lr_scheduler::DynLrScheduler;
use burn::prelude::*;
use rayon::prelude::*;

use super::checkpoint::State;
use super::course::Course;
use super::{Curriculum, Epoch, Event, Observer, Rates, Stage};
use crate::model::Pass;
use crate::ops::floats;
use crate::store::{Fingerprint, Manifest};
use crate::{Error, Result};

/// Steps between readings of the loss, each of which makes a GPU wait.
const STEPS_PER_READING: usize = 64;

pub(super) struct Run<'a, C> {
    pub curriculum: &'a Curriculum,
    pub course: &'a C,
    /// The set of files that checkpoints go to, and what they are stamped with.
    pub manifest: Manifest,
    pub fingerprint: &'a Fingerprint,
    /// The steps whose batches are made at once, while earlier ones are taken. A GPU outruns one thread.
    pub ahead: usize,
    pub observer: &'a mut dyn Observer,
}

impl<'a, C: Course> Run<'a, C> {
    /// Runs the epochs that the member in `state` has left.
    pub fn finish(&mut self, mut state: State<C::Model>) -> Result<State<C::Model>> {
        let mut schedule = self.curriculum.schedule.clone().map(|labelled| labelled.1);
        schedule.iter_mut().for_each(|schedule| (0..state.position.steps).for_each(|_| _ = schedule.step()));
        while let Some(stage) = self.next_stage(&mut state) {
            state = self.epoch(state, stage, &mut schedule)?;
        }
        Ok(state)
    }

    /// The stage of the member's next epoch; `None` when it has finished.
    fn next_stage(&self, state: &mut State<C::Model>) -> Option<&'a Stage> {
        let position = &mut state.position;
        let waited = position.best.map_or(0, |(_, epoch)| position.epoch - epoch);
        if self.curriculum.patience.is_some_and(|patience| waited >= patience.max(1)) {
            return None;
        }
        while position.epoch == self.curriculum.stages[position.stage].epochs {
            self.curriculum.stages.get(position.stage + 1)?;
            (position.stage, position.epoch) = (position.stage + 1, 0);
        }
        Some(&self.curriculum.stages[position.stage])
    }

    fn epoch(
        &mut self,
        mut state: State<C::Model>,
        stage: &Stage,
        schedule: &mut Option<DynLrScheduler>,
    ) -> Result<State<C::Model>> {
        let (started, curriculum) = (Instant::now(), self.curriculum);
        let (member, epoch, is_last) =
            (state.finished.len(), state.position.epoch, state.position.stage + 1 == curriculum.stages.len());
        let seed = curriculum.seed.named("epochs").at(member as u64).at(state.position.stage as u64).at(epoch as u64);
        let examples = self.course.examples(member, seed);
        let size = curriculum.batch.min(16.max(examples.len() / curriculum.min_steps.max(1)));
        let steps = examples.len().div_ceil(size) * stage.rounds.len();
        let diverged = || Error::Diverged { stage: stage.name.clone(), epoch: epoch + 1 };
        let Self { course, ahead, .. } = *self;
        let make = |first: usize| -> Vec<(usize, C::Batch)> {
            let batch = |step: usize| {
                let examples = examples.chunks(size).nth(step / stage.rounds.len()).unwrap_or_default();
                let seed = seed.named("facts").at(step as u64);
                (examples.len(), course.batch(examples, stage, step % stage.rounds.len(), seed))
            };
            (first..steps.min(first + ahead)).into_par_iter().map(batch).collect()
        };

        let (mut next, mut losses) = (make(state.position.step), Vec::new());
        let mut take_step = |mut state: State<C::Model>, (bags, batch): &(usize, C::Batch)| {
            let done = state.position.step;
            let stop = Event::Step { member: member + 1, stage: &stage.name, epoch: epoch + 1, done, steps }
                .tell(self.observer);
            if stop.is_err() {
                let sound = read_losses(&mut losses, &mut state.position.loss) && self.checkpoint(&mut state)?;
                return Err(if sound { Error::Stopped } else { diverged() });
            }
            let progress = (epoch * steps + done) as f32 / (stage.epochs * steps) as f32;
            let scale = if curriculum.anneal && is_last { 1.0 - progress } else { 1.0 }
                * ((state.position.steps + 1) as f32 / curriculum.warmup as f32).min(1.0)
                * schedule.as_mut().map_or(1.0, |schedule| schedule.step() as f32);
            let rates = curriculum.rates_of(stage);
            let rates = Rates { dense: rates.dense * scale, tables: rates.tables * scale, ..rates };
            let (pass, position) = (Pass::sparse(seed.named("steps").at(done as u64)), &mut state.position);
            let loss = course.loss(&state.model, batch, &pass, rates);
            (position.step, position.steps) = (position.step + 1, position.steps + 1);
            (position.bags, position.paths) = (position.bags + bags, position.paths + C::paths(batch));
            state.model = state.memory.update(state.model, &loss, pass, curriculum, rates, position.steps);
            losses.push(loss.without_autodiff());
            let is_due = losses.len() == STEPS_PER_READING || done + 1 == steps;
            if is_due && !read_losses(&mut losses, &mut state.position.loss) { Err(diverged()) } else { Ok(state) }
        };
        while !next.is_empty() {
            let (ready, first) = (std::mem::take(&mut next), state.position.step + ahead);
            state = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = make(first));
                ready.iter().try_fold(state, &mut take_step)
            })?;
        }

        let totals = state.position.clone();
        let position = &mut state.position;
        (position.epoch, position.step, position.loss, position.bags, position.paths) = (epoch + 1, 0, 0.0, 0, 0);
        let valid_auc = is_last.then(|| course.validation_auc(&state.model)).flatten();
        if let Some(auc) = valid_auc {
            if auc.is_nan() {
                return Err(diverged());
            }
            if curriculum.patience.is_some() && position.best.is_none_or(|(best, _)| auc > best) {
                (position.best, state.best) = (Some((auc, epoch + 1)), Some(state.model.valid().into()));
            }
        }
        if !self.checkpoint(&mut state)? {
            return Err(diverged());
        }
        let report = Epoch {
            member: member + 1,
            stage: stage.name.clone(),
            epoch: epoch + 1,
            bags: totals.bags,
            paths: totals.paths,
            seconds: started.elapsed().as_secs_f64(),
            loss: totals.loss / steps.max(1) as f64,
            valid_auc,
        };
        Event::Epoch(&report).tell(self.observer)?;
        Ok(state)
    }

    /// Returns whether the weights were fit to keep.
    fn checkpoint(&self, state: &mut State<C::Model>) -> Result<bool> {
        state.save(self.manifest, self.curriculum.checkpoints.as_deref(), self.fingerprint)
    }
}

/// Adds `losses` to `total`, and returns whether that is still a number.
fn read_losses(losses: &mut Vec<Tensor<1>>, total: &mut f64) -> bool {
    if !losses.is_empty() {
        floats(Tensor::cat(std::mem::take(losses), 0)).into_iter().for_each(|loss| *total += f64::from(loss));
    }
    total.is_finite()
}
