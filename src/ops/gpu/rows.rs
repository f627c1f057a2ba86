//! Kernels that read, sum and update the rows of a table.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::indices::Lists;
use super::queue::defer;
use super::{Buffer, Indices, Queued, SCRATCH, array};
use crate::ops::gradient::{Gradient, Moments, Occurrences, Rule, summed};

type Table = burn::Tensor<2>;

/// `rows` holds words.
pub fn gather_rows(table: Table, rows: Table) -> Table {
    let shape = [rows.dims()[1], table.dims()[1]];
    let [gathered] = array(defer("gather_rows", vec![table.into(), rows.into()], [shape], move |buffers| {
        let [table, rows] = array(buffers);
        let gathered = table.fresh(shape);
        launch!(gather(gathered, table.arg(), rows.arg()));
        vec![gathered]
    }));
    gathered.into()
}

#[cube(launch)]
fn gather(gathered: &mut Tensor<f32>, table: &Tensor<f32>, rows: &Tensor<u32>) {
    let (at, column) = cell(table.shape(1));
    if at < gathered.shape(0) {
        gathered[ABSOLUTE_POS] = table[read(rows, at) * table.shape(1) + column];
    }
}

/// For each list, the sum of the rows of `vectors` that its entries in `data` name. If `weighted`, a factor follows
/// each row's number.
pub(super) fn row_sums(vectors: &Buffer, [indices, data]: [&Buffer; 2], lists: Lists, weighted: bool) -> Buffer {
    lists.sums(indices, vectors.width(), |sums| {
        launch!(sum_listed(sums, vectors.arg(), indices.arg(), data.arg(), lists.bounds, lists.entries, weighted));
    })
}

#[cube(launch)]
fn sum_listed(
    sums: &mut Tensor<f32>,
    vectors: &Tensor<f32>,
    indices: &Tensor<u32>,
    data: &Tensor<u32>,
    bounds: usize,
    entries: usize,
    #[comptime] weighted: bool,
) {
    let width = sums.shape(1);
    let (task, column) = cell(width);
    if task < sums.shape(0) {
        let (first, end) = read_two(indices, bounds + 2 * task);
        let mut sum = 0.0f32;
        for entry in first..end {
            if weighted {
                let at = entries + 2 * entry;
                sum += f32::reinterpret(data[at + 1]) * vectors[read(data, at) * width + column];
            } else {
                sum += vectors[read(data, entries + entry) * width + column];
            }
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

pub fn update(values: Table, moments: Moments, gradient: Gradient, rule: Rule) -> (Table, Moments) {
    let (shape, mut indices, sparse) = (values.dims(), Indices::default(), matches!(gradient, Gradient::Rows(_)));
    let (gradient, lists) = match gradient {
        Gradient::Dense(gradient) => (gradient, None),
        Gradient::Rows(lookups) => {
            let Occurrences { rows, places } = Occurrences::new(&lookups);
            indices.copy(&rows);
            // The kernel sums the lookups itself where they fit one buffer.
            if places.values().len() * shape[1] > SCRATCH {
                (summed(lookups, &places), None)
            } else {
                (
                    Table::cat(lookups.into_iter().map(|(_, gradient)| gradient).collect(), 0),
                    Some(indices.ragged(&places)),
                )
            }
        }
    };
    let mut operands: Vec<Queued> =
        [values].into_iter().chain(moments.into_iter().flatten()).map(Queued::from).collect();
    let tables = operands.len();
    operands.push(gradient.into());
    operands.extend(indices.upload(&operands[0]));
    let updated = defer("update", operands, vec![shape; tables], move |mut buffers| {
        // With a dense gradient there are no indices, and it takes their binding.
        let rest = buffers.split_off(tables);
        let rows = &rest[rest.len() - 1];
        let gradient = lists.map_or_else(|| rest[0].clone(), |lists| row_sums(&rest[0], [rows, rows], lists, false));
        let tables: Vec<Buffer> = buffers.into_iter().map(Buffer::into_unshared).collect();
        let (units, gradient, rows, Rule { rate, keep }) = (gradient.cells(), gradient.arg(), rows.arg(), rule);
        match &tables[..] {
            [values, mean, square] => {
                launch!(adam(values, mean.arg(), square.arg(), gradient, rows, rate, keep, sparse), units);
            }
            _ => launch!(sgd(tables[0], gradient, rows, rate, keep, sparse), units),
        }
        tables
    });
    let mut updated = updated.into_iter().map(Table::from);
    (updated.next().expect("the values come first"), updated.next().zip(updated.next()).map(Into::into))
}

/// The element of the table that this unit's element of `gradient` belongs to.
#[cube]
fn target(gradient: &Tensor<f32>, rows: &Tensor<u32>, #[comptime] sparse: bool) -> usize {
    let (row, column) = cell(gradient.shape(1));
    if sparse { read(rows, row) * gradient.shape(1) + column } else { ABSOLUTE_POS }
}

#[cube(launch)]
fn sgd(
    values: &mut Tensor<f32>,
    gradient: &Tensor<f32>,
    rows: &Tensor<u32>,
    rate: f32,
    keep: f32,
    #[comptime] sparse: bool,
) {
    if ABSOLUTE_POS < gradient.len() {
        let at = target(gradient, rows, sparse);
        values[at] = values[at] * keep - gradient[ABSOLUTE_POS] * rate;
    }
}

const BETA1: f32 = Rule::BETAS[0];
const BETA2: f32 = Rule::BETAS[1];
const EPSILON: f32 = Rule::EPSILON;

#[cube(launch)]
fn adam(
    values: &mut Tensor<f32>,
    means: &mut Tensor<f32>,
    squares: &mut Tensor<f32>,
    gradient: &Tensor<f32>,
    rows: &Tensor<u32>,
    rate: f32,
    keep: f32,
    #[comptime] sparse: bool,
) {
    if ABSOLUTE_POS < gradient.len() {
        let (at, slope) = (target(gradient, rows, sparse), gradient[ABSOLUTE_POS]);
        let mean = means[at] * BETA1 + slope * (1.0f32 - BETA1);
        let square = squares[at] * BETA2 + slope * slope * (1.0f32 - BETA2);
        means[at] = mean;
        squares[at] = square;
        values[at] = values[at] * keep - mean * rate / (f32::sqrt(square) + EPSILON);
    }
}
