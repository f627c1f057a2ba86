//! Model folders and checkpoints that are edited and then given fresh checksums, so that only their content can
//! give them away. The fuzzer shares this file.

use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::LazyLock;

use safetensors::SafeTensors;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};
use ugre::bag::{Dataset, Stored};
use ugre::data::{Pair, Seed};
use ugre::graph::Graph;
use ugre::infer::Query;
use ugre::pipeline::{Recipe, Variant};
use ugre::store::FORMAT;
use ugre::synthetic::World;
use ugre::train::Event;
use ugre::{Extractor, Result};
use xxhash_rust::xxh3::xxh3_64;

type Files = BTreeMap<String, Vec<u8>>;

/// The bytes of a script that make one edit.
pub const EDIT: usize = 8;

static WORLD: LazyLock<World> = LazyLock::new(|| World::new(6, Seed(0)));

/// Trains one of two tiny models, from the checkpoint in `folder` if it has one. It stops at the start of the
/// last member's last epoch unless it may `finish`.
fn train(choice: usize, folder: &Path, finish: bool) -> Result<Extractor> {
    let recipe = Recipe::new([Variant::Ranking, Variant::Best][choice]).with_filters(Some(2)).with_width(Some(2));
    let mut architecture = recipe.architecture();
    if let ugre::model::Builtin::Best(best) = &mut architecture {
        (best.width, best.hidden, best.shared) = (2, 2, Some(2));
        best.reader = best.reader.take().map(|reader| reader.with_width(2));
    }
    let curriculum = recipe.with_epochs(Some(2)).with_members(Some(2)).with_batch(Some(99)).curriculum();
    let mut observer = |event: Event| match event {
        Event::Step { member: 2, epoch: 2, .. } if !finish => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let curriculum = curriculum.with_checkpoints(Some(folder.into()));
    curriculum.train(&architecture, &Dataset::synthetic(&WORLD)?, &ugre::device("cpu")?, &mut observer)
}

/// What each of the two models leaves in its folder.
fn originals(finish: bool) -> [Files; 2] {
    [0, 1].map(|choice| {
        let folder = tempfile::tempdir().unwrap();
        train(choice, folder.path(), finish).into_iter().for_each(|model| model.overwrite(&folder).unwrap());
        let entries = fs::read_dir(&folder).unwrap().map(Result::unwrap);
        entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
    })
}

/// Loads a model that `script` has edited, and asks it everything.
pub fn ask_forged_model(script: &[u8], folder: &Path) -> Result<()> {
    static MODELS: LazyLock<[Files; 2]> = LazyLock::new(|| originals(true));
    forge(MODELS[script.len() % 2].clone(), "model.json", script, folder);
    let model: Extractor = Extractor::load(folder, &ugre::device("cpu")?)?;
    let graph = model.graph();
    let ids = graph.entities().map(|entity| graph.entity_id(entity));
    let pairs = Vec::from_iter(ids.clone().zip(ids.cycle().skip(5)).map(|(head, tail)| Pair::new(head, tail)));
    model.predict(&pairs)?;
    let query = Query::default().with_top(2);
    model.discover(&query)?;
    model.extract(&WORLD.sentences[0].text, None, Stored::Everything, &query)?;
    let newer = Graph::new(graph.facts().iter().map(|&fact| graph.fact(fact)), graph.sentences().collect())?;
    model.with_graph(newer).explain(&WORLD.train[0]).map(drop)
}

/// Continues from a checkpoint that `script` has edited.
pub fn resume_forged_checkpoint(script: &[u8], folder: &Path) -> Result<()> {
    static CHECKPOINTS: LazyLock<[Files; 2]> = LazyLock::new(|| originals(false));
    forge(CHECKPOINTS[script.len() % 2].clone(), "checkpoint.json", script, folder);
    train(script.len() % 2, folder, true).map(drop)
}

/// Writes `files` with the first few edits of `script` made, in place of whatever `folder` holds.
fn forge(mut files: Files, manifest: &str, script: &[u8], folder: &Path) {
    let mut body = serde_json::from_slice::<Value>(&files.remove(manifest).unwrap()).unwrap()["body"].take();
    for &[file, how, part, at_low, at_high, a, b, c] in script.as_chunks::<EDIT>().0.iter().take(4) {
        let at = usize::from(u16::from_le_bytes([at_low, at_high]));
        let number = (u64::from(u16::from_le_bytes([a, b])) << (c % 64)).wrapping_sub((c / 128).into());
        let count = files.len();
        match files.values_mut().nth(usize::from(file) % (count + 1)) {
            Some(bytes) => edit_arrays(bytes, how, part.into(), at, number),
            None => edit_json(&mut body, how, at, number),
        }
    }
    fs::read_dir(folder).unwrap().for_each(|entry| fs::remove_file(entry.unwrap().path()).unwrap());
    let mut text = body.to_string();
    for (name, bytes) in files {
        let checksum = xxh3_64(&xxh3_64(&bytes).to_ne_bytes());
        let signed = format!("{}-{checksum:016x}.safetensors", name.rsplit_once('-').unwrap().0);
        text = text.replace(&name, &signed);
        fs::write(folder.join(signed), bytes).unwrap();
    }
    let checksum = xxh3_64(text.as_bytes());
    fs::write(folder.join(manifest), format!(r#"{{"format":{FORMAT},"checksum":"{checksum:016x}","body":{text}}}"#))
        .unwrap();
}

/// Changes a byte of the file, or an element, the length or the shape of one of its arrays.
fn edit_arrays(file: &mut Vec<u8>, how: u8, part: usize, at: usize, number: u64) {
    let Some(tensors) =
        SafeTensors::deserialize(file).ok().filter(|tensors| !how.is_multiple_of(8) && !tensors.is_empty())
    else {
        let at = at % file.len();
        return file[at] = number as u8;
    };
    let mut tensors = BTreeMap::from_iter(tensors.tensors());
    let count = tensors.len();
    let tensor = tensors.values_mut().nth(part % count).unwrap();
    let (mut bytes, mut shape) = (tensor.data().to_vec(), tensor.shape().to_vec());
    let size = (tensor.dtype().bitsize() / 8).clamp(1, 8);
    let (start, row) = (at % (bytes.len() / size).max(1) * size, size * shape.iter().skip(1).product::<usize>());
    match (how % 8, shape.first_mut()) {
        (1, Some(rows)) => {
            *rows = at % (*rows + 9);
            bytes.resize(*rows * row, 0);
        }
        (2, _) => shape.reverse(),
        _ => bytes.iter_mut().skip(start).zip(&number.to_le_bytes()[..size]).for_each(|(old, new)| *old = *new),
    }
    if let Ok(edited) = TensorView::new(tensor.dtype(), shape, &bytes) {
        *tensor = edited;
        *file = safetensors::serialize(tensors, None).unwrap();
    }
}

/// Changes one value of a manifest: to a number, to nothing, to another of its values, or to a longer list.
fn edit_json(body: &mut Value, how: u8, at: usize, number: u64) {
    fn pointers(value: &Value, here: &str) -> Vec<String> {
        let children: Vec<(String, &Value)> = match value {
            Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
            Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
            _ => Vec::new(),
        };
        let children = children.into_iter().filter(|(name, _)| name != "fingerprint");
        let below = |(name, child)| [pointers(child, &format!("{here}/{name}")), vec![format!("{here}/{name}")]];
        children.flat_map(below).flatten().collect()
    }
    let pointers = pointers(body, "");
    let other = body.pointer(&pointers[number as usize % pointers.len()]).cloned().unwrap_or_default();
    match (how % 8, body.pointer_mut(&pointers[at % pointers.len()])) {
        (_, None) => {}
        (0, Some(value)) => *value = Value::Null,
        (1, Some(value)) => *value = other,
        (2, Some(value)) => *value = json!(number as i64 as f64 / -8.0),
        (_, Some(Value::Array(items))) => *items = items.iter().cycle().take(number as usize % 12).cloned().collect(),
        (_, Some(value)) => *value = json!(number),
    }
}
