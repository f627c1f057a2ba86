//! Kernels that read and update the rows of a table.

use burn::prelude::*;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::vector::{add_scaled, for_each, load, rows_per_task, store};
use super::{Host, Matrix, arch};
use crate::data::Ragged;
use crate::ops::{Gradient, Rule, floats, matrix};

/// The stretches into which a table is cut, each for one task to update.
const STRETCHES: usize = 64;

pub fn gather_rows(table: &Tensor<2>, rows: &[u32]) -> Tensor<2> {
    let host = Host::new(table);
    let source = host.matrix();
    let (mut values, task) = (vec![0.0; rows.len() * source.width], rows_per_task(source.width));
    values.par_chunks_mut(task * source.width).zip(rows.par_chunks(task)).for_each(|(values, rows)| {
        values
            .chunks_exact_mut(source.width)
            .zip(rows)
            .for_each(|(values, &row)| values.copy_from_slice(source.row(row as usize)));
    });
    matrix(values, [rows.len(), source.width], &table.device())
}

pub fn update(
    values: Tensor<2>,
    moments: Option<[Tensor<2>; 2]>,
    gradient: &Gradient,
    rule: Rule,
) -> (Tensor<2>, Option<[Tensor<2>; 2]>) {
    let (shape, device) = (values.dims(), values.device());
    let (mut values, mut moments) = (floats(values), moments.map(|both| both.map(floats)));
    let target = Target {
        values: &mut values,
        moments: moments.as_mut().map(|both| both.each_mut().map(|moment| &mut moment[..])),
    };
    arch().dispatch(Update { target, width: shape[1], gradient, rule });
    (matrix(values, shape, &device), moments.map(|both| both.map(|moment| matrix(moment, shape, &device))))
}

/// Some of a parameter's values, with their moments.
struct Target<'a> {
    values: &'a mut [f32],
    moments: Option<[&'a mut [f32]; 2]>,
}

impl Target<'_> {
    fn chunks(&mut self, size: usize) -> Vec<Target<'_>> {
        let mut moments =
            self.moments.as_mut().map(|[mean, square]| mean.chunks_mut(size).zip(square.chunks_mut(size)));
        let chunk = |values| Target { values, moments: moments.as_mut().and_then(Iterator::next).map(Into::into) };
        self.values.chunks_mut(size).map(chunk).collect()
    }

    /// Applies `rule` to as many values from `start` on as `gradient` has.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, start: usize, gradient: &[f32], rule: Rule) {
        let (range, [beta1, beta2]) = (start..start + gradient.len(), Rule::BETAS);
        let values = &mut self.values[range.clone()];
        for at in (0..gradient.len()).step_by(S::F32_LANES) {
            let mut direction = load(simd, gradient, at as isize);
            if let Some([mean, square]) = &mut self.moments {
                let mean = blend(simd, &mut mean[range.clone()], at, beta1, direction);
                let square = blend(simd, &mut square[range.clone()], at, beta2, simd.mul_f32s(direction, direction));
                direction = simd.div_f32s(mean, simd.add_f32s(simd.sqrt_f32s(square), simd.splat_f32s(Rule::EPSILON)));
            }
            let kept = simd.mul_f32s(load(simd, values, at as isize), simd.splat_f32s(rule.keep));
            store(simd, values, at, simd.mul_add_e_f32s(direction, simd.splat_f32s(-rule.rate), kept));
        }
    }
}

/// Moves a running mean towards `new`. One that has all but vanished becomes zero, since subnormal numbers are slow.
#[inline(always)]
fn blend<S: Simd>(simd: S, running: &mut [f32], at: usize, beta: f32, new: S::f32s) -> S::f32s {
    let old = simd.mul_f32s(load(simd, running, at as isize), simd.splat_f32s(beta));
    let mean = simd.mul_add_e_f32s(new, simd.splat_f32s(1.0 - beta), old);
    let mean =
        simd.select_f32s(simd.less_than_f32s(simd.abs_f32s(mean), simd.splat_f32s(1e-30)), simd.splat_f32s(0.0), mean);
    store(simd, running, at, mean);
    mean
}

struct Update<'a> {
    target: Target<'a>,
    width: usize,
    gradient: &'a Gradient,
    rule: Rule,
}

impl WithSimd for Update<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut target, width, gradient, rule } = self;
        let lookups = match gradient {
            Gradient::Rows(lookups) => lookups,
            Gradient::Dense(gradient) => {
                let (host, size) = (Host::new(gradient), 2 * rows_per_task(1));
                return for_each(
                    simd,
                    target.chunks(size).into_par_iter().zip(host.matrix().values.par_chunks(size)),
                    #[inline(always)]
                    |(mut target, gradient)| target.step(simd, 0, gradient, rule),
                );
            }
        };
        let hosts: Vec<Host> = lookups.iter().map(|(_, gradient)| Host::new(gradient)).collect();
        let gradients: Vec<Matrix> = hosts.iter().map(Host::matrix).collect();
        let rows = (target.values.len() / width).div_ceil(STRETCHES).next_power_of_two();
        let entries = (0u32..).zip(lookups).flat_map(|(lookup, (ids, _))| {
            (0u32..).zip(ids).map(move |(at, &row)| (row as usize >> rows.ilog2(), [row, lookup, at]))
        });
        let entries = Ragged::grouped(STRETCHES, entries);
        for_each(
            simd,
            target.chunks(rows * width).into_par_iter().enumerate(),
            #[inline(always)]
            |(stretch, mut target)| {
                let mut order: Vec<u64> =
                    (0..).zip(&entries[stretch]).map(|(at, entry)| u64::from(entry[0]) << 32 | at).collect();
                order.sort_unstable();
                let gradient = |key: u64| {
                    let [_, lookup, at] = entries[stretch][key as u32 as usize];
                    gradients[lookup as usize].row(at as usize)
                };
                let mut sum = vec![0.0; width];
                for uses in order.chunk_by(|a, b| a >> 32 == b >> 32) {
                    let mut total = gradient(uses[0]);
                    if uses.len() > 1 {
                        sum.copy_from_slice(total);
                        for &key in &uses[1..] {
                            add_scaled(simd, &mut sum, 1.0, gradient(key));
                        }
                        total = &sum;
                    }
                    target.step(simd, ((uses[0] >> 32) as usize - stretch * rows) * width, total, rule);
                }
            },
        );
    }
}
