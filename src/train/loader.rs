//! A dataset as labelled batches.

use std::sync::Arc;

use burn::prelude::*;
use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::resident::Resident;
use crate::bag::{Bags, Batch, Batcher, Dataset, Retriever, Rows, Vocabulary, fact_key, pair_key};
use crate::data::{Array, PathKind, Ragged, Seed};
use crate::extractor::{Calibration, Description, Seen, Settings, Trained};
use crate::graph::Graph;
use crate::infer::{Gold, probabilities};
use crate::metrics::Ranking;
use crate::model::{Architecture, Blueprint};
use crate::{Extractor, Result};

/// A bag, with the label that it is trained on.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub bag: usize,
    /// `None` for all of them.
    label: Option<u32>,
}

/// A dataset's pairs as labelled batches, for a training loop of your own. `docs/modules.md` has an example.
///
/// Like [`Curriculum`](super::Curriculum), it draws evidence from the graph without the validation pairs' facts.
pub struct Loader<A> {
    pub(super) description: Description<A>,
    seen: Seen,
    /// The whole graph, which the trained model gets.
    graph: Graph,
    retriever: Retriever,
    rows: Rows,
    train: Bags,
    labels: Ragged<u32>,
    folds: Vec<Option<usize>>,
    valid: Bags,
    gold: Gold,
}

impl<A: Architecture> Loader<A> {
    /// Gathers each pair's evidence for a model of `architecture` on `device`. `seed` chooses the paths.
    pub fn new(architecture: &A, dataset: &Dataset, seed: Seed, device: &Device) -> Result<Self> {
        Self::for_members(architecture, dataset, seed, device, 1, None)
    }

    /// With an `earlier` model, the vocabulary is that model's, and what it saw counts as seen.
    pub(super) fn for_members(
        architecture: &A,
        dataset: &Dataset,
        seed: Seed,
        device: &Device,
        members: usize,
        earlier: Option<&Trained<A>>,
    ) -> Result<Self> {
        dataset.check()?;
        let (relations, search) = (dataset.relations.clone(), dataset.search.clone());
        let settings = Settings { architecture: architecture.clone(), relations, search, stored: dataset.stored, seed };
        let retriever = settings.retriever(dataset.training_graph(), crate::device::room(device));
        let (train, graph) = (retriever.bags(&dataset.train, dataset.stored)?, &retriever.graph);
        let own = || Arc::new(Vocabulary::new(&train, &retriever.needs, dataset.word_vectors.as_ref()));
        let vocabulary = earlier.map_or_else(own, |earlier| earlier.vocabulary.clone());

        let columns: HashMap<&String, u32> = dataset.relations.iter().zip(0..).collect();
        let labels =
            dataset.train.iter().map(|pair| pair.relations.iter().filter_map(|name| columns.get(name).copied()));
        let (labels, mut label_counts) = (Ragged::from_iter(labels), vec![0; 1 + columns.len()]);
        label_counts[0] = labels.iter().filter(|labels| labels.is_empty()).count() as u64;
        labels.values().iter().for_each(|&label| label_counts[1 + label as usize] += 1);
        let pretrained = dataset.word_vectors.iter().flat_map(|vectors| vocabulary.pretrained(vectors));
        let blueprint = Blueprint {
            rows: vocabulary.rows(),
            features: vocabulary.features(),
            relations: columns.len(),
            kg_relations: graph.relations().len(),
            max_tokens: dataset.search.max_tokens,
            pretrained: Arc::new(pretrained.map(|(row, vector)| (row, vector.to_vec())).collect()),
            label_counts,
        };
        let (fingerprint, id_rules) = Default::default();
        let description = Description { settings, blueprint, members, calibration: None, fingerprint, id_rules };

        let keys: Vec<u64> = dataset.train.par_iter().map(|pair| pair_key(&pair.head, &pair.tail)).collect();
        let folds = keys.iter().map(|&key| description.fold(key)).collect();
        let facts =
            graph.facts().par_iter().map(|fact| pair_key(graph.entity_id(fact.head), graph.entity_id(fact.tail)));
        let judged = dataset.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let nothing = Seen::default();
        let before = earlier.map_or(&nothing, |earlier| &earlier.seen);
        Ok(Self {
            seen: Seen {
                examples: sorted(keys, &before.examples),
                facts: sorted(facts.collect(), &before.facts),
                judged: sorted(judged.collect(), &before.judged),
            },
            graph: dataset.graph.clone(),
            rows: Rows::new(vocabulary, graph),
            valid: retriever.bags(&dataset.valid, dataset.stored)?,
            gold: Gold::new(&dataset.valid, &dataset.relations),
            description,
            retriever,
            train,
            labels,
            folds,
        })
    }

    /// The sizes to build the model with, by [`Architecture::init`].
    pub fn blueprint(&self) -> &Blueprint {
        &self.description.blueprint
    }

    /// One epoch's batches of at most `size` training pairs, with their labels, in the order that `seed` gives.
    pub fn batches(&self, size: usize, seed: Seed) -> impl Iterator<Item = Batch> {
        let (examples, size, batcher) = (self.examples(0, seed), size.max(1), self.batcher());
        (0..examples.len()).step_by(size).flat_map(move |first| {
            let (examples, kinds) = (&examples[first..examples.len().min(first + size)], &self.retriever.needs.kinds);
            self.parts(&batcher, None, examples, kinds, true, seed.named("facts").at(first as u64))
        })
    }

    /// The AUC of `model` on the validation pairs as a percentage, if any of them has a relation.
    /// It is not a number if a score is not.
    pub fn validation_auc(&self, model: &A::Model) -> Option<f64> {
        let scores = self.validation_scores(&[model.valid()])?;
        let auc = || 100.0 * Ranking::new(&scores, &self.gold.right, 0).auc();
        Some(if scores.iter().all(|score| score.is_finite()) { auc() } else { f64::NAN })
    }

    /// Joins a trained `model` with the dataset's graph, so that it can be saved, evaluated and explained.
    pub fn into_extractor(self, model: A::Model) -> Extractor<A> {
        self.finish(vec![model.valid()], false)
    }

    pub(super) fn finish(mut self, members: Vec<A::Model>, calibrate: bool) -> Extractor<A> {
        let scores = calibrate.then(|| self.validation_scores(&members)).flatten();
        self.description.calibration = scores.map(|scores| Calibration::fit(self.gold.judged(&scores, 0.0)));
        let Self { description, seen, rows: Rows { vocabulary, .. }, graph, retriever, .. } = self;
        Extractor::new(Trained { description, vocabulary, seen, members }, graph, None, retriever.room)
    }

    fn validation_scores(&self, members: &[A::Model]) -> Option<Vec<f64>> {
        let batcher = Batcher::new(&self.valid, &self.retriever, &self.rows);
        (!self.gold.right.is_empty()).then(|| probabilities(&batcher, members, |_| None))
    }

    pub(super) fn batcher(&self) -> Batcher<'_> {
        Batcher::new(&self.train, &self.retriever, &self.rows)
    }

    /// A member's examples, in the order that `seed` gives.
    pub(super) fn examples(&self, member: usize, seed: Seed) -> Vec<Example> {
        let one_each = self.retriever.needs.example_per_relation;
        let mut examples = Vec::new();
        for bag in (0..self.train.len()).filter(|&bag| self.folds[bag] != Some(member)) {
            match &self.labels[bag] {
                labels @ [_, _, ..] if one_each => {
                    examples.extend(labels.iter().map(|&label| Example { bag, label: Some(label) }))
                }
                _ => examples.push(Example { bag, label: None }),
            }
        }
        examples.shuffle(&mut seed.rng());
        examples
    }

    /// The batch of `examples` with the paths of these `kinds`, in several parts if it would not fit the device.
    pub(super) fn parts(
        &self,
        batcher: &Batcher,
        resident: Option<&Resident>,
        examples: &[Example],
        kinds: &[PathKind],
        ranked: bool,
        mut seed: Seed,
    ) -> Vec<Batch> {
        let labels = |&Example { bag, label }: &Example| {
            self.labels[bag].iter().copied().filter(move |&other| label.is_none_or(|label| label == other))
        };
        let part = |examples: &[Example]| {
            let indices = Vec::from_iter(examples.iter().map(|example| example.bag));
            let mut batch = batcher.batch_with(&indices, kinds, ranked);
            batch.labels = examples.iter().map(labels).collect();
            batch.facts = batcher.facts(self.retriever.needs.facts_per_bag * examples.len(), &mut seed);
            resident.inspect(|resident| resident.locate(batcher, &indices, &mut batch));
            batch
        };
        batcher.fitting(examples, |example| example.bag).into_iter().map(part).collect()
    }

    /// What the training bags hold, for people.
    pub(super) fn summary(&self) -> String {
        let bags = &self.train;
        let mean = |total: usize, count: usize| total as f64 / count.max(1) as f64;
        let paths = || bags.iter().flat_map(|bag| bag.paths);
        let [textual, hybrid, kg] =
            PathKind::ALL.map(|kind| mean(paths().filter(|path| path.kind() == kind).count(), bags.len()));
        let sample: Vec<usize> = paths().step_by(1 + bags.len() / 2000).map(|path| bags.path_tokens(path)).collect();
        format!(
            "{} training pairs, {} with a sentence and {} with a path; {} validation pairs\n\
             a bag has {:.1} sentences and {textual:.1} textual, {hybrid:.1} hybrid and {kg:.1} KG paths; a path has {:.0} tokens",
            bags.len(),
            bags.iter().filter(|bag| !bag.sentences.is_empty()).count(),
            bags.iter().filter(|bag| !bag.paths.is_empty()).count(),
            self.valid.len(),
            mean(bags.iter().map(|bag| bag.sentences.len()).sum(), bags.len()),
            mean(sample.iter().sum(), sample.len()),
        )
    }
}

fn sorted(mut keys: Vec<u64>, more: &[u64]) -> Array<u64> {
    keys.extend(more);
    keys.par_sort_unstable();
    keys.dedup();
    keys.into()
}
