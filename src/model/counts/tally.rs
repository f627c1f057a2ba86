//! Sums by key, and how a sum becomes features.

use hashbrown::HashMap;

use super::labels::{Label, Labels};
use crate::bag::Feature;
use crate::data::Seed;

/// A hash that names a feature. Keys are stored in models, so a count that changes needs a new name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(pub u64);

impl Key {
    /// FNV-1a, which the compiler works out for a literal.
    #[inline]
    pub const fn of(name: &str) -> Self {
        let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
        while at < name.len() {
            hash = (hash ^ name.as_bytes()[at] as u64).wrapping_mul(0x0100_0000_01b3);
            at += 1;
        }
        Self(hash)
    }

    #[inline]
    pub fn and(self, part: u64) -> Self {
        Self(Seed(self.0).at(part).0)
    }
}

#[derive(Clone, Copy)]
struct Sum {
    key: Key,
    slot: u32,
    value: f32,
    /// Whether the model may learn a curve of it, not only a line.
    curved: bool,
}

/// One pair's sums, in the order that they were begun.
pub(super) struct Tally<'a> {
    labels: &'a Labels,
    sums: Vec<Sum>,
    places: HashMap<u64, u32>,
}

impl<'a> Tally<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self { labels, sums: Vec::with_capacity(512), places: HashMap::with_capacity(512) }
    }

    #[inline]
    fn sum(&mut self, key: Key, slot: u32, curved: bool) -> &mut f32 {
        let place = *self.places.entry(key.0 ^ u64::from(slot)).or_insert_with(|| {
            self.sums.push(Sum { key, slot, value: 0.0, curved });
            self.sums.len() as u32 - 1
        });
        &mut self.sums[place as usize].value
    }

    /// Adds to one of a large family of counts.
    #[inline]
    pub fn add(&mut self, key: Key, value: f32) {
        *self.sum(key, 0, false) += value;
    }

    /// Adds to a count that most pairs have.
    pub fn add_common(&mut self, key: Key, value: f32) {
        *self.sum(key, 0, true) += value;
    }

    /// Raises a measure that most pairs have to at least `value`.
    pub fn raise_common(&mut self, key: Key, value: f32) {
        let sum = self.sum(key, 0, true);
        *sum = sum.max(value);
    }

    /// Adds to a count by label, and for a target relation to that relation's own feature.
    #[inline]
    pub fn add_by(&mut self, family: Key, label: Label, value: f32) {
        *self.sum(family.and(self.labels.meaning(label).0.0), 0, !label.is_fact()) += value;
        self.add_for(family, label, value);
    }

    /// Adds to a feature of the label's relation alone, if that is a target. Its key does not name
    /// the relation, so what the model learns of one relation serves all.
    #[inline]
    pub fn add_for(&mut self, family: Key, label: Label, value: f32) {
        if let (_, slot @ 1..) = self.labels.meaning(label) {
            *self.sum(family.and(u64::from(label.0 & 1)), slot, true) += value;
        }
    }

    /// Raises a feature of the label's relation alone to at least `value`.
    pub fn raise_for(&mut self, family: Key, label: Label, value: f32) {
        if let (_, slot @ 1..) = self.labels.meaning(label) {
            let sum = self.sum(family.and(u64::from(label.0 & 1)), slot, true);
            *sum = sum.max(value);
        }
    }

    /// Gives each sum as its logarithm, and a curved one also as weights on the two nearest knots of a piecewise-linear function.
    pub fn finish(self, features: &mut Vec<Feature>) {
        for Sum { key, slot, value, curved } in self.sums.into_iter().filter(|sum| sum.value > 0.0) {
            let level = (1.0 + value).ln();
            features.push(Feature { key: key.0 as u32, value: 0.5 * level, slot });
            if curved {
                let (knot, beyond) = (level as u64, level.fract());
                features.extend([(knot, 1.0 - beyond), (knot + 1, beyond)].map(|(knot, value)| Feature {
                    key: key.and(knot).0 as u32,
                    value,
                    slot,
                }));
            }
        }
    }
}
