//! The host's data for one operation, and sums over lists of very unequal lengths.

use std::ops::Range;

use bytemuck::Pod;
use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::fetch::Fetch;
use super::{Buffer, Queued};
use crate::data::Ragged;
use crate::ops::pool::Origin;

/// The most entries of a list that one unit sums, so that a frequent word or a huge bag holds up no other.
const STRETCH: usize = 128;

/// Arrays of 32-bit words, end to end. They go up together, since each upload makes wgpu submit its queue.
#[derive(Default)]
pub(in crate::ops) struct Indices {
    words: Vec<u32>,
    fetch: Option<Fetch>,
}

impl Indices {
    /// Appends `numbers`, and returns where they start.
    pub fn push(&mut self, numbers: impl IntoIterator<Item = usize>) -> usize {
        let start = self.words.len();
        self.words.extend(numbers.into_iter().map(|number| number as u32));
        start
    }

    /// Appends `words`, and returns where they start.
    pub fn copy(&mut self, words: &[u32]) -> usize {
        let start = self.words.len();
        self.words.extend_from_slice(words);
        start
    }

    /// Provides the operation's tokens or features, and returns where they start in [`Pass::data`](super::Pass::data).
    /// With an `origin` they are on the device already, and `words` are not read.
    pub fn data(&mut self, origin: Option<&Origin>, words: impl Iterator<Item = u32>) -> usize {
        self.fetch = origin.map(|origin| Fetch::new(origin, &mut self.words));
        if origin.is_some() { 0 } else { self.push(words.map(|word| word as usize)) }
    }

    /// Appends where each row of `ragged` starts, and where the last ends.
    pub fn starts<T: Pod>(&mut self, ragged: &Ragged<T>) -> usize {
        self.push([0].into_iter().chain((0..ragged.len()).map(|row| ragged.range(row).end)))
    }

    /// Appends the rows of `ragged` as lists. An entry is one word or several.
    pub fn ragged<T: Pod>(&mut self, ragged: &Ragged<T>) -> Lists {
        let entries = self.copy(bytemuck::cast_slice(ragged.values()));
        Lists { entries, ..self.lists((0..ragged.len()).map(|row| ragged.range(row))) }
    }

    /// Appends lists whose entries are the numbers in `ranges` themselves.
    pub fn lists(&mut self, ranges: impl ExactSizeIterator<Item = Range<usize>>) -> Lists {
        let (rows, bounds, mut later, mut long) = (ranges.len(), self.words.len(), Vec::new(), Vec::new());
        for (row, range) in ranges.enumerate() {
            let stretch = |start: usize| [start, range.end.min(start + STRETCH)];
            self.push(stretch(range.start));
            if range.len() > STRETCH {
                let first = rows + later.len();
                later.extend(range.clone().step_by(STRETCH).skip(1).map(stretch));
                long.push([row, first, rows + later.len()]);
            }
        }
        let (tasks, long_rows) = (rows + later.len(), long.len());
        self.push(later.into_iter().flatten());
        Lists { rows, tasks, bounds, entries: 0, long: self.push(long.into_iter().flatten()), long_rows }
    }

    /// Copies the arrays, if there are any, to the device of `neighbour`. Any data from a pool follows them.
    pub(super) fn upload(self, neighbour: &Queued) -> Vec<Queued> {
        let indices = (!self.words.is_empty()).then(|| neighbour.upload(self.words));
        let fetched = self.fetch.zip(indices.clone()).map(|(fetch, indices)| fetch.run(indices));
        indices.into_iter().chain(fetched).collect()
    }
}

/// Lists cut into tasks. The first `rows` tasks are each list's first stretch, and the other stretches follow.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::ops) struct Lists {
    pub rows: usize,
    pub tasks: usize,
    /// Each task's first entry, and the one past its last.
    pub bounds: usize,
    pub entries: usize,
    /// For each list of several stretches: its row, its second task, and the task past its last.
    long: usize,
    long_rows: usize,
}

impl Lists {
    /// A row for each list: the sum of the rows that `fill` writes for its tasks.
    pub fn sums(&self, indices: &Buffer, width: usize, fill: impl FnOnce(&Buffer)) -> Buffer {
        let sums = indices.fresh([self.tasks, width]);
        fill(&sums);
        launch!(join_stretches(sums, indices.arg(), self.long, self.long_rows), self.long_rows * width);
        sums.view([self.rows, width])
    }
}

#[cube(launch)]
fn join_stretches(sums: &mut Tensor<f32>, indices: &Tensor<u32>, long: usize, long_rows: usize) {
    let width = sums.shape(1);
    let (list, column) = cell(width);
    if list < long_rows {
        let own = read(indices, long + 3 * list) * width + column;
        let (first, end) = read_two(indices, long + 3 * list + 1);
        let mut sum = sums[own];
        for task in first..end {
            sum += sums[task * width + column];
        }
        sums[own] = sum;
    }
}
