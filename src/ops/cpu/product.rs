//! Products of matrices.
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

impl Factor<'_> {
    fn shape(self) -> [usize; 2] {
        match self {
            Self::Plain(matrix) => matrix.shape(),
            Self::Transposed(matrix) => [matrix.width, matrix.rows],
        }
    }
}

/// Rows in a tile.
const ROWS: usize = 6;

/// `C` vectors of a factor's columns, at each place of the summed dimension.
type Panel<S, const C: usize> = [Aligned<[<S as Simd>::f32s; C]>];

/// Writes `a · b` to `output`, then calls `finish` on each stretch of rows, with the index of its first, while it is in cache.
#[inline(always)]
pub fn product<S: Simd>(simd: S, a: Factor, b: Factor, output: &mut [f32], finish: impl Fn(usize, &mut [f32]) + Sync) {
    if S::REGISTER_COUNT >= 32 {
        tiled::<S, 4>(simd, a, b, output, finish)
    } else {
        tiled::<S, 2>(simd, a, b, output, finish)
    }
}

/// Writes `a · b` to `output` on this thread alone, as suits the small products within one sequence.
#[inline(always)]
pub fn small_product<S: Simd>(simd: S, a: Factor, b: Factor, output: &mut [f32]) {
    let (mut panels, [depth, width]) = (empty_panels::<S, 2>(b), b.shape());
    for (index, panel) in panels.chunks_mut(depth).enumerate() {
        pack::<S, 2>(simd, b, index, panel);
    }
    stretch::<S, 2>(simd, a, 0, &panels, width, output);
}

#[inline(always)]
fn tiled<S: Simd, const C: usize>(
    simd: S,
    a: Factor,
    b: Factor,
    output: &mut [f32],
    finish: impl Fn(usize, &mut [f32]) + Sync,
) {
    let (mut panels, [depth, width]) = (empty_panels::<S, C>(b), b.shape());
    for_rows(
        simd,
        &mut panels,
        depth,
        depth * C * S::F32_LANES,
        #[inline(always)]
        |index, panel| pack::<S, C>(simd, b, index, panel),
    );
    // Each task reads all of `b`, so it takes enough rows to repay that, if there are enough to go round.
    let enough = ((1 << 20) / (depth * width)).max((a.shape()[0] / 8).min(8 * ROWS));
    let rows_per_task = enough.next_multiple_of(ROWS).clamp(2 * ROWS, 16 * ROWS);
    for_each(
        simd,
        output.par_chunks_mut(rows_per_task * width).enumerate().with_max_len(1),
        #[inline(always)]
        |(task, output)| {
            stretch::<S, C>(simd, a, task * rows_per_task, &panels, width, output);
            finish(task * rows_per_task, output);
        },
    );
}

/// Writes the rows of a product from `first` on.
#[inline(always)]
fn stretch<S: Simd, const C: usize>(
    simd: S,
    a: Factor,
    first: usize,
    panels: &Panel<S, C>,
    width: usize,
    output: &mut [f32],
) {
    let (depth, tiles) = (a.shape()[1], output.len().div_ceil(ROWS * width));
    // A transposed factor's columns lie far apart, so they are brought together once for all panels.
    let mut columns = Vec::<[f32; ROWS]>::new();
    if let Factor::Transposed(a) = a {
        columns.resize(tiles * depth, [0.0; ROWS]);
        for k in 0..depth {
            for index in 0..tiles {
                columns[index * depth + k] = column(&a.values[k * a.width + first + index * ROWS..]);
            }
        }
    }
    for (panel, b) in panels.chunks(depth).enumerate() {
        for (index, output) in output.chunks_mut(ROWS * width).enumerate() {
            let sums = match a {
                Factor::Plain(a) => tile_of_rows::<S, ROWS, C>(simd, a, first + index * ROWS, b),
                Factor::Transposed(_) => {
                    let columns = &columns[index * depth..][..b.len()];
                    tile(
                        simd,
                        #[inline(always)]
                        |k| columns[k],
                        b,
                    )
                }
            };
            for (sums, output) in sums.iter().zip(output.chunks_mut(width)) {
                for (vector, &sum) in sums.iter().enumerate() {
                    store(simd, output, (panel * C + vector) * S::F32_LANES, sum);
                }
            }
        }
    }
}

/// The first `R` of `values`. Those past a row's end belong to rows of the product that are not kept.
#[inline(always)]
fn column<const R: usize>(values: &[f32]) -> [f32; R] {
    values.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|row| values.get(row).copied().unwrap_or(0.0)))
}

#[inline(always)]
fn empty_panels<S: Simd, const C: usize>(b: Factor) -> Vec<Aligned<[S::f32s; C]>> {
    let [depth, width] = b.shape();
    vec![Aligned(bytemuck::Zeroable::zeroed()); width.div_ceil(C * S::F32_LANES) * depth]
}

/// Copies the `index`-th `C` vectors of `b`'s columns into a panel of zeros.
#[inline(always)]
fn pack<S: Simd, const C: usize>(simd: S, b: Factor, index: usize, panel: &mut Panel<S, C>) {
    let first = index * C * S::F32_LANES;
    match b {
        Factor::Plain(b) => {
            for (k, vectors) in panel.iter_mut().enumerate() {
                for (at, vector) in vectors.0.iter_mut().enumerate() {
                    *vector = load(simd, b.row(k), (first + at * S::F32_LANES) as isize);
                }
            }
        }
        Factor::Transposed(b) => {
            // A piece of the panel at a time, which stays in the first-level cache while its columns are filled.
            for (start, piece) in (0..).step_by(64).zip(panel.chunks_mut(64)) {
                for column in 0..(C * S::F32_LANES).min(b.rows - first) {
                    for (vectors, &value) in piece.iter_mut().zip(&b.row(first + column)[start..]) {
                        bytemuck::cast_slice_mut(&mut vectors.0)[column] = value;
                    }
                }
            }
        }
    }
}
