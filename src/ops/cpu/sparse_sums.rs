//! Kernels for a sparse matrix times a dense one.

use burn::prelude::*;
use pulp::{Simd, WithSimd};

use super::vector::{for_rows, load, store};
use super::{Host, Kernel, Matrix, Pass, arch};
use crate::data::{Feature, Ragged};
use crate::ops::matrix;
use crate::ops::sparse_sums::SparseSums;

impl Kernel<1> for SparseSums {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [dense]: [Matrix; 1], output: &mut [f32], _: bool) {
        Product { sparse: &self.0, row: |key| key, dense, output }.with_simd(simd);
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<1, ()>, [output]: [&mut [f32]; 1]) {
        let sparse = &self.0.transposed(pass.inputs[0].rows);
        Product { sparse, row: |key| key, dense: pass.gradient, output }.with_simd(simd);
    }
}

/// The product of `sparse` and some `rows` of `table`, which are read where they lie.
pub fn sums_in_table(table: &Tensor<2>, rows: &[u32], sparse: &Ragged<Feature>) -> Tensor<2> {
    let host = Host::new(table);
    let (dense, shape) = (host.matrix(), [sparse.len(), host.shape[1]]);
    let mut output = vec![0.0; shape[0] * shape[1]];
    arch().dispatch(Product { sparse, row: |key| rows[key as usize], dense, output: &mut output });
    matrix(output, shape, &table.device())
}

struct Product<'a, R> {
    sparse: &'a Ragged<Feature>,
    /// The row of `dense` that a key names.
    row: R,
    dense: Matrix<'a>,
    output: &'a mut [f32],
}

impl<R: Fn(u32) -> u32 + Sync> WithSimd for Product<'_, R> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sparse, row, dense, output } = self;
        for_rows(
            simd,
            output,
            dense.width,
            dense.width * (1 + sparse.values().len() / sparse.len()) / 8,
            #[inline(always)]
            |at, sums| {
                let terms = sparse[at].iter().map(|entry| (entry.value, dense.row(row(entry.key) as usize)));
                let done = sum_columns::<S, 8>(simd, terms.clone(), sums, 0);
                let done = sum_columns::<S, 4>(simd, terms.clone(), sums, done);
                let done = sum_columns::<S, 2>(simd, terms.clone(), sums, done);
                for start in (done..sums.len()).step_by(S::F32_LANES) {
                    let mut sum = simd.splat_f32s(0.0);
                    for (factor, values) in terms.clone() {
                        sum = simd.mul_add_e_f32s(simd.splat_f32s(factor), load(simd, values, start as isize), sum);
                    }
                    store(simd, sums, start, sum);
                }
            },
        );
    }
}

/// Fills `sums` from `start` on, `N` vectors at a time, which stay in registers. Returns where fewer are left.
#[inline(always)]
fn sum_columns<'a, S: Simd, const N: usize>(
    simd: S,
    terms: impl Iterator<Item = (f32, &'a [f32])> + Clone,
    sums: &mut [f32],
    mut start: usize,
) -> usize {
    while let Some(own) = sums.get_mut(start..start + N * S::F32_LANES) {
        let mut totals = [simd.splat_f32s(0.0); N];
        for (factor, values) in terms.clone() {
            let (factor, values) = (simd.splat_f32s(factor), S::as_simd_f32s(&values[start..][..N * S::F32_LANES]).0);
            for at in 0..N {
                totals[at] = simd.mul_add_e_f32s(factor, values[at], totals[at]);
            }
        }
        own.copy_from_slice(bytemuck::cast_slice(&totals));
        start += N * S::F32_LANES;
    }
    start
}
