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
pub fn linear([input, weight, bias]: [Tensor<2>; 3], activation: Activation, precision: Precision) -> Tensor<2> {
    apply(Linear { activation, precision }, [input, weight, bias])
}

/// How exactly matrices are multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// In 32-bit floats.
    #[default]
    Single,
    /// With the factors rounded to bfloat16 and the sums in 32-bit floats where that is faster, which is on Linux with
    /// Intel's AMX. Elsewhere it is the same as `Single`.
    Mixed,
}

#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub activation: Activation,
    #[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), allow(dead_code, reason = "only AMX reads it"))]
    pub precision: Precision,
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
