//! Whole models on an adapter.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use burn::backend::fusion::custom::OperationIr;
use burn::backend::fusion::observer::{BlockOperations, FusionObservation, FusionObserver};
use burn::prelude::*;

use super::{adapter, cpu, is_alone};
use crate::Extractor;
use crate::bag::{Dataset, Featurizer, Needs};
use crate::data::Seed;
use crate::graph::Graph;
use crate::model::{Architecture, BestConfig, Builtin, PaperConfig, Pass, RelationModel};
use crate::ops::floats;
use crate::pipeline::{Departure, Recipe, Variant};
use crate::pretrained::Pretrained;
use crate::synthetic::World;
use crate::train::resident::Resident;
use crate::train::{Event, FineTuning, Optimizer};

fn world() -> World {
    World::new(24, Seed(0))
}

fn small(variant: Variant) -> Recipe {
    Recipe::new(variant).with_filters(Some(10)).with_width(Some(8)).with_batch(Some(32)).with_epochs(Some(3))
}

/// The model, and each epoch's loss.
fn train(recipe: &Recipe, device: &Device) -> (Extractor, Vec<f64>) {
    let (dataset, mut losses) = (Dataset::synthetic(&world()).unwrap().with_search(recipe.search()), Vec::new());
    let mut observer = |event: Event| {
        if let Event::Epoch(epoch) = event {
            losses.push(epoch.loss);
        }
        ControlFlow::Continue(())
    };
    let curriculum = recipe.curriculum().with_patience(None);
    (curriculum.train(&recipe.architecture(), &dataset, device, &mut observer).unwrap(), losses)
}

fn scores(extractor: &Extractor) -> Vec<f64> {
    extractor.predict(&world().test).unwrap().scores
}

#[track_caller]
fn assert_within(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert!(actual.len() == expected.len() && !actual.is_empty());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!((actual - expected).abs() <= tolerance, "{actual}, not {expected}");
    }
}

/// Trains on each backend, and moves each model to every backend.
fn check(recipe: &Recipe) {
    let ((on_adapter, losses), (on_cpu, expected)) = (train(recipe, &adapter()), train(recipe, &cpu()));
    let on_ndarray = crate::device("ndarray").map(|device| train(recipe, &device).0);
    // The last three epochs are those of one member and one stage.
    assert!(losses[losses.len() - 1] < losses[losses.len() - 3], "{losses:?}");
    assert_within(&losses, &expected, 1e-3);
    let backends = ["wgpu"].into_iter().chain(cfg!(feature = "flex").then_some("flex"));
    let backends = backends.chain(cfg!(feature = "ndarray").then_some("ndarray"));
    for trained in [on_adapter, on_cpu].into_iter().chain(on_ndarray) {
        let folder = tempfile::tempdir().unwrap();
        trained.save(folder.path()).unwrap();
        for backend in backends.clone() {
            let loaded = Extractor::load(folder.path(), &crate::device(backend).unwrap()).unwrap();
            assert_within(&scores(&loaded), &scores(&trained), 1e-4);
        }
    }
}

#[test]
fn a_transformer_is_fine_tuned_and_reads_as_on_the_cpu() {
    // Cargo runs tests in the package's folder.
    let encoder = Pretrained::open("tests/fixtures/encoders/bert").unwrap();
    let tuning = FineTuning::new(encoder).with_epochs(Some(3));
    check(&Recipe::default().with_members(Some(1)).with_epochs(Some(1)).with_fine_tuning(Some(tuning)));
}

#[test]
fn the_papers_model_trains_and_predicts_as_on_the_cpu() {
    check(&small(Variant::RankingPretrain));
}

#[test]
fn a_model_without_paths_trains_and_predicts_as_on_the_cpu() {
    let departures = vec![Departure::Relu, Departure::Hinge, Departure::ClassWeights];
    check(&small(Variant::Sent).with_optimizer(Some(Optimizer::Sgd)).with_departures(departures));
}

#[test]
fn the_default_model_trains_and_predicts_as_on_the_cpu() {
    let with_encoders = small(Variant::Best).with_members(Some(2));
    check(&with_encoders);
    check(&with_encoders.with_filters(None).with_width(None));
}

#[test]
fn training_repeats_to_the_last_bit() {
    let run = || scores(&train(&small(Variant::Ranking).with_epochs(Some(1)), &adapter()).0);
    assert_eq!(run(), run());
}

/// A model that claims vectors of this width, so that few bags fill a buffer.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Wide(Builtin, usize);

impl Architecture for Wide {
    type Model = <Builtin as Architecture>::Model;

    fn init(&self, blueprint: &crate::model::Blueprint, seed: Seed, device: &Device) -> crate::Result<Self::Model> {
        self.0.init(blueprint, seed, device)
    }

    fn needs(&self) -> Needs {
        self.0.needs().with_width(self.1)
    }

    fn featurizer(&self, graph: &Graph, relations: &[String]) -> Option<Box<dyn Featurizer>> {
        self.0.featurizer(graph, relations)
    }
}

#[test]
fn batches_too_large_for_a_buffer_go_in_parts_and_such_a_bag_is_refused() {
    let (world, room) = (world(), crate::device::room(&adapter()).unwrap());
    let dataset = Dataset::synthetic(&world).unwrap();
    let curriculum = crate::Curriculum::plain(1).with_batch(64).with_optimizer(Optimizer::Sgd);
    // Dropout goes by the place in a batch, so it would differ.
    let paper = Builtin::Paper(PaperConfig::default().with_filters(10).with_dropout(0.0));
    for architecture in [paper, Builtin::Best(BestConfig::default().with_dropout(0.0))] {
        let train = |width, device| curriculum.train(&Wide(architecture.clone(), width), &dataset, &device, &mut ());
        let (split, whole) = (train(room / 300, adapter()).unwrap(), train(room / 300, cpu()).unwrap());
        let bags = split.bags(&world.test).unwrap();
        assert!(split.batcher(&bags).fitting(&Vec::from_iter(0..bags.len()), |&bag| bag).len() > 1);
        let [split, whole] = [split, whole].map(|model| model.predict(&world.test).unwrap().scores);
        assert_within(&split, &whole, 1e-4);
        let error = train(room, adapter()).unwrap_err().to_string();
        assert!(error.contains("the evidence of (") && error.contains("holds at most"), "{error}");
    }
}

#[test]
fn tokens_and_features_on_the_device_give_the_same_logits_as_uploaded_ones() {
    let model = train(&small(Variant::Best).with_members(Some(1)).with_epochs(Some(1)), &adapter()).0;
    let bags = model.bags(&world().train).unwrap();
    let batcher = model.batcher(&bags);
    let indices = Vec::from_iter((0..bags.len()).rev().step_by(3));
    let (uploaded, mut resident) = (batcher.batch(&indices), batcher.batch(&indices));
    Resident::new(&batcher, &adapter()).unwrap().locate(&batcher, &indices, &mut resident);
    let origins = [&resident.paths.hops.origin, &resident.relation_features.entries.origin];
    assert!(origins.iter().all(|origin| origin.as_ref().is_some_and(|origin| origin.pool.pages.len() > 2)));
    let logits = |batch| floats(model.members()[0].forward(batch, &Pass::inference()).logits);
    assert_eq!(logits(&resident), logits(&uploaded));
}

#[derive(Default)]
struct Uploads(AtomicUsize);

impl FusionObserver for Uploads {
    fn registered(&self, operation: &OperationIr) {
        if let OperationIr::Init(upload) = operation {
            self.0.fetch_add(upload.out.shape.num_elements(), Relaxed);
        }
    }

    fn block_starts(&self, _: BlockOperations) {}

    fn block_ran(&self) {}
}

#[test]
fn what_a_step_uploads_does_not_grow_with_its_tokens() {
    if !is_alone("what_a_step_uploads_does_not_grow_with_its_tokens", &[]) {
        return;
    }
    let uploads = Arc::new(Uploads::default());
    let _observing = FusionObservation::new(uploads.clone());
    let words_in_second_step = |repeats: usize| {
        let (mut world, recipe, mut marks) = (world(), small(Variant::SentUg), Vec::new());
        world.sentences.iter_mut().for_each(|sentence| sentence.text += &" and on".repeat(repeats));
        let mut observer = |event: Event| {
            if let Event::Step { .. } = event {
                adapter().sync().unwrap();
                marks.push(uploads.0.load(Relaxed));
            }
            if marks.len() == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let dataset = Dataset::synthetic(&world).unwrap();
        recipe.curriculum().train(&recipe.architecture(), &dataset, &adapter(), &mut observer).unwrap_err();
        marks[2] - marks[1]
    };
    let short = words_in_second_step(1);
    assert!(short > 0);
    assert_eq!(words_in_second_step(40), short);
}
