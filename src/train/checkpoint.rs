//! The state of a run, on disk. All randomness is a function of the seed and the position, so none is stored.

use std::hash::{Hash, Hasher};
use std::path::Path;

use burn::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::Curriculum;
use super::optimizer::Moments;
use crate::bag::Dataset;
use crate::data::Pair;
use crate::model::Architecture;
use crate::store::{Blob, Fingerprint, Manifest, Weights};
use crate::{Error, Result};

/// Where a member's training stands.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Position {
    pub stage: usize,
    /// Epochs done in this stage.
    pub epoch: usize,
    /// Steps done in this epoch, with their totals.
    pub step: usize,
    pub loss: f64,
    pub bags: usize,
    pub paths: usize,
    /// Steps done in all.
    pub steps: u64,
    /// The best validation AUC so far, and the epochs done at it.
    pub best: Option<(f64, usize)>,
}

pub(super) struct State<M> {
    pub finished: Vec<M>,
    pub model: M,
    /// The model at its best validation epoch.
    pub best: Option<M>,
    pub moments: Moments,
    pub position: Position,
}

#[derive(Serialize, Deserialize)]
struct Content {
    fingerprint: Fingerprint,
    finished: usize,
    position: Position,
}

impl<M: Module> State<M> {
    pub fn new(finished: Vec<M>, model: M) -> Self {
        Self { finished, model, best: None, moments: Moments::new(), position: Position::default() }
    }

    /// Writes a checkpoint, unless a weight is not a number; returns whether all are.
    pub fn save(&self, folder: &Path, fingerprint: &Fingerprint) -> Result<bool> {
        let mut weights = Weights::default();
        weights.insert_module("model", &self.model);
        self.best.iter().for_each(|best| weights.insert_module("best", best));
        self.finished
            .iter()
            .enumerate()
            .for_each(|(index, member)| weights.insert_module(&format!("member{index}"), member));
        for (name, [mean, square]) in &self.moments {
            weights.insert(format!("mean{name}"), mean.clone());
            weights.insert(format!("square{name}"), square.clone());
        }
        let content = Content {
            fingerprint: fingerprint.clone(),
            finished: self.finished.len(),
            position: self.position.clone(),
        };
        let sound = weights.are_finite();
        if sound {
            Manifest::Checkpoint.commit(folder, &content, [("state", weights.blob())])?;
        }
        Ok(sound)
    }

    /// Reads a checkpoint into models that `fresh` builds.
    pub fn load(folder: &Path, fresh: impl Fn() -> Result<M>, device: &Device) -> Result<Self> {
        let (Content { finished, position, .. }, [file]) = Manifest::Checkpoint.open(folder, ["state"])?;
        let weights = Weights::read(&file)?;
        let model = |prefix: &str| weights.fill(prefix, fresh()?).map_err(|cause| Error::store(&file.path, cause));
        let moment = |kind: &str, name: &str| weights.tensor(&format!("{kind}{name}"), device);
        let moments = weights
            .names_after("mean")
            .filter_map(|name| Some((name.into(), [moment("mean", name)?, moment("square", name)?])));
        Ok(Self {
            finished: (0..finished)
                .map(|index| Ok(model(&format!("member{index}"))?.valid()))
                .collect::<Result<_>>()?,
            model: model("model")?,
            best: position.best.map(|_| model("best")).transpose()?.map(|best| best.valid()),
            moments: moments.collect(),
            position,
        })
    }
}

/// Refuses a model or checkpoint in `folder` that comes from other data or settings, naming what differs.
pub(crate) fn require_same(manifest: Manifest, folder: &Path, now: &Fingerprint) -> Result<()> {
    #[derive(Deserialize)]
    struct Stamped {
        fingerprint: Fingerprint,
    }
    let (Stamped { fingerprint: then }, []) = manifest.open(folder, [])?;
    let keys: std::collections::BTreeSet<&String> =
        then.keys().chain(now.keys()).filter(|&key| then.get(key) != now.get(key)).collect();
    let change = |key: &String| match (then.get(key), now.get(key)) {
        (Some(then), Some(now)) if !now.starts_with('#') => format!("{key} (was {then}, is {now})"),
        _ => key.clone(),
    };
    let changes: Vec<String> = keys.into_iter().map(change).collect();
    if changes.is_empty() {
        return Ok(());
    }
    Err(Error::store(folder, format!("cannot be resumed, since these have changed: {}", changes.join(", "))))
}

pub(crate) fn fingerprint(curriculum: &Curriculum, architecture: &impl Architecture, dataset: &Dataset) -> Fingerprint {
    let hash = |write: &dyn Fn(&mut Xxh3)| {
        let mut hasher = Xxh3::new();
        write(&mut hasher);
        format!("#{:016x}", hasher.finish())
    };
    let pairs = |pairs: &[Pair]| hash(&|hasher| pairs.hash(hasher));
    let (graph, corpus) = (&dataset.graph, &dataset.graph.corpus);
    let facts = hash(&|hasher| {
        graph.facts().iter().for_each(|fact| {
            (graph.entity_id(fact.head), graph.relation_name(fact.relation), graph.entity_id(fact.tail)).hash(hasher)
        });
    });
    let sentences = hash(&|hasher| {
        Blob::default()
            .with_columns("", &corpus.texts)
            .with_columns("", &corpus.sources)
            .with_columns("", &corpus.source_of)
            .hash()
            .hash(hasher);
        corpus.mentions.values().iter().for_each(|mention| {
            (mention.span(), graph.entity_id(mention.entity), graph.entity_kind(mention.entity)).hash(hasher)
        });
    });
    let vectors =
        dataset.word_vectors.as_ref().map(|vectors| (&vectors.words, bytemuck::cast_slice::<f32, u8>(&vectors.values)));
    let data = [
        ("the knowledge graph (kg)", facts),
        ("the corpus", sentences),
        ("the names", hash(&|hasher| graph.names().for_each(|name| (name.id, name.name).hash(hasher)))),
        ("the training pairs", pairs(&dataset.train)),
        ("the validation pairs", pairs(&dataset.valid)),
        ("the target relations", hash(&|hasher| dataset.relations.hash(hasher))),
        ("the decisions", hash(&|hasher| dataset.judged.hash(hasher))),
        ("the word vectors", hash(&|hasher| vectors.hash(hasher))),
    ];
    let mut all: Fingerprint = data.into_iter().map(|(key, value)| (key.into(), value)).collect();
    let settings = serde_json::json!({ "training": curriculum, "model": architecture, "evidence": dataset.search, "stored": dataset.stored });
    flatten(String::new(), &settings, &mut all);
    all
}

fn flatten(key: String, value: &Value, all: &mut Fingerprint) {
    let inner = |name: &dyn std::fmt::Display| if key.is_empty() { name.to_string() } else { format!("{key}.{name}") };
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| flatten(inner(name), value, all)),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().enumerate().for_each(|(at, item)| flatten(inner(&at), item, all))
        }
        _ => drop(all.insert(key, value.to_string())),
    }
}
