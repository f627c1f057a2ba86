//! Products of tall, narrow matrices.
//!
//! A general matrix library picks its order of summation by shape and thread count. Here each
//! element is one sum in index order, so a pair's score depends neither on its batch nor on the
//! threads. The encoder also uses the tile directly, to project words into its own layout.

use pulp::Simd;
use rayon::prelude::*;

use super::Matrix;
use super::vector::{Aligned, for_each, for_rows, load, store};

/// A loop of at most eight rounds, written out. The compiler's own unrolling comes too late to keep arrays in registers.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:expr) => {{
        const { assert!($count <= 8) };
        unrolled!($index, $count, $body, 0 1 2 3 4 5 6 7);
    }};
    ($index:ident, $count:expr, $body:expr, $($value:literal)+) => {$(
        if let Some($index) = Some($value).filter(|&index| index < $count) {
            $body;
        }
    )+};
}

/// `R` rows times `C` vectors of columns, summed in registers. `a(k)` is column `k` of those rows.
#[inline(always)]
pub fn tile<S: Simd, const R: usize, const C: usize>(
    simd: S,
    a: impl Fn(usize) -> [f32; R],
    b: &[Aligned<[S::f32s; C]>],
) -> [[S::f32s; C]; R] {
    let mut sums = [[simd.splat_f32s(0.0); C]; R];
    for (k, b) in b.iter().enumerate() {
        let a = a(k);
        unrolled!(row < R => {
            let a = simd.splat_f32s(a[row]);
            unrolled!(column < C => sums[row][column] = simd.mul_add_e_f32s(a, b.0[column], sums[row][column]));
        });
    }
    // A copy, since the caller indexes it at run time, which would keep the sums in memory.
    let mut result = [[simd.splat_f32s(0.0); C]; R];
    unrolled!(row < R => unrolled!(column < C => result[row][column] = sums[row][column]));
    result
}

/// [`tile`] for the `R` rows of `a` from `first` on. The last row stands in for any past the end.
#[inline(always)]
pub fn tile_of_rows<S: Simd, const R: usize, const C: usize>(
    simd: S,
    a: Matrix,
    first: usize,
    b: &[Aligned<[S::f32s; C]>],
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
            unrolled!(row < R => column[row] = rows[row][k]);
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
    let mut panels = vec![Aligned(bytemuck::Zeroable::zeroed()); width.div_ceil(COLUMNS * S::F32_LANES) * depth];
    for_rows(
        simd,
        &mut panels,
        depth,
        depth * COLUMNS * S::F32_LANES,
        #[inline(always)]
        |index, panel| pack(simd, b, index * COLUMNS * S::F32_LANES, panel),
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

/// Copies [`COLUMNS`] vectors of `b`'s columns, from `first` on, into a panel of zeros.
#[inline(always)]
fn pack<S: Simd>(simd: S, b: Factor, first: usize, panel: &mut [Aligned<[S::f32s; COLUMNS]>]) {
    match b {
        Factor::Plain(b) => {
            for (k, vectors) in panel.iter_mut().enumerate() {
                for (at, vector) in vectors.0.iter_mut().enumerate() {
                    *vector = load(simd, b.row(k), (first + at * S::F32_LANES) as isize);
                }
            }
        }
        Factor::Transposed(b) => {
            for column in 0..(COLUMNS * S::F32_LANES).min(b.rows - first) {
                for (vectors, &value) in panel.iter_mut().zip(b.row(first + column)) {
                    bytemuck::cast_slice_mut(&mut vectors.0)[column] = value;
                }
            }
        }
    }
}
