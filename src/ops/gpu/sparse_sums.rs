//! Kernels for a sparse matrix times a dense one.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read};
use super::indices::Lists;
use super::rows::row_sums;
use super::totals::{Totals, totals};
use super::{Buffer, Indices, Kernel, Pass};
use crate::data::Feature;
use crate::ops::sparse_sums::SparseSums;

/// The entries that a unit takes in the backward pass, in a row of the mean length.
const ENTRIES: usize = 8;

impl Kernel<1> for SparseSums {
    type Plan = Lists;

    fn plan(&self, _: [[usize; 2]; 1], _: bool, indices: &mut Indices) -> Lists {
        let mut lists = indices.lists((0..self.0.len()).map(|row| self.0.range(row)));
        lists.entries = indices.data(self.0.origin.as_ref(), Feature::words(&self.0));
        lists
    }

    fn forward(&self, pass: &Pass<1, Lists>, _: [usize; 2]) -> Buffer {
        row_sums(&pass.inputs[0], [pass.indices(), pass.data()], pass.plan, true)
    }

    fn backward(&self, pass: &Pass<1, Lists>, _: &Buffer, gradient: &Buffer) -> [Buffer; 1] {
        let (entries, lists) = (self.0.values(), pass.plan);
        let weight: f64 = entries.iter().map(|entry| f64::from(entry.value.abs())).sum();
        let parts = entries.len().div_ceil(ENTRIES * lists.rows);
        [totals(pass.inputs[0].shape(), gradient, weight as f32, |totals| {
            let [rows, indices, data] = [gradient, pass.indices(), pass.data()].map(Buffer::arg);
            launch!(
                beside gradient,
                spread_to_keys(totals, rows, indices, data, lists.bounds, lists.entries, entries.len(), parts),
                gradient.cells() * parts
            );
        })]
    }
}

/// Adds each row's gradient, times each of its entries' values, to that entry's key.
#[cube(launch)]
fn spread_to_keys(
    totals: &mut Totals,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    data: &Tensor<u32>,
    bounds: usize,
    entries: usize,
    count: usize,
    parts: usize,
) {
    let (rows, width) = (gradient.shape(0), gradient.shape(1));
    let (task, column) = cell(width);
    let row = task / parts;
    if row < rows {
        let slope = gradient[row * width + column];
        let end = select(row + 1 < rows, read(indices, bounds + 2 * min(row + 1, rows - 1)), count);
        if slope != 0.0f32 {
            for entry in range_stepped(read(indices, bounds + 2 * row) + task % parts, end, parts) {
                let at = entries + 2 * entry;
                totals.add(read(data, at) * width + column, f32::reinterpret(data[at + 1]) * slope);
            }
        }
    }
}
