//! A sparse matrix times a dense one.

use std::ops::Deref;
use std::sync::Arc;

use burn::prelude::*;

use super::cpu;
use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::{indices, matrix, plain_sums};
use super::pool::Origin;
use super::route::Route;
use crate::data::{Feature, Ragged};

/// A sparse matrix, as each row's entries.
#[derive(Clone, Debug, Default)]
pub struct SparseRows {
    pub(crate) entries: Ragged<Feature>,
    pub(crate) origin: Option<Origin>,
}

impl SparseRows {
    /// The same matrix by column: for each of so many `keys`, the rows that use it.
    pub(crate) fn transposed(&self, keys: usize) -> Ragged<Feature> {
        let rows = (0..).zip(self.iter());
        Ragged::grouped(
            keys,
            rows.flat_map(|(key, row)| row.iter().map(move |entry| (entry.key as usize, Feature { key, ..*entry }))),
        )
    }
}

impl Deref for SparseRows {
    type Target = Ragged<Feature>;

    #[inline]
    fn deref(&self) -> &Ragged<Feature> {
        &self.entries
    }
}

impl From<Ragged<Feature>> for SparseRows {
    fn from(entries: Ragged<Feature>) -> Self {
        Self { entries, origin: None }
    }
}

impl<Row: IntoIterator<Item = Feature>> FromIterator<Row> for SparseRows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Ragged::from_iter(rows).into()
    }
}

/// For each row of `features`, the sum of each feature's value times the row of `vectors` that its key names.
///
/// # Shapes
/// - vectors: `[keys, width]`
/// - output: `[rows, width]`
pub fn sparse_sums(vectors: Tensor<2>, features: &Arc<SparseRows>) -> Tensor<2> {
    if features.values().is_empty() {
        return Tensor::zeros([features.len(), vectors.dims()[1]], &vectors.device());
    }
    apply(SparseSums(features.clone()), [vectors])
}

/// [`sparse_sums`] of some `rows` of a `table` that tracks no gradient, if its device can read them where they lie.
pub(crate) fn sums_in_table(table: &Tensor<2>, rows: &[u32], features: &SparseRows) -> Option<Tensor<2>> {
    let serves = Route::of(table).is_some() && !table.is_autodiff() && !rows.is_empty();
    serves.then(|| cpu::sums_in_table(table, rows, features))
}

/// These `rows` of `vectors`. Unlike that of Burn's `select`, its gradient repeats on a GPU when a row is picked twice.
pub fn pick_rows(vectors: Tensor<2>, rows: impl IntoIterator<Item = u32>) -> Tensor<2> {
    sparse_sums(vectors, &Arc::new(rows.into_iter().map(|row| [Feature::new(row, 1.0)]).collect()))
}

#[derive(Clone, Debug)]
pub(super) struct SparseSums(pub Arc<SparseRows>);

impl Operation<1> for SparseSums {
    const KERNELS: &[Launcher<Self, 1>] = &[on_cpu, on_gpu];

    fn shape(&self, [vectors]: [[usize; 2]; 1]) -> [usize; 2] {
        [self.0.len(), vectors[1]]
    }

    fn plain(&self, [vectors]: [Tensor<2>; 1]) -> Tensor<2> {
        let (entries, device) = (self.0.values(), vectors.device());
        let values = matrix(entries.iter().map(|entry| entry.value).collect(), [entries.len(), 1], &device);
        let weighted = vectors.select(0, indices(entries.iter().map(|entry| entry.key as usize), &device)) * values;
        plain_sums(
            weighted,
            self.0.iter().enumerate().flat_map(|(row, entries)| entries.iter().map(move |_| row)),
            self.0.len(),
        )
    }
}
