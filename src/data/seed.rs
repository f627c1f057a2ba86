//! Randomness as a function of a seed and of what it is for.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A source of randomness with no hidden state.
///
/// Each use derives its own seed from labels such as the step or the pair, so no result depends on
/// the order in which threads ask, and a checkpoint needs no generator state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed for the `index`-th use of this one.
    #[must_use]
    #[inline]
    pub fn at(self, index: u64) -> Self {
        // The SplitMix64 sequence.
        let mut bits = self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ bits >> 31)
    }

    /// The seed for the use called `label`.
    #[must_use]
    pub fn named(self, label: &str) -> Self {
        Self(xxh3_64_with_seed(label.as_bytes(), self.0))
    }

    /// The seed for two entities, whichever comes first.
    #[must_use]
    pub fn unordered(self, a: &str, b: &str) -> Self {
        self.named(a.min(b)).named(a.max(b))
    }

    /// A generator that starts from this seed.
    pub(crate) fn rng(self) -> impl rand::Rng + Send {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }

    /// Advances and draws a number below `bound`. Saved models rely on these draws to find the same
    /// paths again, so they do not go through `rand`, whose sampling may change between versions.
    #[inline]
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        *self = self.at(0);
        ((u128::from(self.0) * bound as u128) >> 64) as usize
    }

    /// Keeps at most `limit` of `items`, chosen and ordered at random.
    pub(crate) fn keep<T>(&mut self, items: &mut Vec<T>, limit: usize) {
        let count = items.len();
        (0..limit.min(count)).for_each(|index| items.swap(index, index + self.below(count - index)));
        items.truncate(limit);
    }

    /// At most `limit` distinct numbers below `count`, in time that does not grow with `count`.
    pub(crate) fn sample(&mut self, count: usize, limit: usize) -> Vec<usize> {
        if count <= limit {
            return (0..count).collect();
        }
        // One from each of `limit` equal strata.
        let edge = |stratum: usize| stratum * count / limit;
        (0..limit).map(|stratum| edge(stratum) + self.below(edge(stratum + 1) - edge(stratum))).collect()
    }
}
