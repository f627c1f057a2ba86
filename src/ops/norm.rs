//! A residual connection with layer normalisation.

use burn::prelude::*;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};

/// Each row of `a + b`, brought to mean 0 and variance 1, times `gain`, plus `bias`. `epsilon` is added to the variance.
///
/// # Shapes
/// - a, b, output: `[rows, width]`
/// - gain, bias: `[1, width]`
pub fn add_norm([a, b]: [Tensor<2>; 2], gain: Tensor<2>, bias: Tensor<2>, epsilon: f32) -> Tensor<2> {
    apply(AddNorm { epsilon }, [a, b, gain, bias])
}

#[derive(Clone, Debug)]
pub(super) struct AddNorm {
    pub epsilon: f32,
}

impl Operation<4> for AddNorm {
    const KERNELS: &[Launcher<Self, 4>] = &[on_cpu, on_gpu];

    fn shape(&self, [a, b, gain, bias]: [[usize; 2]; 4]) -> [usize; 2] {
        assert!(a == b && gain == [1, a[1]] && bias == gain, "{a:?} plus {b:?}, with {gain:?} and {bias:?}");
        a
    }

    fn plain(&self, [a, b, gain, bias]: [Tensor<2>; 4]) -> Tensor<2> {
        let sum = a + b;
        let centred = sum.clone() - sum.mean_dim(1);
        centred.clone() / (centred.square().mean_dim(1) + self.epsilon).sqrt() * gain + bias
    }
}
