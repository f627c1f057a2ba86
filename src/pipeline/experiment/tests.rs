use std::ops::ControlFlow;
use std::path::Path;

use super::{Experiment, Results};
use crate::bag::Dataset;
use crate::data::Seed;
use crate::infer::Overlap;
use crate::model::PaperConfig;
use crate::pipeline::{Benchmark, Census, Preset, Recipe, Variant};
use crate::synthetic::World;
use crate::train::{Curriculum, Event};
use crate::{Error, Result};

fn benchmark() -> Benchmark {
    let world = World::new(24, Seed(3));
    Benchmark::new("synthetic", Dataset::synthetic(&world).unwrap(), world.test)
}

fn recipe() -> Recipe {
    Recipe::new(Variant::SentUg).with_filters(Some(8)).with_width(Some(8)).with_epochs(Some(2)).with_batch(Some(32))
}

fn experiment(benchmark: Benchmark, recipe: Recipe, folder: &Path) -> Experiment {
    let device = crate::device(if cfg!(feature = "flex") { "cpu" } else { "ndarray" }).unwrap();
    Experiment::new(benchmark, recipe, folder, device).with_seeds(vec![Seed(0), Seed(1)])
}

/// Runs `sent+ug` for at most `limit` epochs. Gives the results, and the epochs that were trained.
fn run(mut experiment: Experiment, limit: usize) -> (Result<Results>, usize) {
    let mut epochs = 0;
    let outcome = experiment.run_variant(Variant::SentUg, &mut |event: Event| {
        epochs += usize::from(matches!(event, Event::Epoch(_)));
        if epochs == limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    (outcome.map(|()| experiment.results), epochs)
}

#[test]
fn a_stopped_experiment_continues_to_the_same_results() {
    let [whole, parts] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let run = |folder: &Path, limit| run(experiment(benchmark(), recipe(), folder), limit);
    let (expected, epochs) = run(whole.path(), usize::MAX);
    let expected = expected.unwrap();
    assert_eq!(epochs, 4);
    assert_ne!(expected.rows[0].runs[0].measures, expected.rows[0].runs[1].measures);
    assert!(matches!(run(parts.path(), 3), (Err(Error::Stopped), 3)));
    for epochs_left in [1, 0] {
        let (results, epochs) = run(parts.path(), usize::MAX);
        assert_eq!((results.unwrap(), epochs), (expected.clone(), epochs_left));
    }
}

#[test]
fn kept_results_are_never_those_of_other_data_or_settings() {
    let folder = tempfile::tempdir().unwrap();
    let run = |change: fn(&mut Benchmark), recipe: Recipe| {
        let mut benchmark = benchmark();
        change(&mut benchmark);
        let (results, epochs) = run(experiment(benchmark, recipe, folder.path()).with_seeds(vec![Seed(0)]), usize::MAX);
        (results.unwrap().rows[0].runs[0].pairs, epochs)
    };
    let (pairs, _) = run(|_| (), recipe());
    assert_eq!(run(|_| (), recipe().with_filters(Some(4))), (pairs, 2));
    assert_eq!(run(|data| drop(data.dataset.train.pop()), recipe()), (pairs, 2));
    assert_eq!(run(|data| drop(data.test.pop()), recipe()), (pairs - 1, 0), "the saved model is tested again");
}

#[test]
fn a_model_of_ones_own_is_a_row_with_the_scores_that_it_gets_alone() {
    let (folder, mut benchmark) = (tempfile::tempdir().unwrap(), benchmark());
    benchmark.test.push(benchmark.dataset.train[0].clone());
    let mut experiment = experiment(benchmark.clone(), recipe(), &folder.path().join("runs")).with_seeds(vec![Seed(5)]);
    let (mine, curriculum) = (PaperConfig::default().with_filters(4), Curriculum::plain(1));
    experiment.run_model("../mine", &mine, &curriculum, &mut ()).unwrap();
    assert!(matches!(experiment.run_model("../mine", &mine, &curriculum, &mut ()), Err(Error::Config(_))));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1, "a name is not a path");

    let alone = curriculum.with_seed(Seed(5)).train(&mine, &benchmark.dataset, &experiment.device, &mut ()).unwrap();
    let [fair, all] =
        [Overlap::Exclude, Overlap::Keep].map(|overlap| alone.evaluate(&benchmark.test, overlap).unwrap());
    let run = &experiment.results().row("../mine").unwrap().runs[0];
    assert_eq!((&run.measures, run.seed, run.left_out), (&fair.measures().into_iter().collect(), 5, 1));
    assert!((run.as_published["auc"] - 100.0 * all.authors_ranking.auc()).abs() < 0.01);
    let with_paths = alone.bags(&benchmark.test).unwrap().iter().filter(|bag| !bag.paths.is_empty()).count() as f64;
    for shares in [&run.attention_by_kind, &run.attention_by_length] {
        assert_eq!(shares.iter().map(|share| share.paths).sum::<usize>(), all.paths);
        assert!((shares.iter().map(|share| share.weight).sum::<f64>() - with_paths).abs() < 1e-3);
        assert!((shares.iter().map(|share| share.even_weight).sum::<f64>() - with_paths).abs() < 1e-9);
    }
}

#[test]
fn the_case_study_shows_true_facts_by_paths_whose_attention_rose() {
    let (folder, world) = (tempfile::tempdir().unwrap(), World::new(60, Seed(3)));
    let benchmark = Benchmark::new("synthetic", Dataset::synthetic(&world).unwrap(), world.test.clone());
    // One epoch leaves `sent+ug` with much to learn, and pretraining gives the full model many more.
    let recipe = recipe().with_epochs(Some(1)).with_pretrain_epochs(Some(5)).with_learning_rate(Some(0.02));
    let mut experiment = experiment(benchmark, recipe, folder.path()).with_seeds(vec![Seed(0)]);
    experiment.run_variant(Variant::RankingPretrain, &mut ()).unwrap();
    assert_eq!(experiment.results().case_study, None);
    experiment.run_variant(Variant::SentUg, &mut ()).unwrap();
    let study = experiment.results().case_study.as_ref().unwrap();
    assert!((1..=study.gained).contains(&study.cases.len()), "{study:?}");
    for case in &study.cases {
        let (from, to) = (&case.hops[0].from, &case.hops[case.hops.len() - 1].to);
        assert!(world.hidden.contains(&crate::data::Fact::new(from, &case.fact[1], to)));
        assert!(case.attention[0] < case.attention[1]);
    }
}

#[test]
fn settings_other_than_the_papers_bar_a_comparison() {
    let census = Census { paper: Some(Preset::Nyt10), ..Census::default() };
    let differences = |recipe: &Recipe| Results::new(census.clone(), recipe).census.differences;
    let table_5 = Recipe::new(Variant::Sent).with_preset(Some(Preset::Nyt10)).with_seed(Seed(4));
    assert_eq!(differences(&table_5), [""; 0]);
    assert_eq!(
        differences(&table_5.with_preset(None).with_epochs(Some(2))),
        ["these settings are not the paper's: preset, epochs"]
    );
}
