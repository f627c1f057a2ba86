//! A sparse matrix times a dense one.

use std::sync::Arc;

use burn::prelude::*;

use super::operation::{Operation, apply};
use super::plain::{indices, matrix, plain_sums};
use crate::bag::SparseRows;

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

#[derive(Clone, Debug)]
pub(super) struct SparseSums(pub Arc<SparseRows>);

impl Operation<1> for SparseSums {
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
