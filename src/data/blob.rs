//! A safetensors file of named arrays: written from memory, and read by mapping.

use std::fs::File;
use std::io::{BufReader, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use memmap2::Mmap;
use rayon::prelude::*;
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::{Columns, Mapped, Seed};
use crate::{Error, Result};

/// An array to be written.
pub(crate) struct Entry<'a> {
    pub name: String,
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: &'a [u8],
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
            Entry { name: column.name, dtype, shape: vec![column.bytes.len() / size], bytes: column.bytes }
        }));
        self
    }

    /// The same without the value that has this name.
    pub fn without(mut self, name: &str) -> Self {
        self.0.retain(|entry| entry.name.split('.').next() != Some(name));
        self
    }

    /// The same with `value` in place of the one that has this name.
    pub fn replacing(self, name: &str, value: &'a impl Columns) -> Self {
        self.without(name).with_columns(name, value)
    }

    /// A hash of the arrays' names and contents, whatever their order.
    pub fn hash_by_name(&self) -> u64 {
        self.0.iter().fold(0, |all, entry| all ^ Seed(checksum(entry.bytes)).named(&entry.name).0)
    }

    /// A hash of the arrays' contents.
    pub fn hash(&self) -> u64 {
        xxh3_64(bytemuck::cast_slice(&self.0.iter().map(|entry| checksum(entry.bytes)).collect::<Vec<_>>()))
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
        self.0.iter().try_for_each(|entry| out.write_all(entry.bytes))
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
    pub fn new(path: PathBuf, file: Mmap) -> Result<Self> {
        let (header, metadata) = SafeTensors::read_metadata(&file).map_err(|cause| Error::store(&path, cause))?;
        Ok(Self { path, file: Arc::new(file), start: 8 + header, metadata })
    }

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

    /// Its arrays, to be written again.
    pub fn blob(&self) -> Blob<'_> {
        let entry = |name: String| {
            let TensorInfo { dtype, shape, data_offsets: (start, end) } = self.metadata.info(&name)?.clone();
            Some(Entry { name, dtype, shape, bytes: &self.file[self.start + start..self.start + end] })
        };
        Blob(self.names().into_iter().filter_map(entry).collect())
    }

    pub fn columns<T: Columns>(&self, name: &str) -> Result<T> {
        T::map(name, &|name| Some(self.find(name)?.1)).ok_or_else(|| {
            Error::store(&self.path, format!("the arrays of {name} are incomplete or contradict one another"))
        })
    }
}

/// A checksum is the hash of the hashes of pieces of this size.
const PIECE: usize = 4 << 20;

pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    xxh3_64(bytemuck::cast_slice(&bytes.par_chunks(PIECE).map(xxh3_64).collect::<Vec<_>>()))
}

/// The [`checksum`] of a file, read a piece at a time so that it takes no address space.
pub(crate) fn checksum_of(mut file: &File) -> std::io::Result<u64> {
    let mut summing = Summing::new(std::io::sink());
    file.rewind()?;
    std::io::copy(&mut BufReader::with_capacity(1 << 18, file), &mut summing)?;
    Ok(summing.finish().1)
}

/// A writer that works out the [`checksum`] of what passes through it.
pub(crate) struct Summing<W> {
    out: W,
    piece: Xxh3Default,
    /// The bytes of this piece so far, and the hashes of those before it.
    filled: usize,
    hashes: Vec<u64>,
}

impl<W> Summing<W> {
    pub fn new(out: W) -> Self {
        Self { out, piece: Xxh3Default::new(), filled: 0, hashes: Vec::new() }
    }

    pub fn finish(mut self) -> (W, u64) {
        self.hashes.extend((self.filled > 0).then(|| self.piece.digest()));
        (self.out, xxh3_64(bytemuck::cast_slice(&self.hashes)))
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let count = self.out.write(&bytes[..bytes.len().min(PIECE - self.filled)])?;
        self.piece.update(&bytes[..count]);
        self.filled += count;
        if self.filled == PIECE {
            self.hashes.push(std::mem::take(&mut self.piece).digest());
            self.filled = 0;
        }
        Ok(count)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}

#[allow(unsafe_code, reason = "mapping lets a model load at once, and many workers share it")]
pub(crate) fn map(file: &File) -> std::io::Result<Mmap> {
    // SAFETY: this crate never changes one of these files after writing it; it only unlinks them.
    unsafe { Mmap::map(file) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_the_checksum_of_its_bytes() {
        for len in [1, PIECE, PIECE + 1] {
            let (bytes, mut file) =
                (Vec::from_iter((0..len).map(|at| (at % 251) as u8)), tempfile::tempfile().unwrap());
            file.write_all(&bytes).unwrap();
            assert_eq!(checksum_of(&file).unwrap(), checksum(&bytes));
        }
    }
}
