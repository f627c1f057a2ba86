//! Reading and updating only the rows of a table that a batch uses.

use std::sync::Arc;

use burn::prelude::*;
use burn::tensor::IndexingUpdateOp;

#[cfg(feature = "wgpu")]
use super::gpu;
use super::operation::Route;
use super::plain::indices;
use super::{cpu, sparse_sums};
use crate::bag::Feature;
use crate::data::Ragged;

/// The rows of `table` that `rows` names.
pub(crate) fn gather_rows(table: Tensor<2>, rows: &[u32]) -> Tensor<2> {
    let device = table.device();
    match Route::of(&table) {
        _ if rows.is_empty() => Tensor::zeros([0, table.dims()[1]], &device),
        Some(_) if !table.is_autodiff() => cpu::gather_rows(&table, rows),
        #[cfg(feature = "wgpu")]
        _ if gpu::serves(&table) && !table.is_autodiff() => gpu::gather_rows(table, rows),
        _ => table.select(0, indices(rows.iter().map(|&row| row as usize), &device)),
    }
}

/// The gradient of a parameter.
#[allow(clippy::large_enum_variant, reason = "one is made for each parameter and used at once")]
pub(crate) enum Gradient {
    Dense(Tensor<2>),
    /// A row may occur any number of times.
    Rows(Vec<Lookup>),
}

/// Some rows of a table, and their gradients.
type Lookup = (Vec<u32>, Tensor<2>);

/// One step of an optimiser: Adam where there are moments, else SGD.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// The learning rate; for Adam, with its bias corrections folded in.
    pub rate: f32,
    /// What a value is multiplied by first, for decoupled weight decay.
    pub keep: f32,
}

impl Rule {
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    pub const EPSILON: f32 = 1e-8;
}

/// Adam's running means of the gradient and of its square.
pub(super) type Moments = Option<[Tensor<2>; 2]>;

/// Applies `rule` to the rows that `gradient` covers, in place unless a clone of the tensors is alive.
pub(crate) fn update(values: Tensor<2>, moments: Moments, gradient: Gradient, rule: Rule) -> (Tensor<2>, Moments) {
    if Route::of(&values).is_some() {
        return cpu::update(values, moments, &gradient, rule);
    }
    #[cfg(feature = "wgpu")]
    if gpu::serves(&values) {
        let cells = |(_, gradient): &Lookup| gradient.shape().num_elements();
        let gradient = match gradient {
            // The kernel joins the lookups in one buffer.
            Gradient::Rows(lookups) if lookups.iter().map(cells).sum::<usize>() > gpu::SCRATCH => {
                Gradient::Rows(vec![merged(lookups)])
            }
            gradient => gradient,
        };
        return gpu::update(values, moments, gradient, rule);
    }
    let lookups = match gradient {
        Gradient::Dense(gradient) => return plain_step(values, moments, gradient, rule),
        Gradient::Rows(lookups) => lookups,
    };
    let (distinct, gradient) = merged(lookups);
    let rows = indices(distinct.iter().map(|&row| row as usize), &values.device());
    let read = |table: &Tensor<2>| table.clone().select(0, rows.clone());
    let write = |table: Tensor<2>, new: Tensor<2>| {
        let change = new - read(&table);
        table.select_assign(0, rows.clone(), change, IndexingUpdateOp::Add)
    };
    let (new_values, new_moments) =
        plain_step(read(&values), moments.as_ref().map(|both| both.each_ref().map(read)), gradient, rule);
    let moments = moments
        .zip(new_moments)
        .map(|([mean, square], [new_mean, new_square])| [write(mean, new_mean), write(square, new_square)]);
    (write(values, new_values), moments)
}

/// The lookups as one, in which each row occurs once.
fn merged(lookups: Vec<Lookup>) -> Lookup {
    let mut distinct: Vec<u32> = lookups.iter().flat_map(|(rows, _)| rows).copied().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let sums = lookups.into_iter().map(|(rows, gradient)| {
        let places = rows.iter().map(|row| distinct.partition_point(|other| other < row));
        let uses = Ragged::grouped(distinct.len(), places.zip((0..).map(|at| Feature::new(at, 1.0))));
        sparse_sums(gradient, &Arc::new(uses.into()))
    });
    let gradient = sums.reduce(|total, sums| total + sums).expect("a table with a gradient was read");
    (distinct, gradient)
}

fn plain_step(values: Tensor<2>, moments: Moments, gradient: Tensor<2>, rule: Rule) -> (Tensor<2>, Moments) {
    let Some([mean, square]) = moments else { return (values * rule.keep - gradient * rule.rate, None) };
    let [beta1, beta2] = Rule::BETAS;
    let mean = mean * beta1 + gradient.clone() * (1.0 - beta1);
    let square = square * beta2 + gradient.square() * (1.0 - beta2);
    (values * rule.keep - mean.clone() * rule.rate / (square.clone().sqrt() + Rule::EPSILON), Some([mean, square]))
}
