//! Scores for given pairs.

use rayon::prelude::*;
use serde::Serialize;

use super::scores::{Judge, of_text};
use super::{Opinions, opinions};
use crate::Extractor;
use crate::bag::{Bag, Bags, Batch, Retriever, Stored};
use crate::data::Pair;
use crate::extractor::{Calibration, Form};
use crate::graph::Graph;
use crate::model::Architecture;
use crate::{Error, Result};

/// The most pairs, and the most scores, in a block.
const BLOCK_PAIRS: usize = 1 << 12;
const BLOCK_SCORES: usize = 1 << 23;

/// A candidate fact with its score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction<'a> {
    /// The head entity's id.
    pub head: &'a str,
    /// The relation.
    pub relation: &'a str,
    /// The tail entity's id.
    pub tail: &'a str,
    /// The probability that the fact holds.
    pub score: f64,
}

/// How much a pair's scores rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Support {
    /// The number of sentences read, denials included.
    pub sentences: usize,
    /// How many of those were set aside as denials.
    pub denials: usize,
    /// The number of paths that the model encoded or, if it counts routes instead, that were drawn to show them.
    pub paths: usize,
    /// Whether the model's graph lacks the head.
    pub unknown_head: bool,
    /// Whether the model's graph lacks the tail.
    pub unknown_tail: bool,
}

/// A score for each of some pairs and each relation other than NA.
#[derive(Clone, Debug)]
pub struct Predictions<'a> {
    /// The pairs that were asked for.
    pub pairs: &'a [Pair],
    /// The model's relations.
    pub relations: &'a [String],
    /// `[pairs, relations]`, row-major.
    pub scores: Vec<f64>,
    /// How far each pair's text states each relation, from 0 to 1, in the same layout. Where a pair has sentences of
    /// its own, only those count. It is empty for a model with no reader.
    pub stated: Vec<f32>,
    /// What each pair's scores rest on.
    pub support: Vec<Support>,
}

impl<'a> Predictions<'a> {
    /// The scores of the `index`-th pair, in the order of `relations`.
    pub fn of(&self, index: usize) -> &[f64] {
        &self.scores[index * self.relations.len()..][..self.relations.len()]
    }

    /// Each pair with each relation.
    pub fn iter(&self) -> impl Iterator<Item = Prediction<'a>> {
        self.pairs.iter().enumerate().flat_map(move |(index, Pair { head, tail, .. })| {
            self.relations.iter().zip(self.of(index)).map(move |(relation, &score)| Prediction {
                head,
                relation,
                tail,
                score,
            })
        })
    }
}

fn finite(opinions: Opinions) -> Result<Opinions> {
    if opinions.probabilities.iter().chain(&opinions.text).all(|score| score.is_finite()) {
        return Ok(opinions);
    }
    Err(Error::Data("the model gives scores that are not numbers; train it again with a lower learning rate".into()))
}

impl<A: Architecture> Extractor<A> {
    /// Scores `pairs`, from their own evidence and the graph's as in training. Labels are ignored.
    ///
    /// A pair's scores do not depend on the other pairs. Where the model has several members, a pair
    /// that was a training example is scored by the one that did not train on it.
    pub fn predict<'a>(&'a self, pairs: &'a [Pair]) -> Result<Predictions<'a>> {
        self.predict_with(pairs, self.trained().description.settings.stored)
    }

    /// [`predict`](Self::predict), with a choice of how much of the model's graph is used as evidence.
    pub fn predict_with<'a>(&'a self, pairs: &'a [Pair], stored: Stored) -> Result<Predictions<'a>> {
        self.predict_in(self.retriever(), pairs, None, stored)
    }

    /// The same from what `retriever` gathers, where the pairs' own sentences are those of a new `text`.
    pub(super) fn predict_in<'a>(
        &'a self,
        retriever: &Retriever,
        pairs: &'a [Pair],
        text: Option<&Graph>,
        stored: Stored,
    ) -> Result<Predictions<'a>> {
        let (relations, scores) = (self.relations(), Vec::with_capacity(pairs.len() * self.relations().len()));
        let mut all =
            Predictions { pairs, relations, scores, stated: Vec::new(), support: Vec::with_capacity(pairs.len()) };
        for pairs in pairs.chunks(self.block()) {
            let bags = rayon::scope(|_| retriever.bags(pairs, text, stored))?;
            let opinions = self.opinions(&bags, |index| &pairs[index])?;
            all.scores.extend(self.scores(pairs, &bags, &opinions, stored));
            all.stated
                .par_extend((0..pairs.len()).into_par_iter().flat_map_iter(|at| self.stated(&bags, &opinions, at)));
            all.support.extend(self.support(&bags));
        }
        Ok(all)
    }

    /// For a block of pairs, scores that [`predict_in`](Self::predict_in) cannot exceed. They take no transformer or,
    /// if there is none, one member where [`has_ceilings`](Self::has_ceilings).
    pub(super) fn ceilings(&self, pairs: &[Pair], text: Option<&Graph>, stored: Stored) -> Result<Vec<f64>> {
        let bags = rayon::scope(|_| self.retriever().sparing().bags(pairs, text, stored))?;
        let lift = self.trained().transformer.as_ref().map(|transformer| transformer.blend.lift);
        let others = if lift.is_some() { Judge::All } else { Judge::Ceiling };
        let opinions = self.of_members(&bags, |index| self.judge(&pairs[index]).map_or(others, Judge::Member));
        let opinions = opinions.with_highest_text(lift.unwrap_or(0.0), &bags, &self.priors());
        Ok(self.scores(pairs, &bags, &finite(opinions)?, stored))
    }

    /// Whether the first of several members bounds the scores of all.
    pub(super) fn has_ceilings(&self) -> bool {
        self.members().len() > 1 && self.retriever().needs.lift.is_some()
    }

    /// `[pairs, relations]`.
    fn scores(&self, pairs: &[Pair], bags: &Bags, opinions: &Opinions, stored: Stored) -> Vec<f64> {
        let relations = self.relations().len();
        let of_pair = |(index, pair): (usize, &Pair)| {
            let (form, first) = (self.form(pair, bags.get(index), stored), index * relations);
            let text = move |column: usize| opinions.text.get(first + column).copied();
            (0..relations)
                .map(move |column| self.score(form, column, opinions.probabilities[first + column], text(column)))
        };
        pairs.par_iter().enumerate().with_min_len(256).flat_map_iter(of_pair).collect()
    }

    /// [`predict`](Self::predict), a block of pairs at a time, so that the scores of a long list are never all in memory.
    pub fn predict_in_blocks<'a>(&'a self, pairs: &'a [Pair]) -> impl Iterator<Item = Result<Predictions<'a>>> {
        pairs.chunks(self.block()).map(|pairs| self.predict(pairs))
    }

    /// The number of pairs whose evidence and scores are held at a time.
    pub(super) fn block(&self) -> usize {
        BLOCK_PAIRS.min(BLOCK_SCORES / self.relations().len().max(1))
    }

    /// The evidence that [`predict`](Self::predict) reads for each of `pairs`.
    pub fn bags(&self, pairs: &[Pair]) -> Result<Bags> {
        self.retriever().bags(pairs, None, self.trained().description.settings.stored)
    }

    /// All of `bags`, which come from [`bags`](Self::bags), as the [`members`](Self::members) read them. It has no labels.
    pub fn batch(&self, bags: &Bags) -> Batch {
        self.batcher(bags).batch(&Vec::from_iter(0..bags.len()))
    }

    /// What the members that may judge each of `bags` make of it, with any transformer. `pair` gives each bag's pair.
    pub(super) fn opinions<'p>(&self, bags: &Bags, pair: impl Fn(usize) -> &'p Pair + Send + Sync) -> Result<Opinions> {
        let (transformer, room) = (self.trained().transformer.as_deref(), self.retriever().room);
        let (opinions, priors) = (self.of_members(bags, |index| self.judge(pair(index)).into()), self.priors());
        finite(rayon::scope(|_| opinions.with_text(bags, &priors).with_transformer(transformer, bags, &priors, room)))
    }

    fn of_members(&self, bags: &Bags, judge: impl Fn(usize) -> Judge + Send) -> Opinions {
        // Inside the pool, where handing work to another thread needs no system call.
        rayon::scope(|_| opinions(&self.batcher(bags), self.members(), judge))
    }

    pub(super) fn priors(&self) -> Vec<f32> {
        self.trained().description.blueprint.priors()
    }

    pub(super) fn form(&self, pair: &Pair, bag: Bag, stored: Stored) -> Form {
        match self.judge(pair) {
            _ if self.reads() && stored == Stored::Nothing => Form::Text,
            _ if bag.is_apart() && self.looks_across() => Form::Across,
            Some(_) => Form::HeldOut,
            None => Form::Mean,
        }
    }

    /// Whether its scores for pairs that share no sentence are calibrated, so that they can stand in one list with the others.
    pub(super) fn looks_across(&self) -> bool {
        !self.calibration().across.is_empty()
    }

    pub(super) fn calibration(&self) -> &Calibration {
        self.trained().description.calibration.as_ref().unwrap_or(const { &Calibration::PLAIN })
    }

    /// A fact's score, from the model's `probability` and the reading of the `text` if there is a reader.
    pub(super) fn score(&self, form: Form, column: usize, probability: f64, text: Option<f64>) -> f64 {
        match (text, &self.trained().description.calibration) {
            (None, None) => probability,
            _ => self.calibration().score(form, column, probability, text.unwrap_or(0.0)),
        }
    }

    /// How far a sentence with these `readings` states each relation.
    pub(super) fn stated_by(&self, readings: &[f32]) -> Vec<f32> {
        let text = of_text([readings].into_iter(), 0, readings).into_iter().enumerate();
        text.map(|(column, reading)| self.calibration().stated(column, reading)).collect()
    }

    /// The most of that among a bag's sentences, or among its own if it has some; empty if there is no reader.
    pub(super) fn stated(&self, bags: &Bags, opinions: &Opinions, index: usize) -> Vec<f32> {
        let (bag, mut most) = (bags.get(index), vec![0.0f32; if self.reads() { self.relations().len() } else { 0 }]);
        let has_own = [bag.sentences, bag.denials].iter().any(|hops| hops.first().is_some_and(|&hop| bag.is_own(hop)));
        for (_, readings) in
            bag.sentences.iter().zip(opinions.of_sentences(bags, index)).filter(|(hop, _)| bag.is_own(**hop) == has_own)
        {
            most.iter_mut().zip(self.stated_by(readings)).for_each(|(most, stated)| *most = most.max(stated));
        }
        most
    }

    pub(super) fn support(&self, bags: &Bags) -> impl Iterator<Item = Support> {
        let kinds = self.retriever().path_kinds();
        bags.iter().zip(&bags.ends).map(move |(bag, ends)| {
            let [unknown_head, unknown_tail] = ends.map(|token| token as usize >= self.graph().entity_count());
            let paths = bag.paths_of(kinds).count();
            Support {
                denials: bag.denials.len(),
                sentences: bag.sentences.len() + bag.denials.len(),
                paths,
                unknown_head,
                unknown_tail,
            }
        })
    }
}
