//! Kernels for the losses of a softmax and of sigmoids.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::team::{TEAM, team_max, team_sum};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::cross_entropy::{CrossEntropy, LogLoss};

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

impl Kernel<1> for LogLoss {
    /// Where the labels lie. Each row's start among them comes first of all.
    type Plan = usize;

    fn plan(&self, _: [[usize; 2]; 1], _: bool, indices: &mut Indices) -> usize {
        indices.starts(&self.labels);
        indices.copy(self.labels.values())
    }

    fn forward(&self, pass: &Pass<1, usize>, shape: [usize; 2]) -> Buffer {
        let ([logits], losses) = (&pass.inputs, pass.indices().fresh(shape));
        launch!(sigmoid_losses(losses, logits.arg(), pass.indices().arg(), pass.plan), losses.rows() * TEAM);
        losses
    }

    fn backward(&self, pass: &Pass<1, usize>, _: &Buffer, gradient: &Buffer) -> [Buffer; 1] {
        let [logits] = &pass.inputs;
        let d_logits = logits.fresh(logits.shape());
        launch!(sigmoid_gradients(d_logits, logits.arg(), pass.indices().arg(), gradient.arg(), pass.plan));
        [d_logits]
    }
}

/// An element of [`LogLoss::signs`].
#[cube]
fn sign(indices: &Tensor<u32>, labels: usize, row: usize, column: usize) -> f32 {
    let (first, end) = read_two(indices, row);
    let mut holds = false;
    for label in first..end {
        holds = holds || read(indices, labels + label) == column;
    }
    select(holds, 1.0f32, -1.0f32)
}

#[cube(launch)]
fn sigmoid_losses(losses: &mut Tensor<f32>, logits: &Tensor<f32>, indices: &Tensor<u32>, labels: usize) {
    let (row, lane) = cell(TEAM);
    let (width, present) = (logits.shape(1), row < logits.shape(0));
    let mut own = 0.0f32;
    for column in range_stepped(lane, select(present, width, 0usize), TEAM) {
        let error = -sign(indices, labels, row, column) * logits[row * width + column];
        own += max(error, 0.0f32) + f32::ln(1.0f32 + f32::exp(-f32::abs(error)));
    }
    let total = team_sum(own);
    if present && lane == 0 {
        losses[row] = total;
    }
}

#[cube(launch)]
fn sigmoid_gradients(
    d_logits: &mut Tensor<f32>,
    logits: &Tensor<f32>,
    indices: &Tensor<u32>,
    gradient: &Tensor<f32>,
    labels: usize,
) {
    let (row, column) = cell(logits.shape(1));
    if row < logits.shape(0) {
        let sign = sign(indices, labels, row, column);
        // A shader's result is undefined where the power overflows.
        let power = f32::exp(min(sign * logits[ABSOLUTE_POS], 80.0f32));
        d_logits[ABSOLUTE_POS] = -sign * gradient[row] / (1.0f32 + power);
    }
}
