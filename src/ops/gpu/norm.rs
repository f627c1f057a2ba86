//! Kernels for a residual connection with layer normalisation. A team takes each row.

use cubecl::prelude::*;

use super::buffer::{cell, launch};
use super::product::column_sums;
use super::team::{TEAM, team_sum};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::norm::AddNorm;

impl Kernel<4> for AddNorm {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 4], _: bool, _: &mut Indices) {}

    fn forward(&self, pass: &Pass<4, ()>, shape: [usize; 2]) -> Buffer {
        let ([a, b, gain, bias], output) = (pass.inputs.each_ref().map(Buffer::arg), pass.inputs[0].fresh(shape));
        launch!(normalise(output, a, b, gain, bias, self.epsilon), shape[0] * TEAM);
        output
    }

    fn backward(&self, pass: &Pass<4, ()>, _: &Buffer, gradient: &Buffer) -> [Buffer; 4] {
        let ([a, b, gain, _], units) = (pass.inputs.each_ref().map(Buffer::arg), gradient.rows() * TEAM);
        let [d_sum, d_gains] = [(); 2].map(|()| gradient.fresh(gradient.shape()));
        launch!(norm_gradients(d_sum, d_gains.arg(), a, b, gain, gradient.arg(), self.epsilon), units);
        [d_sum.clone(), d_sum, column_sums(d_gains), column_sums(gradient.clone())]
    }
}

/// Where the team's row starts, this unit's first element of it, and where it ends. A team with no row gets an empty range.
#[cube]
fn own_row(a: &Tensor<f32>) -> (usize, usize, usize) {
    let (row, lane) = cell(TEAM);
    let first = row * a.shape(1);
    (first, first + lane, select(row < a.shape(0), first + a.shape(1), first))
}

/// The mean of the team's row of `a + b`, and what brings its variance to 1.
#[cube]
fn moments(a: &Tensor<f32>, b: &Tensor<f32>, epsilon: f32) -> (f32, f32) {
    let (_first, start, end) = own_row(a);
    let width = f32::cast_from(a.shape(1));
    let mut sum = 0.0f32;
    for at in range_stepped(start, end, TEAM) {
        sum += a[at] + b[at];
    }
    let mean = team_sum(sum) / width;
    let mut squares = 0.0f32;
    for at in range_stepped(start, end, TEAM) {
        let centred = a[at] + b[at] - mean;
        squares += centred * centred;
    }
    (mean, 1.0f32 / f32::sqrt(team_sum(squares) / width + epsilon))
}

#[cube(launch)]
fn normalise(
    output: &mut Tensor<f32>,
    a: &Tensor<f32>,
    b: &Tensor<f32>,
    gain: &Tensor<f32>,
    bias: &Tensor<f32>,
    epsilon: f32,
) {
    let (first, start, end) = own_row(a);
    let (mean, scale) = moments(a, b, epsilon);
    for at in range_stepped(start, end, TEAM) {
        output[at] = (a[at] + b[at] - mean) * scale * gain[at - first] + bias[at - first];
    }
}

/// `d_gains` gets each row's share of the gain's gradient.
#[cube(launch)]
fn norm_gradients(
    d_sum: &mut Tensor<f32>,
    d_gains: &mut Tensor<f32>,
    a: &Tensor<f32>,
    b: &Tensor<f32>,
    gain: &Tensor<f32>,
    gradient: &Tensor<f32>,
    epsilon: f32,
) {
    let (first, start, end) = own_row(a);
    let (mean, scale) = moments(a, b, epsilon);
    let width = f32::cast_from(a.shape(1));
    let mut own_sum = 0.0f32;
    let mut own_along = 0.0f32;
    for at in range_stepped(start, end, TEAM) {
        let share = gradient[at] * (a[at] + b[at] - mean) * scale;
        d_gains[at] = share;
        own_sum += gradient[at] * gain[at - first];
        own_along += share * gain[at - first];
    }
    let level = team_sum(own_sum) / width;
    let along = team_sum(own_along) / width;
    for at in range_stepped(start, end, TEAM) {
        d_sum[at] = scale * (gradient[at] * gain[at - first] - level - (a[at] + b[at] - mean) * scale * along);
    }
}
