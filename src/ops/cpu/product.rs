//! Products of tall, narrow matrices.
//!
//! A general matrix library picks its order of summation by shape and thread count. Here each
//! element is one sum in index order, so a pair's score depends neither on its batch nor on the
//! threads. The encoder also uses the tile directly, to project words into its own layout.

use pulp::Simd;
use rayon::prelude::*;

use super::Matrix;
use super::vector::{for_each, load, store};

/// `R` rows times `C` vectors of columns, summed in registers. `a(k)` is column `k` of those rows.
#[inline(always)]
pub fn tile<S: Simd, const R: usize, const C: usize>(
    simd: S,
    a: impl Fn(usize) -> [f32; R],
    b: &[[S::f32s; C]],
) -> [[S::f32s; C]; R] {
    let mut sums = [[simd.splat_f32s(0.0); C]; R];
    for (k, b) in b.iter().enumerate() {
        let a = a(k);
        for row in 0..R {
            let a = simd.splat_f32s(a[row]);
            for column in 0..C {
                sums[row][column] = simd.mul_add_e_f32s(a, b[column], sums[row][column]);
            }
        }
    }
    sums
}

/// [`tile`] for the `R` rows of `a` from `first` on. The last row stands in for any past the end.
#[inline(always)]
pub fn tile_of_rows<S: Simd, const R: usize, const C: usize>(
    simd: S,
    a: Matrix,
    first: usize,
    b: &[[S::f32s; C]],
) -> [[S::f32s; C]; R] {
    let mut rows = [&a.values[..b.len()]; R];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &a.row((first + index).min(a.rows - 1))[..b.len()];
    }
    tile(
        simd,
        #[inline(always)]
        |k| {
            let mut column = [0.0; R];
            for row in 0..R {
                column[row] = rows[row][k];
            }
            column
        },
        b,
    )
}

/// How a factor is read.
#[derive(Clone, Copy)]
pub enum Factor<'a> {
    Plain(Matrix<'a>),
    Transposed(Matrix<'a>),
}

/// Vectors of columns in a tile.
const COLUMNS: usize = 4;

/// Writes `a · b` to `output`, then calls `finish` on each stretch of rows, with the index of its first, while it is in cache.
#[inline(always)]
pub fn product<S: Simd>(simd: S, a: Factor, b: Factor, output: &mut [f32], finish: impl Fn(usize, &mut [f32]) + Sync) {
    if S::REGISTER_COUNT >= 32 {
        tiled::<S, 6>(simd, a, b, output, finish)
    } else {
        tiled::<S, 3>(simd, a, b, output, finish)
    }
}

#[inline(always)]
fn tiled<S: Simd, const R: usize>(
    simd: S,
    a: Factor,
    b: Factor,
    output: &mut [f32],
    finish: impl Fn(usize, &mut [f32]) + Sync,
) {
    let (depth, width) = match b {
        Factor::Plain(b) => (b.rows, b.width),
        Factor::Transposed(b) => (b.width, b.rows),
    };
    let panels = simd.vectorize(
        #[inline(always)]
        || pack(simd, b, depth, width),
    );
    let rows_per_task = ((1 << 20) / (depth * width)).next_multiple_of(R).clamp(2 * R, 16 * R);
    for_each(
        simd,
        output.par_chunks_mut(rows_per_task * width).enumerate(),
        #[inline(always)]
        |(task, output)| {
            for (panel, b) in panels.chunks(depth).enumerate() {
                for (index, output) in output.chunks_mut(R * width).enumerate() {
                    let first = task * rows_per_task + index * R;
                    let sums = match a {
                        Factor::Plain(a) => tile_of_rows::<S, R, COLUMNS>(simd, a, first, b),
                        Factor::Transposed(a) => tile(
                            simd,
                            #[inline(always)]
                            |k| column(&a.values[k * a.width + first..]),
                            b,
                        ),
                    };
                    for (sums, output) in sums.iter().zip(output.chunks_exact_mut(width)) {
                        for (vector, &sum) in sums.iter().enumerate() {
                            store(simd, output, (panel * COLUMNS + vector) * S::F32_LANES, sum);
                        }
                    }
                }
            }
            finish(task * rows_per_task, output);
        },
    );
}

/// The first `R` of `values`. Those past a row's end belong to rows of the product that are not kept.
#[inline(always)]
fn column<const R: usize>(values: &[f32]) -> [f32; R] {
    values.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|row| values.get(row).copied().unwrap_or(0.0)))
}

/// `b` as panels of [`COLUMNS`] vectors, each `depth` long, padded with zeros.
#[inline(always)]
fn pack<S: Simd>(simd: S, b: Factor, depth: usize, width: usize) -> Vec<[S::f32s; COLUMNS]> {
    let panel_width = COLUMNS * S::F32_LANES;
    let mut panels = vec![[simd.splat_f32s(0.0); COLUMNS]; width.div_ceil(panel_width) * depth];
    for (index, panel) in panels.chunks_mut(depth).enumerate() {
        let first = index * panel_width;
        match b {
            Factor::Plain(b) => {
                for (k, vectors) in panel.iter_mut().enumerate() {
                    for (at, vector) in vectors.iter_mut().enumerate() {
                        *vector = load(simd, b.row(k), (first + at * S::F32_LANES) as isize);
                    }
                }
            }
            Factor::Transposed(b) => {
                let panel: &mut [f32] = bytemuck::cast_slice_mut(panel.as_flattened_mut());
                for column in 0..panel_width.min(width - first) {
                    for (row, &value) in panel.chunks_exact_mut(panel_width).zip(b.row(first + column)) {
                        row[column] = value;
                    }
                }
            }
        }
    }
    panels
}
