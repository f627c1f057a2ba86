//! Dropout that is a function of a seed.

use burn::prelude::*;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::matrix;
use crate::data::Seed;

/// Zeroes each element with probability `rate`, and scales the rest to keep the mean. Which are
/// zeroed depends only on the seed and the element's index, on every backend. With no seed, none is.
pub fn dropout(input: Tensor<2>, rate: f32, seed: impl Into<Option<Seed>>) -> Tensor<2> {
    let Some(seed) = seed.into().filter(|_| rate > 0.0) else { return input };
    let threshold = (f64::from(rate) * f64::from(u32::MAX)) as u32;
    apply(Dropout { seed: seed.0 as u32, threshold, scale: 1.0 / (1.0 - rate) }, [input])
}

#[derive(Clone, Debug)]
pub(super) struct Dropout {
    pub seed: u32,
    pub threshold: u32,
    pub scale: f32,
}

impl Dropout {
    /// What the element at `index` is multiplied by. The hash is MurmurHash3's finaliser, whose 32-bit steps vectorise.
    #[inline(always)]
    pub fn factor(&self, index: usize) -> f32 {
        let mut bits = (index as u32).wrapping_mul(0x9e37_79b9) ^ self.seed;
        bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
        if bits ^ bits >> 16 > self.threshold { self.scale } else { 0.0 }
    }
}

impl Operation<1> for Dropout {
    const KERNELS: &[Launcher<Self, 1>] = &[on_cpu, on_gpu];

    fn shape(&self, [input]: [[usize; 2]; 1]) -> [usize; 2] {
        input
    }

    fn plain(&self, [input]: [Tensor<2>; 1]) -> Tensor<2> {
        let shape @ [rows, width] = input.dims();
        let factors = matrix((0..rows * width).map(|index| self.factor(index)).collect(), shape, &input.device());
        input * factors
    }
}
