//! One model and one seed, with the folder that keeps their work.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use burn::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::Extractor;
use crate::model::Architecture;
use crate::pipeline::Benchmark;
use crate::store::{Lock, Manifest, write_atomically};
use crate::train::{Curriculum, Observer, fingerprint};
use crate::{Error, Result};

pub(super) struct Trial<'a, A> {
    /// A hash of all that the trained model depends on.
    pub key: String,
    folder: PathBuf,
    architecture: &'a A,
    curriculum: Curriculum,
    benchmark: &'a Benchmark,
    device: &'a Device,
}

fn hash(value: impl Hash) -> String {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

impl<'a, A: Architecture> Trial<'a, A> {
    pub fn new(
        name: &str,
        architecture: &'a A,
        curriculum: Curriculum,
        benchmark: &'a Benchmark,
        root: &Path,
        device: &'a Device,
    ) -> Self {
        let settings = fingerprint(&curriculum, architecture, &benchmark.dataset);
        let key = hash((name, env!("CARGO_PKG_VERSION"), std::any::type_name::<A>(), settings));
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '+' { c } else { '_' };
        let name: String = name.chars().take(60).map(safe).collect();
        let folder = root.join(format!("{name}-seed{}-{key}", curriculum.seed.0));
        let curriculum = curriculum.with_checkpoints(Some(folder.clone()));
        Self { key, folder, architecture, curriculum, benchmark, device }
    }

    /// The trained model: loaded, continued from its checkpoint, or trained afresh.
    pub fn model(&self, observer: &mut dyn Observer) -> Result<Extractor<A>> {
        let _lock = Lock::new(&self.folder)?;
        if Manifest::Model.exists(&self.folder) {
            return Extractor::load(&self.folder, self.device);
        }
        let extractor = self.curriculum.train(self.architecture, &self.benchmark.dataset, self.device, observer)?;
        extractor.overwrite(&self.folder)?;
        Ok(extractor)
    }

    /// What `measure` gave for these test pairs before, or else what it gives now.
    pub fn kept<T: Serialize + DeserializeOwned>(&self, what: &str, measure: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = self.folder.join(format!("{what}-{}.json", hash(&self.benchmark.test)));
        // A file that cannot be read is made again, from the saved model.
        if let Some(value) = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(value);
        }
        std::fs::create_dir_all(&self.folder).map_err(Error::io(&self.folder))?;
        let value = measure()?;
        write_atomically(&path, |out| Ok(serde_json::to_writer(out, &value)?))?;
        Ok(value)
    }
}
