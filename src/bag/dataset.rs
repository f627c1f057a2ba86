//! A graph with labelled pairs, split for training and validation.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::thinning::Thinning;
use super::{Stored, document_keys, pair_key};
use crate::data::{Fact, Pair, Rule, Seed, WordVectors, builders, limits};
use crate::graph::{Graph, PathSearch};
use crate::synthetic::World;
use crate::{Error, Result};

/// What a model is trained on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dataset {
    /// The graph that is saved with the model. Training sees it without the facts between validation pairs.
    pub graph: Graph,
    /// The pairs to learn from.
    pub train: Vec<Pair>,
    /// The pairs on which the best epoch is chosen and scores are calibrated.
    pub valid: Vec<Pair>,
    /// The relations to predict. A pair that has none of them counts as NA.
    pub relations: Vec<String>,
    /// How much evidence a pair gets.
    pub search: PathSearch,
    /// How much of the graph is used as evidence, besides the sentences and paths that the pairs hold.
    pub stored: Stored,
    /// Vectors that words start from.
    pub word_vectors: Option<WordVectors>,
    /// Facts that a curator has accepted or rejected, which the model will not discover.
    pub judged: Vec<Fact>,
    /// The rules of the relations. The model keeps them, and they overrule those that its graph shows.
    pub rules: Vec<Rule>,
    /// The number of pairs that each training pair stands for.
    pub(crate) thinning: Thinning,
    /// Whether the pairs that share a document and no sentence are labelled, and not only some of them.
    pub(crate) looks_across: bool,
}

impl Dataset {
    /// The share of pairs that [`Dataset::split`] keeps for validation is one in this many.
    const VALIDATION_ONE_IN: u64 = 10;

    /// A dataset that predicts the relations of `train`. A validation pair that is also a training
    /// pair, in either order, is left out of validation.
    pub fn new(graph: Graph, train: Vec<Pair>, mut valid: Vec<Pair>) -> Self {
        let trained: HashSet<u64> = train.iter().map(|pair| pair_key(&pair.head, &pair.tail)).collect();
        valid.retain(|pair| !trained.contains(&pair_key(&pair.head, &pair.tail)));
        let relations =
            train.iter().flat_map(|pair| &pair.relations).collect::<BTreeSet<_>>().into_iter().cloned().collect();
        Self {
            graph,
            train,
            valid,
            relations,
            search: PathSearch::default(),
            stored: Stored::default(),
            word_vectors: None,
            judged: Vec::new(),
            rules: Vec::new(),
            thinning: Thinning::default(),
            looks_across: false,
        }
    }

    /// A dataset whose validation pairs are those of a tenth of the documents, chosen by a hash of their sources.
    pub fn split(graph: Graph, pairs: Vec<Pair>) -> Self {
        let mut keys = document_keys(&graph, &pairs).into_iter().map(|key| Seed(key).named("validation").0);
        let held_out = |_: &Pair| keys.next().is_some_and(|key| key.is_multiple_of(Self::VALIDATION_ONE_IN));
        let (valid, train) = pairs.into_iter().partition(held_out);
        Self::new(graph, train, valid)
    }

    /// The graph of a synthetic world, with its training and validation pairs.
    pub fn synthetic(world: &World) -> Result<Self> {
        Ok(Self::new(Graph::synthetic(world)?, world.train.clone(), world.valid.clone()))
    }

    builders! {
        with_relations: relations: Vec<String>,
        with_search: search: PathSearch,
        with_judged: judged: Vec<Fact>,
        with_stored: stored: Stored,
        with_word_vectors: word_vectors: Option<WordVectors>,
    }

    /// The graph without any fact between the two entities of a validation pair.
    pub(crate) fn training_graph(&self) -> Result<Graph> {
        self.graph.without_facts_between(&self.valid, &self.graph.scratch)
    }

    /// Refuses a dataset from which nothing can be learnt, as training would.
    pub fn check(&self) -> Result<()> {
        Error::unless_within(
            "the number of target relations",
            self.relations.len().max(1),
            1..=limits::TARGET_RELATIONS,
        )?;
        let taught: HashSet<&String> = self.train.iter().flat_map(|pair| &pair.relations).collect();
        if taught.is_empty() || self.relations.is_empty() {
            return Err(Error::Data(
                "no training pair has a relation other than NA, so there is nothing to learn".into(),
            ));
        }
        if let Some(missing) = self.relations.iter().find(|relation| !taught.contains(relation)) {
            return Err(Error::Data(format!("no training pair has the relation {missing:?}")));
        }
        if self.relations.iter().collect::<HashSet<_>>().len() < self.relations.len() {
            return Err(Error::Config("a target relation is named twice".into()));
        }
        let known = |pair: &Pair| {
            !pair.sentences.is_empty() || [&pair.head, &pair.tail].iter().any(|id| self.graph.entity(id).is_some())
        };
        if !self.train.iter().any(known) {
            let example = self.graph.entities().next().map_or("none", |entity| self.graph.entity_id(entity));
            let id = &self.train[0].head;
            return Err(Error::Data(format!(
                "the training pairs share no id with the graph: they have {id:?}, and it has {example:?}"
            )));
        }
        self.search.check()?;
        if !self.has_unrelated_pair() {
            return Err(Error::Data(
                "no training pair is unrelated (NA), so a model would learn that any two entities are related; \
                 add pairs labelled NA to `train` or, where the KG gives the labels, add sentences to `corpus` in which \
                 entities of the same types have no fact between them"
                    .into(),
            ));
        }
        Ok(())
    }

    /// Whether some training pair has no target relation in either order. A fact's reverse teaches only its direction.
    fn has_unrelated_pair(&self) -> bool {
        let targets: HashSet<&String> = self.relations.iter().collect();
        let key = |pair: &Pair| pair_key(&pair.head, &pair.tail);
        let related = self.train.iter().filter(|pair| pair.relations.iter().any(|label| targets.contains(label)));
        let related: HashSet<u64> = related.map(key).collect();
        self.train.iter().any(|pair| !related.contains(&key(pair)))
    }
}
