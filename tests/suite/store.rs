//! The model folder.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use safetensors::SafeTensors;
use tempfile::{TempDir, tempdir};
use ugre::bag::Batch;
use ugre::burn::{self, prelude::*};
use ugre::data::Seed;
use ugre::model::{Architecture, Blueprint, BuiltinModel, PaperConfig, Pass, RelationModel};
use ugre::store::FORMAT;
use ugre::{Curriculum, Error, Extractor};

use crate::fixtures::{
    DATASET, MODEL, WORLD, assert_close, assert_refused, contents, cpu, devices, recipe, scores, seeded, train,
};
use crate::forgery::{EDIT, ask_forged_model, resume_forged_checkpoint};
use crate::weights::weights;

fn saved() -> TempDir {
    let folder = tempdir().unwrap();
    MODEL.save(&folder).unwrap();
    folder
}

fn load(folder: impl AsRef<Path>) -> ugre::Result<Extractor> {
    Extractor::load(folder, &cpu())
}

fn edit_manifest(folder: &TempDir, from: &str, to: &str) {
    let path = folder.path().join("model.json");
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(from));
    fs::write(path, text.replace(from, to)).unwrap();
}

#[test]
fn a_loaded_model_has_the_same_scores_graph_and_history() {
    let curriculum = recipe().curriculum().with_members(2).with_calibrate(true);
    let (model, folder) =
        (curriculum.train(&recipe().architecture(), &DATASET, &cpu(), &mut ()).unwrap(), tempdir().unwrap());
    model.save(folder.path().join("new/nested")).unwrap();
    let loaded = load(folder.path().join("new/nested")).unwrap();
    for pairs in [&WORLD.test, &WORLD.train] {
        assert_eq!(loaded.predict(pairs).unwrap().scores, model.predict(pairs).unwrap().scores);
    }
    assert!(loaded.graph().sentences().eq(WORLD.sentences.clone()));
    assert!(WORLD.names.iter().all(|name| loaded.graph().readable(&name.id) == name.name));
    assert!(WORLD.train.iter().all(|pair| loaded.was_trained_on(&pair.tail, &pair.head)));
}

#[test]
fn a_model_loads_on_any_backend() {
    let folder = saved();
    for device in devices() {
        let loaded: Extractor = Extractor::load(&folder, &device).unwrap();
        assert_close(&scores(&loaded), &scores(&MODEL), 1e-6, &format!("{device:?}"));
    }
}

#[test]
fn a_loaded_model_saves_the_same_bytes() {
    let (first, second) = (saved(), tempdir().unwrap());
    load(&first).unwrap().save(&second).unwrap();
    assert!(contents(first.path()) == contents(second.path()));
}

#[test]
fn save_leaves_a_model_or_any_other_file_as_it_is() {
    let (model, other) = (saved(), tempdir().unwrap());
    fs::write(other.path().join("thesis.tex"), "precious").unwrap();
    for (folder, words) in [(model, "already holds a model"), (other, "thesis.tex")] {
        let before = contents(folder.path());
        assert_refused(MODEL.save(&folder), words);
        assert!(contents(folder.path()) == before);
    }
}

#[test]
fn overwrite_replaces_the_model_keeps_other_files_and_leaves_readers_the_old_one() {
    let (folder, newer) = (saved(), train(&recipe().with_filters(Some(3)), &DATASET));
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let (reader, files) = (load(&folder).unwrap(), contents(folder.path()).len());
    newer.overwrite(&folder).unwrap();
    assert_eq!(scores(&load(&folder).unwrap()), scores(&newer));
    assert_eq!(scores(&reader), scores(&MODEL));
    assert_eq!((contents(folder.path()).len(), &contents(folder.path())["notes.txt"][..]), (files, &b"mine"[..]));
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    let folder = saved();
    edit_manifest(&folder, &format!("\"format\": {FORMAT}"), &format!("\"format\": {}", FORMAT + 1));
    assert_refused(load(&folder), "upgrade ugre");
}

#[test]
fn an_edited_setting_is_noticed() {
    let folder = saved();
    edit_manifest(&folder, "\"treats\"", "\"harms\"");
    assert_refused(load(&folder), "model.json: is damaged or was altered");
}

#[test]
fn a_folder_with_no_model_or_another_kind_is_refused() {
    assert_refused(load(tempdir().unwrap()), "is not a model folder");
    assert_refused(Extractor::<PaperConfig>::load(saved(), &cpu()), "another kind of model");
}

#[test]
fn a_missing_file_is_named() {
    for name in contents(saved().path()).into_keys() {
        let folder = saved();
        fs::remove_file(folder.path().join(&name)).unwrap();
        assert_refused(load(&folder), &name);
    }
}

#[test]
fn exported_weights_are_the_members_parameters() {
    let folder = tempdir().unwrap();
    MODEL.export_weights(folder.path().join("weights.safetensors")).unwrap();
    let files = contents(folder.path());
    let exported = SafeTensors::deserialize(&files["weights.safetensors"]).unwrap();
    let BuiltinModel::Paper(member) = &MODEL.members()[0] else { panic!("another model") };
    assert_eq!((files.len(), exported.len()), (1, weights(member).len()));
    for (name, matrix) in weights(member) {
        let tensor = exported.tensor(&format!("member0.Paper.{name}")).unwrap();
        let values = tensor.data().as_chunks().0.iter().map(|&bytes| f64::from(f32::from_le_bytes(bytes)));
        assert_eq!((tensor.shape(), values.collect()), (&[matrix.len(), matrix[0].len()][..], matrix.concat()));
    }
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    Empty,
    Truncate,
    Flip(u8),
    Insert(u8),
}

fn damages() -> impl Strategy<Value = Damage> {
    prop_oneof![
        1 => Just(Damage::Empty),
        3 => Just(Damage::Truncate),
        6 => (0..8u8).prop_map(Damage::Flip),
        3 => any::<u8>().prop_map(Damage::Insert),
    ]
}

#[test]
fn a_damaged_file_is_named_and_never_gives_other_scores() {
    let folder = saved();
    let files = Vec::from_iter(contents(folder.path()));
    proptest!(seeded(300), |(file: Index, place: Index, damage in damages())| {
        let (name, whole) = file.get(&files);
        let (mut bytes, at, path) = (whole.clone(), place.index(whole.len()), folder.path().join(name));
        match damage {
            Damage::Empty => bytes.clear(),
            Damage::Truncate => bytes.truncate(at),
            Damage::Flip(bit) => bytes[at] ^= 1 << bit,
            Damage::Insert(byte) => bytes.insert(at, byte),
        }
        fs::write(&path, bytes).unwrap();
        let outcome = load(&folder).map(|model| scores(&model));
        fs::write(&path, whole).unwrap();
        match outcome {
            // White space in the manifest means nothing.
            Ok(got) => prop_assert!(name == "model.json" && got == scores(&MODEL)),
            Err(error) => prop_assert!(matches!(&error, Error::Store { path: named, .. } if *named == path), "{error}"),
        }
    });
}

#[test]
fn forged_models_and_checkpoints_work_or_are_refused() {
    let folder = tempdir().unwrap();
    for open in [ask_forged_model, resume_forged_checkpoint] {
        // A script too short for an edit chooses a model and leaves it whole.
        [&[][..], &[0]].into_iter().for_each(|script| open(script, folder.path()).unwrap());
        let refused = std::cell::Cell::new(0);
        proptest!(seeded(300), |(script in prop::collection::vec(any::<u8>(), EDIT..3 * EDIT))| {
            if let Err(error) = open(&script, folder.path()) {
                prop_assert!(!error.to_string().contains(char::is_control), "{error}");
                refused.set(refused.get() + 1);
            }
        });
        assert!((30..280).contains(&refused.get()), "{refused:?} of 300");
    }
}

#[test]
fn a_forged_model_with_any_setting_at_the_largest_number_works_or_is_refused() {
    let (folder, mut refused) = (tempdir().unwrap(), 0);
    for (at, model) in (0..90).flat_map(|at| [(at, 0), (at, 1)]) {
        // The manifest, a number, its place, and zero less one.
        let script = [2, 3, 0, at, 0, 0, 0, 128, 0];
        refused += usize::from(ask_forged_model(&script[..EDIT + model], folder.path()).is_err());
    }
    assert!((40..180).contains(&refused), "{refused}");
}

/// The fixtures are never written again: each holds a model and the scores that it gave when it was saved.
#[test]
fn models_of_every_format_open_and_give_the_scores_that_they_gave() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    for name in ["format-1/paper", "format-1/best", "format-2/best", "format-3/best", "format-4/best"] {
        let model: Extractor = Extractor::load(folder.join(name), &cpu()).unwrap();
        let rows = std::fs::read_to_string(folder.join(format!("{name}.tsv"))).unwrap();
        assert_eq!(rows.lines().count(), 6 * model.relations().len());
        for row in rows.lines() {
            let [head, relation, tail, score] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let findings = model.explain(&ugre::data::Pair::new(head, tail)).unwrap().findings;
            let finding = findings.iter().find(|finding| finding.relation == relation).unwrap();
            assert!((finding.score - score.parse::<f64>().unwrap()).abs() < 1e-5, "{name}: {row}: {}", finding.score);
            assert!(finding.evidence.iter().any(|piece| piece.hops[0].text.is_some()) && finding.head_name != head);
        }
    }
}

/// A model with layers that save their weights transposed.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Columns;

#[derive(Module, Debug)]
struct ColumnModel {
    square: nn::Linear,
    oblong: nn::Linear,
}

impl Architecture for Columns {
    type Model = ColumnModel;

    fn init(&self, blueprint: &Blueprint, _: Seed, device: &Device) -> ugre::Result<ColumnModel> {
        let layer = |outputs| nn::LinearConfig::new(3, outputs).with_layout(nn::LinearLayout::Col).init(device);
        Ok(ColumnModel { square: layer(3), oblong: layer(blueprint.relations + 1) })
    }
}

impl RelationModel for ColumnModel {
    fn logits(&self, batch: &Batch, _: &Pass) -> Tensor<2> {
        self.oblong.forward(self.square.forward(Tensor::ones([batch.len(), 3], &self.devices()[0])))
    }
}

#[test]
fn layers_of_column_layout_come_back_as_they_were() {
    let (model, folder) =
        (Curriculum::plain(1).train(&Columns, &DATASET, &cpu(), &mut ()).unwrap(), tempdir().unwrap());
    model.save(&folder).unwrap();
    assert_close(&scores(&Extractor::<Columns>::load(&folder, &cpu()).unwrap()), &scores(&model), 1e-6, "the scores");
}
