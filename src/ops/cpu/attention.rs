//! Kernels for softmax-weighted sums over ragged bags.

use pulp::Simd;
use rayon::prelude::*;

use super::vector::{add_scaled, dot, for_each, for_rows, softmax};
use super::{Kernel, Matrix, Pass};
use crate::ops::attention::{AttentionWeights, Groups, WeightedSums};

/// Bags that one task takes at least.
const BAGS_PER_TASK: usize = 16;

/// Cuts a matrix with a row for each item into a stretch for each bag.
fn by_bag<'a>(
    groups: &Groups,
    mut values: &'a mut [f32],
) -> impl IndexedParallelIterator<Item = &'a mut [f32]> + use<'a> {
    let width = values.len() / groups.members.len();
    let stretches =
        (0..groups.bags()).map(|bag| values.split_off_mut(..groups.items(bag).len() * width).unwrap_or_default());
    stretches.collect::<Vec<_>>().into_par_iter().with_min_len(BAGS_PER_TASK)
}

impl Kernel<2> for AttentionWeights {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [keys, queries]: [Matrix; 2], output: &mut [f32], _: bool) {
        let groups = &self.0;
        for_each(
            simd,
            by_bag(groups, output).enumerate(),
            #[inline(always)]
            |(bag, weights)| {
                let items = groups.items(bag);
                let (mut scores, mut chosen) = (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
                for item in items.clone() {
                    scores.push(dot(simd, keys.row(item), queries.row(bag)));
                }
                for group in 0..groups.count {
                    let members = (0..items.len()).filter(|at| groups.has(group, items.start + at));
                    chosen.clear();
                    chosen.extend(members.clone().map(|at| scores[at]));
                    softmax(simd, &mut chosen);
                    members.zip(&chosen).for_each(|(at, &weight)| weights[at * groups.count + group] = weight);
                }
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<2, ()>, [d_keys, d_queries]: [&mut [f32]; 2]) {
        let (groups, [keys, queries]) = (&self.0, pass.inputs);
        for_each(
            simd,
            by_bag(groups, d_keys).zip(d_queries.par_chunks_mut(keys.width)).enumerate(),
            #[inline(always)]
            |(bag, (d_keys, d_query))| {
                let terms = |item| pass.output.row(item).iter().zip(pass.gradient.row(item));
                let mut means = [0.0; 32];
                for item in groups.items(bag) {
                    means.iter_mut().zip(terms(item)).for_each(|(mean, (weight, gradient))| *mean += weight * gradient);
                }
                for (item, d_key) in groups.items(bag).zip(d_keys.chunks_exact_mut(keys.width)) {
                    let d_score =
                        terms(item).zip(&means).map(|((weight, gradient), mean)| weight * (gradient - mean)).sum();
                    add_scaled(simd, d_key, d_score, queries.row(bag));
                    add_scaled(simd, d_query, d_score, keys.row(item));
                }
            },
        );
    }
}

impl Kernel<2> for WeightedSums {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, [values, weights]: [Matrix; 2], output: &mut [f32], _: bool) {
        for_rows(
            simd,
            output,
            weights.width * values.width,
            values.values.len() / self.0.bags() / 4,
            #[inline(always)]
            |bag, sums| {
                for item in self.0.items(bag) {
                    for (sums, &weight) in sums.chunks_exact_mut(values.width).zip(weights.row(item)) {
                        if weight != 0.0 {
                            add_scaled(simd, sums, weight, values.row(item));
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<2, ()>, [d_values, d_weights]: [&mut [f32]; 2]) {
        let (groups, [values, weights]) = (&self.0, pass.inputs);
        for_each(
            simd,
            by_bag(groups, d_values).zip(by_bag(groups, d_weights)).enumerate(),
            #[inline(always)]
            |(bag, (d_values, d_weights))| {
                let rows = d_values.chunks_exact_mut(values.width).zip(d_weights.chunks_exact_mut(weights.width));
                for (item, (d_value, d_weights)) in groups.items(bag).zip(rows) {
                    for (group, gradient) in pass.gradient.row(bag).chunks_exact(values.width).enumerate() {
                        d_weights[group] = dot(simd, gradient, values.row(item));
                        add_scaled(simd, d_value, weights.row(item)[group], gradient);
                    }
                }
            },
        );
    }
}
