//! A manifest and the files of arrays that it names.
//!
//! Those files are named by their content, and the manifest is renamed into place last. So a folder
//! holds the old set or the new one whenever it is killed, and readers that have the old files mapped keep them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use super::access::most_private;
use super::atomic::{UNFINISHED, begin, finish};
use crate::data::{Blob, Opened, Summing, checksum, checksum_of, map};
use crate::{Error, Result};

/// The version of the model folder's format.
pub const FORMAT: u64 = 4;

/// A hash, which begins with `#`, or a value for each piece of data and each setting that a training run depends on.
pub(crate) type Fingerprint = BTreeMap<String, String>;

/// Whether a file of this name, in a model's folder, is a part of the model.
pub fn is_model_file(name: &str) -> bool {
    Manifest::Model.has(name)
}

/// The sets of files that a model folder can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Manifest {
    Model,
    Checkpoint,
    /// The checkpoint of a transformer, which is fine-tuned after the members. It is never there without theirs.
    Tuning,
}

impl Manifest {
    const ALL: [Self; 3] = [Self::Model, Self::Checkpoint, Self::Tuning];
    /// The sets of an unfinished run, in the order in which they are removed.
    pub const UNFINISHED: [Self; 2] = [Self::Tuning, Self::Checkpoint];

    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Checkpoint => "checkpoint",
            Self::Tuning => "checkpoint_transformer",
        }
    }

    fn path(self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.json", self.name()))
    }

    /// Whether `name` is that of a file of arrays of this set, or of an unfinished file.
    fn owns(self, name: &str) -> bool {
        let parts: Vec<&str> = name.strip_suffix(".safetensors").unwrap_or_default().split('-').collect();
        let is_checksum = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        name.starts_with(UNFINISHED)
            || matches!(parts[..], [set, _, checksum] if set == self.name() && is_checksum(checksum))
    }

    /// Whether `name` is that of this set's manifest, or one that it [`owns`](Self::owns).
    fn has(self, name: &str) -> bool {
        name.strip_suffix(".json") == Some(self.name()) || self.owns(name)
    }

    /// The error for a manifest whose content cannot be right.
    pub fn damaged(self, folder: &Path, cause: &dyn std::fmt::Display) -> Error {
        damaged(&self.path(folder), cause)
    }

    pub fn exists(self, folder: &Path) -> bool {
        self.path(folder).exists()
    }

    /// Refuses a folder that holds a model, or any file that this crate did not leave there.
    pub fn require_vacant(folder: &Path) -> Result<()> {
        if folder.exists() && !folder.is_dir() {
            return Err(Error::store(folder, "is not a folder"));
        }
        if Self::Model.exists(folder) {
            return Err(Error::store(folder, "already holds a model; choose another folder, or use `overwrite`"));
        }
        match names_in(folder).find(|name| !Self::ALL.iter().any(|set| set.has(name))) {
            Some(name) => Err(Error::store(
                folder,
                format!("is not empty (it holds {name:?}); choose another folder, or use `overwrite`"),
            )),
            None => Ok(()),
        }
    }

    /// Writes a file for a later [`commit`](Self::commit), and returns its name.
    pub fn put(self, folder: &Path, role: &str, blob: Blob) -> Result<String> {
        let attempt = || -> std::io::Result<String> {
            std::fs::create_dir_all(folder)?;
            let mut writer = Summing::new(BufWriter::new(begin_in(folder)?));
            blob.write(&mut writer)?;
            let (writer, checksum) = writer.finish();
            let file = writer.into_inner()?;
            let name = format!("{}-{role}-{checksum:016x}.safetensors", self.name());
            let path = folder.join(&name);
            // The same content may be there and mapped, and Windows cannot replace a mapped file.
            if File::open(&path).and_then(|same| checksum_of(&same)).ok() != Some(checksum) {
                finish(file, &path)?;
            }
            Ok(name)
        };
        attempt().map_err(Error::io(folder))
    }

    /// Replaces the manifest by `content`, which names the files `keep`, and deletes the set's other files.
    pub fn commit(self, folder: &Path, content: &impl Serialize, keep: &[&String]) -> Result<()> {
        self.commit_as(FORMAT, folder, content, keep)
    }

    /// The same in an earlier `format`, where some of the files were written in that.
    pub fn commit_as(self, format: u64, folder: &Path, content: &impl Serialize, keep: &[&String]) -> Result<()> {
        let mut body = serde_json::to_value(content).map_err(|cause| Error::store(folder, cause))?;
        let manifest = serde_json::json!({ "format": format, "checksum": body_checksum(&mut body), "body": body });
        let attempt = || {
            let mut file = begin_in(folder)?;
            file.write_all(format!("{manifest:#}\n").as_bytes())?;
            finish(file, &self.path(folder))
        };
        attempt().map_err(Error::io(&self.path(folder)))?;
        self.sweep(folder, keep);
        Ok(())
    }

    /// Deletes the manifest alone. Its files stay until the next commit, and so pass on their permissions.
    pub fn abandon(self, folder: &Path) -> Result<()> {
        if self.exists(folder) {
            std::fs::remove_file(self.path(folder)).map_err(Error::io(folder))?;
        }
        Ok(())
    }

    /// Deletes this set of files.
    pub fn remove(self, folder: &Path) -> Result<()> {
        self.abandon(folder).map(|()| self.sweep(folder, &[]))
    }

    fn sweep(self, folder: &Path, keep: &[&String]) {
        for name in names_in(folder).filter(|name| self.owns(name) && !keep.contains(&name)) {
            // A file that cannot be deleted yet, as on Windows while it is mapped, goes at the next save.
            std::fs::remove_file(folder.join(name)).ok();
        }
    }

    /// Reads the manifest, and the version of its format.
    pub fn read<T: DeserializeOwned>(self, folder: &Path) -> Result<(T, u64)> {
        let path = self.path(folder);
        if !path.exists() {
            let hint = if Self::Checkpoint.exists(folder) {
                "; its training is unfinished, and `resume` continues it"
            } else {
                ""
            };
            return Err(Error::store(
                folder,
                format!("is not a model folder, since it has no {}.json{hint}", self.name()),
            ));
        }
        let text = std::fs::read(&path).map_err(Error::io(&path))?;
        let mut manifest: BTreeMap<String, Value> =
            serde_json::from_slice(&text).map_err(|cause| damaged(&path, &cause))?;
        let format = match manifest.get("format").and_then(Value::as_u64) {
            Some(format @ 1..=FORMAT) => format,
            Some(newer @ 1..) => {
                return Err(Error::store(
                    &path,
                    format!("has format {newer}, and this version of ugre reads up to {FORMAT}; upgrade ugre"),
                ));
            }
            _ => return Err(damaged(&path, &"it has no format version")),
        };
        let mut body = manifest.remove("body").unwrap_or_default();
        if manifest.get("checksum").and_then(Value::as_str) != Some(&body_checksum(&mut body)) {
            return Err(damaged(&path, &"its checksum does not match"));
        }
        serde_json::from_value(body).map(|content| (content, format)).map_err(|cause| {
            Error::store(&path, format!("describes another kind of model than the one asked for ({cause})"))
        })
    }

    /// Checks and maps a file that the manifest names.
    pub fn open(self, folder: &Path, name: &str) -> Result<Opened> {
        if !self.owns(name) || name.contains(std::path::is_separator) {
            return Err(self.damaged(folder, &"it names a file that is not its own"));
        }
        let path = folder.join(name);
        let file = File::open(&path).and_then(|file| map(&file)).map_err(Error::io(&path))?;
        if !name.ends_with(&format!("{:016x}.safetensors", checksum(&file))) {
            return Err(damaged(&path, &"its checksum does not match"));
        }
        Opened::new(path, file)
    }

    /// Refuses a model or checkpoint in `folder` that comes from other data or settings, naming what differs.
    pub fn require_same(self, folder: &Path, now: &Fingerprint) -> Result<()> {
        #[derive(Deserialize)]
        struct Stamped {
            fingerprint: Fingerprint,
        }
        let (Stamped { fingerprint: then }, _) = self.read(folder)?;
        let keys: BTreeSet<&String> =
            then.keys().chain(now.keys()).filter(|&key| then.get(key) != now.get(key)).collect();
        let change = |key: &String| match (then.get(key), now.get(key)) {
            (Some(then), Some(now)) if !now.starts_with('#') => format!("{key} (was {then}, is {now})"),
            _ => key.clone(),
        };
        let changes: Vec<String> = keys.into_iter().map(change).collect();
        if changes.is_empty() {
            return Ok(());
        }
        Err(Error::store(
            folder,
            format!(
                "cannot be resumed, since these have changed: {}; restore them, or use `overwrite`",
                changes.join(", ")
            ),
        ))
    }
}

/// The names of a folder's files. A folder that cannot be listed shows none, and may still be written to.
fn names_in(folder: &Path) -> impl Iterator<Item = String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// Begins a file that is as private as the most private file of the folder's model and checkpoint.
fn begin_in(folder: &Path) -> std::io::Result<NamedTempFile> {
    let sets = Manifest::ALL;
    let arrays = names_in(folder).filter(|name| !name.starts_with(UNFINISHED) && sets.iter().any(|set| set.owns(name)));
    let paths = arrays.map(|name| folder.join(name)).chain(sets.map(|set| set.path(folder)));
    begin(folder, most_private(paths.filter_map(|path| path.metadata().ok())).as_ref())
}

fn damaged(path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error::store(path, format!("is damaged or was altered ({cause})"))
}

fn body_checksum(body: &mut Value) -> String {
    body.sort_all_objects();
    format!("{:016x}", xxh3_64(body.to_string().as_bytes()))
}
