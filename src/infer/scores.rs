//! Scores of bags, from the members that may give them.

use burn::prelude::*;
use rayon::prelude::*;

use crate::bag::{Bags, Batcher};
use crate::extractor::FineTuned;
use crate::model::{Pass, RelationModel};
use crate::ops::floats;

/// Sentences and paths in one batch. A hop is encoded once for each batch that uses it; larger
/// batches would encode fewer, but their tables would no longer stay in cache.
const BATCH_ITEMS: usize = 6000;

/// A bag's odds of stating a fact are scaled by the share of its sentences that are no denials, with this much of a
/// sentence added so that the share is never zero. A denial alone then reads below a mere mention.
const DOUBT: f64 = 0.001;

/// What members make of some bags, before calibration.
#[derive(Default)]
pub(crate) struct Opinions {
    /// From the model's logits: `[bags, relations]`.
    pub probabilities: Vec<f64>,
    /// The reader's log-odds, `[sentences, relations]`. Like `text`, they are empty if there is no reader.
    pub readings: Vec<f32>,
    /// The same for whole bags: `[bags, relations]`.
    pub text: Vec<f64>,
}

/// A bag's reading of each relation, from its sentences' `readings` and its number of `denials`. With no sentence the
/// text says nothing, and the readings start from the relations' `priors`. No denial raises one.
///
/// A relation also loses the distance by which the text prefers another. A sentence that says "lowers" thereby counts
/// against "raises", and not merely less for it.
pub(super) fn of_text<'a>(readings: impl Iterator<Item = &'a [f32]>, denials: usize, priors: &[f32]) -> Vec<f64> {
    let (count, pooled) = pooled(readings, priors);
    let (best, doubt) =
        (pooled.iter().copied().fold(f64::MIN, f64::max), ((count + DOUBT) / (count + denials as f64 + DOUBT)).ln());
    pooled.into_iter().map(|reading| reading - (best - reading) + doubt).collect()
}

/// The number of sentences, and the log of the sum of their odds, which no reading of their bag exceeds.
fn pooled<'a>(readings: impl Iterator<Item = &'a [f32]>, priors: &[f32]) -> (f64, Vec<f64>) {
    let (mut count, mut odds) = (0.0, vec![0.0; priors.len()]);
    for sentence in readings {
        count += 1.0;
        odds.iter_mut().zip(sentence).for_each(|(odds, reading)| *odds += f64::from(reading.clamp(-99.0, 99.0)).exp());
    }
    (count, odds.iter().zip(priors).map(|(odds, &prior)| if count == 0.0 { prior.into() } else { odds.ln() }).collect())
}

/// Who scores a bag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Judge {
    /// All members, by their mean logits.
    All,
    Member(usize),
    /// The first member, which tells the highest logits that all could give.
    Ceiling,
}

impl From<Option<usize>> for Judge {
    fn from(member: Option<usize>) -> Self {
        member.map_or(Self::All, Self::Member)
    }
}

/// What the members make of each bag, as `judge` names them for it. The readings are yet to be [joined](Opinions::with_text).
pub(crate) fn opinions<M: RelationModel>(batcher: &Batcher, members: &[M], judge: impl Fn(usize) -> Judge) -> Opinions {
    let (bags, relations) = (batcher.bags, batcher.retriever.relations);
    let mut order: Vec<(Judge, usize)> = (0..bags.len()).map(|index| (judge(index), index)).collect();
    // Pairs with the same head share many hops.
    order.sort_unstable_by_key(|&(judge, index)| (judge, bags.ends[index]));
    let mut batches: Vec<(Judge, Vec<usize>)> = Vec::new();
    let mut items = 0;
    for (judge, index) in order {
        if items > BATCH_ITEMS || batches.last().is_none_or(|(other, _)| *other != judge) {
            batches.push((judge, Vec::new()));
            items = 0;
        }
        batches.last_mut().into_iter().for_each(|(_, indices)| indices.push(index));
        items += 4
            + relations / 8
            + bags.feature_count(index) / 32
            + (1 + 7 * usize::from(bags.wording.is_some())) * bags.get(index).sentences.len()
            + bags.get(index).paths_of(&batcher.retriever.needs.kinds).count();
    }
    let parts = |(judge, indices): &'_ (Judge, Vec<usize>)| {
        Vec::from_iter(batcher.fitting(indices, |&index| index).into_iter().map(|part| (*judge, part.to_vec())))
    };
    let batches = Vec::from_iter(batches.iter().flat_map(parts));
    let sentences = bags.wording.as_ref().map_or(0, |all| all.len());
    let (mut probabilities, mut readings) = (vec![0.0; bags.len() * relations], vec![0.0; sentences * relations]);
    for batches in batches.chunks(32 * rayon::current_num_threads()) {
        let score = |(judge, indices): &(Judge, Vec<usize>)| of_batch(batcher, members, *judge, indices);
        let scored: Vec<Opinions> = batches.par_iter().with_max_len(1).map(score).collect();
        for ((_, indices), scored) in batches.iter().zip(scored) {
            let mut read = scored.readings.into_iter();
            for (&index, row) in indices.iter().zip(scored.probabilities.chunks(relations)) {
                probabilities[index * relations..][..relations].copy_from_slice(row);
                let places = bags.sentence_places(index);
                let own = readings.get_mut(places.start * relations..places.end * relations).unwrap_or_default();
                own.iter_mut().zip(&mut read).for_each(|(reading, value)| *reading = value);
            }
        }
    }
    Opinions { probabilities, readings, text: Vec::new() }
}

impl Opinions {
    /// Joins the readings of each bag's sentences.
    pub fn with_text(self, bags: &Bags, priors: &[f32]) -> Self {
        let text = |index: usize| of_text(self.of_sentences(bags, index), bags.get(index).denials.len(), priors);
        let count = if bags.wording.is_some() { bags.len() } else { 0 };
        Self { text: (0..count).into_par_iter().with_min_len(256).flat_map_iter(text).collect(), ..self }
    }

    /// The opinions once a `transformer` has read the sentences too, if there is one and they were read at all.
    pub fn with_transformer(
        mut self,
        transformer: Option<&FineTuned>,
        bags: &Bags,
        priors: &[f32],
        room: Option<usize>,
    ) -> Self {
        let Some(transformer) = transformer.filter(|_| !self.readings.is_empty()) else { return self };

        for (readings, second) in self.readings.chunks_mut(priors.len()).zip(transformer.readings(bags, room)) {
            for (reading, second) in readings.iter_mut().zip(second.unwrap_or_default()) {
                *reading = transformer.blend.apply(*reading, second);
            }
        }
        self.with_text(bags, priors)
    }

    /// Joins the readings into no less than [`with_text`](Self::with_text) could give if each rose by `lift`.
    pub fn with_highest_text(self, lift: f32, bags: &Bags, priors: &[f32]) -> Self {
        // A little more covers rounding.
        let text =
            |index| pooled(self.of_sentences(bags, index), priors).1.into_iter().map(|it| it + f64::from(lift) + 1e-3);
        let count = if bags.wording.is_some() { bags.len() } else { 0 };
        Self { text: (0..count).into_par_iter().with_min_len(256).flat_map_iter(text).collect(), ..self }
    }

    /// The readings of each sentence of the `index`-th of `bags`.
    pub fn of_sentences(&self, bags: &Bags, index: usize) -> impl Iterator<Item = &[f32]> + use<'_> {
        let relations = self.probabilities.len() / bags.len();
        bags.sentence_places(index)
            .filter_map(move |place| self.readings.get(place * relations..(place + 1) * relations))
    }
}

fn of_batch<M: RelationModel>(batcher: &Batcher, members: &[M], judge: Judge, indices: &[usize]) -> Opinions {
    let lift = batcher.retriever.needs.lift.map_or(f32::INFINITY, f32::from);
    let members = match judge {
        Judge::All => members,
        Judge::Member(member) => &members[member..=member],
        Judge::Ceiling => &members[..1],
    };
    let (batch, relations, pass) = (batcher.batch(indices), batcher.retriever.relations, Pass::inference());
    let mean = |of: &(dyn Fn(&M) -> Option<Tensor<2>> + Sync)| {
        let each: Vec<Vec<f32>> = members.par_iter().map(|member| of(member).map(floats).unwrap_or_default()).collect();
        let joined = |(at, first): (usize, &f32)| {
            let (mean, ceiling) = (each.iter().map(|all| all[at]).sum::<f32>() / members.len() as f32, first + lift);
            if judge == Judge::Ceiling || mean > ceiling { ceiling } else { mean }
        };
        Vec::from_iter(each[0].iter().enumerate().map(joined))
    };
    let (logits, mut probabilities) =
        (mean(&|member| Some(member.logits(&batch, &pass))), vec![0.0; indices.len() * relations]);
    for (logits, row) in logits.chunks(logits.len() / indices.len()).zip(probabilities.chunks_mut(relations)) {
        members[0].probabilities(logits, row);
    }
    let readings =
        if batch.wording.entries.is_empty() { Vec::new() } else { mean(&|member| member.readings(&batch, &pass)) };
    Opinions { probabilities, readings, text: Vec::new() }
}
