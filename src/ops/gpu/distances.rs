//! The kernel for distances between two sets of vectors.

use cubecl::prelude::*;

use super::buffer::{cell, launch};
use super::product::{column_sums, distances};
use super::{Buffer, Indices, Kernel, Pass, SCRATCH};
use crate::ops::distances::Distances;

/// The vectors of the other set that one unit sums over.
const OTHERS: usize = 128;

impl Kernel<2> for Distances {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 2], _: bool, _: &mut Indices) {}

    fn forward(&self, pass: &Pass<2, ()>, _: [usize; 2]) -> Buffer {
        distances(&pass.inputs[0], &pass.inputs[1])
    }

    fn backward(&self, pass: &Pass<2, ()>, output: &Buffer, gradient: &Buffer) -> [Buffer; 2] {
        let strides = [output.width(), 1];
        [[0, 1], [1, 0]].map(|sides| {
            let ([own, others], strides) = (sides.map(|side| &pass.inputs[side]), sides.map(|side| strides[side]));
            let parts = own.fresh([others.rows().div_ceil(OTHERS).min(SCRATCH / own.cells()).max(1), own.cells()]);
            launch!(pull(parts, own.arg(), others.arg(), output.arg(), gradient.arg(), strides[0], strides[1]));
            column_sums(parts).view(own.shape())
        })
    }
}

/// For each part of `others`, the gradient that their distances give `own`.
#[cube(launch)]
fn pull(
    parts: &mut Tensor<f32>,
    own: &Tensor<f32>,
    others: &Tensor<f32>,
    output: &Tensor<f32>,
    gradient: &Tensor<f32>,
    own_stride: usize,
    other_stride: usize,
) {
    let (part, element) = cell(parts.shape(1));
    if part < parts.shape(0) {
        let (width, here) = (own.shape(1), own[element]);
        let mut sum = 0.0f32;
        for other in range_stepped(part, others.shape(0), parts.shape(0)) {
            let pair = element / width * own_stride + other * other_stride;
            sum += gradient[pair] / output[pair] * (here - others[other * width + element % width]);
        }
        parts[ABSOLUTE_POS] = sum;
    }
}
