//! An encoder's files in one folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use burn::prelude::*;
use serde::{Serialize, Serializer};

use super::cache::{self, CONFIG, Cached, Download, TOKENIZERS, WEIGHTS};
use super::config::read_config;
#[cfg(all(feature = "hub", any(target_arch = "x86_64", target_arch = "aarch64")))]
use super::download::download;
use super::tensors::read_tensors;
use super::{Subwords, renaming};
use crate::data::{Seed, checksum_of};
use crate::model::{Transformer, TransformerConfig};
use crate::store::Shared;
use crate::{Error, Result};

/// A pretrained encoder on disk, with its tokenizer. It serialises as a checksum of its content.
#[derive(Clone, Debug)]
pub struct Pretrained {
    config: TransformerConfig,
    first_position: usize,
    tokenizer: Subwords,
    weights: PathBuf,
    checksum: u64,
}

impl Pretrained {
    /// Opens a folder that has `config.json`, `model.safetensors` or `pytorch_model.bin`, and `tokenizer.json` or
    /// `vocab.txt`. It uses no network.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        if !folder.is_dir() {
            return Err(Error::store(folder, "is not a folder; an encoder is the folder that has its config.json"));
        }
        let find = |names: &[&str]| {
            let cause = || format!("is not an encoder's folder, since it has no {}", names.join(" or "));
            cache::first_file(folder, names).ok_or_else(|| Error::store(folder, cause()))
        };
        let (config, first_position) = read_config(&find(CONFIG)?)?;
        let (weights, tokenizer) = (find(WEIGHTS)?, Subwords::read(&find(TOKENIZERS)?)?);
        tokenizer.require_fit(&config).map_err(|cause| Error::store(folder, cause))?;
        let checksum = File::open(&weights).and_then(|file| checksum_of(&file)).map_err(Error::io(&weights))?;
        let checksum = Seed(checksum).named(tokenizer.json()).named(&format!("{config:?}")).0;
        Ok(Self { config, first_position, tokenizer, weights, checksum })
    }

    /// Opens a folder if there is one of this name. Otherwise the name is that of a model on the Hugging Face Hub, which
    /// is taken from the Hub's usual cache, or else downloaded into it while `progress` is told how far that is.
    ///
    /// It honours `HF_HOME`, `HF_HUB_CACHE`, `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE`. Downloading takes the
    /// feature `hub`.
    pub fn fetch(name_or_folder: impl AsRef<Path>, progress: &mut dyn FnMut(Download)) -> Result<Self> {
        let path = name_or_folder.as_ref();
        let Some(name) = cache::name_of(path) else { return Self::open(path) };
        let cached = Cached::new(name)?;
        Self::open(cached.whole().map_or_else(|| download(name, &cached, progress), Ok)?)
    }

    /// The encoder's sizes.
    pub fn config(&self) -> &TransformerConfig {
        &self.config
    }

    /// What splits text into the encoder's tokens.
    pub fn tokenizer(&self) -> &Subwords {
        &self.tokenizer
    }

    /// Reads the weights into a module on `device`.
    pub fn transformer(&self, device: &Device) -> Result<Transformer> {
        let module = crate::device::require_room(self.config.init(Seed(0), device)?, device)?;
        let tensors = read_tensors(&self.weights, renaming::usual_name)?;
        renaming::weights(tensors, &self.config, self.first_position)
            .and_then(|weights| weights.fill("", module, &mut Shared::default()))
            .map_err(|cause| Error::store(&self.weights, cause))
    }
}

#[cfg(not(all(feature = "hub", any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn download(name: &str, _: &Cached, _: &mut dyn FnMut(Download)) -> Result<PathBuf> {
    Err(cache::unavailable(name, &"that takes a build with the feature hub, for x86-64 or 64-bit Arm"))
}

impl PartialEq for Pretrained {
    fn eq(&self, other: &Self) -> bool {
        self.checksum == other.checksum
    }
}

impl Serialize for Pretrained {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.checksum))
    }
}
