//! Softmax-weighted sums over ragged bags.

use std::ops::Range;
use std::sync::Arc;

use burn::prelude::*;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::{indices, matrix, plain_maxima, plain_sums};

/// Items in consecutive bags, and the groups within each bag that attention runs over.
#[derive(Clone, Debug)]
pub struct Groups {
    /// Where each bag's items start, then where the last one's end.
    pub(super) starts: Arc<[usize]>,
    /// For each item, a bit for each group that it is in.
    pub(super) members: Arc<[u32]>,
    pub(super) count: usize,
}

impl Groups {
    /// One group in each bag, of all its items. `sizes` has each bag's number of items.
    pub fn whole(sizes: &[usize]) -> Self {
        Self::new(sizes, 1, vec![1; sizes.iter().sum()])
    }

    /// `count` groups in each bag, at most 32. Item `i` is in group `g` if bit `g` of `members[i]` is set.
    ///
    /// # Panics
    /// If `sizes` does not add up to the length of `members`, or `count` is out of range.
    pub fn new(sizes: &[usize], count: usize, members: Vec<u32>) -> Self {
        let ends = sizes.iter().scan(0, |end, size| {
            *end += size;
            Some(*end)
        });
        let starts: Arc<[usize]> = std::iter::once(0).chain(ends).collect();
        assert!(
            starts[sizes.len()] == members.len() && (1..=32).contains(&count),
            "{count} groups of {} items",
            members.len()
        );
        Self { starts, members: members.into(), count }
    }

    pub(super) fn bags(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn items(&self, bag: usize) -> Range<usize> {
        self.starts[bag]..self.starts[bag + 1]
    }

    #[inline]
    pub(super) fn has(&self, group: usize, item: usize) -> bool {
        self.members[item] >> group & 1 == 1
    }

    /// Each item's bag.
    pub(super) fn owners(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.bags()).flat_map(|bag| self.items(bag).map(move |_| bag))
    }
}

/// The softmax, within each group of each bag, of every item's key times its bag's query; zero outside a group.
///
/// For scores of your own, pass them as keys of width one, with queries of ones.
///
/// # Shapes
/// - keys: `[items, width]`
/// - queries: `[bags, width]`
/// - output: `[items, groups]`
pub fn attention_weights(keys: Tensor<2>, queries: Tensor<2>, groups: &Groups) -> Tensor<2> {
    apply(AttentionWeights(groups.clone()), [keys, queries])
}

/// For each bag, the weighted sum of its items under each group's weights, side by side; zero for an empty bag.
///
/// # Shapes
/// - values: `[items, width]`
/// - weights: `[items, groups]`
/// - output: `[bags, groups * width]`
pub fn weighted_sums(values: Tensor<2>, weights: Tensor<2>, groups: &Groups) -> Tensor<2> {
    apply(WeightedSums(groups.clone()), [values, weights])
}

#[derive(Clone, Debug)]
pub(super) struct AttentionWeights(pub Groups);

impl Operation<2> for AttentionWeights {
    const KERNELS: &[Launcher<Self, 2>] = &[on_cpu, on_gpu];

    fn shape(&self, [keys, queries]: [[usize; 2]; 2]) -> [usize; 2] {
        assert!(
            keys[0] == self.0.members.len() && queries == [self.0.bags(), keys[1]],
            "keys {keys:?}, queries {queries:?}"
        );
        [keys[0], self.0.count]
    }

    fn plain(&self, [keys, queries]: [Tensor<2>; 2]) -> Tensor<2> {
        let (groups, device, items) = (&self.0, keys.device(), keys.dims()[0]);
        let owners = indices(groups.owners(), &device);
        let inside = (0..items).flat_map(|item| (0..groups.count).map(move |group| f32::from(groups.has(group, item))));
        let inside = matrix(inside.collect(), [items, groups.count], &device);
        let scores =
            (keys * queries.select(0, owners.clone())).sum_dim(1) * inside.clone() + (inside.clone() - 1.0) * 1e30;
        let ranges =
            (0..groups.bags()).map(|bag| Some(groups.items(bag)).filter(|range| !range.is_empty()).unwrap_or(0..1));
        let peaks = plain_maxima(scores.clone().detach(), &ranges.collect::<Vec<_>>());
        let powers = (scores - peaks.select(0, owners.clone())).exp();
        powers.clone() * inside / plain_sums(powers, groups.owners(), groups.bags()).select(0, owners)
    }
}

#[derive(Clone, Debug)]
pub(super) struct WeightedSums(pub Groups);

impl Operation<2> for WeightedSums {
    const KERNELS: &[Launcher<Self, 2>] = &[on_cpu, on_gpu];

    fn shape(&self, [values, weights]: [[usize; 2]; 2]) -> [usize; 2] {
        assert!(values[0] == self.0.members.len() && weights[0] == values[0], "values {values:?}, weights {weights:?}");
        [self.0.bags(), weights[1] * values[1]]
    }

    fn plain(&self, [values, weights]: [Tensor<2>; 2]) -> Tensor<2> {
        let weighted = (0..weights.dims()[1]).map(|group| values.clone() * weights.clone().narrow(1, group, 1));
        plain_sums(Tensor::cat(weighted.collect(), 1), self.0.owners(), self.0.bags())
    }
}
