//! The small worlds, models and folders that tests start from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use ugre::Extractor;
use ugre::bag::Dataset;
use ugre::burn::prelude::Device;
use ugre::data::{Mention, Seed, Sentence};
use ugre::model::Architecture;
use ugre::pipeline::{Recipe, Variant};
use ugre::synthetic::World;

pub static WORLD: LazyLock<World> = LazyLock::new(|| World::new(16, Seed(1)));
pub static DATASET: LazyLock<Dataset> = LazyLock::new(|| Dataset::synthetic(&WORLD).unwrap());
/// The paper's full model, briefly trained on [`WORLD`].
pub static MODEL: LazyLock<Extractor> = LazyLock::new(|| train(&recipe(), &DATASET));

pub fn cpu() -> Device {
    ugre::device("cpu").unwrap()
}

/// The CPU backends of this build.
pub fn devices() -> impl Iterator<Item = Device> {
    ["flex", "ndarray"].into_iter().filter_map(|name| ugre::device(name).ok())
}

/// The paper's full model, at a size that trains in a moment.
pub fn recipe() -> Recipe {
    let small = Recipe::new(Variant::RankingPretrain).with_filters(Some(9)).with_width(Some(7));
    small.with_batch(Some(32)).with_epochs(Some(2))
}

pub fn train(recipe: &Recipe, dataset: &Dataset) -> Extractor {
    recipe.curriculum().train(&recipe.architecture(), dataset, &cpu(), &mut ()).unwrap()
}

/// A model's scores for the test pairs of [`WORLD`].
pub fn scores<A: Architecture>(model: &Extractor<A>) -> Vec<f64> {
    model.predict(&WORLD.test).unwrap().scores
}

/// A sentence in which each word that starts with a capital or holds a colon mentions the entity of that id.
pub fn sentence(text: &str) -> Sentence {
    let mut start = 0;
    let mentions = text.split(' ').filter_map(|word| {
        let span = start..start + word.len();
        start = span.end + 1;
        (word.starts_with(char::is_uppercase) || word.contains(':')).then(|| Mention::new(word, span))
    });
    Sentence::new(text, mentions.collect())
}

/// The bytes of each file in a folder, by name.
pub fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = std::fs::read_dir(folder).unwrap().map(Result::unwrap);
    files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect()
}

/// The same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
pub fn assert_close(got: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(got.len(), expected.len(), "{what}");
    for (at, (got, expected)) in got.iter().zip(expected).enumerate() {
        assert!((got - expected).abs() <= tolerance, "{what}: element {at} is {got}, not {expected}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: ugre::Result<T>, words: &str) {
    let Err(error) = result else { panic!("no error that says {words:?}") };
    assert!(error.to_string().contains(words), "{words:?} is not in: {error}");
}
