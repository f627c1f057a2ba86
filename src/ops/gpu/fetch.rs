//! Assembles a batch's tokens or features from the pool that the device holds.

use std::sync::Arc;

use cubecl::prelude::*;

use super::Queued;
use super::buffer::{cell, launch, read, read_two};
use super::queue::{array, defer};
use super::team::TEAM;
use crate::ops::pool::{Origin, PAGE, Pool};

/// An [`Origin`], with where its runs lie among the indices.
pub(super) struct Fetch {
    pool: Arc<Pool>,
    rows: Queued,
    /// A start and a count.
    runs: [usize; 2],
    record: usize,
    table_rows: usize,
    words: usize,
}

impl Fetch {
    pub fn new(origin: &Origin, indices: &mut Vec<u32>) -> Self {
        let runs = [indices.len(), origin.runs.len()];
        indices.extend(origin.runs.iter().flat_map(|(from, to)| [*from, to.start as u32, to.len() as u32]));
        Self {
            pool: origin.pool.clone(),
            rows: origin.rows_on_device().into(),
            runs,
            record: origin.record,
            table_rows: origin.rows.iter().max().map_or(1, |&row| row as usize + 1),
            words: origin.runs.last().map_or(1, |(_, to)| to.end),
        }
    }

    pub fn run(self, indices: Queued) -> Queued {
        let Self { pool, rows, runs, record, table_rows, words } = self;
        let operands = [indices, rows].into_iter().chain(pool.pages.iter().cloned().map(Queued::from)).collect();
        let [fetched] = array(defer("fetch", operands, [[1, words]], move |buffers| {
            let (indices, rows) = (&buffers[0], &buffers[1]);
            // Only the batch's own rows are written, and no others are read.
            let (places, fetched) = (indices.fresh([1, table_rows]), indices.fresh([1, words]));
            launch!(number_rows(places, rows.arg(), rows.cells()), rows.cells());
            for (number, page) in buffers[2..].iter().enumerate() {
                let [page, places, indices] = [page, &places, indices].map(super::Buffer::arg);
                launch!(copy_runs(fetched, page, places, indices, runs[0], runs[1], number, record), runs[1] * TEAM);
            }
            vec![fetched]
        }));
        fetched
    }
}

#[cube(launch)]
fn number_rows(places: &mut Tensor<u32>, rows: &Tensor<u32>, count: usize) {
    if ABSOLUTE_POS < count {
        places[read(rows, ABSOLUTE_POS)] = ABSOLUTE_POS as u32;
    }
}

/// A team copies each run that lies in this page.
#[cube(launch)]
fn copy_runs(
    fetched: &mut Tensor<u32>,
    page: &Tensor<u32>,
    places: &Tensor<u32>,
    indices: &Tensor<u32>,
    runs: usize,
    count: usize,
    number: usize,
    record: usize,
) {
    let (run, lane) = cell(TEAM);
    if run < count {
        let from = read(indices, runs + 3 * run);
        let (to, len) = read_two(indices, runs + 3 * run + 1);
        for at in range_stepped(lane, select(from / PAGE == number, len, 0usize), TEAM) {
            let mut word = page[from % PAGE + at];
            if at % record == 0 {
                word = places[word as usize];
            }
            fetched[to + at] = word;
        }
    }
}
