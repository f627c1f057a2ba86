//! Rows that are read one at a time, and so need not be in memory or mapped.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::{Array, Ragged, RaggedSpool};
use crate::Result;

/// A [`Ragged`] whose values may lie in a temporary file.
#[derive(Debug)]
pub(crate) enum Shelf<T> {
    Memory(Ragged<T>),
    /// Where each row starts among the values, and where the last ends.
    Disk(Array<u64>, Mutex<File>),
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self::Memory(Ragged::default())
    }
}

impl<T: Pod> Shelf<T> {
    pub fn new(rows: RaggedSpool<T>) -> Result<Self> {
        let offsets = rows.offsets.finish()?;
        let in_memory = |values: Vec<T>| Self::Memory(Ragged { offsets: offsets.clone(), values: values.into() });
        rows.values.finish_as(in_memory, |file| Ok(Self::Disk(offsets.clone(), file.into())))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Memory(rows) => rows.len(),
            Self::Disk(offsets, _) => offsets.len() - 1,
        }
    }

    /// The number of values in a row.
    pub fn size(&self, row: usize) -> usize {
        match self {
            Self::Memory(rows) => rows.range(row).len(),
            Self::Disk(offsets, _) => (offsets[row + 1] - offsets[row]) as usize,
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Cow<'_, [T]> {
        match self {
            Self::Memory(rows) => rows[row].into(),
            Self::Disk(offsets, file) => {
                let mut values = vec![T::zeroed(); self.size(row)];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let start = file.seek(SeekFrom::Start(offsets[row] * size_of::<T>() as u64));
                let read = start.and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut values)));
                read.expect("the disk gives back what was written to a file that nothing else can open");
                values.into()
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, [T]>> {
        (0..self.len()).map(|row| self.get(row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Scratch;

    #[test]
    fn rows_come_back_from_the_disk_in_any_order() {
        let (folder, rows) =
            (tempfile::tempdir().unwrap(), Vec::from_iter((0..50u32).map(|n| vec![n; n as usize % 7])));
        let mut spool = RaggedSpool::new(&Scratch::past(64, Some(folder.path())));
        rows.iter().for_each(|row| spool.push(row));
        let shelf = Shelf::new(spool).unwrap();
        assert!(matches!(shelf, Shelf::Disk(..)) && shelf.len() == rows.len());
        (0..rows.len()).rev().for_each(|row| assert_eq!(shelf.get(row), rows[row]));
    }
}
