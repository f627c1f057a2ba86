//! Sums that many units add to, in any order, with the same result.
//!
//! Each is a 64-bit fixed-point number in two words, added to by integer atomics, which every adapter has.
//! The point is placed from the largest gradient, so that no sum can overflow. Unlike a gather, this needs
//! no index from each word or feature to its uses, and so no upload that grows with the tokens.

use cubecl::prelude::*;

use super::Buffer;
use super::buffer::launch;

/// What the high word of the largest possible sum is scaled to, and what a unit of it is in the low word.
const HIGH: f32 = (1u32 << 30) as f32;
const LOW: f32 = (1u64 << 32) as f32;
/// The least that counts as the largest gradient, since the terms are divided by that.
const FLOOR: u32 = 1e-30f32.to_bits();
/// The units that look for the largest gradient.
const SEARCHERS: usize = 1 << 15;

/// A matrix of sums, as a kernel adds to it.
#[derive(CubeLaunch, CubeType)]
pub(super) struct Totals {
    high: OwnedTensor<Atomic<u32>>,
    low: OwnedTensor<Atomic<u32>>,
    /// The bits of the largest gradient's magnitude.
    peak: OwnedTensor<u32>,
    scale: f32,
}

#[cube]
impl Totals {
    pub fn add(&mut self, at: usize, term: f32) {
        let size = f32::abs(term) / f32::reinterpret(self.peak[0]) * self.scale;
        let high = u32::cast_from(size);
        let words = negated_if(term < 0.0f32, high, u32::cast_from((size - f32::cast_from(high)) * LOW));
        let before = self.low[at].fetch_add(words.1);
        let carries = words.1 > !before;
        let high = words.0 + u32::cast_from(carries);
        if high != 0 {
            self.high[at].fetch_add(high);
        }
    }
}

/// A matrix of the sums that `fill` adds terms to. Each term is an element of `gradient` times a factor, and
/// the magnitudes of one sum's factors add up to no more than `weight`.
pub(super) fn totals(shape: [usize; 2], gradient: &Buffer, weight: f32, fill: impl FnOnce(TotalsLaunch)) -> Buffer {
    let ([high, low, peak], scale) =
        ([shape, shape, [1, 1]].map(|shape| gradient.fresh(shape)), HIGH / weight.max(1.0));
    launch!(clear(high, low.arg(), peak.arg()));
    launch!(find_peak(peak, gradient.arg()), SEARCHERS.min(gradient.cells()));
    fill(TotalsLaunch::new(high.arg(), low.arg(), peak.arg(), scale));
    launch!(to_floats(high, low.arg(), peak.arg(), scale));
    high
}

/// The high and low words of a number, or of its negative.
#[cube]
fn negated_if(negative: bool, high: u32, low: u32) -> (u32, u32) {
    (select(negative, !high + u32::cast_from(low == 0), high), select(negative, !low + 1, low))
}

#[cube(launch)]
fn clear(high: &mut Tensor<u32>, low: &mut Tensor<u32>, peak: &mut Tensor<u32>) {
    if ABSOLUTE_POS < high.len() {
        high[ABSOLUTE_POS] = 0;
        low[ABSOLUTE_POS] = 0;
    }
    if ABSOLUTE_POS == 0 {
        peak[0] = FLOOR;
    }
}

/// Magnitudes are ordered as their bits are, with NaN last, so that it spreads to every sum.
#[cube(launch)]
fn find_peak(peak: &mut Tensor<Atomic<u32>>, gradient: &Tensor<u32>) {
    let mut own = 0u32;
    for at in range_stepped(ABSOLUTE_POS, gradient.len(), SEARCHERS) {
        own = max(own, gradient[at] & 0x7fff_ffffu32);
    }
    if own > peak[0].load() {
        peak[0].fetch_max(own);
    }
}

#[cube(launch)]
fn to_floats(high: &mut Tensor<u32>, low: &Tensor<u32>, peak: &Tensor<f32>, scale: f32) {
    if ABSOLUTE_POS < high.len() {
        let negative = high[ABSOLUTE_POS] >> 31 == 1;
        let words = negated_if(negative, high[ABSOLUTE_POS], low[ABSOLUTE_POS]);
        let size = (f32::cast_from(words.0) + f32::cast_from(words.1) / LOW) / scale * peak[0];
        high[ABSOLUTE_POS] = u32::reinterpret(select(negative, -size, size));
    }
}
