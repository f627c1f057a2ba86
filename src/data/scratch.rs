//! Arrays that may outgrow memory: written from front to back, or sorted, and then mapped.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Array, Column, Columns, Mapped, map};
use crate::{Error, Result};

/// The bytes of an array that stay in memory. Four times as many are sorted at a time.
const LARGEST: usize = 16 << 20;

/// Where large arrays go: to unnamed files in a folder, which the system deletes when they are no longer mapped.
/// The default has no folder, and keeps them in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch(Option<(Arc<Path>, usize)>);

impl Scratch {
    pub fn new(folder: Option<&Path>) -> Self {
        Self::past(LARGEST, folder)
    }

    /// The same for arrays of more than so many `bytes`.
    pub fn past(bytes: usize, folder: Option<&Path>) -> Self {
        Self(folder.map(|folder| (folder.into(), bytes)))
    }

    /// The result of `work` with no folder. It must be work in which only writing can fail.
    pub fn in_memory<T>(work: impl FnOnce(&Self) -> Result<T>) -> T {
        work(&Self::default()).expect("nothing is written")
    }

    /// How many values of `T` stay in memory.
    fn room<T>(&self) -> usize {
        self.0.as_ref().map_or(usize::MAX, |(_, bytes)| (bytes / size_of::<T>()).max(1))
    }

    pub fn spool<T>(&self) -> Spool<T> {
        Spool { scratch: self.clone(), values: Vec::new(), room: self.room::<T>(), written: 0, file: None }
    }

    pub fn collect<T: Pod>(&self, values: impl Iterator<Item = T>) -> Result<Array<T>> {
        let mut spool = self.spool();
        values.for_each(|value| spool.push(value));
        spool.finish()
    }

    pub fn sorter<T>(&self) -> Sorter<T> {
        Sorter { runs: self.spool(), run: Vec::new(), length: self.room::<T>().saturating_mul(4) }
    }

    pub fn sorted<T: Pod + Ord + Send>(&self, values: impl Iterator<Item = T>) -> Result<Sorted<T>> {
        let mut sorter = self.sorter();
        values.for_each(|value| sorter.push(value));
        sorter.finish()
    }
}

/// It is not saved.
impl Columns for Scratch {
    fn list<'a>(&'a self, _: &str, _: &mut Vec<Column<'a>>) {}

    fn map(_: &str, _: &dyn Fn(&str) -> Option<Mapped>) -> Option<Self> {
        Some(Self::default())
    }
}

/// An array that is being written. If the disk fails, [`finish`](Self::finish) says so.
#[derive(Debug)]
pub(crate) struct Spool<T> {
    scratch: Scratch,
    values: Vec<T>,
    /// The values that are held before they are written, and those that have been.
    room: usize,
    written: usize,
    file: Option<std::io::Result<File>>,
}

impl<T: Pod> Spool<T> {
    pub fn len(&self) -> usize {
        self.written + self.values.len()
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        self.values.push(value);
        if self.values.len() > self.room {
            self.write();
        }
    }

    /// Adds what `change` gives for each of `values`.
    #[inline]
    pub fn extend<U>(&mut self, values: &[U], mut change: impl FnMut(&U) -> T) {
        for values in values.chunks(1 << 16) {
            self.values.extend(values.iter().map(&mut change));
            if self.values.len() > self.room {
                self.write();
            }
        }
    }

    #[cold]
    fn write(&mut self) {
        let Some((folder, _)) = &self.scratch.0 else { return };
        let file = self.file.take().unwrap_or_else(|| tempfile::tempfile_in(folder));
        self.file = Some(file.and_then(|mut file| file.write_all(bytemuck::cast_slice(&self.values)).map(|()| file)));
        self.written += self.values.len();
        // From now on a buffer that stays in cache will do.
        self.room = self.scratch.room::<T>() / 32;
        self.values.clear();
        self.values.shrink_to(2 * self.room);
    }

    pub fn finish(self) -> Result<Array<T>> {
        let mapped =
            |file: File| map(&file).map(|file| Array::Mapped(Mapped { bytes: 0..file.len(), file: file.into() }));
        self.finish_as(Array::from, mapped)
    }

    /// What `of_values` makes of the values if they fit memory, and else what `of_file` makes of their file.
    pub(super) fn finish_as<U>(
        mut self,
        of_values: impl FnOnce(Vec<T>) -> U,
        of_file: impl FnOnce(File) -> std::io::Result<U>,
    ) -> Result<U> {
        if self.file.is_some() {
            self.write();
        }
        match self.file.zip(self.scratch.0) {
            Some((file, (folder, _))) => file.and_then(of_file).map_err(Error::io(&folder)),
            None => Ok(of_values(self.values)),
        }
    }
}

/// Takes values in any order, and sorts them a run at a time.
pub(crate) struct Sorter<T> {
    runs: Spool<T>,
    run: Vec<T>,
    length: usize,
}

impl<T: Pod + Ord + Send> Sorter<T> {
    #[inline]
    pub fn push(&mut self, value: T) {
        if self.run.len() == self.length {
            self.run.par_sort_unstable();
            self.runs.extend(&self.run, |&value| value);
            self.run.clear();
        }
        self.run.push(value);
    }

    pub fn finish(mut self) -> Result<Sorted<T>> {
        self.run.par_sort_unstable();
        Ok(Sorted { runs: self.runs.finish()?, last: self.run, length: self.length })
    }
}

/// Sorted runs, which are merged as they are read.
pub(crate) struct Sorted<T> {
    runs: Array<T>,
    last: Vec<T>,
    length: usize,
}

impl<T: Pod + Ord> Sorted<T> {
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.runs.chunks(self.length).chain([&self.last[..]]).map(|run| run.iter().copied()).kmerge()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Seed;

    #[test]
    fn values_come_back_from_the_disk_whole_and_sorted_and_leave_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let scratch = Scratch::past(64, Some(folder.path()));
        for count in [0, 8, 9, 32, 33, 1000] {
            let mut values = Vec::from_iter((0..count).map(|at| Seed(0).at(at).0 % 100));
            let array = scratch.collect(values.iter().copied()).unwrap();
            assert_eq!((&*array, matches!(array, Array::Mapped(_))), (&values[..], count > 8));
            let sorted = scratch.sorted(values.iter().copied()).unwrap();
            values.sort_unstable();
            assert_eq!(Vec::from_iter(sorted.iter()), values);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_folder_that_cannot_be_written_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let (scratch, name) = (Scratch::past(64, Some(folder.path())), folder.path().display().to_string());
        drop(folder);
        assert!(scratch.collect(0..100u32).unwrap_err().to_string().contains(&name));
    }
}
