//! Vectorised steps that kernels are made of, and the loops that share them among threads.
//!
//! Code is compiled for an instruction set only where it is inlined into `Simd::vectorize`, which is
//! why everything here, and every closure passed in, is `#[inline(always)]`.

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::ops::Activation;

/// Roughly how many values a task should touch to be worth handing to another thread.
const TASK_VALUES: usize = 1 << 14;

/// Vectors that start on a cache line. pulp's own need not, and a load across two lines costs twice as much.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Aligned<T>(pub T);

/// The number of rows of `width` values that make one task.
pub fn rows_per_task(width: usize) -> usize {
    TASK_VALUES.div_ceil(width.max(1))
}

/// `work(input)`, compiled for `simd`. A closure handed to `vectorize` itself is called through a shim that may not be inlined.
#[inline(always)]
fn vectorized<S: Simd, T, U>(simd: S, work: &impl Fn(T) -> U, input: T) -> U {
    struct Call<'a, F, T>(&'a F, T);
    impl<F: Fn(T) -> U, T, U> WithSimd for Call<'_, F, T> {
        type Output = U;

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> U {
            (*self.0)(self.1)
        }
    }
    simd.vectorize(Call(work, input))
}

/// Calls `work` on each of `tasks`, in parallel.
#[inline(always)]
pub fn for_each<S: Simd, T: Send>(simd: S, tasks: impl ParallelIterator<Item = T>, work: impl Fn(T) + Sync) {
    tasks.for_each(|task| vectorized(simd, &work, task));
}

/// The results of `work` for each of `0..count`, computed in parallel.
#[inline(always)]
pub fn map<S: Simd, T: Send>(simd: S, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    (0..count).into_par_iter().with_max_len(1).map(|index| vectorized(simd, &work, index)).collect()
}

/// Calls `work` with the index and the values of each row of `values`, in parallel. `cost` is about how many values a row touches.
#[inline(always)]
pub fn for_rows<S: Simd, T: Send>(
    simd: S,
    values: &mut [T],
    width: usize,
    cost: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let rows = rows_per_task(cost);
    for_each(
        simd,
        values.par_chunks_mut(rows * width).enumerate(),
        #[inline(always)]
        |(task, values)| {
            for (row, values) in values.chunks_exact_mut(width).enumerate() {
                work(task * rows + row, values);
            }
        },
    );
}

/// The vector of `values` from `start` on; lanes outside `values` are zero.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], start: isize) -> S::f32s {
    if start >= 0 {
        let rest = values.get(start as usize..).unwrap_or_default();
        return match S::as_simd_f32s(rest).0 {
            [first, ..] => *first,
            [] => simd.partial_load_f32s(rest),
        };
    }
    let mut vector = [simd.splat_f32s(0.0)];
    let lanes = bytemuck::cast_slice_mut::<_, f32>(&mut vector).iter_mut().skip(start.unsigned_abs());
    lanes.zip(values).for_each(|(lane, value)| *lane = *value);
    vector[0]
}

/// Writes as many lanes of `vector` as `values` has room for from `start` on.
#[inline(always)]
pub fn store<S: Simd>(simd: S, values: &mut [f32], start: usize, vector: S::f32s) {
    match S::as_mut_simd_f32s(values.get_mut(start..).unwrap_or_default()) {
        ([first, ..], _) => *first = vector,
        (_, rest) => simd.partial_store_f32s(rest, vector),
    }
}

/// A vector's lanes.
#[inline(always)]
pub fn lanes<V: bytemuck::Pod, T: bytemuck::Pod>(vector: &V) -> &[T] {
    bytemuck::cast_slice(std::slice::from_ref(vector))
}

/// `sums += factor * values`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sums: &mut [f32], factor: f32, values: &[f32]) {
    let ((sums, sums_rest), (values, rest)) = (S::as_mut_simd_f32s(sums), S::as_simd_f32s(values));
    let factor = simd.splat_f32s(factor);
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = simd.mul_add_e_f32s(factor, *value, *sum);
    }
    if !rest.is_empty() {
        let sum = simd.mul_add_e_f32s(factor, simd.partial_load_f32s(rest), simd.partial_load_f32s(sums_rest));
        simd.partial_store_f32s(sums_rest, sum);
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (S::as_simd_f32s(a), S::as_simd_f32s(b));
    let mut sum = simd.mul_f32s(simd.partial_load_f32s(a_rest), simd.partial_load_f32s(b_rest));
    for (a, b) in a.iter().zip(b) {
        sum = simd.mul_add_e_f32s(*a, *b, sum);
    }
    simd.reduce_sum_f32s(sum)
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f32]) -> f32 {
    let (values, rest) = S::as_simd_f32s(values);
    let mut sum = simd.partial_load_f32s(rest);
    for value in values {
        sum = simd.add_f32s(sum, *value);
    }
    simd.reduce_sum_f32s(sum)
}

/// Replaces `values` by their softmax, and returns the log of the sum of their exponentials.
#[inline(always)]
pub fn softmax<S: Simd>(simd: S, values: &mut [f32]) -> f32 {
    let (vectors, rest) = S::as_simd_f32s(values);
    let mut peaks = simd.splat_f32s(rest.iter().copied().fold(f32::NEG_INFINITY, f32::max));
    for vector in vectors {
        peaks = simd.max_f32s(peaks, *vector);
    }
    let peak = simd.reduce_max_f32s(peaks);
    for value in values.iter_mut() {
        *value = exp(*value - peak);
    }
    let total = sum(simd, values);
    for value in values.iter_mut() {
        *value *= 1.0 / total;
    }
    peak + total.ln()
}

/// `e^x` to a few units in the last place, with no branch or call, so that loops over it vectorise.
/// It stops at `e^-60`, which keeps products with it clear of slow subnormal numbers.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this leaves a float's nearest integer in its low bits.
    const ROUND: f32 = 12_582_912.0;
    /// `ln 2`, split so that the first part times a small integer is exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let x = x.clamp(-60.0, 60.0);
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let power = shifted - ROUND;
    let r = x - power * LN_2[0] - power * LN_2[1];
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

impl Activation {
    #[inline(always)]
    pub(super) fn apply(self, values: &mut [f32]) {
        match self {
            Self::Tanh => {
                for value in values {
                    *value = 1.0 - 2.0 / (exp(2.0 * *value) + 1.0);
                }
            }
            Self::Relu => {
                for value in values {
                    *value = if *value < 0.0 { 0.0 } else { *value };
                }
            }
            Self::Identity => {}
        }
    }

    /// The gradient before the activation, from the one after it and the activation's output.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(self, simd: S, gradient: S::f32s, output: S::f32s) -> S::f32s {
        let zero = simd.splat_f32s(0.0);
        match self {
            Self::Tanh => simd.mul_f32s(gradient, simd.negate_mul_add_e_f32s(output, output, simd.splat_f32s(1.0))),
            Self::Relu => simd.select_f32s(simd.greater_than_f32s(output, zero), gradient, zero),
            Self::Identity => gradient,
        }
    }
}
