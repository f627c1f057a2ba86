//! The kernel of a residual connection with layer normalisation.

use pulp::Simd;
use rayon::prelude::*;

use super::vector::{add_scaled, dot, for_each, for_rows, rows_per_task, sum};
use super::{Kernel, Matrix, Pass};
use crate::ops::norm::AddNorm;

impl AddNorm {
    /// Writes `a + b` with mean 0 and variance 1 to `values`, and returns what the sum was multiplied by.
    #[inline(always)]
    fn standardise<S: Simd>(&self, simd: S, a: &[f32], b: &[f32], values: &mut [f32]) -> f32 {
        for ((value, a), b) in values.iter_mut().zip(a).zip(b) {
            *value = a + b;
        }
        let mean = sum(simd, values) / a.len() as f32;
        for value in values.iter_mut() {
            *value -= mean;
        }
        let scale = (dot(simd, values, values) / a.len() as f32 + self.epsilon).sqrt().recip();
        for value in values {
            *value *= scale;
        }
        scale
    }
}

impl Kernel<4> for AddNorm {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [a, b, gain, bias]: [Matrix; 4], output: &mut [f32], _: bool) {
        for_rows(
            simd,
            output,
            a.width,
            a.width,
            #[inline(always)]
            |row, output| {
                self.standardise(simd, a.row(row), b.row(row), output);
                for ((output, gain), bias) in output.iter_mut().zip(gain.values).zip(bias.values) {
                    *output = *output * gain + bias;
                }
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<4, ()>, [d_a, d_b, d_gain, d_bias]: [&mut [f32]; 4]) {
        let ([a, b, gain, _], width) = (pass.inputs, pass.gradient.width);
        let rows = rows_per_task(width);
        // Each task's share of the gradients of the gain and the bias.
        let mut shares = vec![0.0; a.rows.div_ceil(rows) * 2 * width];
        let tasks = d_a.par_chunks_mut(rows * width).zip(d_b.par_chunks_mut(rows * width));
        for_each(
            simd,
            tasks.zip(shares.par_chunks_mut(2 * width)).enumerate(),
            #[inline(always)]
            |(task, ((d_a, d_b), shares))| {
                let (d_gain, d_bias) = shares.split_at_mut(width);
                for ((row, d_a), d_b) in (task * rows..).zip(d_a.chunks_mut(width)).zip(d_b.chunks_mut(width)) {
                    // Until the row is done, `d_b` holds the standardised values.
                    let (scale, gradient) =
                        (self.standardise(simd, a.row(row), b.row(row), d_b), pass.gradient.row(row));
                    add_scaled(simd, d_bias, 1.0, gradient);
                    for ((d_gain, gradient), value) in d_gain.iter_mut().zip(gradient).zip(&*d_b) {
                        *d_gain += gradient * value;
                    }
                    for ((d_a, gradient), gain) in d_a.iter_mut().zip(gradient).zip(gain.values) {
                        *d_a = gradient * gain;
                    }
                    let (mean, along) = (sum(simd, d_a) / width as f32, dot(simd, d_a, d_b) / width as f32);
                    for (d_a, d_b) in d_a.iter_mut().zip(d_b) {
                        *d_a = scale * (*d_a - mean - *d_b * along);
                        *d_b = *d_a;
                    }
                }
            },
        );
        for shares in shares.chunks(2 * width) {
            add_scaled(simd, d_gain, 1.0, &shares[..width]);
            add_scaled(simd, d_bias, 1.0, &shares[width..]);
        }
    }
}
