//! New files for a saved model's graph, with no training.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Result;
use crate::bag::Vocabulary;
use crate::data::Array;
use crate::extractor::Seen;
use crate::formats::{IdRules, Inputs, Reading};
use crate::graph::Graph;
use crate::store::{Lock, Manifest};

/// What [`add_to_model`] did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Addition {
    /// The sentences that the model did not have.
    pub sentences: usize,
    /// The facts that it did not have.
    pub facts: usize,
    /// What was understood of the files.
    pub reading: Reading,
}

/// The parts of `model.json` that an addition needs. They are the same for every architecture.
#[derive(Deserialize)]
struct Needed {
    data: String,
    relations: Vec<String>,
    #[serde(default)]
    id_rules: IdRules,
}

/// Adds documents, and any facts and names, to the graph of the model in `folder`. They are read as the model's own
/// files were, and [merged](Graph::merged) with what it has. The weights are neither read nor written.
///
/// The folder holds the old model or the new one at every moment, and sentences that it has already add nothing. So
/// an addition that was interrupted can simply be made again.
pub fn add_to_model(folder: impl AsRef<Path>, mut inputs: Inputs) -> Result<Addition> {
    let folder = folder.as_ref();
    let _lock = Manifest::Model.exists(folder).then(|| Lock::new(folder)).transpose()?;
    let (mut content, format): (Map<String, Value>, _) = Manifest::Model.read(folder)?;
    let needed = Needed::deserialize(&content).map_err(|cause| Manifest::Model.damaged(folder, &cause))?;
    let data = Manifest::Model.open(folder, &needed.data)?;
    let (earlier, mut seen): (Graph, Seen) = (data.columns("graph")?, data.columns("seen")?);
    needed.id_rules.complete(&mut inputs);
    inputs.scratch_near(folder);
    let (graph, reading, denied) = earlier.extended(inputs, &needed.relations)?;
    seen.rule_out(&denied);
    let rows = Array::from(data.columns::<Vocabulary>("vocabulary")?.token_rows(&graph, &graph, earlier.has_tokens()));
    let blob = data.blob().replacing("graph", &graph).replacing("token_rows", &rows).replacing("seen", &seen);
    content.insert("data".into(), Manifest::Model.put(folder, "data", blob)?.into());
    let files = content.values().filter_map(|value| if let Value::String(name) = value { Some(name) } else { None });
    Manifest::Model.commit_as(format, folder, &content, &Vec::from_iter(files))?;
    Ok(Addition {
        sentences: graph.sentence_count().saturating_sub(earlier.sentence_count()),
        facts: graph.facts().len().saturating_sub(earlier.facts().len()),
        reading,
    })
}
