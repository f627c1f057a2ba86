//! Burn's optimisers and schedules in a curriculum; clipping, warm-up, groups, frozen parameters and earlier models.

use std::ops::ControlFlow;

use tempfile::tempdir;
use ugre::burn::lr_scheduler::LrScheduler;
use ugre::burn::optim::{AdamWConfig, SgdConfig};
use ugre::model::PaperConfig;
use ugre::train::{Event, Optimizer, Rates};
use ugre::{Curriculum, Error, Extractor};

use crate::fixtures::{DATASET, assert_close, assert_refused, contents, cpu, scores};
use crate::spy::{spy_on, tiny};
use crate::weights::{Weights, weights};

/// Gives its rate, and then half as much at each step.
#[derive(Clone)]
struct Halving(f64);

impl LrScheduler for Halving {
    fn step(&mut self) -> f64 {
        self.0 /= 2.0;
        2.0 * self.0
    }

    fn to_record(&self) -> ugre::burn::lr_scheduler::LrSchedulerRecord {
        Default::default()
    }

    fn load_record(&mut self, _: ugre::burn::lr_scheduler::LrSchedulerRecord) {}
}

/// One step of SGD on all of the pairs.
fn one_step() -> Curriculum {
    Curriculum::plain(1).with_optimizer(Optimizer::Sgd).with_rates(Some(Rates::uniform(1.0))).with_batch(1000)
}

/// How far the last step moved each weight of the parameters whose names start with `prefix`.
fn moves(curriculum: &Curriculum, prefix: &str) -> Vec<f64> {
    let (model, log) = spy_on(tiny(), &curriculum.clone().with_patience(None), &DATASET, &cpu());
    let flat = |all: &Weights| {
        all.iter().filter(|(name, _)| name.starts_with(prefix)).flat_map(|(_, rows)| rows.concat()).collect::<Vec<_>>()
    };
    let (before, after) = (flat(&log.steps.last().unwrap().1), flat(&weights(&model.members()[0].paper)));
    after.iter().zip(before).map(|(after, before)| after - before).collect()
}

fn times(factor: f64, moves: Vec<f64>) -> Vec<f64> {
    assert!(moves.iter().any(|step| step.abs() > 1e-3));
    moves.into_iter().map(|step| factor * step).collect()
}

#[test]
fn burns_sgd_takes_the_step_that_ours_does() {
    let burns = one_step().with_dense_optimizer("sgd", SgdConfig::new().init());
    assert_close(&moves(&burns, ""), &times(1.0, moves(&one_step(), "")), 1e-6, "the step");
}

#[test]
fn burns_optimiser_moves_dense_weights_and_leaves_tables_to_ours() {
    let adam = one_step().with_rates(Some(Rates::uniform(0.01).with_tables(1.0)));
    let adam = adam.with_dense_optimizer("adamw", AdamWConfig::new().with_weight_decay(0.0).with_epsilon(1e-9).init());
    let bias: Vec<f64> = moves(&adam, "classifier.output.bias").into_iter().map(f64::abs).collect();
    assert_close(&bias, &vec![0.01; bias.len()], 1e-5, "Adam's first step");
    assert_close(&moves(&adam, "tables.tokens"), &times(1.0, moves(&one_step(), "tables.tokens")), 1e-6, "the table");
}

#[test]
fn warm_up_a_schedule_and_a_group_each_scale_the_step() {
    let plain = |prefix| moves(&one_step(), prefix);
    assert_close(&moves(&one_step().with_warmup(4), ""), &times(0.25, plain("")), 1e-6, "warm-up");
    assert_close(
        &moves(&one_step().with_schedule("eighth", Halving(0.125)), ""),
        &times(0.125, plain("")),
        1e-6,
        "a schedule",
    );
    let grouped = one_step().with_group("classifier", 3.0).with_group("output.bias", 0.5);
    for (prefix, factor) in [("classifier.output.weight", 3.0), ("classifier.output.bias", 0.5), ("kg", 1.0)] {
        assert_close(&moves(&grouped, prefix), &times(factor, plain(prefix)), 1e-6, prefix);
    }
    assert_refused(
        one_step().with_group("class", 2.0).train(&tiny(), &DATASET, &cpu(), &mut ()),
        "\"class\" has no parameter",
    );
}

#[test]
fn clipping_bounds_the_norm_of_all_gradients_together() {
    let plain = moves(&one_step(), "");
    let norm = plain.iter().map(|step| step * step).sum::<f64>().sqrt();
    let clipped = |clip: f64| moves(&one_step().with_clip(Some(clip as f32)), "");
    assert_close(&clipped(norm / 4.0), &times(0.25, plain.clone()), 1e-6, "a quarter");
    assert_close(&clipped(norm * 2.0), &plain, 1e-6, "no change");
}

#[test]
fn frozen_parameters_stay_are_shared_and_are_stored_once() {
    let saved = |curriculum: Curriculum| {
        let (model, folder) =
            (curriculum.with_members(3).train(&tiny(), &DATASET, &cpu(), &mut ()).unwrap(), tempdir().unwrap());
        model.save(&folder).unwrap();
        let loaded = Extractor::<PaperConfig>::load(&folder, &cpu()).unwrap();
        assert_eq!(scores(&loaded), scores(&model));
        let (_, file) = contents(folder.path()).into_iter().find(|(name, _)| name.contains("weights")).unwrap();
        let names = safetensors::SafeTensors::deserialize(&file).unwrap().names().join(" ");
        (
            names.matches("tables.tokens").count(),
            Vec::from_iter(loaded.members().iter().map(|member| weights(&member.tables))),
        )
    };
    let (copies, tables) = saved(one_step().with_frozen("tables"));
    assert_eq!((copies, saved(one_step()).0), (1, 3));
    assert!(tables[0] == tables[1] && tables[0] == tables[2]);
    assert!(moves(&one_step().with_frozen("tables"), "tables").iter().all(|&step| step == 0.0));
}

#[test]
fn a_run_with_burns_optimiser_and_a_schedule_resumes_to_the_same_bits() {
    let curriculum = Curriculum::plain(2).with_members(2).with_batch(32).with_warmup(3).with_frozen("kg");
    let curriculum =
        curriculum.with_dense_optimizer("adamw", AdamWConfig::new().init()).with_schedule("halving", Halving(1.0));
    let (unbroken, folder) = (curriculum.train(&tiny(), &DATASET, &cpu(), &mut ()).unwrap(), tempdir().unwrap());
    let curriculum = curriculum.with_checkpoints(Some(folder.path().into()));
    let attempt = |curriculum: &Curriculum| {
        let mut steps = 0;
        let mut stop = |event: Event| {
            steps += usize::from(matches!(event, Event::Step { .. }));
            if steps > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        curriculum.train(&tiny(), &DATASET, &cpu(), &mut stop)
    };
    assert!(matches!(attempt(&curriculum), Err(Error::Stopped)));
    assert_refused(attempt(&curriculum.clone().with_schedule("another", Halving(1.0))), "training.schedule");
    assert_eq!(scores(&(0..99).find_map(|_| attempt(&curriculum).ok()).unwrap()), scores(&unbroken));
}

#[test]
fn training_from_an_earlier_model_starts_at_its_weights_and_remembers_its_pairs() {
    let earlier = Curriculum::plain(2).train(&tiny(), &DATASET, &cpu(), &mut ()).unwrap();
    let mut fewer = DATASET.clone();
    let dropped = fewer.train.remove(fewer.train.iter().position(|pair| pair.relations.is_empty()).unwrap());
    let further =
        |rate| one_step().with_rates(Some(Rates::uniform(rate))).train_from(&earlier, &fewer, &cpu(), &mut ()).unwrap();
    assert_eq!(scores(&further(0.0)), scores(&earlier));
    assert_ne!(scores(&further(0.1)), scores(&earlier));
    assert!(further(0.1).was_trained_on(&dropped.head, &dropped.tail));
    let two = one_step().with_members(2).train(&tiny(), &DATASET, &cpu(), &mut ()).unwrap();
    let frozen = one_step().with_members(2).with_frozen("tables").train_from(&two, &fewer, &cpu(), &mut ()).unwrap();
    assert_eq!(weights(&frozen.members()[1].tables), weights(&two.members()[1].tables));
    assert_refused(one_step().with_members(2).train_from(&earlier, &fewer, &cpu(), &mut ()), "number of members");
}
