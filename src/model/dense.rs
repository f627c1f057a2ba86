//! Seeded parameters, and the dense layer.

use burn::module::{Param, ParamId};
use burn::prelude::*;
use rand_distr::{Distribution, StandardNormal};

use crate::data::Seed;
use crate::ops::{self, Activation};

/// A parameter drawn from a normal distribution by `seed`, not by Burn's global generator.
pub fn normal(shape: [usize; 2], deviation: f32, seed: Seed, device: &Device) -> Param<Tensor<2>> {
    normal_with(shape, deviation, seed, device, |_| ())
}

/// [`normal`], with `adjust` applied to the values. They are drawn at first use, so never for a model that is being loaded.
pub(super) fn normal_with(
    shape: [usize; 2],
    deviation: f32,
    seed: Seed,
    device: &Device,
    adjust: impl FnOnce(&mut [f32]) + Send + Sync + 'static,
) -> Param<Tensor<2>> {
    let draw = move |device: &Device, learns: bool| {
        let draws = StandardNormal.sample_iter(seed.rng()).take(shape[0] * shape[1]);
        let mut values: Vec<f32> = draws.map(|draw: f32| draw * deviation).collect();
        adjust(&mut values);
        ops::matrix(values, shape, device).set_require_grad(learns)
    };
    Param::uninitialized(ParamId::new(), draw, device.clone(), true, shape.into())
}

/// A weight for `inputs` inputs, with the variance that PyTorch's and Burn's layers start at.
pub(super) fn weight(inputs: usize, outputs: usize, seed: Seed, device: &Device) -> Param<Tensor<2>> {
    normal([inputs, outputs], (3.0 * inputs as f32).sqrt().recip(), seed, device)
}

/// `activation(x · weight + bias)` as one operation. It is kept beside Burn's `Linear` for two promises:
/// it starts from a seed, and it gives a row the same bits in any batch. The bench `stock` times the two.
#[derive(Module, Debug)]
pub struct Dense {
    /// `[inputs, outputs]`.
    pub weight: Param<Tensor<2>>,
    /// `[1, outputs]`.
    pub bias: Param<Tensor<2>>,
    #[module(skip)]
    activation: Activation,
}

impl Dense {
    /// A layer with a random weight and a bias of zero.
    pub fn new(inputs: usize, outputs: usize, activation: Activation, seed: Seed, device: &Device) -> Self {
        Self {
            weight: weight(inputs, outputs, seed, device),
            bias: normal([1, outputs], 0.0, seed, device),
            activation,
        }
    }

    /// # Shapes
    /// - input: `[rows, inputs]`
    /// - output: `[rows, outputs]`
    pub fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        ops::linear(input, self.weight.val(), self.bias.val(), self.activation)
    }
}
