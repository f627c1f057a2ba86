//! The kernel of the Gaussian error linear unit.

use pulp::Simd;

use super::vector::{exp, for_rows};
use super::{Kernel, Matrix, Pass};
use crate::ops::gelu::Gelu;

/// The standard normal distribution function at `x`, and its density.
#[inline(always)]
fn normal(x: f32) -> (f32, f32) {
    let (density, t) = (Gelu::PEAK * exp(-0.5 * x * x), 1.0 / (1.0 + Gelu::SCALE * x.abs()));
    let [a, b, c, d, e] = Gelu::SERIES;
    let tail = density * t * (e + t * (d + t * (c + t * (b + t * a))));
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

impl Kernel<1> for Gelu {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [input]: [Matrix; 1], output: &mut [f32], _: bool) {
        for_rows(
            simd,
            output,
            input.width,
            input.width,
            #[inline(always)]
            |row, output| {
                for (output, &x) in output.iter_mut().zip(input.row(row)) {
                    *output = x * normal(x).0;
                }
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<1, ()>, [d_input]: [&mut [f32]; 1]) {
        let [input] = pass.inputs;
        for_rows(
            simd,
            d_input,
            input.width,
            input.width,
            #[inline(always)]
            |row, d_input| {
                for ((d_input, &x), gradient) in d_input.iter_mut().zip(input.row(row)).zip(pass.gradient.row(row)) {
                    let (below, density) = normal(x);
                    *d_input = gradient * (below + x * density);
                }
            },
        );
    }
}
