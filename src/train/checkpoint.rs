//! The state of a run, on disk. All randomness is a function of the seed and the position, so none is stored.

use std::path::Path;

use burn::prelude::*;
use burn::tensor::Bytes;
use serde::{Deserialize, Serialize};

use super::Curriculum;
use super::update::{Memory, flat};
use crate::data::{Array, Blob};
use crate::store::{Fingerprint, Manifest, Shared, Weights};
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

impl Position {
    fn lies_in(&self, curriculum: &Curriculum) -> bool {
        let counts = [self.step as u64, self.bags as u64, self.paths as u64, self.steps];
        curriculum.stages.get(self.stage).is_some_and(|stage| self.epoch <= stage.epochs)
            && self.best.is_none_or(|(_, epoch)| epoch <= self.epoch && self.stage + 1 == curriculum.stages.len())
            && counts.iter().all(|&count| count < u64::MAX / 2)
    }
}

/// A model that no longer changes, with the file that already holds it, so that it is written once.
pub(super) struct Kept<M> {
    pub model: M,
    file: Option<String>,
}

impl<M> From<M> for Kept<M> {
    fn from(model: M) -> Self {
        Self { model, file: None }
    }
}

pub(super) struct State<M> {
    pub finished: Vec<Kept<M>>,
    pub model: M,
    /// The model at its best validation epoch.
    pub best: Option<Kept<M>>,
    pub memory: Memory,
    pub position: Position,
}

/// What `checkpoint.json` holds. The strings name files.
#[derive(Serialize, Deserialize)]
struct Content {
    fingerprint: Fingerprint,
    position: Position,
    finished: Vec<String>,
    model: String,
    best: Option<String>,
    moments: String,
    /// The state of one of Burn's optimisers.
    dense: Option<String>,
}

impl<M: Module> State<M> {
    pub fn new(finished: Vec<Kept<M>>, model: M, curriculum: &Curriculum) -> Self {
        Self { finished, model, best: None, memory: Memory::new(curriculum), position: Position::default() }
    }

    /// Returns whether every weight is a number and, if so, writes a checkpoint where there is a folder.
    /// The loss alone would miss the last step's update, and a NaN that a maximum hides.
    pub fn save(&mut self, manifest: Manifest, folder: Option<&Path>, fingerprint: &Fingerprint) -> Result<bool> {
        let weights = Weights::of("model", &self.model);
        let sound = weights.are_finite();
        let Some(folder) = folder.filter(|_| sound) else { return Ok(sound) };
        let put = |role, weights: &Weights| manifest.put(folder, role, weights.blob());
        let mut moments = Weights::default();
        for (name, [mean, square]) in &self.memory.moments {
            moments.insert(format!("mean{name}"), mean.clone());
            moments.insert(format!("square{name}"), square.clone());
        }
        let (model, moments) = rayon::join(|| put("weights", &weights), || put("moments", &moments));
        let (model, moments) = (model?, moments?);
        // A best model that has no file yet is from this epoch.
        let best = self.best.as_mut().map(|best| best.file.get_or_insert_with(|| model.clone()).clone());
        let file = |member: &mut Kept<M>| {
            let file = member.file.take().map_or_else(|| put("weights", &Weights::of("model", &member.model)), Ok)?;
            Ok(member.file.insert(file).clone())
        };
        let finished = self.finished.iter_mut().map(file).collect::<Result<_>>()?;
        let dense = self.memory.dense.as_ref().map(|optimizer| {
            let bytes = Array::from(optimizer.into_bytes().map_err(|cause| Error::store(folder, cause))?.to_vec());
            manifest.put(folder, "optimizer", Blob::default().with_columns("state", &bytes))
        });
        let content = Content {
            dense: dense.transpose()?,
            fingerprint: fingerprint.clone(),
            position: self.position.clone(),
            finished,
            model,
            best,
            moments,
        };
        let files: Vec<&String> = content
            .finished
            .iter()
            .chain(&content.best)
            .chain(&content.dense)
            .chain([&content.model, &content.moments])
            .collect();
        manifest.commit(folder, &content, &files).map(|()| true)
    }

    /// The state in the curriculum's checkpoint if it has one, which must bear `fingerprint`, and else a fresh one.
    pub fn resumed(
        manifest: Manifest,
        curriculum: &Curriculum,
        fingerprint: &Fingerprint,
        mut fresh: impl FnMut() -> Result<M>,
        device: &Device,
    ) -> Result<Self> {
        let Some(folder) = curriculum.checkpoints.as_deref().filter(|folder| manifest.exists(folder)) else {
            return Ok(Self::new(Vec::new(), fresh()?, curriculum));
        };
        manifest.require_same(folder, fingerprint)?;
        Self::load(manifest, folder, curriculum, fresh, device)
    }

    /// Reads a checkpoint into models that `fresh` builds.
    fn load(
        manifest: Manifest,
        folder: &Path,
        curriculum: &Curriculum,
        mut fresh: impl FnMut() -> Result<M>,
        device: &Device,
    ) -> Result<Self> {
        let (content, format): (Content, _) = manifest.read(folder)?;
        if content.finished.len() >= curriculum.members || !content.position.lies_in(curriculum) {
            return Err(manifest.damaged(folder, &"it stands outside the curriculum"));
        }
        let read = |file: &str| Weights::read(&manifest.open(folder, file)?, format);
        let mut model = |file: &str| {
            read(file)?
                .fill("model", fresh()?, &mut Shared::default())
                .map_err(|cause| Error::store(&folder.join(file), cause))
        };
        let current = model(&content.model)?;
        let mut kept = |file: String| Ok(Kept { model: model(&file)?.valid(), file: Some(file) });
        let (moments, weights) = (read(&content.moments)?, read(&content.model)?);
        let both = |name: &str| {
            let shape = weights.shape(&format!("model{name}"))?;
            let moment =
                |kind| moments.tensor::<2>(&format!("{kind}{name}"), device).filter(|it| it.dims() == flat(shape));
            Some((name.into(), [moment("mean")?, moment("square")?]))
        };
        let misfit = || Error::store(&folder.join(&content.moments), "holds moments that do not fit the weights");
        let dense = Memory::new(curriculum).dense.zip(content.dense).map(|(optimizer, file)| {
            let bytes: Array<u8> = manifest.open(folder, &file)?.columns("state")?;
            optimizer
                .from_bytes(Bytes::from_bytes_vec(bytes.to_vec()))
                .map_err(|cause| Error::store(&folder.join(file), cause))
        });
        let moments = moments.names_after("mean").map(both).collect::<Option<_>>().ok_or_else(misfit)?;
        Ok(Self {
            memory: Memory { moments, dense: dense.transpose()? },
            finished: content.finished.into_iter().map(&mut kept).collect::<Result<_>>()?,
            model: current,
            best: content.best.map(kept).transpose()?,
            position: content.position,
        })
    }
}
