//! What a reader of sentences is trained on: the bags' sentences with features left out at random, and altered copies.

use std::borrow::Cow;

use rayon::prelude::*;

use crate::bag::{Bags, Batcher, Lessons};
use crate::data::{Ragged, Seed};
use crate::reading::{Exchanges, Outline, is_spelling, wording};

/// The most sentences of a bag in one step, and the most that are altered. More cost time and taught no more.
const SENTENCES: usize = 8;
const ALTERED: usize = 4;
/// The chance that a feature is left out. A sentence has hundreds, so the reader would otherwise learn it by heart.
const DROP_FEATURE: f64 = 0.6;
/// The chance that all of the mentions' spelling is left out, so that the other words must carry the sentence.
const DROP_SPELLING: f64 = 0.6;
/// The chance that a related pair also gives its coordinated sentence, as an example of no relation.
pub(super) const COORDINATED: f64 = 0.6;

/// The altered sentences of the training bags.
#[derive(Default)]
pub(super) struct Contrasts {
    wording: Ragged<u32>,
    /// For a related pair, its coordinated sentence's row.
    coordinated: Ragged<u32>,
    /// For each bag: a place among its sentences, the row of that sentence with a word exchanged, the relation that
    /// it then speaks less for, and the one that it speaks more for.
    exchanged: Ragged<[u32; 4]>,
}

/// A number from 0 to 1.
pub(super) fn chance(seed: Seed) -> f64 {
    (seed.0 >> 11) as f64 / (1u64 << 53) as f64
}

/// Alters the sentences of related pairs.
pub(super) struct Alterer(Exchanges);

/// A sentence's place, the relations that it speaks less and more for with a word exchanged, and what it then is.
type Exchange<'s> = (usize, [u32; 2], Outline<'s>);

impl Alterer {
    pub fn new(bags: &Bags, relations: &[String]) -> Self {
        let names = Vec::from_iter(relations.iter().map(|relation| bags.graphs[0].readable(relation)));
        Self(Exchanges::new(&names, &bags.graphs))
    }

    /// For the `outlines` of a pair with these `labels`: one of them coordinated, and every exchange.
    pub fn of<'s>(
        &self,
        outlines: &[Outline<'s>],
        labels: &[u32],
        mut seed: Seed,
    ) -> (Option<Outline<'s>>, Vec<Exchange<'s>>) {
        let outlines = if labels.is_empty() { &[] } else { outlines };
        let coordinated = outlines.get(seed.below(outlines.len())).map(|outline| outline.coordinated(seed));
        let exchanged = outlines.iter().enumerate().flat_map(|(at, outline)| {
            let all = self.0.of(outline, labels, seed.at(at as u64)).into_iter();
            all.map(move |(relations, altered)| (at, relations, altered))
        });
        (coordinated, exchanged.collect())
    }
}

impl Contrasts {
    pub fn new(bags: &Bags, labels: &Ragged<u32>, relations: &[String], seed: Seed) -> Self {
        let alterer = Alterer::new(bags, relations);
        let alter = |index: usize| {
            let bag = bags.get(index);
            let sentences = bag.sentences.iter().take(if labels[index].is_empty() { 0 } else { ALTERED });
            let outlines = Vec::from_iter(sentences.filter_map(|&hop| bag.sentence(hop)).map(Outline::new));
            let (coordinated, exchanged) = alterer.of(&outlines, &labels[index], seed.at(index as u64));
            let exchanged = exchanged.iter().map(|(at, relations, altered)| (*at as u32, *relations, wording(altered)));
            (coordinated.as_ref().map(wording), Vec::from_iter(exchanged))
        };
        let mut all = Self::default();
        for (coordinated, exchanged) in (0..bags.len()).into_par_iter().map(alter).collect::<Vec<_>>() {
            let mut add = |keys: Vec<u32>| {
                all.wording.push(keys);
                all.wording.len() as u32 - 1
            };
            all.coordinated.push(coordinated.map(&mut add));
            all.exchanged.push(exchanged.into_iter().map(|(at, [less, more], keys)| [at, add(keys), less, more]));
        }
        all
    }

    /// One step's lessons from the bags at `indices`, which have these `labels`.
    pub fn lessons(&self, batcher: &Batcher, indices: &[usize], labels: &Ragged<u32>, mut seed: Seed) -> Lessons {
        let (mut lessons, mut rows) = (Lessons::default(), Vec::<Cow<[u32]>>::new());
        let wording = |index: usize, at: usize| batcher.bags.wording(batcher.bags.sentence_places(index).start + at);
        for (&index, labels) in indices.iter().zip(labels.iter()) {
            let (start, drawn) = (rows.len(), seed.sample(batcher.bags.sentence_places(index).len(), SENTENCES));
            rows.extend(drawn.into_iter().filter_map(|at| wording(index, at)));
            if rows.len() > start {
                lessons.push(rows.len() - start, labels);
            }
            for &row in self.coordinated[index].iter().filter(|_| chance(seed.at(index as u64)) < COORDINATED) {
                rows.push(self.wording[row as usize].into());
                lessons.push(1, &[]);
            }
        }
        lessons.twins.extend(0..rows.len() as u32);
        for &index in indices {
            for &[at, row, less, more] in &self.exchanged[index] {
                lessons.twins.extend([rows.len() as u32; 2]);
                rows.extend(wording(index, at as usize).into_iter().chain([self.wording[row as usize].into()]));
                lessons.exchanges.push([less, more]);
            }
        }
        let thinned = rows.iter().zip(&lessons.twins).map(|(keys, &twin)| {
            let seed = seed.named("dropout").at(twin.into());
            let is_bare = chance(seed) < DROP_SPELLING;
            // With no branch on a draw, which no predictor could learn.
            let (mut kept, mut count) = (keys.to_vec(), 0);
            for &key in keys.iter() {
                kept[count] = key;
                count += usize::from(!(is_bare & is_spelling(key)) & (chance(seed.at(key.into())) >= DROP_FEATURE));
            }
            kept.truncate(count);
            (keys.len() as f32 * ((1.0 - DROP_FEATURE) as f32).powi(2), kept)
        });
        Lessons { wording: batcher.wording(thinned), ..lessons }
    }
}
