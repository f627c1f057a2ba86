//! The distinct table rows of a batch, numbered as they are met.

use std::cell::RefCell;

thread_local! {
    /// For each table row, one more than its index in the batch being made; all zero between batches.
    static SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// Calls `work` with a function that numbers rows below `bound` from 1, and returns the rows in that order.
pub(super) fn distinct_rows(bound: usize, work: impl FnOnce(&mut Numbering)) -> Vec<u32> {
    let mut numbering = Numbering { slots: SLOTS.take(), rows: Vec::new() };
    numbering.slots.resize(bound.max(numbering.slots.len()), 0);
    work(&mut numbering);
    numbering.rows.iter().for_each(|&row| numbering.slots[row as usize] = 0);
    SLOTS.set(numbering.slots);
    numbering.rows
}

pub(super) struct Numbering {
    slots: Vec<u32>,
    rows: Vec<u32>,
}

impl Numbering {
    #[inline]
    pub fn of(&mut self, row: u32) -> u32 {
        let slot = &mut self.slots[row as usize];
        if *slot == 0 {
            self.rows.push(row);
            *slot = self.rows.len() as u32;
        }
        *slot
    }
}
