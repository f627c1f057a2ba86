//! A path's vector from its hops' vectors.

use std::sync::Arc;

use burn::prelude::*;

use super::Activation;
use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::{indices, plain_maxima};
use crate::data::Ragged;

/// For each item, the activation of the element-wise maximum over its hops of `hop + place`.
///
/// A hop past the last place takes that place's vector.
///
/// # Shapes
/// - hops: `[hops, width]`
/// - places: `[places, width]`
/// - items: for each item, one or more rows of `hops`
/// - output: `[items, width]`
pub fn max_over_hops(
    hops: Tensor<2>,
    places: Tensor<2>,
    items: &Arc<Ragged<u32>>,
    activation: Activation,
) -> Tensor<2> {
    apply(MaxOverHops { items: items.clone(), activation }, [hops, places])
}

#[derive(Clone, Debug)]
pub(super) struct MaxOverHops {
    pub items: Arc<Ragged<u32>>,
    pub activation: Activation,
}

impl MaxOverHops {
    /// Every item and place, in `rows` rows by what `row` makes of the hop there and the place.
    pub fn uses(&self, rows: usize, row: impl Fn(usize, usize) -> usize + Copy) -> Ragged<[u32; 2]> {
        let uses = (0u32..).zip(self.items.iter()).flat_map(|(item, hops)| {
            (0u32..).zip(hops).map(move |(place, &hop)| (row(hop as usize, place as usize), [item, place]))
        });
        Ragged::grouped(rows, uses)
    }
}

impl Operation<2> for MaxOverHops {
    const KERNELS: &[Launcher<Self, 2>] = &[on_cpu, on_gpu];

    fn shape(&self, [hops, places]: [[usize; 2]; 2]) -> [usize; 2] {
        assert_eq!(hops[1], places[1], "the widths of hops and places");
        assert!(self.items.iter().all(|item| !item.is_empty()), "an item has no hop");
        [self.items.len(), hops[1]]
    }

    fn plain(&self, [hops, places]: [Tensor<2>; 2]) -> Tensor<2> {
        let (device, last) = (hops.device(), places.dims()[0] - 1);
        let rows = indices(self.items.values().iter().map(|&hop| hop as usize), &device);
        let at = indices(self.items.iter().flat_map(|item| (0..item.len()).map(|place| place.min(last))), &device);
        let ranges: Vec<_> = (0..self.items.len()).map(|item| self.items.range(item)).collect();
        self.activation.plain(plain_maxima(hops.select(0, rows) + places.select(0, at), &ranges))
    }
}
