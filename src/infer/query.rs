//! What a curator asks for.

use super::Shard;
use crate::data::{Fact, builders};

/// Which facts to look for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The most facts to return. Default: 100.
    pub top: usize,
    /// The lowest score to return. Default: 0.
    pub min_score: f64,
    /// Only these relations; empty for all.
    pub relations: Vec<String>,
    /// Only facts about one of these entities, by id or name; empty for all. They are also paired
    /// with entities that share no sentence with them but lie two hops away.
    pub entities: Vec<String>,
    /// Facts that have been accepted or rejected, and so are not returned. Nor are their mirrors.
    pub judged: Vec<Fact>,
    /// The share of the pairs to look through. Default: all.
    pub shard: Shard,
    /// The most pieces of evidence for a fact, besides its best sentence. Default: 10.
    pub evidence: usize,
    /// Whether the evidence of a fact that has a sentence includes paths, even those that the model does not encode.
    /// Weighing them takes most of the time for a long list. Default: yes.
    pub paths: bool,
    /// Whether to return the facts that the knowledge graph implies, too. Default: no.
    pub implied: bool,
    /// Only facts whose pair has a sentence from this many of the latest additions to the corpus. Those sentences
    /// are marked. Default: 0, which asks for any fact.
    pub new: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            top: 100,
            min_score: 0.0,
            relations: Vec::new(),
            entities: Vec::new(),
            judged: Vec::new(),
            shard: Shard::default(),
            evidence: 10,
            paths: true,
            implied: false,
            new: 0,
        }
    }
}

impl Query {
    builders! {
            with_top: top: usize,
            with_min_score: min_score: f64,
            with_relations: relations: Vec<String>,
            with_entities: entities: Vec<String>,
            with_judged: judged: Vec<Fact>,
            with_shard: shard: Shard,
            with_evidence: evidence: usize,
    with_paths: paths: bool,
            with_implied: implied: bool,
            with_new: new: usize,
        }
}
