//! Tokens and features that stay on a device for all of training, so that a step uploads only where its own lie.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use burn::prelude::*;

use super::plain::upload_words;

/// The words in a page, which is one buffer: wgpu's default limit. Tests reach a smaller one.
pub(crate) const PAGE: usize = if cfg!(test) { 1 << 12 } else { 1 << 25 };
/// The most words in a pool: 1 GiB.
const MOST: usize = 1 << 28;

/// Pages of 32-bit words, which Burn knows as floats.
#[derive(Debug)]
pub(crate) struct Pool {
    pub pages: Vec<Tensor<2>>,
    /// The list of table rows that was uploaded last. An [`Origin`] must not own it: a queued kernel may be the last
    /// to hold one, and a tensor cannot be dropped on the queue's own thread.
    last_rows: Mutex<Option<(Vec<u32>, Tensor<2>)>>,
}

/// How a device makes one of a batch's arrays from a pool.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub pool: Arc<Pool>,
    /// Where each stretch starts in the pool, and the words of the array that it fills.
    pub runs: Vec<(u32, Range<usize>)>,
    /// The pool has table rows where the array has places in this list.
    pub rows: Vec<u32>,
    /// The words in a record, of which the first is a row.
    pub record: usize,
}

impl Origin {
    pub fn new(pool: &Arc<Pool>, runs: impl Iterator<Item = (u32, Range<usize>)>, rows: &[u32], record: usize) -> Self {
        Self { pool: pool.clone(), runs: runs.collect(), rows: rows.into(), record }
    }

    /// `rows`, uploaded once for all the kernels that read them. There is at least one.
    pub(super) fn rows_on_device(&self) -> Tensor<2> {
        let mut last = self.pool.last_rows.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(rows, _)| *rows != self.rows);
        let upload = || (self.rows.clone(), upload_words(self.rows.clone(), &self.pool.pages[0].device()));
        last.get_or_insert_with(upload).1.clone()
    }
}

/// Holds one page at a time on the host. The default one has no device, and only finds out whether all would fit.
#[derive(Default)]
pub(crate) struct PoolBuilder {
    device: Option<Device>,
    pages: Vec<Tensor<2>>,
    page: Vec<u32>,
    turned: usize,
}

impl PoolBuilder {
    pub fn new(device: &Device) -> Self {
        Self { device: Some(device.clone()), ..Self::default() }
    }

    /// Returns where `words` start, within one page; `None` when there is no room.
    pub fn push(&mut self, words: &[u32]) -> Option<u32> {
        // The edges of a short sentence come in a row, and all have the same tokens.
        if !self.page.ends_with(words) {
            if self.page.len() + words.len() > PAGE {
                self.turn_page();
            }
            self.page.extend(words);
        }
        let end = self.turned * PAGE + self.page.len();
        (words.len() <= PAGE && end <= MOST).then(|| (end - words.len()) as u32)
    }

    pub fn finish(mut self) -> Arc<Pool> {
        self.turn_page();
        Arc::new(Pool { pages: self.pages, last_rows: Mutex::default() })
    }

    fn turn_page(&mut self) {
        let words = std::mem::take(&mut self.page);
        if !words.is_empty() {
            self.pages.extend(self.device.as_ref().map(|device| upload_words(words, device)));
            self.turned += 1;
        }
    }
}
