//! Matrix products and sums of columns.
//!
//! Burn's own product picks a kernel by shape, which changes with every ragged batch, and does not
//! split the long inner dimension that a weight's gradient has.

use cubecl::prelude::*;

use super::activation::activate;
use super::buffer::{UNITS, cell, launch};
use super::{Buffer, SCRATCH};
use crate::ops::Activation;
use crate::ops::distances::EPSILON;

/// A cube computes a square tile, as `SIDE` by `SIDE` units of `SHARE` by `SHARE` elements each.
const SIDE: usize = UNITS.isqrt();
const SHARE: usize = 4;
const TILE: usize = SIDE * SHARE;
/// The stride of a slab in shared memory. It is odd, which spreads a column over the banks.
const PITCH: usize = TILE + 1;
/// The rows that one cube or unit sums, where they are split.
const SPLIT: usize = 256;

/// A factor, seen as rows along the dimension that the product keeps.
#[derive(Clone, Copy)]
pub(super) enum Factor<'a> {
    /// The rows of the matrix.
    Rows(&'a Buffer),
    /// Its columns.
    Columns(&'a Buffer),
}

impl<'a> Factor<'a> {
    /// The matrix, the sizes of the kept and the summed dimension, and their strides.
    fn layout(self) -> (&'a Buffer, [usize; 2], [usize; 2]) {
        match self {
            Self::Rows(matrix) => (matrix, matrix.shape(), [matrix.width(), 1]),
            Self::Columns(matrix) => (matrix, [matrix.width(), matrix.rows()], [1, matrix.width()]),
        }
    }
}

/// Each of `left` times each of `right`, plus `addend` (one row for all, or a whole matrix), under `activation`.
pub(super) fn product(left: Factor, right: Factor, addend: Option<&Buffer>, activation: Activation) -> Buffer {
    run([left, right], 1, addend, activation, false)
}

/// The Euclidean distance from each row of `left` to each row of `right`.
pub(super) fn distances(left: &Buffer, right: &Buffer) -> Buffer {
    run([left, right].map(Factor::Rows), 1, None, Activation::Identity, true)
}

/// Each column of `left` times each column of `right`, with their many rows split among cubes.
pub(super) fn tall_product(left: &Buffer, right: &Buffer) -> Buffer {
    let shape = [left.width(), right.width()];
    let splits = left.rows().div_ceil(SPLIT).min(SCRATCH / (shape[0] * shape[1])).max(1);
    let parts = run([left, right].map(Factor::Columns), splits, None, Activation::Identity, false);
    column_sums(parts.view([splits, shape[0] * shape[1]])).view(shape)
}

/// One row: the sum of all.
pub(super) fn column_sums(mut matrix: Buffer) -> Buffer {
    while matrix.rows() > 1 {
        let sums = matrix.fresh([matrix.rows().div_ceil(SPLIT), matrix.width()]);
        launch!(sum_rows(sums, matrix.arg()));
        matrix = sums;
    }
    matrix
}

/// The results of each of `splits` parts of the summed dimension, one below the other.
fn run(factors: [Factor; 2], splits: usize, addend: Option<&Buffer>, activation: Activation, distance: bool) -> Buffer {
    let [(left, [rows, depth], left_strides), (right, [width, _], right_strides)] = factors.map(Factor::layout);
    let out = left.fresh([splits * rows, width]);
    launch!(
        multiply(
            out,
            left.arg(),
            right.arg(),
            addend.unwrap_or(left).arg(),
            WalkLaunch::new(rows, left_strides[0], left_strides[1]),
            WalkLaunch::new(width, right_strides[0], right_strides[1]),
            depth,
            splits,
            addend.map_or(0, Buffer::rows),
            activation as u32,
            distance,
        ),
        splits * rows.div_ceil(TILE) * width.div_ceil(TILE) * UNITS
    );
    out
}

/// How to read a factor.
#[derive(CubeLaunch, CubeType)]
struct Walk {
    kept: usize,
    kept_stride: usize,
    summed_stride: usize,
}

/// Copies `TILE` rows of a factor from `first` on, at `SIDE` places from `start` on, with zeros past its edges.
#[cube]
fn load_slab(slab: &mut Shared<[f32]>, matrix: &Tensor<f32>, walk: &Walk, first: usize, start: usize, end: usize) {
    #[unroll]
    for round in 0..SHARE {
        // Neighbouring units read along whichever dimension is contiguous.
        let (unit, along) = (UNIT_POS as usize + round * UNITS, walk.summed_stride == 1);
        let row = select(along, unit / SIDE, unit % TILE);
        let place = select(along, unit % SIDE, unit / TILE);
        let mut value = 0.0f32;
        if first + row < walk.kept && start + place < end {
            value = matrix[(first + row) * walk.kept_stride + (start + place) * walk.summed_stride];
        }
        slab[place * PITCH + row] = value;
    }
}

#[cube(launch)]
fn multiply(
    out: &mut Tensor<f32>,
    left: &Tensor<f32>,
    right: &Tensor<f32>,
    addend: &Tensor<f32>,
    left_walk: &Walk,
    right_walk: &Walk,
    depth: usize,
    splits: usize,
    addend_rows: usize,
    activation: u32,
    #[comptime] distance: bool,
) {
    let (rows, width) = (left_walk.kept, right_walk.kept);
    let (down, across) = (rows.div_ceil(TILE), width.div_ceil(TILE));
    let (split, top, side) = (CUBE_POS / (down * across), CUBE_POS / across % down * TILE, CUBE_POS % across * TILE);
    let (y, x) = (UNIT_POS as usize / SIDE, UNIT_POS as usize % SIDE);
    let mut lefts = Shared::<[f32]>::new_slice(SIDE * PITCH);
    let mut rights = Shared::<[f32]>::new_slice(SIDE * PITCH);
    let mut sums = Array::<f32>::new(SHARE * SHARE);
    #[unroll]
    for at in 0..SHARE * SHARE {
        sums[at] = 0.0f32;
    }
    let part = depth.div_ceil(splits);
    let end = min(depth, (split + 1) * part);
    for start in range_stepped(split * part, end, SIDE) {
        load_slab(&mut lefts, left, left_walk, top, start, end);
        load_slab(&mut rights, right, right_walk, side, start, end);
        sync_cube();
        for place in 0..min(end - start, SIDE) {
            let mut others = Array::<f32>::new(SHARE);
            #[unroll]
            for j in 0..SHARE {
                others[j] = rights[place * PITCH + x + j * SIDE];
            }
            #[unroll]
            for i in 0..SHARE {
                let own = lefts[place * PITCH + y + i * SIDE];
                #[unroll]
                for j in 0..SHARE {
                    if distance {
                        sums[i * SHARE + j] += (own - others[j]) * (own - others[j]);
                    } else {
                        sums[i * SHARE + j] += own * others[j];
                    }
                }
            }
        }
        sync_cube();
    }
    #[unroll]
    for at in 0..SHARE * SHARE {
        let (row, column) = (top + y + at / SHARE * SIDE, side + x + at % SHARE * SIDE);
        if split < splits && row < rows && column < width {
            let mut value = sums[at];
            if distance {
                value = f32::sqrt(value + EPSILON);
            } else {
                if addend_rows > 0 {
                    value += addend[min(row, addend_rows - 1) * width + column];
                }
                value = activate(activation, value);
            }
            out[(split * rows + row) * width + column] = value;
        }
    }
}

#[cube(launch)]
fn sum_rows(sums: &mut Tensor<f32>, matrix: &Tensor<f32>) {
    let width = sums.shape(1);
    let (part, column) = cell(width);
    if part < sums.shape(0) {
        let mut sum = 0.0f32;
        for row in part * SPLIT..min(matrix.shape(0), (part + 1) * SPLIT) {
            sum += matrix[row * width + column];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}
