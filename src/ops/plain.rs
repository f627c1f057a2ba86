//! Tensors to and from the host's vectors, and what the plain definitions share.

use burn::prelude::*;

/// A matrix of row-major `values`.
pub(crate) fn matrix(values: Vec<f32>, shape: [usize; 2], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Copies `words` to `device` as one row, bit for bit. Burn knows them as floats, and only a kernel reads them.
pub(super) fn upload_words(words: Vec<u32>, device: &Device) -> Tensor<2> {
    let shape = [1, words.len()];
    matrix(bytemuck::cast_vec(words), shape, device)
}

/// A tensor's values, row-major.
pub(crate) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    if tensor.shape().num_elements() == 0 {
        return Vec::new();
    }
    tensor.into_data().try_into_vec_as().expect("a float tensor converts to f32")
}

/// A vector of indices.
pub(super) fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The maximum of `values`' rows over each of `ranges`, none of which is empty.
pub(super) fn plain_maxima(values: Tensor<2>, ranges: &[std::ops::Range<usize>]) -> Tensor<2> {
    // A short range is padded by repeating its last row.
    let longest = ranges.iter().map(ExactSizeIterator::len).max().unwrap_or(1);
    let rows = ranges.iter().flat_map(|range| (0..longest).map(|at| (range.start + at).min(range.end - 1)));
    let (rows, width) = (indices(rows, &values.device()), values.dims()[1]);
    values.select(0, rows).reshape([ranges.len(), longest, width]).max_dim(1).reshape([ranges.len(), width])
}

/// Adds each row of `values` to the row of a zero matrix that `targets` names.
pub(super) fn plain_sums(values: Tensor<2>, targets: impl IntoIterator<Item = usize>, rows: usize) -> Tensor<2> {
    let device = values.device();
    let zeros = Tensor::zeros([rows, values.dims()[1]], &device);
    zeros.select_assign(0, indices(targets, &device), values, burn::tensor::IndexingUpdateOp::Add)
}
