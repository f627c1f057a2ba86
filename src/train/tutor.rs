//! The course of a transformer that is fine-tuned as a reader.

use std::time::Instant;

use burn::prelude::*;
use rand::seq::SliceRandom;

use super::course::Course;
use super::lessons::{Alterer, COORDINATED, chance};
use super::loader::Example;
use super::{Curriculum, FineTuning, Loader, Rates, Stage};
use crate::bag::{Bags, Lessons};
use crate::data::{Ragged, Seed};
use crate::model::{Pass, TransformerReader};
use crate::ops::{floats, pick_rows};
use crate::pretrained::Passage;
use crate::reading::Outline;
use crate::{Error, Result};

/// Pairs in a step, and the most sentences of each.
const BATCH: usize = 32;
const SENTENCES: usize = 3;

/// The epochs. A small dataset gets up to four times as many, so that this many pairs are seen in all.
const EPOCHS: usize = 3;
const FEWEST_PAIRS_SEEN: usize = 6000;

pub(super) struct Tutor<'a> {
    settings: &'a FineTuning,
    bags: &'a Bags,
    labels: &'a Ragged<u32>,
    alterer: Alterer,
    /// The related bags that have a sentence and the unrelated ones, each with how many an epoch draws.
    pools: [(Vec<usize>, usize); 2],
    room: Option<usize>,
}

/// The distinct passages of a step, and which of them each row of the lessons is.
pub(super) struct Reading {
    passages: Vec<Passage>,
    rows: Vec<u32>,
    lessons: Lessons,
    pairs: usize,
}

impl<'a> Tutor<'a> {
    /// The course on the training pairs of `loader`.
    pub fn new<A>(settings: &'a FineTuning, loader: &'a Loader<A>) -> Result<Self> {
        let Loader { train: bags, labels, retriever, description, .. } = loader;
        if !retriever.needs.reads {
            return Err(Error::Config("only a model that reads can have an `encoder`".into()));
        }
        let readable = (0..bags.len()).filter(|&index| {
            let bag = bags.get(index);
            bag.sentences.iter().any(|&hop| bag.sentence(hop).is_some())
        });
        let (unrelated, related): (Vec<_>, Vec<_>) = readable.partition(|&bag| labels[bag].is_empty());

        let fewer = unrelated.len().min(related.len().max(BATCH)).min(settings.pairs / 2);
        let more = related.len().min(settings.pairs - fewer);
        let (alterer, pools) =
            (Alterer::new(bags, &description.settings.relations), [(related, more), (unrelated, fewer)]);
        if more + fewer == 0 {
            return Err(Error::Data("no training pair has a sentence for the `encoder`".into()));
        }
        Ok(Self { settings, bags, labels, alterer, pools, room: retriever.room })
    }

    /// The pairs in an epoch.
    pub fn pairs(&self) -> usize {
        self.pools[0].1 + self.pools[1].1
    }

    /// How the reader is trained, in a run whose members follow `members`. The encoder's embeddings stay as they are.
    pub fn curriculum(&self, members: &Curriculum) -> Curriculum {
        let usual = (FEWEST_PAIRS_SEEN / self.pairs().max(1)).clamp(EPOCHS, 4 * EPOCHS);
        let (epochs, layers) = (self.settings.epochs.unwrap_or(usual), self.settings.encoder.config().layers);

        let curriculum = Curriculum::new(vec![Stage::new("transformer", &[], epochs)])
            .with_rates(Some(Rates::uniform(self.settings.rate)))
            .with_group("classifier", 5.0)
            .with_warmup(epochs * self.pairs() / BATCH / 16)
            .with_anneal(true)
            .with_batch(BATCH)
            .with_patience(None)
            .with_seed(members.seed.named("transformer"))
            .with_checkpoints(members.checkpoints.clone());
        let lower = (0..layers / 3).map(|layer| format!("layers.{layer}"));
        let frozen = ["words", "places", "input_norm"].map(String::from).into_iter().chain(lower);
        frozen.fold(curriculum, |curriculum, name| curriculum.with_frozen(&name))
    }

    /// Tells how long `curriculum` will take, from the time of one step that changes nothing.
    pub fn estimate(&self, reader: &TransformerReader, curriculum: &Curriculum) -> String {
        let (stage, seed, pairs) = (&curriculum.stages[0], curriculum.seed, self.pairs());
        let examples = self.examples(0, seed);
        let batches =
            Vec::from_iter(examples.chunks(curriculum.batch).take(16).map(|some| self.batch(some, stage, 0, seed)));
        let tokens = |batch: &Reading| batch.passages.iter().map(|(tokens, _)| tokens.len()).sum::<usize>() as f64;
        let time = || {
            let (started, loss) =
                (Instant::now(), self.loss(reader, &batches[0], &Pass::training(seed), Rates::uniform(0.0)));
            drop(loss.backward());
            floats(loss.without_autodiff() * 1.0);
            started.elapsed().as_secs_f64()
        };
        // A GPU spends its first step on compiling.
        self.room.map(|_| time());
        let step = time() / tokens(&batches[0]) * batches.iter().map(tokens).sum::<f64>() / batches.len() as f64;
        let minutes = (step * (stage.epochs * pairs.div_ceil(curriculum.batch)) as f64 / 60.0).ceil();
        format!(
            "after the members, the transformer is fine-tuned for {} epochs of {pairs} pairs: about {minutes} min",
            stage.epochs
        )
    }
}

impl Reading {
    fn add(&mut self, passage: Passage) {
        let known = self.passages.iter().position(|other| *other == passage);
        self.rows.push(known.unwrap_or(self.passages.len()) as u32);
        self.passages.extend(known.is_none().then_some(passage));
    }
}

impl Course for Tutor<'_> {
    type Model = TransformerReader;
    type Batch = Reading;

    fn examples(&self, _: usize, mut seed: Seed) -> Vec<Example> {
        let mut examples = Vec::new();
        for (pool, count) in &self.pools {
            examples.extend(seed.sample(pool.len(), *count).into_iter().map(|at| Example::whole(pool[at])));
        }
        examples.shuffle(&mut seed.rng());
        examples
    }

    fn batch(&self, examples: &[Example], _: &Stage, _: usize, mut seed: Seed) -> Reading {
        let passage = |outline: &Outline| self.settings.encoder.tokenizer().passage(outline);
        let (passages, rows, lessons) = Default::default();
        let (mut reading, mut exchanged) = (Reading { passages, rows, lessons, pairs: examples.len() }, Vec::new());
        for &Example { bag: index, .. } in examples {
            let (bag, labels) = (self.bags.get(index), &self.labels[index]);
            let mut sentences = Vec::from_iter(bag.sentences.iter().filter_map(|&hop| bag.sentence(hop)));
            seed.keep(&mut sentences, SENTENCES);
            let outlines = Vec::from_iter(sentences.into_iter().map(Outline::new));
            outlines.iter().for_each(|outline| reading.add(passage(outline)));
            reading.lessons.push(outlines.len(), labels);
            // Each altered sentence costs as much as a real one, so a pair gives one of each kind at most.
            let (coordinated, mut exchanges) = self.alterer.of(&outlines, labels, seed.at(index as u64));
            if let Some(outline) = coordinated.filter(|_| chance(seed.at(index as u64).at(0)) < COORDINATED / 2.0) {
                reading.add(passage(&outline));
                reading.lessons.push(1, &[]);
            }
            seed.keep(&mut exchanges, 1);
            exchanged
                .extend(exchanges.iter().map(|(at, both, altered)| (*both, [&outlines[*at], altered].map(passage))));
        }
        for (relations, twins) in exchanged {
            twins.into_iter().for_each(|twin| reading.add(twin));
            reading.lessons.exchanges.push(relations);
        }
        reading
    }

    fn loss(&self, reader: &TransformerReader, batch: &Reading, pass: &Pass, _: Rates) -> Tensor<1> {
        let vectors = reader.encode(&reader.batches(batch.passages.iter(), usize::MAX, self.room), pass);
        batch.lessons.loss(pick_rows(reader.classify(vectors, pass), batch.rows.iter().copied())) / batch.pairs as f32
    }
}
