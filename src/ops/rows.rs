//! Reading and updating only the rows of a table that a batch uses.

use burn::prelude::*;
use burn::tensor::IndexingUpdateOp;

use super::cpu;
#[cfg(feature = "wgpu")]
use super::gpu;
use super::gradient::{Gradient, Moments, Occurrences, Rule, summed};
use super::plain::indices;
use super::pool::Origin;
use super::route::Route;

/// The rows of `table` that `rows` names. An `origin` has the same list on the device.
#[cfg_attr(not(feature = "wgpu"), allow(unused_variables, reason = "only a GPU has origins"))]
pub(crate) fn gather_rows(table: Tensor<2>, rows: &[u32], origin: Option<&Origin>) -> Tensor<2> {
    let device = table.device();
    match Route::of(&table) {
        _ if rows.is_empty() => Tensor::zeros([0, table.dims()[1]], &device),
        Some(_) if !table.is_autodiff() => cpu::gather_rows(&table, rows),
        #[cfg(feature = "wgpu")]
        _ if gpu::serves(&table) && !table.is_autodiff() => {
            let upload = || super::plain::upload_words(rows.into(), &device);
            gpu::gather_rows(table, origin.map_or_else(upload, Origin::rows_on_device))
        }
        _ => table.select(0, indices(rows.iter().map(|&row| row as usize), &device)),
    }
}

/// Applies `rule` to the rows that `gradient` covers, in place unless a clone of the tensors is alive.
pub(crate) fn update(values: Tensor<2>, moments: Moments, gradient: Gradient, rule: Rule) -> (Tensor<2>, Moments) {
    if Route::of(&values).is_some() {
        return cpu::update(values, moments, &gradient, rule);
    }
    #[cfg(feature = "wgpu")]
    if gpu::serves(&values) {
        return gpu::update(values, moments, gradient, rule);
    }
    let lookups = match gradient {
        Gradient::Dense(gradient) => return plain_step(values, moments, gradient, rule),
        Gradient::Rows(lookups) => lookups,
    };
    let Occurrences { rows, places } = Occurrences::new(&lookups);
    let gradient = summed(lookups, &places);
    let rows = indices(rows.iter().map(|&row| row as usize), &values.device());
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

fn plain_step(values: Tensor<2>, moments: Moments, gradient: Tensor<2>, rule: Rule) -> (Tensor<2>, Moments) {
    let Some([mean, square]) = moments else { return (values * rule.keep - gradient * rule.rate, None) };
    let [beta1, beta2] = Rule::BETAS;
    let mean = mean * beta1 + gradient.clone() * (1.0 - beta1);
    let square = square * beta2 + gradient.square() * (1.0 - beta2);
    (values * rule.keep - mean.clone() * rule.rate / (square.clone().sqrt() + Rule::EPSILON), Some([mean, square]))
}
