//! The training loop.

use std::time::Instant;

use burn::prelude::*;
use rayon::prelude::*;

use super::checkpoint::State;
use super::prepared::Prepared;
use super::step::{batches, read_losses, step};
use super::{Curriculum, Epoch, Event, Observer, Rates, Stage, fingerprint};
use crate::bag::{Batch, Dataset};
use crate::infer::Scorer;
use crate::metrics::Ranking;
use crate::model::Architecture;
use crate::store::{Calibration, Extractor, Manifest};
use crate::{AdapterKind, Error, Result};

/// Steps between readings of the loss, each of which makes a GPU wait.
const STEPS_PER_READING: usize = 64;
/// The most steps that are prepared at once.
const MOST_AHEAD: usize = 8;

pub(super) fn train<A: Architecture>(
    curriculum: &Curriculum,
    architecture: &A,
    dataset: &Dataset,
    device: &Device,
    observer: &mut dyn Observer,
) -> Result<Extractor<A>> {
    let fingerprint = fingerprint(curriculum, architecture, dataset);
    let resumed = curriculum.checkpoints.as_deref().filter(|folder| Manifest::Checkpoint.exists(folder));
    resumed.map(|folder| Manifest::Checkpoint.require_same(folder, &fingerprint)).transpose()?;
    let prepared = Prepared::new(curriculum, architecture, dataset, fingerprint, crate::device::room(device))?;
    Event::Note(&prepared.summary()).tell(observer)?;

    let (plain, tracked) = (device.clone().without_autodiff(), device.clone().autodiff());
    let blueprint = &prepared.parts.description.blueprint;
    let fresh = |member: usize| {
        let seed = curriculum.seed.named("weights").at(member as u64);
        crate::device::require_room(architecture.init(blueprint, seed, &tracked)?, device)
    };
    let mut state = match resumed {
        Some(folder) => State::load(folder, curriculum, || fresh(0), &plain)?,
        None => State::new(Vec::new(), fresh(0)?),
    };
    let (mut train, valid) = (prepared.parts.scorer(&prepared.train), prepared.parts.scorer(&prepared.valid));
    let mut ahead = 1;
    if AdapterKind::of(device).is_some() {
        train.batcher.keep_on(&plain, &train.needs);
        ahead = rayon::current_num_threads().min(MOST_AHEAD);
    }
    let mut run = Run { curriculum, prepared: &prepared, train: &train, valid, ahead, observer };
    let members = loop {
        while let Some(stage) = run.next_stage(&mut state) {
            state = run.epoch(state, stage)?;
        }
        let mut members = state.finished;
        members.push(state.best.unwrap_or_else(|| state.model.valid().into()));
        if members.len() == curriculum.members {
            break Vec::from_iter(members.into_iter().map(|member| member.model));
        }
        let model = fresh(members.len())?;
        state = State::new(members, model);
    };
    let calibration = (curriculum.calibrate && !prepared.gold.right.is_empty())
        .then(|| Calibration::fit(prepared.gold.judged(&run.valid.probabilities(&members, |_| None), 0.0)));
    let mut parts = prepared.parts;
    parts.description.calibration = calibration;
    Ok(Extractor { parts, members }.with_graph(dataset.graph.clone()))
}

struct Run<'a, A> {
    curriculum: &'a Curriculum,
    prepared: &'a Prepared<A>,
    train: &'a Scorer<'a>,
    valid: Scorer<'a>,
    /// The steps whose batches are made at once, while earlier ones are taken. A GPU outruns one thread.
    ahead: usize,
    observer: &'a mut dyn Observer,
}

impl<'a, A: Architecture> Run<'a, A> {
    /// The stage of the member's next epoch; `None` when it has finished.
    fn next_stage(&self, state: &mut State<A::Model>) -> Option<&'a Stage> {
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

    fn epoch(&mut self, mut state: State<A::Model>, stage: &Stage) -> Result<State<A::Model>> {
        let (started, curriculum) = (Instant::now(), self.curriculum);
        let (member, epoch, is_last) =
            (state.finished.len(), state.position.epoch, state.position.stage + 1 == curriculum.stages.len());
        let seed = curriculum.seed.named("epochs").at(member as u64).at(state.position.stage as u64).at(epoch as u64);
        let examples = self.prepared.examples(member, seed);
        let size = curriculum.batch.min(16.max(examples.len() / curriculum.min_steps.max(1)));
        let steps = examples.len().div_ceil(size) * stage.rounds.len();
        let diverged = || Error::Diverged { stage: stage.name.clone(), epoch: epoch + 1 };
        let (prepared, scorer, ahead) = (self.prepared, self.train, self.ahead);
        let make = |first: usize| -> Vec<Vec<Batch>> {
            let batches = |step: usize| {
                let examples = examples.chunks(size).nth(step / stage.rounds.len()).unwrap_or_default();
                let (round, seed) = (step % stage.rounds.len(), seed.named("facts").at(step as u64));
                batches(prepared, scorer, examples, stage, round, seed)
            };
            (first..steps.min(first + ahead)).into_par_iter().map(batches).collect()
        };

        let (mut next, mut losses) = (make(state.position.step), Vec::new());
        let mut take_step = |mut state: State<A::Model>, batches: &Vec<Batch>| {
            let done = state.position.step;
            let stop = Event::Step { member: member + 1, stage: &stage.name, epoch: epoch + 1, done, steps }
                .tell(self.observer);
            if stop.is_err() {
                let sound = read_losses(&mut losses, &mut state.position.loss) && self.checkpoint(&mut state)?;
                return Err(if sound { Error::Stopped } else { diverged() });
            }
            let progress = (epoch * steps + done) as f32 / (stage.epochs * steps) as f32;
            let scale = if curriculum.anneal && is_last { 1.0 - progress } else { 1.0 };
            let rates = curriculum.rates_of(stage);
            let rates = Rates { dense: rates.dense * scale, tables: rates.tables * scale, ..rates };
            state = step(state, batches, curriculum, rates, seed.named("steps").at(done as u64), &mut losses);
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
        let mut valid_auc = None;
        if is_last && !prepared.gold.right.is_empty() {
            let model = state.model.valid();
            let scores = self.valid.probabilities(std::slice::from_ref(&model), |_| None);
            if !scores.iter().all(|score| score.is_finite()) {
                return Err(diverged());
            }
            let auc = 100.0 * Ranking::new(&scores, &prepared.gold.right, 0).auc();
            if curriculum.patience.is_some() && position.best.is_none_or(|(best, _)| auc > best) {
                (position.best, state.best) = (Some((auc, epoch + 1)), Some(model.into()));
            }
            valid_auc = Some(auc);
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
    fn checkpoint(&self, state: &mut State<A::Model>) -> Result<bool> {
        state.save(self.curriculum.checkpoints.as_deref(), &self.prepared.parts.description.fingerprint)
    }
}
