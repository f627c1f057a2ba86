//! The Gaussian error linear unit. It is no [`Activation`](super::Activation), since it does not only rise.

use burn::prelude::*;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};

/// `x · Φ(x)` for each element, where `Φ` is the standard normal distribution function.
pub fn gelu(input: Tensor<2>) -> Tensor<2> {
    apply(Gelu, [input])
}

#[derive(Clone, Debug)]
pub(super) struct Gelu;

impl Gelu {
    /// Formula 26.2.17 of Abramowitz and Stegun gives the normal distribution's tail beyond `x` to 7.5e-8, as its
    /// density times a polynomial in `1 / (1 + SCALE · x)` with these coefficients, the highest power's first.
    pub const SCALE: f32 = 0.231_641_9;
    pub const SERIES: [f32; 5] = [1.330_274_5, -1.821_256, 1.781_477_9, -0.356_563_78, 0.319_381_53];
    /// The density at zero.
    pub const PEAK: f32 = 0.398_942_3;
}

impl Operation<1> for Gelu {
    const KERNELS: &[Launcher<Self, 1>] = &[on_cpu, on_gpu];

    fn shape(&self, [input]: [[usize; 2]; 1]) -> [usize; 2] {
        input
    }

    fn plain(&self, [input]: [Tensor<2>; 1]) -> Tensor<2> {
        input.clone() * ((input * std::f32::consts::FRAC_1_SQRT_2).erf() + 1.0) * 0.5
    }
}
