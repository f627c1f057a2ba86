//! The Hugging Face Hub's cache on disk, which Python's libraries share.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// An encoder needs one file of each list, and takes the first that there is.
pub(super) const CONFIG: &[&str] = &["config.json"];
pub(super) const TOKENIZERS: &[&str] = &["tokenizer.json", "vocab.txt"];
pub(super) const WEIGHTS: &[&str] = &["model.safetensors", "pytorch_model.bin"];
pub(super) const NEEDED: [&[&str]; 3] = [CONFIG, TOKENIZERS, WEIGHTS];
/// It may say how `vocab.txt` is to be used.
pub(super) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";

/// How far the download of a file is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Download<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The bytes received.
    pub done: u64,
    /// The file's size, if the server gave it.
    pub total: Option<u64>,
}

pub(super) fn first_file(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    names.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// `path` as a model's name, such as `owner/model`. A path that begins in something on disk is never one, so that a
/// mistyped folder is not asked of the Hub.
pub(super) fn name_of(path: &Path) -> Option<&str> {
    let name = path.to_str()?;
    let is_part = |part: &str| {
        part.starts_with(|sign: char| sign.is_ascii_alphanumeric())
            && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
    };
    let parts = Vec::from_iter(name.split('/'));
    (parts.len() <= 2 && parts.iter().copied().all(is_part) && !Path::new(parts[0]).exists()).then_some(name)
}

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> Option<PathBuf> {
    let path = |name: &str| variable(name).map(PathBuf::from);
    let caches = || path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))
}

/// One model's part of the cache.
pub(super) struct Cached(PathBuf);

impl Cached {
    pub fn new(name: &str) -> Result<Self> {
        let cache = cache().ok_or_else(|| Error::Config("there is no home folder for a cache; set HF_HOME".into()))?;
        Ok(Self(cache.join(format!("models--{}", name.replace('/', "--")))))
    }

    /// The folder for the files of `commit`.
    pub fn snapshot(&self, commit: &str) -> PathBuf {
        self.0.join("snapshots").join(commit)
    }

    /// The file that names the main branch's commit.
    pub fn reference(&self) -> PathBuf {
        self.0.join("refs").join("main")
    }

    /// The main branch's folder, if it has all that an encoder needs.
    pub fn whole(&self) -> Option<PathBuf> {
        let folder = self.snapshot(std::fs::read_to_string(self.reference()).ok()?.trim());
        NEEDED.iter().all(|names| first_file(&folder, names).is_some()).then_some(folder)
    }
}

pub(super) fn unavailable(name: &str, cause: &dyn std::fmt::Display) -> Error {
    Error::Data(format!("the encoder {name:?} is not a folder, is not in the cache, and cannot be downloaded: {cause}"))
}
