//! Activations and their slopes, chosen at run time so that they share a compiled kernel.

use cubecl::prelude::*;

use crate::ops::Activation;

const TANH: u32 = Activation::Tanh as u32;
const RELU: u32 = Activation::Relu as u32;

#[cube]
pub(super) fn activate(activation: u32, input: f32) -> f32 {
    let mut output = input;
    if activation == TANH {
        // Some drivers overflow on large arguments.
        output = f32::tanh(clamp(input, -15.0f32, 15.0f32));
    } else if activation == RELU {
        output = max(input, 0.0f32);
    }
    output
}

/// The derivative, from the output.
#[cube]
pub(super) fn slope(activation: u32, output: f32) -> f32 {
    select(activation == TANH, 1.0f32 - output * output, select(activation == RELU && output <= 0.0f32, 0.0f32, 1.0f32))
}
