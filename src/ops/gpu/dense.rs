//! Kernels for the dense layer and for dropout.

use cubecl::prelude::*;

use super::activation::slope;
use super::buffer::launch;
use super::product::Factor::{Columns, Rows};
use super::product::{column_sums, product, tall_product};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::Activation;
use crate::ops::dropout::Dropout;
use crate::ops::linear::Linear;

impl Kernel<3> for Linear {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 3], _: bool, _: &mut Indices) {}

    fn forward(&self, pass: &Pass<3, ()>, _: [usize; 2]) -> Buffer {
        let [input, weight, bias] = &pass.inputs;
        product(Rows(input), Columns(weight), Some(bias), self.activation)
    }

    fn backward(&self, pass: &Pass<3, ()>, output: &Buffer, gradient: &Buffer) -> [Buffer; 3] {
        let ([input, weight, _], mut inner) = (&pass.inputs, gradient.clone());
        if self.activation != Activation::Identity {
            inner = gradient.fresh(gradient.shape());
            launch!(before_activation(inner, output.arg(), gradient.arg(), self.activation as u32));
        }
        let d_input = product(Rows(&inner), Rows(weight), None, Activation::Identity);
        [d_input, tall_product(input, &inner), column_sums(inner)]
    }
}

#[cube(launch)]
fn before_activation(inner: &mut Tensor<f32>, output: &Tensor<f32>, gradient: &Tensor<f32>, activation: u32) {
    if ABSOLUTE_POS < inner.len() {
        inner[ABSOLUTE_POS] = gradient[ABSOLUTE_POS] * slope(activation, output[ABSOLUTE_POS]);
    }
}

impl Dropout {
    fn mask(&self, input: &Buffer) -> Buffer {
        let output = input.fresh(input.shape());
        launch!(drop_elements(output, input.arg(), self.seed, self.threshold, self.scale));
        output
    }
}

impl Kernel<1> for Dropout {
    type Plan = ();

    fn plan(&self, _: [[usize; 2]; 1], _: bool, _: &mut Indices) {}

    fn forward(&self, pass: &Pass<1, ()>, _: [usize; 2]) -> Buffer {
        self.mask(&pass.inputs[0])
    }

    fn backward(&self, _: &Pass<1, ()>, _: &Buffer, gradient: &Buffer) -> [Buffer; 1] {
        [self.mask(gradient)]
    }
}

/// The hash is that of [`Dropout::factor`]; a shader's integers wrap.
#[cube(launch)]
fn drop_elements(output: &mut Tensor<f32>, input: &Tensor<f32>, seed: u32, threshold: u32, scale: f32) {
    if ABSOLUTE_POS < output.len() {
        let mut bits = (u32::cast_from(ABSOLUTE_POS) * 0x9e37_79b9u32) ^ seed;
        bits = (bits ^ (bits >> 16)) * 0x85eb_ca6bu32;
        bits = (bits ^ (bits >> 13)) * 0xc2b2_ae35u32;
        output[ABSOLUTE_POS] = input[ABSOLUTE_POS] * select((bits ^ (bits >> 16)) > threshold, scale, 0.0f32);
    }
}
