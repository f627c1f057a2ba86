//! Kernels for the Gaussian error linear unit.

use cubecl::prelude::*;

use super::buffer::launch;
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::gelu::Gelu;

const SCALE: f32 = Gelu::SCALE;
const PEAK: f32 = Gelu::PEAK;
const TERMS: usize = Gelu::SERIES.len();

impl Kernel<1> for Gelu {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 1], _: bool, _: &mut Indices) {}

    fn forward(&self, pass: &Pass<1, ()>, shape: [usize; 2]) -> Buffer {
        let ([input], output) = (&pass.inputs, pass.inputs[0].fresh(shape));
        launch!(gelu_values(output, input.arg()));
        output
    }

    fn backward(&self, pass: &Pass<1, ()>, _: &Buffer, gradient: &Buffer) -> [Buffer; 1] {
        let d_input = gradient.fresh(gradient.shape());
        launch!(gelu_gradients(d_input, pass.inputs[0].arg(), gradient.arg()));
        [d_input]
    }
}

/// The standard normal distribution function at `x`, and its density.
#[cube]
fn normal(x: f32) -> (f32, f32) {
    let density = f32::exp(max(-0.5f32 * x * x, -60.0f32)) * PEAK;
    let t = 1.0f32 / (1.0f32 + f32::abs(x) * SCALE);
    let mut series = 0.0f32;
    #[unroll]
    for term in 0..TERMS {
        series = (series + comptime!(Gelu::SERIES[term])) * t;
    }
    let tail = density * series;
    (select(x < 0.0f32, tail, 1.0f32 - tail), density)
}

#[cube(launch)]
fn gelu_values(output: &mut Tensor<f32>, input: &Tensor<f32>) {
    if ABSOLUTE_POS < output.len() {
        let (below, _density) = normal(input[ABSOLUTE_POS]);
        output[ABSOLUTE_POS] = input[ABSOLUTE_POS] * below;
    }
}

#[cube(launch)]
fn gelu_gradients(d_input: &mut Tensor<f32>, input: &Tensor<f32>, gradient: &Tensor<f32>) {
    if ABSOLUTE_POS < d_input.len() {
        let (below, density) = normal(input[ABSOLUTE_POS]);
        d_input[ABSOLUTE_POS] = gradient[ABSOLUTE_POS] * (below + input[ABSOLUTE_POS] * density);
    }
}
