//! The kernel for the maximum over a path's hops.

use cubecl::prelude::*;

use super::activation::{activate, slope};
use super::buffer::{cell, launch, read, read_two};
use super::indices::Lists;
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::max_over_hops::MaxOverHops;

#[derive(Clone, Copy, Debug)]
pub(in crate::ops) struct HopsPlan {
    starts: usize,
    hops: usize,
    /// For each hop, and for each place's vector, the items that use it with the place at which they do.
    uses: [Lists; 2],
}

impl Kernel<2> for MaxOverHops {
    type Plan = HopsPlan;
    const HAS_WINNERS: bool = true;

    fn plan(&self, [hops, places]: [[usize; 2]; 2], tracked: bool, indices: &mut Indices) -> HopsPlan {
        let (items, mut uses) = (&self.items, [Lists::default(); 2]);
        if tracked {
            uses = [self.uses(hops[0], |hop, _| hop), self.uses(places[0], |_, place| place.min(places[0] - 1))]
                .map(|uses| indices.ragged(&uses));
        }
        HopsPlan { starts: indices.starts(items), hops: indices.copy(items.values()), uses }
    }

    fn forward(&self, pass: &Pass<2, HopsPlan>, shape: [usize; 2]) -> Buffer {
        let ([hops, places], plan) = (&pass.inputs, pass.plan);
        let (output, winners, indices) = (hops.fresh(shape), pass.winners().arg(), pass.indices().arg());
        launch!(best_hops(
            output,
            winners,
            hops.arg(),
            places.arg(),
            indices,
            plan.starts,
            plan.hops,
            self.activation as u32
        ));
        output
    }

    fn backward(&self, pass: &Pass<2, HopsPlan>, output: &Buffer, gradient: &Buffer) -> [Buffer; 2] {
        pass.plan.uses.map(|uses| {
            uses.sums(pass.indices(), output.width(), |sums| {
                let [winners, output, gradient, indices] =
                    [pass.winners(), output, gradient, pass.indices()].map(Buffer::arg);
                launch!(sum_wins(
                    sums,
                    winners,
                    output,
                    gradient,
                    indices,
                    uses.bounds,
                    uses.entries,
                    self.activation as u32
                ));
            })
        })
    }
}

#[cube(launch)]
fn best_hops(
    output: &mut Tensor<f32>,
    winners: &mut Tensor<u32>,
    hops: &Tensor<f32>,
    places: &Tensor<f32>,
    indices: &Tensor<u32>,
    starts: usize,
    entries: usize,
    activation: u32,
) {
    let width = output.shape(1);
    let (item, column) = cell(width);
    if item < output.shape(0) {
        let (first, end) = read_two(indices, starts + item);
        let mut best = 0.0f32;
        let mut won = 0u32;
        for place in 0..end - first {
            let hop = read(indices, entries + first + place);
            let value = hops[hop * width + column] + places[min(place, places.shape(0) - 1) * width + column];
            if place == 0 || value > best {
                best = value;
                won = place as u32;
            }
        }
        output[ABSOLUTE_POS] = activate(activation, best);
        if ABSOLUTE_POS < winners.len() {
            winners[ABSOLUTE_POS] = won;
        }
    }
}

#[cube(launch)]
fn sum_wins(
    sums: &mut Tensor<f32>,
    winners: &Tensor<u32>,
    output: &Tensor<f32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    bounds: usize,
    entries: usize,
    activation: u32,
) {
    let width = sums.shape(1);
    let (task, column) = cell(width);
    if task < sums.shape(0) {
        let (first, end) = read_two(indices, bounds + 2 * task);
        let mut sum = 0.0f32;
        for entry in first..end {
            let (item, place) = read_two(indices, entries + 2 * entry);
            let at = item * width + column;
            if read(winners, at) == place {
                sum += gradient[at] * slope(activation, output[at]);
            }
        }
        sums[ABSOLUTE_POS] = sum;
    }
}
