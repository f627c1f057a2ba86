//! A dataset as labelled batches.

use std::sync::Arc;

use burn::prelude::*;
use hashbrown::HashMap;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::calibrate::{Examples, calibrate};
use super::lessons::Contrasts;
use super::resident::Resident;

use super::uncurated::training_bags;
use super::{Event, Observer};
use crate::bag::{Bags, Batch, Batcher, Dataset, Retriever, Rows, Vocabulary, fact_key, pair_key};
use crate::data::{Array, Pair, PathKind, Ragged, Scratch, Seed};
use crate::extractor::{Description, FineTuned, Line, Seen, Settings, Trained, log_odds};
use crate::graph::Graph;
use crate::infer::{Gold, Opinions, opinions};
use crate::metrics::Ranking;
use crate::model::{Architecture, Blueprint};
use crate::{Extractor, Result};

/// The pairs whose bags are held at a time in calibration.
const BLOCK: usize = 1 << 12;

/// A bag, with the label that it is trained on.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub bag: usize,
    /// `None` for all of them.
    label: Option<u32>,
}

impl Example {
    /// A bag with all of its labels.
    pub fn whole(bag: usize) -> Self {
        Self { bag, label: None }
    }
}

/// A dataset's pairs as labelled batches, for a training loop of your own. `docs/modules.md` has an example.
///
/// Like [`Curriculum`](super::Curriculum), it draws evidence from the graph without the validation pairs' facts.
pub struct Loader<A> {
    pub(super) description: Description<A>,
    seen: Seen,
    /// The whole graph, which the trained model gets.
    graph: Graph,
    pub(super) retriever: Retriever,
    rows: Rows,
    pub(super) train: Bags,
    pub(super) labels: Ragged<u32>,
    folds: Vec<Option<usize>>,
    contrasts: Option<Contrasts>,
    valid: Bags,
    /// How many pairs each of those stands for.
    valid_weights: Vec<f64>,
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
        let mut retriever = settings.retriever(dataset.training_graph()?, crate::device::room(device));
        retriever.scratch = dataset.graph.scratch.clone();
        if retriever.needs.only_shows_paths {
            retriever.search.paths_per_kind = 0;
        }
        let ((pairs, documents, train), graph) = (training_bags(dataset, &settings, &retriever)?, &retriever.graph);
        let own = || Arc::new(Vocabulary::new(&train, &retriever.needs, dataset.word_vectors.as_ref()));
        let vocabulary = earlier.map_or_else(own, |earlier| earlier.vocabulary.clone());

        let columns: HashMap<&String, u32> = dataset.relations.iter().zip(0..).collect();
        let labels = pairs.iter().map(|pair| pair.relations.iter().filter_map(|name| columns.get(name).copied()));
        let (labels, mut label_counts) = (Ragged::from_iter(labels), vec![0; 1 + columns.len()]);
        label_counts[0] = labels.iter().filter(|labels| labels.is_empty()).count() as u64;
        labels.values().iter().for_each(|&label| label_counts[1 + label as usize] += 1);
        let pretrained = dataset.word_vectors.iter().flat_map(|vectors| vocabulary.pretrained(vectors));
        let blueprint = Blueprint {
            rows: vocabulary.rows(),
            features: vocabulary.features(),
            relation_features: vocabulary.relation_features(),
            wording: vocabulary.wording(),
            relations: columns.len(),
            kg_relations: graph.relations().len(),
            max_tokens: dataset.search.max_tokens,
            pretrained: Arc::new(pretrained.map(|(row, vector)| (row, vector.to_vec())).collect()),
            label_counts,
        };
        let ((fingerprint, id_rules), rules) = (Default::default(), dataset.rules.clone());
        let description =
            Description { settings, blueprint, members, calibration: None, caveat: None, fingerprint, id_rules, rules };

        let facts =
            graph.facts().par_iter().map(|fact| pair_key(graph.entity_id(fact.head), graph.entity_id(fact.tail)));
        let judged = dataset.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let nothing = Seen::default();
        let before = earlier.map_or(&nothing, |earlier| &earlier.seen);
        let keys = pairs.iter().map(|pair| pair_key(&pair.head, &pair.tail));
        // A pair that the earlier model trained on stays with the member that has never seen it.
        let fold =
            |key: u64, document: u64| (key, before.judge(key, members).unwrap_or(Seen::fold(document, members)) as u8);
        let mut examples = Vec::from_iter(keys.zip(documents).map(|(key, document)| fold(key, document)));
        let folds = examples.iter().map(|&(_, fold)| (members > 1).then_some(fold.into())).collect();
        examples.extend(before.examples.iter().map(|&key| fold(key, key)));
        examples.par_sort_unstable();
        examples.dedup();
        let is_new = |pair: &&Pair| before.examples.binary_search(&pair_key(&pair.head, &pair.tail)).is_err();
        let valid = Vec::from_iter(dataset.valid.iter().filter(is_new).cloned());
        Ok(Self {
            seen: Seen {
                folds: Some(examples.iter().map(|&(_, fold)| fold).collect()),
                examples: examples.iter().map(|&(key, _)| key).collect(),
                facts: sorted(facts.collect(), &before.facts),
                judged: sorted(judged.collect(), &before.judged),
            },
            graph: dataset.graph.clone(),
            rows: Rows::new(vocabulary, &retriever),
            valid: retriever.bags(&valid, None, dataset.stored)?,
            contrasts: retriever
                .needs
                .reads
                .then(|| Contrasts::new(&train, &labels, &dataset.relations, seed.named("contrasts"))),
            valid_weights: valid.iter().map(|pair| dataset.thinning.validation_weight(pair)).collect(),
            gold: Gold::new(&valid, &dataset.relations),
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
        self.auc(|| self.opinions(&self.valid, &[model.valid()], |_| None))
    }

    fn auc(&self, of_validation: impl FnOnce() -> Opinions) -> Option<f64> {
        let Opinions { probabilities: mut scores, text, .. } = (!self.gold.right.is_empty()).then(of_validation)?;
        scores.iter_mut().zip(text).for_each(|(score, text)| *score = Line::plain(true).at([log_odds(*score), text]));
        let auc = || 100.0 * Ranking::new(&scores, &self.gold.right, 0).auc();
        Some(if scores.iter().all(|score| score.is_finite()) { auc() } else { f64::NAN })
    }

    /// Joins a trained `model` with the dataset's graph, so that it can be saved, evaluated and explained.
    pub fn into_extractor(self, model: A::Model) -> Extractor<A> {
        self.join(vec![model.valid()], None)
    }

    fn join(self, members: Vec<A::Model>, transformer: Option<Arc<FineTuned>>) -> Extractor<A> {
        let Self { description, seen, rows: Rows { vocabulary, .. }, graph, retriever, .. } = self;
        Extractor::new(Trained { description, vocabulary, seen, members, transformer }, graph, None, retriever.room)
    }

    /// Checks the trained `members` on every pair that some held out, calibrates them if asked to, and joins them.
    pub(super) fn finish(
        mut self,
        members: Vec<A::Model>,
        transformer: Option<Arc<FineTuned>>,
        dataset: &Dataset,
        calibrates: bool,
        observer: &mut dyn Observer,
    ) -> Result<Extractor<A>> {
        // The training bags have served, and those that follow are few at a time.
        self.retriever.scratch = Scratch::default();
        (self.train, self.contrasts) = (self.retriever.bags(&[], None, dataset.stored)?, None);
        let (priors, none) = (self.blueprint().priors(), || Examples::new(dataset.relations.len()));
        let of_valid = |judge: &dyn Fn(usize) -> Option<usize>| {
            let opinions = self.opinions(&self.valid, &members, judge);
            opinions.with_transformer(transformer.as_deref(), &self.valid, &priors, self.retriever.room)
        };
        let looks_across = dataset.looks_across && self.retriever.needs.across;
        let add = |groups: [&mut Examples; 2],
                   bags: &Bags,
                   opinions: &Opinions,
                   gold: &Gold,
                   pairs: Option<&[Pair]>| {
            for (is_apart, examples) in [false, true].into_iter().zip(groups) {
                let weight = |at: usize| {
                    pairs.map_or_else(|| self.valid_weights[at], |pairs| dataset.thinning.weight(&pairs[at], is_apart))
                };
                let belongs = |at: usize| (looks_across && bags.get(at).is_apart()) == is_apart;
                examples.add(opinions, gold, |at| belongs(at).then(|| weight(at)));
            }
        };
        let (mut valid, mut held_out, mut across, by_all) = (none(), none(), none(), of_valid(&|_| None));
        add([&mut valid, &mut across], &self.valid, &by_all, &self.gold, None);
        let mut by_one = transformer.as_ref().map(|_| none());
        if let Some(by_one) = &mut by_one {
            add([by_one, &mut none()], &self.valid, &of_valid(&|at| Some(at % members.len())), &self.gold, None);
            if let Some((with, without)) =
                self.auc(|| by_all).zip(self.auc(|| self.opinions(&self.valid, &members, |_| None)))
            {
                Event::Note(&format!("validation AUC {with:.1} with the transformer, and {without:.1} without"))
                    .tell(observer)?;
            }
        }
        // The bags are gathered again, since these pairs will be scored with none of their documents' facts hidden.
        for pairs in dataset.train.chunks(BLOCK).filter(|_| members.len() > 1) {
            let judge = |at: usize| self.seen.judge(pair_key(&pairs[at].head, &pairs[at].tail), members.len());
            let (bags, gold) =
                (self.retriever.bags(pairs, None, dataset.stored)?, Gold::new(pairs, &dataset.relations));
            add([&mut held_out, &mut across], &bags, &self.opinions(&bags, &members, judge), &gold, Some(pairs));
        }
        let (calibration, caveat) =
            calibrate(held_out, valid, by_one, looks_across.then_some(across), self.retriever.needs.reads);
        (self.description.calibration, self.description.caveat) = (calibration.filter(|_| calibrates), caveat);
        Ok(self.join(members, transformer))
    }

    fn opinions(&self, bags: &Bags, members: &[A::Model], judge: impl Fn(usize) -> Option<usize>) -> Opinions {
        opinions(&Batcher::new(bags, &self.retriever, &self.rows), members, |at| judge(at).into())
            .with_text(bags, &self.blueprint().priors())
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
                _ => examples.push(Example::whole(bag)),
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
            let lessons =
                |contrasts: &Contrasts| contrasts.lessons(batcher, &indices, &batch.labels, seed.named("lessons"));
            batch.lessons = self.contrasts.as_ref().map(lessons).unwrap_or_default();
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
        let (with_sentence, with_path) =
            (bags.iter().filter(|bag| !bag.sentences.is_empty()), bags.iter().filter(|bag| !bag.paths.is_empty()));
        let sentences = mean(bags.iter().map(|bag| bag.sentences.len()).sum(), bags.len());
        let rest = match self.retriever.search.paths_per_kind {
            0 => format!(", and {} denials are set aside", bags.iter().map(|bag| bag.denials.len()).sum::<usize>()),
            _ => format!(
                " and {textual:.1} textual, {hybrid:.1} hybrid and {kg:.1} KG paths; {} pairs have a path, of {:.0} tokens",
                with_path.count(),
                mean(sample.iter().sum(), sample.len())
            ),
        };
        let (pairs, with_sentence, valid) = (bags.len(), with_sentence.count(), self.valid.len());
        format!(
            "{pairs} training pairs, {with_sentence} with a sentence; {valid} validation pairs\na bag has {sentences:.1} sentences{rest}"
        )
    }
}

fn sorted(mut keys: Vec<u64>, more: &[u64]) -> Array<u64> {
    keys.extend(more);
    keys.par_sort_unstable();
    keys.dedup();
    keys.into()
}
