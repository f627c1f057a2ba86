//! A dataset turned into bags, labels and a vocabulary.

use std::sync::Arc;

use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::Curriculum;
use crate::Result;
use crate::bag::{Bags, Dataset, Vocabulary, fact_key, pair_key};
use crate::data::{Array, PathKind, Ragged, Seed};
use crate::infer::Gold;
use crate::model::{Architecture, Blueprint};
use crate::store::{Description, Fingerprint, Parts, Seen};

/// A bag, with the stretch of its labels that it is trained on.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub bag: usize,
    /// `None` for all of them.
    label: Option<u32>,
}

pub(super) struct Prepared<A> {
    /// Over the graph that lacks the validation pairs' facts.
    pub parts: Parts<A>,
    pub train: Bags,
    pub valid: Bags,
    pub gold: Gold,
    labels: Ragged<u32>,
    folds: Vec<Option<usize>>,
}

impl<A: Architecture> Prepared<A> {
    pub fn new(
        curriculum: &Curriculum,
        architecture: &A,
        dataset: &Dataset,
        fingerprint: Fingerprint,
        room: Option<usize>,
    ) -> Result<Self> {
        let (graph, needs, seed) = (dataset.training_graph(), architecture.needs(), curriculum.seed);
        let featurizer = architecture.featurizer(&graph, &dataset.relations);
        let train = Bags::new(
            &graph,
            &dataset.train,
            &needs.search(&dataset.search, featurizer.is_some()),
            dataset.stored,
            seed,
        )?
        .with_features(featurizer.as_deref());
        let vocabulary = Vocabulary::new(&train, &needs, dataset.word_vectors.as_ref());

        let columns: HashMap<&String, u32> = dataset.relations.iter().zip(0..).collect();
        let labels: Ragged<u32> = dataset
            .train
            .iter()
            .map(|pair| pair.relations.iter().filter_map(|name| columns.get(name).copied()))
            .collect();
        let mut label_counts = vec![0; 1 + columns.len()];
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
        let description = Description {
            architecture: architecture.clone(),
            relations: dataset.relations.clone(),
            search: dataset.search.clone(),
            stored: dataset.stored,
            members: curriculum.members,
            calibration: None,
            id_rules: Default::default(),
            blueprint,
            seed,
            fingerprint,
        };

        let keys: Vec<u64> = dataset.train.par_iter().map(|pair| pair_key(&pair.head, &pair.tail)).collect();
        let folds = keys.iter().map(|&key| description.fold(key)).collect();
        let facts =
            graph.facts().par_iter().map(|fact| pair_key(graph.entity_id(fact.head), graph.entity_id(fact.tail)));
        let judged = dataset.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let seen = Seen { examples: sorted(keys), facts: sorted(facts.collect()), judged: sorted(judged.collect()) };
        let parts = Parts::new(description, Arc::new(vocabulary), Arc::new(seen), graph, None, featurizer);
        let parts = Parts { room, ..parts };
        let (train, valid) = (parts.require_fit(train, &dataset.train)?, parts.bags(&dataset.valid, dataset.stored)?);
        Ok(Self { parts, train, valid, gold: Gold::new(&dataset.valid, &dataset.relations), labels, folds })
    }

    /// A member's examples, in the order that `seed` gives.
    pub fn examples(&self, member: usize, seed: Seed) -> Vec<Example> {
        let one_each = self.parts.description.architecture.needs().example_per_relation;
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

    pub fn labels(&self, examples: &[Example]) -> Ragged<u32> {
        let of = |example: &Example| {
            let label = example.label;
            self.labels[example.bag].iter().copied().filter(move |&other| label.is_none_or(|label| label == other))
        };
        examples.iter().map(of).collect()
    }

    /// What the training bags hold, for people.
    pub fn summary(&self) -> String {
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

fn sorted(mut keys: Vec<u64>) -> Array<u64> {
    keys.par_sort_unstable();
    keys.dedup();
    keys.into()
}
