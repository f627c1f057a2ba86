//! A manifest and the files of arrays that it names.
//!
//! Those files are named by their content, and the manifest is renamed into place last. So a folder
//! holds the old set or the new one whenever it is killed, and readers that have the old files mapped keep them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memmap2::Mmap;
use rayon::prelude::*;
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::atomic::{UNFINISHED, begin, finish, write_atomically};
use crate::data::{Columns, Mapped};
use crate::{Error, Result};

/// The version of the model folder's format.
pub const FORMAT: u64 = 1;

/// An array to be written.
pub(crate) struct Entry<'a> {
    pub name: String,
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Cow<'a, [u8]>,
}

/// The arrays of one safetensors file.
#[derive(Default)]
pub(crate) struct Blob<'a>(pub Vec<Entry<'a>>);

impl<'a> Blob<'a> {
    pub fn with_columns(mut self, name: &str, value: &'a impl Columns) -> Self {
        let mut columns = Vec::new();
        value.list(name, &mut columns);
        self.0.extend(columns.into_iter().map(|column| {
            let (dtype, size) = [(Dtype::U64, 8), (Dtype::U32, 4)]
                .into_iter()
                .find(|&(_, size)| size == column.alignment)
                .unwrap_or((Dtype::U8, 1));
            Entry { name: column.name, dtype, shape: vec![column.bytes.len() / size], bytes: column.bytes.into() }
        }));
        self
    }

    /// A hash of the arrays' contents.
    pub fn hash(&self) -> u64 {
        xxh3_64(bytemuck::cast_slice(&self.0.iter().map(|entry| checksum(&entry.bytes)).collect::<Vec<_>>()))
    }

    /// Streams the arrays out, the widest types first so that each is aligned.
    pub fn write(mut self, out: &mut dyn Write) -> std::io::Result<()> {
        self.0.sort_by_key(|entry| std::cmp::Reverse(entry.dtype.bitsize()));
        let mut end = 0;
        let infos = self.0.iter().map(|entry| {
            let data_offsets = (end, end + entry.bytes.len());
            end = data_offsets.1;
            (entry.name.clone(), TensorInfo { dtype: entry.dtype, shape: entry.shape.clone(), data_offsets })
        });
        let mut header = serde_json::to_vec(&Metadata::new(None, infos.collect()).map_err(std::io::Error::other)?)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        self.0.iter().try_for_each(|entry| out.write_all(&entry.bytes))
    }
}

/// A safetensors file, checked and mapped.
pub(crate) struct Opened {
    pub path: PathBuf,
    file: Arc<Mmap>,
    start: usize,
    metadata: Metadata,
}

impl Opened {
    /// An array's description and bytes.
    pub fn find(&self, name: &str) -> Option<(&TensorInfo, Mapped)> {
        let info = self.metadata.info(name)?;
        Some((
            info,
            Mapped {
                file: self.file.clone(),
                bytes: self.start + info.data_offsets.0..self.start + info.data_offsets.1,
            },
        ))
    }

    pub fn names(&self) -> Vec<String> {
        self.metadata.offset_keys()
    }

    pub fn columns<T: Columns>(&self, name: &str) -> Result<T> {
        T::map(name, &|name| Some(self.find(name)?.1))
            .ok_or_else(|| Error::store(&self.path, format!("the arrays of {name} are incomplete")))
    }
}

fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64(bytemuck::cast_slice(&bytes.par_chunks(4 << 20).map(xxh3_64).collect::<Vec<_>>()))
}

#[allow(unsafe_code, reason = "mapping lets a model load at once, and many workers share it")]
fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: this crate never changes one of these files after writing it; it only unlinks them.
    unsafe { Mmap::map(file) }
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    /// The checksum of each file, by its role.
    files: BTreeMap<String, String>,
    content: T,
}

/// The two sets of files that a model folder can hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Manifest {
    Model,
    Checkpoint,
}

impl Manifest {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Checkpoint => "checkpoint",
        }
    }

    fn path(self, folder: &Path) -> PathBuf {
        folder.join(format!("{}.json", self.name()))
    }

    fn file_name(self, role: &str, checksum: &str) -> String {
        format!("{}-{role}-{checksum}.safetensors", self.name())
    }

    /// Whether `name` is that of a file of arrays of this set, or of an unfinished file.
    fn owns(self, name: &str) -> bool {
        let parts: Vec<&str> = name.strip_suffix(".safetensors").unwrap_or_default().split('-').collect();
        let is_checksum = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        name.starts_with(UNFINISHED)
            || matches!(parts[..], [set, _, checksum] if set == self.name() && is_checksum(checksum))
    }

    pub fn exists(self, folder: &Path) -> bool {
        self.path(folder).exists()
    }

    /// Refuses a folder that holds a model, or any file that this crate did not leave there.
    pub fn require_vacant(folder: &Path) -> Result<()> {
        if !folder.exists() {
            return Ok(());
        }
        if Self::Model.exists(folder) {
            return Err(Error::store(folder, "already holds a model; choose another folder, or pass --overwrite"));
        }
        for entry in std::fs::read_dir(folder).map_err(Error::io(folder))? {
            let entry = entry.map_err(Error::io(folder))?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if !(Self::Model.owns(&name)
                || Self::Checkpoint.owns(&name)
                || entry.path() == Self::Checkpoint.path(folder))
            {
                return Err(Error::store(
                    folder,
                    format!("is not empty (it holds {name:?}); choose another folder, or pass --overwrite"),
                ));
            }
        }
        Ok(())
    }

    /// Replaces this set of files in `folder`.
    pub fn commit<'a>(
        self,
        folder: &Path,
        content: &impl Serialize,
        blobs: impl IntoIterator<Item = (&'a str, Blob<'a>)>,
    ) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let mut files = BTreeMap::new();
        for (role, blob) in blobs {
            let attempt = || -> std::io::Result<String> {
                let mut writer = BufWriter::new(begin(folder)?);
                blob.write(&mut writer)?;
                let file = writer.into_inner()?;
                let sum = format!("{:016x}", checksum(&map(file.as_file())?));
                finish(file, &folder.join(self.file_name(role, &sum)))?;
                Ok(sum)
            };
            files.insert(role.to_owned(), attempt().map_err(Error::io(folder))?);
        }
        let keep: Vec<String> = files.iter().map(|(role, sum)| self.file_name(role, sum)).collect();
        let mut body =
            serde_json::to_value(Envelope { files, content }).map_err(|cause| Error::store(folder, cause))?;
        let manifest = serde_json::json!({ "format": FORMAT, "checksum": body_checksum(&mut body), "body": body });
        write_atomically(self.path(folder), |out| writeln!(out, "{manifest:#}"))?;
        self.sweep(folder, &keep)
    }

    /// Deletes this set of files.
    pub fn remove(self, folder: &Path) -> Result<()> {
        if self.exists(folder) {
            std::fs::remove_file(self.path(folder)).map_err(Error::io(folder))?;
        }
        self.sweep(folder, &[])
    }

    fn sweep(self, folder: &Path, keep: &[String]) -> Result<()> {
        for entry in std::fs::read_dir(folder).map_err(Error::io(folder))?.flatten() {
            if entry.file_name().to_str().is_some_and(|name| self.owns(name) && !keep.iter().any(|kept| kept == name)) {
                // A file that cannot be deleted yet, as on Windows while it is mapped, goes at the next save.
                std::fs::remove_file(entry.path()).ok();
            }
        }
        Ok(())
    }

    /// Reads the manifest, and maps the files that have these roles.
    pub fn open<T: DeserializeOwned, const N: usize>(
        self,
        folder: &Path,
        roles: [&str; N],
    ) -> Result<(T, [Opened; N])> {
        let path = self.path(folder);
        if !path.exists() {
            let hint = if Self::Checkpoint.exists(folder) {
                "; its training is unfinished, and --resume continues it"
            } else {
                ""
            };
            return Err(Error::store(
                folder,
                format!("is not a model folder, since it has no {}.json{hint}", self.name()),
            ));
        }
        let damaged = |path: &Path, cause: &dyn std::fmt::Display| {
            Error::store(path, format!("is damaged or was altered ({cause})"))
        };
        let text = std::fs::read(&path).map_err(Error::io(&path))?;
        let mut manifest: BTreeMap<String, Value> =
            serde_json::from_slice(&text).map_err(|cause| damaged(&path, &cause))?;
        match manifest.get("format").and_then(Value::as_u64) {
            Some(FORMAT) => {}
            Some(newer @ FORMAT..) => {
                return Err(Error::store(
                    &path,
                    format!("has format {newer}, and this version of ugre reads up to {FORMAT}; upgrade ugre"),
                ));
            }
            _ => return Err(damaged(&path, &"it has no format version")),
        }
        let mut body = manifest.remove("body").unwrap_or_default();
        if manifest.get("checksum").and_then(Value::as_str) != Some(&body_checksum(&mut body)) {
            return Err(damaged(&path, &"its checksum does not match"));
        }
        let other_kind =
            |cause| Error::store(&path, format!("describes another kind of model than the one asked for ({cause})"));
        let Envelope::<T> { files, content } = serde_json::from_value(body).map_err(other_kind)?;
        let open = |role: &&str| {
            let sum = files.get(*role).ok_or_else(|| damaged(&path, &format!("it names no {role} file")))?;
            let path = folder.join(self.file_name(role, sum));
            let file = File::open(&path).and_then(|file| map(&file)).map_err(Error::io(&path))?;
            if format!("{:016x}", checksum(&file)) != *sum {
                return Err(damaged(&path, &"its checksum does not match"));
            }
            let (header, metadata) = SafeTensors::read_metadata(&file).map_err(|cause| damaged(&path, &cause))?;
            Ok(Opened { path, file: Arc::new(file), start: 8 + header, metadata })
        };
        let opened: Vec<Opened> = roles.iter().map(open).collect::<Result<_>>()?;
        Ok((content, opened.try_into().unwrap_or_else(|_| unreachable!("one file for each role"))))
    }
}

fn body_checksum(body: &mut Value) -> String {
    body.sort_all_objects();
    format!("{:016x}", xxh3_64(body.to_string().as_bytes()))
}
