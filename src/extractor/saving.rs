//! A model as the files of a folder.

use std::path::Path;
use std::sync::Arc;

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::fine_tuned::Blend;
use super::{Description, Extractor, FineTuned, Trained};
use crate::bag::{Rows, Vocabulary};
use crate::data::{Array, Blob};
use crate::device::{require_room, room};
use crate::model::{Architecture, TransformerConfig, TransformerReader};
use crate::pretrained::Subwords;
use crate::store::{Manifest, Shared, Weights, write_atomically};
use crate::{Error, Result};

/// What the names of a fine-tuned transformer's weights begin with.
const READER: &str = "transformer";

/// What `model.json` holds: the names of two files, and the rest.
#[derive(Serialize, Deserialize)]
struct Content<D> {
    data: String,
    weights: String,
    /// The sizes of a fine-tuned transformer. Its tokenizer is among the data.
    #[serde(default)]
    transformer: Option<TransformerConfig>,
    #[serde(default)]
    blend: Option<Blend>,
    #[serde(flatten)]
    description: D,
}

impl<A: Architecture> Extractor<A> {
    /// Writes the model to a new or empty folder.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<()> {
        Manifest::require_vacant(folder.as_ref())?;
        self.overwrite(folder)
    }

    /// Writes the model to a folder, atomically replacing any model there. Other files stay, and the new
    /// files are as private as the old ones.
    /// A parameter that is the same in every member, as a frozen one is, is stored once.
    pub fn overwrite(&self, folder: impl AsRef<Path>) -> Result<()> {
        let (trained, mut weights) = (self.trained(), self.weights());
        (1..self.members().len()).for_each(|index| weights.share(&format!("member{index}."), "member0."));
        let tokenizer =
            trained.transformer.as_ref().map(|tuned| Array::from(tuned.tokenizer.json().as_bytes().to_vec()));
        let data = Blob::default()
            .with_columns("graph", self.graph())
            .with_columns("vocabulary", &trained.vocabulary)
            .with_columns("token_rows", &self.rows().tokens)
            .with_columns("tokenizer", &tokenizer)
            .with_columns("seen", &trained.seen);
        let folder = folder.as_ref();
        let put = |role, blob| Manifest::Model.put(folder, role, blob);
        let (data, weights) = rayon::join(|| put("data", data), || put("weights", weights.blob()));
        let transformer = self.transformer().map(|encoder| encoder.config().clone());
        let blend = trained.transformer.as_ref().map(|tuned| tuned.blend);
        let content = Content { data: data?, weights: weights?, transformer, blend, description: &trained.description };
        Manifest::Model.commit(folder, &content, &[&content.data, &content.weights])?;
        // The checkpoint of the run that made this model has served; another run's has not.
        match Manifest::Checkpoint.require_same(folder, &trained.description.fingerprint) {
            Ok(()) => Manifest::UNFINISHED.into_iter().try_for_each(|set| set.remove(folder)),
            Err(_) => Ok(()),
        }
    }

    /// Opens a saved model. Its graph is mapped into memory, not read, so processes share one copy.
    ///
    /// The folder may be overwritten or deleted while the model is in use. But if another program cuts one of its files
    /// short, Unix ends this process with SIGBUS.
    pub fn load(folder: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let folder = folder.as_ref();
        let (Content::<Description<A>> { data, weights, transformer, blend, description }, format) =
            Manifest::Model.read(folder)?;
        let unsound = |cause: &dyn std::fmt::Display| Manifest::Model.damaged(folder, cause);
        if !(description.is_sound() && blend.is_none_or(Blend::is_sound)) {
            return Err(unsound(&"its settings are out of range"));
        }
        let (data, file) = (Manifest::Model.open(folder, &data)?, Manifest::Model.open(folder, &weights)?);
        let (weights, device) = (Weights::read(&file, format)?, device.clone().without_autodiff());
        let (Description { settings, blueprint, .. }, mut shared) = (&description, Shared::default());
        let member = |index: usize| {
            let model = settings.architecture.init(blueprint, settings.seed, &device);
            let model = require_room(model.map_err(|cause| unsound(&cause))?, &device)?;
            weights.fill(&format!("member{index}"), model, &mut shared).map_err(|cause| Error::store(&file.path, cause))
        };
        let members = (0..description.members).map(member).collect::<Result<_>>()?;
        let (vocabulary, graph): (Arc<Vocabulary>, _) = (data.columns("vocabulary")?, data.columns("graph")?);
        let rows = Rows::with_tokens(data.columns("token_rows")?, vocabulary.clone());
        if [blueprint.rows, blueprint.features, blueprint.wording]
            != [vocabulary.rows(), vocabulary.features(), vocabulary.wording()]
            || blueprint.relation_features != vocabulary.relation_features()
            || !rows.are_sound(&graph, settings.architecture.needs().tokens)
        {
            return Err(unsound(&"its vocabulary does not fit its graph or its weights"));
        }
        let tuned = |config: TransformerConfig| {
            let encoder = require_room(config.init(settings.seed, &device).map_err(|cause| unsound(&cause))?, &device)?;
            let reader = TransformerReader::new(encoder, blueprint, settings.seed, &device);
            let reader = weights
                .fill(READER, reader, &mut Shared::default())
                .map_err(|cause| Error::store(&file.path, cause))?;
            let tokenizer = Subwords::new(&String::from_utf8_lossy(&data.columns::<Array<u8>>("tokenizer")?));
            let tokenizer = tokenizer.and_then(|tokenizer| tokenizer.require_fit(&config).map(|()| tokenizer));
            let mut tuned = FineTuned::new(reader, tokenizer.map_err(|cause| Error::store(&data.path, cause))?);
            tuned.blend = blend.unwrap_or(Blend::FORMAT_3);
            Ok(Arc::new(tuned))
        };
        let transformer = transformer.map(tuned).transpose()?;
        let trained = Trained { description, vocabulary, seen: data.columns("seen")?, members, transformer };
        Ok(Self::new(trained, graph, Some(rows), room(&device)))
    }

    /// Writes the weights alone to a safetensors file, named `member0.` and so on or `transformer.`, then by their fields.
    pub fn export_weights(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |out| self.weights().blob().write(out))
    }

    pub(crate) fn weights(&self) -> Weights {
        let mut weights = Weights::default();
        for (index, member) in self.members().iter().enumerate() {
            weights.insert_module(&format!("member{index}"), member);
        }
        self.trained().transformer.iter().for_each(|tuned| weights.insert_module(READER, &tuned.reader));
        weights
    }
}
