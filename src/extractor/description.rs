//! What a model was trained with and on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Calibration, Caveat};
use crate::bag::{Retriever, Stored, fact_key};
use crate::data::{Array, Fact, Rule, Scratch, Seed, columns, limits};
use crate::formats::IdRules;
use crate::graph::{Graph, PathSearch};
use crate::model::{Architecture, Blueprint};
use crate::store::Fingerprint;

/// What decides the evidence that a model is given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings<A> {
    pub architecture: A,
    pub relations: Vec<String>,
    pub search: PathSearch,
    pub stored: Stored,
    pub seed: Seed,
}

impl<A: Architecture> Settings<A> {
    /// `room` is the most floats in a matrix on the model's device.
    pub fn retriever(&self, graph: Graph, room: Option<usize>) -> Retriever {
        Retriever {
            search: self.search.clone(),
            seed: self.seed,
            needs: self.architecture.needs(),
            spares_paths: false,
            featurizer: self.architecture.featurizer(&graph, &self.relations).map(Arc::from),
            tokenizer: self.architecture.tokenizer().map(Arc::from),
            relations: self.relations.len(),
            scratch: Scratch::default(),
            graph,
            room,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Description<A> {
    #[serde(flatten)]
    pub settings: Settings<A>,
    pub blueprint: Blueprint,
    /// With more than one, member `i` did not train on the pairs of fold `i`.
    pub members: usize,
    pub calibration: Option<Calibration>,
    #[serde(default)]
    pub caveat: Option<Caveat>,
    pub fingerprint: Fingerprint,
    #[serde(default)]
    pub id_rules: IdRules,
    /// The rules that training went by. They overrule those that a newer graph shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
}

impl<A> Description<A> {
    /// Whether settings that were read from a file are within the limits that training keeps to.
    pub(super) fn is_sound(&self) -> bool {
        let Self { blueprint, settings: Settings { relations, search, .. }, .. } = self;
        (1..=limits::MEMBERS).contains(&self.members)
            && (1..=limits::TARGET_RELATIONS).contains(&relations.len())
            && [blueprint.relations, blueprint.label_counts.len()] == [relations.len(), relations.len() + 1]
            && blueprint.label_counts.iter().all(|&count| count <= limits::ITEMS as u64)
            && blueprint.rows.max(blueprint.features).max(blueprint.wording).max(blueprint.kg_relations)
                <= limits::ITEMS
            && blueprint.relation_features.is_none_or(|rows| rows <= blueprint.features)
            && blueprint.max_tokens == search.max_tokens
            && search.check().is_ok()
            && self.calibration.as_ref().is_none_or(Calibration::is_sound)
    }
}

/// The pairs that training saw, as sorted `pair_key`s.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub examples: Array<u64>,
    /// For each of `examples`, the member that held it out. Format 1 has none, and goes by a hash of the pair.
    pub folds: Option<Array<u8>>,
    pub facts: Array<u64>,
    /// The facts that a curator had judged or the KG denies, as sorted `fact_key`s.
    pub judged: Array<u64>,
}
columns!(Seen { examples, folds, facts, judged } if is_sound);

impl Seen {
    fn is_sound(&self) -> bool {
        self.folds.as_ref().is_none_or(|folds| folds.len() == self.examples.len())
    }

    /// Adds facts that are never to be discovered.
    pub fn rule_out(&mut self, facts: &[Fact]) {
        let judged = self.judged.to_mut();
        judged.extend(facts.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail)));
        judged.sort_unstable();
        judged.dedup();
    }

    /// The fold, of so many, of the pairs whose document has this hash.
    pub fn fold(key: u64, members: usize) -> usize {
        (Seed(key).named("fold").0 % members as u64) as usize
    }

    /// The one member that did not train on the pair with this `pair_key`, where the others did.
    pub fn judge(&self, key: u64, members: usize) -> Option<usize> {
        let place = self.examples.binary_search(&key).ok().filter(|_| members > 1)?;
        Some(self.folds.as_ref().map_or(Self::fold(key, members), |folds| usize::from(folds[place]) % members))
    }
}
