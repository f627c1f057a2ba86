//! A dense layer.

use burn::prelude::*;

use super::Activation;
use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};

/// `activation(input · weight + bias)`. On the CPU, a row's result does not depend on the other rows, to the last bit.
///
/// # Shapes
/// - input: `[rows, inputs]`
/// - weight: `[inputs, outputs]`
/// - bias: `[1, outputs]`
/// - output: `[rows, outputs]`
pub fn linear(input: Tensor<2>, weight: Tensor<2>, bias: Tensor<2>, activation: Activation) -> Tensor<2> {
    apply(Linear { activation }, [input, weight, bias])
}

#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub activation: Activation,
}

impl Operation<3> for Linear {
    const KERNELS: &[Launcher<Self, 3>] = &[on_cpu, on_gpu];

    fn shape(&self, [input, weight, bias]: [[usize; 2]; 3]) -> [usize; 2] {
        assert!(input[1] == weight[0] && bias == [1, weight[1]], "{input:?} times {weight:?} plus {bias:?}");
        [input[0], weight[1]]
    }

    fn plain(&self, [input, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        self.activation.plain(input.matmul(weight) + bias)
    }
}
