//! The kernel for the loss of a softmax.

use cubecl::prelude::*;

use super::buffer::{cell, launch};
use super::indices::read;
use super::team::{TEAM, team_max, team_sum};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::cross_entropy::CrossEntropy;

impl Kernel<1> for CrossEntropy {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 1], _: bool, indices: &mut Indices) {
        indices.copy(&self.classes);
    }

    fn forward(&self, pass: &Pass<1, ()>, shape: [usize; 2]) -> Buffer {
        let ([logits], losses) = (&pass.inputs, pass.indices().fresh(shape));
        launch!(softmax_losses(losses, logits.arg(), pass.indices().arg(), self.scale), losses.rows() * TEAM);
        losses
    }

    fn backward(&self, pass: &Pass<1, ()>, losses: &Buffer, gradient: &Buffer) -> [Buffer; 1] {
        let [logits] = &pass.inputs;
        let d_logits = logits.fresh(logits.shape());
        launch!(loss_gradients(d_logits, logits.arg(), pass.indices().arg(), losses.arg(), gradient.arg(), self.scale));
        [d_logits]
    }
}

#[cube(launch)]
fn softmax_losses(losses: &mut Tensor<f32>, logits: &Tensor<f32>, classes: &Tensor<u32>, scale: f32) {
    let (row, lane) = cell(TEAM);
    let (first, present) = (row * logits.shape(1), row < logits.shape(0));
    let end = select(present, first + logits.shape(1), first);
    let mut own_peak = f32::min_value();
    for at in range_stepped(first + lane, end, TEAM) {
        own_peak = max(own_peak, scale * logits[at]);
    }
    let peak = team_max(own_peak);
    let mut own_total = 0.0f32;
    for at in range_stepped(first + lane, end, TEAM) {
        own_total += f32::exp(scale * logits[at] - peak);
    }
    let total = team_sum(own_total);
    if present && lane == 0 {
        losses[row] = f32::ln(total) + (peak - scale * logits[first + read(classes, row)]);
    }
}

#[cube(launch)]
fn loss_gradients(
    d_logits: &mut Tensor<f32>,
    logits: &Tensor<f32>,
    classes: &Tensor<u32>,
    losses: &Tensor<f32>,
    gradient: &Tensor<f32>,
    scale: f32,
) {
    let (row, column) = cell(logits.shape(1));
    if row < logits.shape(0) {
        let class = read(classes, row);
        let lead = logits[ABSOLUTE_POS] - logits[row * logits.shape(1) + class];
        let probability = f32::exp(scale * lead - losses[row]);
        d_logits[ABSOLUTE_POS] = gradient[row] * scale * (probability - f32::cast_from(column == class));
    }
}
