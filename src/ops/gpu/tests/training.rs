//! Whole models on an adapter.

use std::ops::ControlFlow;

use burn::prelude::*;

use super::{adapter, cpu};
use crate::Extractor;
use crate::bag::Dataset;
use crate::data::Seed;
use crate::pipeline::{Departure, Recipe, Variant};
use crate::synthetic::World;
use crate::train::{Event, Optimizer};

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

/// Trains on the adapter and on the CPU, and moves both models to every backend.
fn check(recipe: &Recipe) {
    let ((on_adapter, losses), (on_cpu, expected)) = (train(recipe, &adapter()), train(recipe, &cpu()));
    assert!(losses[losses.len() - 1] < losses[0], "{losses:?}");
    assert_within(&losses, &expected, 1e-3);
    let backends = ["wgpu"].into_iter().chain(cfg!(feature = "flex").then_some("flex"));
    let backends = backends.chain(cfg!(feature = "ndarray").then_some("ndarray"));
    for trained in [on_adapter, on_cpu] {
        let folder = tempfile::tempdir().unwrap();
        trained.save(folder.path()).unwrap();
        for backend in backends.clone() {
            let loaded = Extractor::load(folder.path(), &crate::device(backend).unwrap()).unwrap();
            assert_within(&scores(&loaded), &scores(&trained), 1e-4);
        }
    }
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
