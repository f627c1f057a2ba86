//! Stopping, diverging and going on from a checkpoint.

use std::ops::ControlFlow;
use std::path::Path;

use tempfile::tempdir;
use ugre::bag::Dataset;
use ugre::data::{Fact, PathKind, Seed};
use ugre::formats::Inputs;
use ugre::graph::Graph;
use ugre::pipeline::{Existing, Job};
use ugre::train::{Event, Optimizer, Rates, Stage};
use ugre::{Curriculum, Error, Extractor};

use crate::fixtures::{DATASET, MODEL, WORLD, assert_refused, contents, cpu, recipe, scores, sentence};

/// Trains with checkpoints in `folder`, and stops at the report of a step or an epoch once `allowed` have passed.
/// Also gives the number that it saw.
fn run(curriculum: &Curriculum, folder: &Path, allowed: usize) -> (ugre::Result<Extractor>, usize) {
    let mut seen = 0;
    let mut observer = |event: Event| {
        seen += usize::from(!matches!(event, Event::Note(_)));
        if seen > allowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let curriculum = curriculum.clone().with_checkpoints(Some(folder.into()));
    let result = curriculum.train(&recipe().architecture(), &DATASET, &cpu(), &mut observer);
    (result, seen)
}

#[test]
fn a_run_stopped_at_any_step_or_epoch_resumes_there_and_gives_the_same_bits() {
    let curriculum = recipe().curriculum();
    let (_, reports) = run(&curriculum, tempdir().unwrap().path(), usize::MAX);
    assert!(reports >= 15);
    for stop in 0..reports {
        let folder = tempdir().unwrap();
        assert!(matches!(run(&curriculum, folder.path(), stop).0, Err(Error::Stopped)));
        let (model, rest) = run(&curriculum, folder.path(), usize::MAX);
        assert_eq!(scores(&model.unwrap()), scores(&MODEL), "stopped at report {stop}");
        // A step is reported before it is taken, and so again; an epoch is not.
        assert!([reports, reports - 1].contains(&(stop + rest)), "{rest} reports after a stop at {stop}");
    }
}

#[test]
fn several_members_stopped_after_every_step_give_the_same_bits() {
    let adam = Curriculum::interleaved(1, 5).with_rates(Some(Rates::uniform(0.1))).with_patience(Some(1));
    let sgd = Curriculum::plain(2).with_optimizer(Optimizer::Sgd).with_anneal(true).with_weight_decay(0.1);
    for curriculum in [adam.with_calibrate(true), sgd.with_patience(None)] {
        let (curriculum, folder) = (curriculum.with_members(3).with_batch(32), tempdir().unwrap());
        let unbroken = curriculum.train(&recipe().architecture(), &DATASET, &cpu(), &mut ()).unwrap();
        let resumed = (0..200).find_map(|stops| match run(&curriculum, folder.path(), 1).0 {
            Err(Error::Stopped) => None,
            result => Some((stops, result.unwrap())),
        });
        let (stops, resumed) = resumed.expect("each run gets further");
        assert!(stops >= 6);
        assert_eq!(scores(&resumed), scores(&unbroken));
    }
}

#[test]
fn changed_data_or_settings_are_refused_by_name() {
    let folder = tempdir().unwrap();
    assert!(run(&recipe().curriculum(), folder.path(), 3).0.is_err());
    let before = contents(folder.path());
    let resume = |recipe: ugre::pipeline::Recipe, dataset: &Dataset| {
        let curriculum = recipe.curriculum().with_checkpoints(Some(folder.path().into()));
        curriculum.train(&recipe.architecture(), dataset, &cpu(), &mut ())
    };
    let changed = |change: &dyn Fn(&mut Dataset)| {
        let mut dataset = DATASET.clone();
        change(&mut dataset);
        resume(recipe(), &dataset)
    };
    let graph = |facts: &[Fact], texts: &[&str]| {
        let mut world = WORLD.clone();
        world.facts.extend_from_slice(facts);
        world.sentences.extend(texts.iter().copied().map(sentence));
        Graph::synthetic(&world).unwrap()
    };
    assert_refused(
        changed(&|data| data.graph = graph(&[Fact::new("A", "r", "B")], &[])),
        "changed: the knowledge graph",
    );
    assert_refused(changed(&|data| data.graph = graph(&[], &["A met B"])), "changed: the corpus");
    assert_refused(changed(&|data| data.train.swap(0, 1)), "changed: the training pairs");
    assert_refused(changed(&|data| data.valid.truncate(1)), "changed: the validation pairs");
    assert_refused(changed(&|data| data.relations.truncate(1)), "changed: the target relations");
    assert_refused(changed(&|data| data.search.max_hops = 2), "max_hops (was 3, is 2)");
    assert_refused(resume(recipe().with_filters(Some(10)), &DATASET), "filters (was 9, is 10)");
    assert_refused(resume(recipe().with_seed(Seed(5)), &DATASET), "seed (was 0, is 5)");
    assert!(contents(folder.path()) == before);
}

/// A sound epoch, then steps so long that the weights overflow.
fn reckless() -> Curriculum {
    let wild = Stage::new("wild", &PathKind::ALL, 3).with_rates(Some(Rates::uniform(1e38)));
    Curriculum::new(vec![Stage::new("calm", &PathKind::ALL, 1), wild]).with_optimizer(Optimizer::Sgd).with_batch(16)
}

#[test]
fn a_loss_that_is_not_a_number_stops_the_run_and_keeps_the_last_good_checkpoint() {
    let (folder, calm) = (tempdir().unwrap(), tempdir().unwrap());
    let (result, _) = run(&reckless(), folder.path(), usize::MAX);
    assert!(matches!(&result, Err(Error::Diverged { stage, epoch: 1 }) if stage == "wild"));
    assert_refused(result, "lower learning rate");
    assert!(run(&reckless(), calm.path(), WORLD.train.len().div_ceil(16)).0.is_err());
    assert!(!contents(calm.path()).is_empty() && contents(folder.path()) == contents(calm.path()));
}

#[test]
fn weights_that_overflow_in_the_last_step_are_refused_with_no_checkpoint_or_validation_to_notice() {
    let rates = Rates::uniform(1e38).with_kg_weight(1e30);
    let curriculum = Curriculum::plain(1).with_optimizer(Optimizer::Sgd).with_rates(Some(rates)).with_batch(1000);
    let dataset = Dataset::new(DATASET.graph.clone(), WORLD.train.clone(), Vec::new());
    assert_refused(curriculum.train(&recipe().architecture(), &dataset, &cpu(), &mut ()), "lower learning rate");
}

#[test]
#[cfg(unix)]
fn a_second_run_is_kept_out_of_a_folder_in_training() {
    let files = tempdir().unwrap();
    WORLD.write(&files).unwrap();
    let path = |name: &str| files.path().join(name);
    let job = Job::new(Inputs::new(path("kg.tsv"), path("corpus.jsonl"))).with_recipe(recipe());
    let (job, mut tries) = (job.with_existing(Existing::Overwrite), 0);
    let mut intrude = |event: Event| {
        if let Event::Epoch(_) = event {
            assert_refused(job.run(path("model"), &cpu(), &mut ()), "in use by another training run");
            tries += 1;
        }
        ControlFlow::Continue(())
    };
    job.run(path("model"), &cpu(), &mut intrude).unwrap();
    assert!(tries > 0);
    job.run(path("model"), &cpu(), &mut ()).unwrap();
}
