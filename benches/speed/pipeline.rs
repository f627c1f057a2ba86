//! A training step, path search and loading, on a synthetic world.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::Instant;

use criterion::{Criterion, SamplingMode, Throughput};
use ugre::bag::{Bags, Dataset, Stored};
use ugre::data::Seed;
use ugre::formats::Inputs;
use ugre::graph::{Graph, PathSearch};
use ugre::pipeline::{Recipe, Variant};
use ugre::synthetic::World;
use ugre::train::{Event, Optimizer};
use ugre::{Error, Extractor};

use crate::devices;

static WORLD: LazyLock<World> = LazyLock::new(|| World::new(3000, Seed(0)));

/// With no validation pairs, so that an epoch is its steps alone.
static DATASET: LazyLock<Dataset> =
    LazyLock::new(|| Dataset::new(Graph::synthetic(&WORLD).expect("a valid world"), WORLD.train.clone(), Vec::new()));

/// Bags a second in the steps of a real run: the batch, both losses, the backward pass and the update.
pub fn training_step(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("training step");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(160));
    for (name, device) in devices() {
        for (label, optimizer) in [("sgd", Optimizer::Sgd), ("adam", Optimizer::Adam), ("burn's adam", Optimizer::Adam)]
        {
            let recipe = Recipe::new(Variant::Ranking).with_optimizer(Some(optimizer)).with_epochs(Some(1 << 20));
            let mut curriculum = recipe.curriculum();
            if label.starts_with("burn") {
                curriculum = curriculum.with_dense_optimizer(label, ugre::burn::optim::AdamConfig::new().init());
            }
            // The first step draws the weights, so the clock starts after it.
            let time = |steps: u64| {
                let (mut done, mut marks) = (0, Vec::new());
                let mut observer = |event: Event| {
                    if let Event::Step { .. } = event {
                        if done == 1 || done == 1 + steps {
                            device.sync().expect("the device works");
                            marks.push(Instant::now());
                        }
                        done += 1;
                    }
                    if marks.len() == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                };
                let stopped = curriculum.train(&recipe.architecture(), &DATASET, &device, &mut observer);
                assert!(matches!(stopped, Err(Error::Stopped)));
                marks[1] - marks[0]
            };
            group.bench_function(format!("{name}/{label}"), |bencher| bencher.iter_custom(time));
        }
    }
}

/// Pairs a second.
pub fn path_search(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("path search");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(WORLD.train.len() as u64));
    for hops in 2..=4 {
        let search = PathSearch::default().with_max_hops(hops);
        group.bench_function(format!("{hops} hops"), |bencher| {
            bencher.iter(|| Bags::new(&DATASET.graph, &WORLD.train, &search, Stored::Everything, Seed(0)).unwrap());
        });
    }
}

/// From files to a graph, and from a model folder to one pair's scores.
pub fn loading(criterion: &mut Criterion) {
    let (folder, device) = (tempfile::tempdir().unwrap(), ugre::device("cpu").unwrap());
    let (path, mut group) = (|name| folder.path().join(name), criterion.benchmark_group("loading"));
    WORLD.write(&folder).unwrap();
    group.bench_function("files to graph", |bencher| {
        bencher.iter(|| Graph::read(&Inputs::new(path("kg.tsv"), path("corpus.jsonl"))).unwrap());
    });
    let model = LazyLock::new(|| {
        let recipe = Recipe::new(Variant::Ranking).with_epochs(Some(1));
        recipe
            .curriculum()
            .train(&recipe.architecture(), &DATASET, &device, &mut ())
            .unwrap()
            .save(path("model"))
            .unwrap();
        path("model")
    });
    group.bench_function("model to one pair", |bencher| {
        let model = &*model;
        bencher.iter(|| {
            let extractor: Extractor = Extractor::load(model, &device).unwrap();
            extractor.predict(&WORLD.test[..1]).unwrap().scores
        });
    });
}
