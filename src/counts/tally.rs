//! Sums by key, and how a sum becomes features.

use hashbrown::HashMap;

use super::key::Key;
use super::labels::{Label, Labels};
use crate::bag::Feature;

pub(super) struct Sum<K> {
    pub key: K,
    pub slot: u32,
    pub value: f32,
    /// Whether the model may learn a curve of it, not only a line.
    curved: bool,
}

/// One pair's sums, in the order that they were begun.
pub(super) struct Tally<'a, K> {
    labels: &'a Labels,
    sums: Vec<Sum<K>>,
    places: HashMap<u64, u32>,
    /// What is added to the code of a direction and of a knot, so that neither can pass for another part of a key.
    offsets: [u64; 2],
}

impl<'a, K: Key> Tally<'a, K> {
    pub fn new(labels: &'a Labels, format_1: bool) -> Self {
        let offsets = if format_1 { [0; 2] } else { [1 << 40, 1 << 41] };
        Self { labels, offsets, sums: Vec::with_capacity(512), places: HashMap::with_capacity(512) }
    }

    #[inline]
    fn sum(&mut self, key: K, slot: u32, curved: bool) -> &mut f32 {
        let place = *self.places.entry(key.hash() ^ u64::from(slot)).or_insert_with(|| {
            self.sums.push(Sum { key, slot, value: 0.0, curved });
            self.sums.len() as u32 - 1
        });
        &mut self.sums[place as usize].value
    }

    #[inline]
    fn directed(&self, family: K, label: Label) -> K {
        family.and(self.offsets[0] + u64::from(label.0 & 1), ["outgoing", "incoming"][label.0 as usize & 1])
    }

    /// Adds to one of a large family of counts.
    #[inline]
    pub fn add(&mut self, key: K, value: f32) {
        *self.sum(key, 0, false) += value;
    }

    /// Adds to a count that most pairs have.
    pub fn add_common(&mut self, key: K, value: f32) {
        *self.sum(key, 0, true) += value;
    }

    /// Raises a measure that most pairs have to at least `value`.
    pub fn raise_common(&mut self, key: K, value: f32) {
        let sum = self.sum(key, 0, true);
        *sum = sum.max(value);
    }

    /// Adds to a count by label, and for a target relation to that relation's own feature.
    #[inline]
    pub fn add_by(&mut self, family: K, label: Label, value: f32) {
        *self.sum(self.labels.add_to(family.clone(), label), 0, !label.is_fact()) += value;
        self.add_for(family, label, value);
    }

    /// Adds to a feature of the label's relation alone, if that is a target. Its key does not name
    /// the relation, so what the model learns of one relation serves all.
    #[inline]
    pub fn add_for(&mut self, family: K, label: Label, value: f32) {
        if let (_, slot @ 1..) = self.labels.meaning(label) {
            *self.sum(self.directed(family, label), slot, true) += value;
        }
    }

    /// Raises a feature of the label's relation alone to at least `value`.
    pub fn raise_for(&mut self, family: K, label: Label, value: f32) {
        if let (_, slot @ 1..) = self.labels.meaning(label) {
            let sum = self.sum(self.directed(family, label), slot, true);
            *sum = sum.max(value);
        }
    }

    pub fn sums(self) -> impl Iterator<Item = Sum<K>> {
        self.sums.into_iter().filter(|sum| sum.value > 0.0)
    }
}

impl Tally<'_, u64> {
    /// Gives each sum as its logarithm, and a curved one also as weights on the two nearest knots of a piecewise-linear function.
    pub fn finish(self, features: &mut Vec<Feature>) {
        let first_knot = self.offsets[1];
        for Sum { key, slot, value, curved } in self.sums() {
            let level = (1.0 + value).ln();
            // Halved, which keeps the largest counts near the size of the other features.
            features.push(Feature { key: key as u32, value: 0.5 * level, slot });
            if curved {
                let (knot, beyond) = (first_knot + level as u64, level.fract());
                features.extend([(knot, 1.0 - beyond), (knot + 1, beyond)].map(|(knot, value)| Feature {
                    key: key.and(knot, "") as u32,
                    value,
                    slot,
                }));
            }
        }
    }
}
