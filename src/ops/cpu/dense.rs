//! Kernels for the operations on whole matrices: the dense layer, distances, cross-entropy and dropout.

use std::borrow::Cow;

use pulp::Simd;

use super::product::Factor::{Plain, Transposed};
use super::product::product;
use super::vector::{add_scaled, dot, for_rows, load, softmax, store, sum};
use super::{Kernel, Matrix, Pass};
use crate::ops::Activation;
use crate::ops::cross_entropy::{CrossEntropy, LogLoss};
use crate::ops::distances::{Distances, EPSILON};
use crate::ops::dropout::Dropout;
use crate::ops::linear::Linear;

#[inline(always)]
fn add_rows<S: Simd>(simd: S, sums: &mut [f32], matrix: Matrix) {
    for row in 0..matrix.rows {
        add_scaled(simd, sums, 1.0, matrix.row(row));
    }
}

impl Kernel<3> for Linear {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [input, weight, bias]: [Matrix; 3], output: &mut [f32], _: bool) {
        product(
            simd,
            Plain(input),
            Plain(weight),
            output,
            #[inline(always)]
            |_, rows| {
                for row in rows.chunks_exact_mut(bias.width) {
                    add_scaled(simd, row, 1.0, bias.values);
                }
                self.activation.apply(rows);
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<3, ()>, [d_input, d_weight, d_bias]: [&mut [f32]; 3]) {
        let ([input, weight, _], mut inner) = (pass.inputs, Cow::Borrowed(pass.gradient.values));
        if self.activation != Activation::Identity {
            let inner = inner.to_mut();
            for at in (0..inner.len()).step_by(S::F32_LANES) {
                let (gradient, output) = (load(simd, inner, at as isize), load(simd, pass.output.values, at as isize));
                store(simd, inner, at, self.activation.backward(simd, gradient, output));
            }
        }
        let inner = Matrix { values: &inner, ..pass.gradient };
        add_rows(simd, d_bias, inner);
        rayon::join(
            || product(simd, Plain(inner), Transposed(weight), d_input, |_, _| ()),
            || product(simd, Transposed(input), Plain(inner), d_weight, |_, _| ()),
        );
    }
}

impl Kernel<2> for Distances {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [points, centres]: [Matrix; 2], output: &mut [f32], _: bool) {
        let mut norms = vec![0.0; centres.rows];
        for (centre, norm) in norms.iter_mut().enumerate() {
            *norm = dot(simd, centres.row(centre), centres.row(centre));
        }
        product(
            simd,
            Plain(points),
            Transposed(centres),
            output,
            #[inline(always)]
            |first, rows| {
                for (point, row) in (first..).zip(rows.chunks_exact_mut(centres.rows)) {
                    let own_norm = dot(simd, points.row(point), points.row(point));
                    for (value, norm) in row.iter_mut().zip(&norms) {
                        *value = ((own_norm + norm - 2.0 * *value).clamp(0.0, f32::INFINITY) + EPSILON).sqrt();
                    }
                }
            },
        );
    }

    /// With `c = gradient / distance`, a point's gradient is the sum over centres of `c * (point - centre)`, and a centre's likewise.
    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<2, ()>, [d_points, d_centres]: [&mut [f32]; 2]) {
        let ([points, centres], mut negated) = (pass.inputs, vec![0.0; pass.gradient.values.len()]);
        for_rows(
            simd,
            &mut negated,
            centres.rows,
            centres.rows,
            #[inline(always)]
            |point, row| {
                for ((value, gradient), distance) in
                    row.iter_mut().zip(pass.gradient.row(point)).zip(pass.output.row(point))
                {
                    *value = -gradient / distance;
                }
            },
        );
        let negated = Matrix { values: &negated, ..pass.gradient };
        rayon::join(
            || product(simd, Plain(negated), Plain(centres), d_points, |_, _| ()),
            || product(simd, Transposed(negated), Plain(points), d_centres, |_, _| ()),
        );
        let mut totals = vec![0.0; centres.rows];
        for (point, row) in d_points.chunks_exact_mut(points.width).enumerate() {
            add_scaled(simd, row, -sum(simd, negated.row(point)), points.row(point));
            add_scaled(simd, &mut totals, 1.0, negated.row(point));
        }
        for (centre, row) in d_centres.chunks_exact_mut(centres.width).enumerate() {
            add_scaled(simd, row, -totals[centre], centres.row(centre));
        }
    }
}

impl Kernel<1> for CrossEntropy {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [logits]: [Matrix; 1], output: &mut [f32], _: bool) {
        for_rows(
            simd,
            output,
            1,
            logits.width,
            #[inline(always)]
            |row, loss| {
                let mut scaled = vec![0.0; logits.width];
                add_scaled(simd, &mut scaled, self.scale, logits.row(row));
                let own = scaled[self.classes[row] as usize];
                loss[0] = softmax(simd, &mut scaled) - own;
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<1, ()>, [d_logits]: [&mut [f32]; 1]) {
        let [logits] = pass.inputs;
        for_rows(
            simd,
            d_logits,
            logits.width,
            logits.width,
            #[inline(always)]
            |row, values| {
                add_scaled(simd, values, self.scale, logits.row(row));
                softmax(simd, values);
                values[self.classes[row] as usize] -= 1.0;
                let factor = self.scale * pass.gradient.values[row];
                for value in values {
                    *value *= factor;
                }
            },
        );
    }
}

impl Kernel<1> for LogLoss {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, _: S, [logits]: [Matrix; 1], output: &mut [f32], _: bool) {
        for (row, loss) in output.iter_mut().enumerate() {
            let errors = logits.row(row).iter().zip(self.signs(row)).map(|(logit, sign)| -sign * logit);
            *loss = errors.map(|error| error.max(0.0) + (-error.abs()).exp().ln_1p()).sum();
        }
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, _: S, pass: Pass<1, ()>, [d_logits]: [&mut [f32]; 1]) {
        let [logits] = pass.inputs;
        for (row, d_logits) in d_logits.chunks_mut(logits.width).enumerate() {
            for ((d_logit, logit), sign) in d_logits.iter_mut().zip(logits.row(row)).zip(self.signs(row)) {
                *d_logit = -sign * pass.gradient.values[row] / (1.0 + (sign * logit).exp());
            }
        }
    }
}

impl Kernel<1> for Dropout {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, _: S, [input]: [Matrix; 1], output: &mut [f32], _: bool) {
        for (index, (output, value)) in output.iter_mut().zip(input.values).enumerate() {
            *output = value * self.factor(index);
        }
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<1, ()>, [d_input]: [&mut [f32]; 1]) {
        self.forward(simd, [pass.gradient], d_input, false);
    }
}
