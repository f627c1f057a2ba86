//! All of a trained model but its weights.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::{Calibration, Fingerprint};
use crate::bag::{Featurizer, Stored, Vocabulary, fact_key};
use crate::data::{Array, Fact, Linker, Seed, all_below, columns, limits};
use crate::formats::IdRules;
use crate::graph::{Graph, PathSearch, Signatures};
use crate::model::{Architecture, Blueprint};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Description<A> {
    pub architecture: A,
    pub blueprint: Blueprint,
    pub relations: Vec<String>,
    pub search: PathSearch,
    pub stored: Stored,
    pub seed: Seed,
    /// With more than one, member `i` did not train on the pairs of fold `i`.
    pub members: usize,
    pub calibration: Option<Calibration>,
    pub fingerprint: Fingerprint,
    #[serde(default)]
    pub id_rules: IdRules,
}

impl<A> Description<A> {
    /// Whether settings that were read from a file are within the limits that training keeps to.
    pub(super) fn is_sound(&self) -> bool {
        let Self { blueprint, relations, search, .. } = self;
        (1..=limits::MEMBERS).contains(&self.members)
            && (1..=limits::TARGET_RELATIONS).contains(&relations.len())
            && [blueprint.relations, blueprint.label_counts.len()] == [relations.len(), relations.len() + 1]
            && blueprint.label_counts.iter().all(|&count| count <= limits::ITEMS as u64)
            && blueprint.rows.max(blueprint.features).max(blueprint.kg_relations) <= limits::ITEMS
            && blueprint.max_tokens == search.max_tokens
            && search.check().is_ok()
            && self.calibration.is_none_or(Calibration::is_sound)
    }

    /// The fold of the pair with this [`pair_key`]; `None` where no member holds any pair out.
    pub fn fold(&self, key: u64) -> Option<usize> {
        (self.members > 1).then(|| (Seed(key).named("fold").0 % self.members as u64) as usize)
    }
}

/// The pairs that training saw, as sorted [`pair_key`]s.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub examples: Array<u64>,
    pub facts: Array<u64>,
    /// The facts that a curator had judged, as sorted `fact_key`s.
    pub judged: Array<u64>,
}
columns!(Seen { examples, facts, judged });

impl Seen {
    /// The same, with more facts among the judged.
    pub fn with_judged(&self, facts: &[Fact]) -> Self {
        let keys = facts.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let judged: BTreeSet<u64> = keys.chain(self.judged.iter().copied()).collect();
        Self {
            examples: self.examples.to_vec().into(),
            facts: self.facts.to_vec().into(),
            judged: judged.into_iter().collect(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Parts<A> {
    pub description: Description<A>,
    pub vocabulary: Arc<Vocabulary>,
    pub seen: Arc<Seen>,
    pub graph: Graph,
    /// The table row of each of the graph's tokens.
    pub token_rows: Array<u32>,
    pub feature_rows: HashMap<u32, u32>,
    pub featurizer: Option<Box<dyn Featurizer>>,
    /// The most floats in a matrix on the members' device.
    pub room: Option<usize>,
    /// Built at first use, as `linker` is.
    pub signatures: OnceLock<Signatures>,
    pub linker: OnceLock<Linker>,
}

impl<A: Architecture> Parts<A> {
    /// `token_rows` and `featurizer` are made unless they are given.
    pub fn new(
        description: Description<A>,
        vocabulary: Arc<Vocabulary>,
        seen: Arc<Seen>,
        graph: Graph,
        token_rows: Option<Array<u32>>,
        featurizer: Option<Box<dyn Featurizer>>,
    ) -> Self {
        Self {
            token_rows: token_rows.unwrap_or_else(|| vocabulary.token_rows(&graph, &graph).into()),
            feature_rows: vocabulary.feature_rows(),
            featurizer: featurizer.or_else(|| description.architecture.featurizer(&graph, &description.relations)),
            room: None,
            signatures: OnceLock::new(),
            linker: OnceLock::new(),
            description,
            vocabulary,
            seen,
            graph,
        }
    }

    /// Whether each token and feature has a row in the tables that the description gives the members.
    pub(super) fn is_sound(&self) -> bool {
        let (blueprint, vocabulary) = (&self.description.blueprint, &self.vocabulary);
        [blueprint.rows, blueprint.features] == [vocabulary.rows(), vocabulary.features()]
            && self.feature_rows.len() == vocabulary.features()
            && self.token_rows.len() == self.graph.token_count()
            && all_below(&self.token_rows, vocabulary.rows())
    }
}
