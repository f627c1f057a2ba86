//! Kernels for softmax-weighted sums over ragged bags.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::indices::Lists;
use super::team::{TEAM, team_max, team_sum};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::attention::{AttentionWeights, Groups, WeightedSums};

/// Where the bags lie among the indices. Its three products are one another's gradients.
#[derive(Clone, Copy, Debug)]
pub(in crate::ops) struct Bags {
    items: Lists,
    owners: usize,
}

impl Bags {
    fn new(groups: &Groups, indices: &mut Indices) -> Self {
        let items = indices.lists((0..groups.bags()).map(|bag| groups.items(bag)));
        Self { items, owners: indices.push(groups.owners()) }
    }

    /// Each item times its bag's vector for each group: `[items, groups]`.
    fn dots(&self, indices: &Buffer, items: &Buffer, vectors: &Buffer) -> Buffer {
        let dots = items.fresh([items.rows(), vectors.width() / items.width()]);
        launch!(dot_with_bags(dots, items.arg(), vectors.arg(), indices.arg(), self.owners), dots.cells() * TEAM);
        dots
    }

    /// Each bag's weighted sum of items for each group: `[bags, groups * width]`.
    fn sums(&self, indices: &Buffer, items: &Buffer, weights: &Buffer) -> Buffer {
        self.items.sums(indices, weights.width() * items.width(), |sums| {
            launch!(sum_items(sums, items.arg(), weights.arg(), indices.arg(), self.items.bounds));
        })
    }

    /// Each item's weighted sum of its bag's vectors: `[items, width]`.
    fn spread(&self, indices: &Buffer, vectors: &Buffer, weights: &Buffer) -> Buffer {
        let items = vectors.fresh([weights.rows(), vectors.width() / weights.width()]);
        launch!(spread_to_items(items, vectors.arg(), weights.arg(), indices.arg(), self.owners));
        items
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::ops) struct SoftmaxPlan {
    bags: Bags,
    starts: usize,
    members: usize,
}

impl Kernel<2> for AttentionWeights {
    type Plan = SoftmaxPlan;

    fn plan(&self, _: [[usize; 2]; 2], _: bool, indices: &mut Indices) -> SoftmaxPlan {
        let (starts, members) = (indices.push(self.0.starts.iter().copied()), indices.copy(&self.0.members));
        SoftmaxPlan { bags: Bags::new(&self.0, indices), starts, members }
    }

    fn forward(&self, pass: &Pass<2, SoftmaxPlan>, shape: [usize; 2]) -> Buffer {
        let ([keys, queries], plan, indices) = (&pass.inputs, pass.plan, pass.indices());
        let (scores, weights, bags) = (plan.bags.dots(indices, keys, queries), keys.fresh(shape), self.0.bags());
        launch!(softmax(weights, scores.arg(), indices.arg(), plan.starts, plan.members, bags), bags * shape[1] * TEAM);
        weights
    }

    fn backward(&self, pass: &Pass<2, SoftmaxPlan>, weights: &Buffer, gradient: &Buffer) -> [Buffer; 2] {
        let ([keys, queries], plan, indices) = (&pass.inputs, pass.plan, pass.indices());
        let (d_scores, bags) = (keys.fresh([keys.rows(), 1]), self.0.bags());
        launch!(
            score_gradients(d_scores, weights.arg(), gradient.arg(), indices.arg(), plan.starts, bags),
            bags * TEAM
        );
        [plan.bags.spread(indices, queries, &d_scores), plan.bags.sums(indices, keys, &d_scores)]
    }
}

impl Kernel<2> for WeightedSums {
    type Plan = Bags;

    fn plan(&self, _: [[usize; 2]; 2], _: bool, indices: &mut Indices) -> Bags {
        Bags::new(&self.0, indices)
    }

    fn forward(&self, pass: &Pass<2, Bags>, _: [usize; 2]) -> Buffer {
        pass.plan.sums(pass.indices(), &pass.inputs[0], &pass.inputs[1])
    }

    fn backward(&self, pass: &Pass<2, Bags>, _: &Buffer, gradient: &Buffer) -> [Buffer; 2] {
        let ([values, weights], indices) = (&pass.inputs, pass.indices());
        [pass.plan.spread(indices, gradient, weights), pass.plan.dots(indices, values, gradient)]
    }
}

#[cube(launch)]
fn dot_with_bags(
    dots: &mut Tensor<f32>,
    items: &Tensor<f32>,
    vectors: &Tensor<f32>,
    indices: &Tensor<u32>,
    owners: usize,
) {
    let (dot, lane) = cell(TEAM);
    let (groups, width) = (dots.shape(1), items.shape(1));
    let item = dot / groups;
    let mut own = 0.0f32;
    if item < items.shape(0) {
        let vector = read(indices, owners + item) * groups + dot % groups;
        for column in range_stepped(lane, width, TEAM) {
            own += items[item * width + column] * vectors[vector * width + column];
        }
    }
    let sum = team_sum(own);
    if item < items.shape(0) && lane == 0 {
        dots[dot] = sum;
    }
}

#[cube(launch)]
fn sum_items(sums: &mut Tensor<f32>, items: &Tensor<f32>, weights: &Tensor<f32>, indices: &Tensor<u32>, bounds: usize) {
    let (task, column) = cell(sums.shape(1));
    if task < sums.shape(0) {
        let (groups, width) = (weights.shape(1), items.shape(1));
        let (first, end) = read_two(indices, bounds + 2 * task);
        let mut sum = 0.0f32;
        for item in first..end {
            sum += weights[item * groups + column / width] * items[item * width + column % width];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

#[cube(launch)]
fn spread_to_items(
    items: &mut Tensor<f32>,
    vectors: &Tensor<f32>,
    weights: &Tensor<f32>,
    indices: &Tensor<u32>,
    owners: usize,
) {
    let (groups, width) = (weights.shape(1), items.shape(1));
    let (item, column) = cell(width);
    if item < items.shape(0) {
        let bag = read(indices, owners + item);
        let mut sum = 0.0f32;
        for group in 0..groups {
            sum += weights[item * groups + group] * vectors[(bag * groups + group) * width + column];
        }
        items[ABSOLUTE_POS] = sum;
    }
}

/// A bag's first item and the one past its last. A bag past the last is empty.
#[cube]
fn items_of(indices: &Tensor<u32>, starts: usize, bag: usize, bags: usize) -> (usize, usize) {
    (read(indices, starts + min(bag, bags)), read(indices, starts + min(bag + 1, bags)))
}

/// A team takes one group of one bag.
#[cube(launch)]
fn softmax(
    weights: &mut Tensor<f32>,
    scores: &Tensor<f32>,
    indices: &Tensor<u32>,
    starts: usize,
    members: usize,
    bags: usize,
) {
    let (team, lane) = cell(TEAM);
    let groups = weights.shape(1);
    let (group, bit) = (team % groups, 1u32 << (team % groups) as u32);
    let (first, end) = items_of(indices, starts, team / groups, bags);
    let mut own_peak = f32::min_value();
    for item in range_stepped(first + lane, end, TEAM) {
        if (indices[members + item] & bit) != 0 {
            own_peak = max(own_peak, scores[item]);
        }
    }
    let peak = team_max(own_peak);
    let mut own_total = 0.0f32;
    for item in range_stepped(first + lane, end, TEAM) {
        let power = select((indices[members + item] & bit) != 0, f32::exp(scores[item] - peak), 0.0f32);
        weights[item * groups + group] = power;
        own_total += power;
    }
    // The peak adds one, so only an empty group has less.
    let total = max(team_sum(own_total), 1.0f32);
    for item in range_stepped(first + lane, end, TEAM) {
        weights[item * groups + group] /= total;
    }
}

/// A team takes one bag.
#[cube(launch)]
fn score_gradients(
    d_scores: &mut Tensor<f32>,
    weights: &Tensor<f32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    starts: usize,
    bags: usize,
) {
    let (bag, lane) = cell(TEAM);
    let groups = weights.shape(1);
    let (first, end) = items_of(indices, starts, bag, bags);
    for group in 0..groups {
        let mut own = 0.0f32;
        for item in range_stepped(first + lane, end, TEAM) {
            own += weights[item * groups + group] * gradient[item * groups + group];
        }
        let mean = team_sum(own);
        for item in range_stepped(first + lane, end, TEAM) {
            let earlier = select(group > 0, d_scores[item], 0.0f32);
            d_scores[item] = earlier + weights[item * groups + group] * (gradient[item * groups + group] - mean);
        }
    }
}
