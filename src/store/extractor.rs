//! A trained model with all that prediction needs.

use std::path::Path;

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Blob, Description, Manifest, Parts, Weights, write_atomically};
use crate::bag::{Vocabulary, pair_key};
use crate::formats::{Inputs, Reading};
use crate::graph::Graph;
use crate::model::{Architecture, Builtin};
use crate::{Error, Result};

/// What `model.json` holds: the names of two files, and the rest.
#[derive(Serialize, Deserialize)]
struct Content<D> {
    data: String,
    weights: String,
    #[serde(flatten)]
    description: D,
}

/// A trained model: one or more members, their vocabulary, and the graph that evidence is drawn from.
///
/// Threads can share one. See [`predict`](Self::predict) and [`evaluate`](Self::evaluate).
#[derive(Debug)]
pub struct Extractor<A: Architecture = Builtin> {
    pub(crate) parts: Parts<A>,
    pub(crate) members: Vec<A::Model>,
}

impl<A: Architecture> Extractor<A> {
    /// The relations that it predicts.
    pub fn relations(&self) -> &[String] {
        &self.parts.description.relations
    }

    /// The graph that evidence is drawn from.
    pub fn graph(&self) -> &Graph {
        &self.parts.graph
    }

    /// The settings that its members were built from.
    pub fn architecture(&self) -> &A {
        &self.parts.description.architecture
    }

    /// The trained modules, whose logits are averaged.
    pub fn members(&self) -> &[A::Model] {
        &self.members
    }

    /// The rows of the members' tables.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.parts.vocabulary
    }

    /// Whether training saw these two entities together, in either order, as an example or as a fact.
    pub fn was_trained_on(&self, head: &str, tail: &str) -> bool {
        let (key, seen) = (pair_key(head, tail), &self.parts.seen);
        seen.examples.binary_search(&key).is_ok() || seen.facts.binary_search(&key).is_ok()
    }

    /// Puts newer data in the graph's place. Words and entities that training did not see count as unknown.
    #[must_use]
    pub fn with_graph(self, graph: Graph) -> Self {
        let Parts { description, vocabulary, seen, room, .. } = self.parts;
        Self {
            parts: Parts { room, ..Parts::new(description, vocabulary, seen, graph, None, None) },
            members: self.members,
        }
    }

    /// Puts newer files in the graph's place, and tells what was understood of them. Where they have no
    /// knowledge graph or no corpus, the model's own stays. The settings that `inputs` leaves unset are those with
    /// which a [`Job`](crate::pipeline::Job) read the model's own files. Facts that the files deny are not discovered.
    pub fn with_inputs(mut self, mut inputs: Inputs) -> Result<(Self, Reading)> {
        self.parts.description.id_rules.clone().complete(&mut inputs);
        let (graph, reading, denied) = self.graph().updated(inputs)?;
        if !denied.is_empty() {
            self.parts.seen = self.parts.seen.with_judged(&denied).into();
        }
        Ok((self.with_graph(graph), reading))
    }

    /// Writes the model to a new or empty folder.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        Manifest::require_vacant(folder.as_ref())?;
        self.overwrite(folder)
    }

    /// Writes the model to a folder, atomically replacing any model there. Other files stay.
    pub fn overwrite(&self, folder: impl AsRef<Path>) -> Result<()> {
        let (parts, weights) = (&self.parts, self.weights());
        let data = Blob::default()
            .with_columns("graph", &parts.graph)
            .with_columns("vocabulary", &parts.vocabulary)
            .with_columns("token_rows", &parts.token_rows)
            .with_columns("seen", &parts.seen);
        let folder = folder.as_ref();
        let put = |role, blob| Manifest::Model.put(folder, role, blob);
        let (data, weights) = rayon::join(|| put("data", data), || put("weights", weights.blob()));
        let content = Content { data: data?, weights: weights?, description: &parts.description };
        Manifest::Model.commit(folder, &content, &[&content.data, &content.weights])?;
        // The checkpoint of the run that made this model has served; another run's has not.
        match Manifest::Checkpoint.require_same(folder, &parts.description.fingerprint) {
            Ok(()) => Manifest::Checkpoint.remove(folder),
            Err(_) => Ok(()),
        }
    }

    /// Opens a saved model. Its graph is mapped into memory, not read, so processes share one copy.
    pub fn load(folder: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let folder = folder.as_ref();
        let Content::<Description<A>> { data, weights, description } = Manifest::Model.read(folder)?;
        let unsound = |cause: &dyn std::fmt::Display| Manifest::Model.damaged(folder, cause);
        if !description.is_sound() {
            return Err(unsound(&"its settings are out of range"));
        }
        let (data, file) = (Manifest::Model.open(folder, &data)?, Manifest::Model.open(folder, &weights)?);
        let (weights, device) = (Weights::read(&file)?, device.clone().without_autodiff());
        let member = |index: usize| {
            let model = description.architecture.init(&description.blueprint, description.seed, &device);
            let model = crate::device::require_room(model.map_err(|cause| unsound(&cause))?, &device)?;
            weights.fill(&format!("member{index}"), model).map_err(|cause| Error::store(&file.path, cause))
        };
        let members = (0..description.members).map(member).collect::<Result<_>>()?;
        let (vocabulary, seen, graph) = (data.columns("vocabulary")?, data.columns("seen")?, data.columns("graph")?);
        let parts = Parts::new(description, vocabulary, seen, graph, Some(data.columns("token_rows")?), None);
        if !parts.is_sound() {
            return Err(unsound(&"its vocabulary does not fit its graph or its weights"));
        }
        Ok(Self { parts: Parts { room: crate::device::room(&device), ..parts }, members })
    }

    /// Writes the weights alone to a safetensors file, named `member0.` and so on, then by their fields.
    pub fn export_weights(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |out| self.weights().blob().write(out))
    }

    fn weights(&self) -> Weights {
        let mut weights = Weights::default();
        self.members
            .iter()
            .enumerate()
            .for_each(|(index, member)| weights.insert_module(&format!("member{index}"), member));
        weights
    }
}
