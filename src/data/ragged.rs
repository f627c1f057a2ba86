//! Rows of differing lengths, stored end to end.

use std::ops::{Index, Range};

use bytemuck::Pod;

use super::{Array, Scratch, Spool, columns};
use crate::Result;

/// Rows of differing lengths, stored end to end with no padding.
#[derive(Clone, Debug)]
pub struct Ragged<T> {
    pub(super) offsets: Array<u64>,
    pub(super) values: Array<T>,
}
columns!(Ragged<T> { offsets, values } if is_sound);

impl<T> Default for Ragged<T> {
    fn default() -> Self {
        Self { offsets: vec![0].into(), values: Array::default() }
    }
}

impl<T: Pod> Ragged<T> {
    /// Groups `(row, value)` entries by row, keeping their order within each.
    pub fn grouped(rows: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // Shifted by one, so that filling each row moves its start to where the next row begins.
        let mut offsets = vec![0u64; rows + 2];
        entries.clone().for_each(|(row, _)| offsets[row + 2] += 1);
        (2..rows + 2).for_each(|row| offsets[row] += offsets[row - 1]);
        let mut values = vec![T::zeroed(); offsets.pop().unwrap_or(0) as usize];
        entries.for_each(|(row, value)| {
            values[offsets[row + 1] as usize] = value;
            offsets[row + 1] += 1;
        });
        Self { offsets: offsets.into(), values: values.into() }
    }

    fn is_sound(&self) -> bool {
        let ends = (self.offsets.first(), self.offsets.last());
        ends == (Some(&0), Some(&(self.values.len() as u64))) && self.offsets.is_sorted()
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where a row lies in [`values`](Self::values).
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        let offsets = &self.offsets[row..row + 2];
        offsets[0] as usize..offsets[1] as usize
    }

    /// Every row's values, end to end.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [T] {
        self.values.to_mut()
    }

    /// The rows in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|row| &self[row])
    }

    /// Adds a row.
    pub fn push(&mut self, row: impl IntoIterator<Item = T>) {
        self.push_with(|values| values.extend(row));
    }

    /// Adds a row of whatever `fill` appends.
    #[inline]
    pub(crate) fn push_with(&mut self, fill: impl FnOnce(&mut Vec<T>)) {
        let values = self.values.to_mut();
        fill(values);
        self.offsets.to_mut().push(values.len() as u64);
    }

    /// Adds all the rows of `other`.
    pub(crate) fn append(&mut self, other: &Self) {
        let base = self.values.len() as u64;
        self.offsets.to_mut().extend(other.offsets[1..].iter().map(|offset| base + offset));
        self.values.to_mut().extend_from_slice(&other.values);
    }

    /// So many `rows` from `(row, value)` entries that come in the order of the rows.
    pub(crate) fn from_sorted(
        rows: usize,
        entries: impl Iterator<Item = (usize, T)>,
        scratch: &Scratch,
    ) -> Result<Self> {
        let mut spool = RaggedSpool::new(scratch);
        entries.for_each(|(row, value)| spool.add(row, value));
        spool.end_rows(rows);
        spool.finish()
    }
}

/// A [`Ragged`] that is being written.
#[derive(Debug)]
pub(crate) struct RaggedSpool<T> {
    pub(super) offsets: Spool<u64>,
    pub(super) values: Spool<T>,
}

impl<T: Pod> RaggedSpool<T> {
    pub fn new(scratch: &Scratch) -> Self {
        let mut offsets = scratch.spool();
        offsets.push(0);
        Self { offsets, values: scratch.spool() }
    }

    /// The number of rows that have ended.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn push(&mut self, row: &[T]) {
        self.values.extend(row, |&value| value);
        self.offsets.push(self.values.len() as u64);
    }

    /// Adds a value to a `row` that has not ended, and ends those before it.
    #[inline]
    pub fn add(&mut self, row: usize, value: T) {
        self.end_rows(row);
        self.values.push(value);
    }

    /// Ends the first so many `rows`.
    #[inline]
    pub fn end_rows(&mut self, rows: usize) {
        (self.len()..rows).for_each(|_| self.push(&[]));
    }

    /// Adds some of the rows of `other`, with each value replaced by what `change` gives for it.
    pub fn append_rows(&mut self, other: &Ragged<T>, rows: Range<usize>, change: impl Fn(&T) -> T) {
        let (base, offsets) = (self.values.len() as u64, &other.offsets[rows.start..=rows.end]);
        self.offsets.extend(&offsets[1..], |offset| offset - offsets[0] + base);
        self.values.extend(&other.values[offsets[0] as usize..offsets[rows.len()] as usize], change);
    }

    pub fn finish(self) -> Result<Ragged<T>> {
        Ok(Ragged { offsets: self.offsets.finish()?, values: self.values.finish()? })
    }
}

impl<T: Pod> Index<usize> for Ragged<T> {
    type Output = [T];

    #[inline]
    fn index(&self, row: usize) -> &[T] {
        &self.values[self.range(row)]
    }
}

impl<T: Pod, Row: IntoIterator<Item = T>> FromIterator<Row> for Ragged<T> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut ragged = Self::default();
        rows.into_iter().for_each(|row| ragged.push(row));
        ragged
    }
}
