//! What a model asks of bags and batches.

use crate::data::{PathKind, builders};

/// What a model wants in its batches. The defaults suit the paper's model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// The kinds of path that it encodes. Default: all.
    pub kinds: Vec<PathKind>,
    /// Whether it encodes the tokens of sentences and paths, rather than reading features alone. Default: true.
    pub tokens: bool,
    /// Whether each entity has a table row of its own. If not, all entities of a type share one. Default: true.
    pub entity_rows: bool,
    /// Whether a pair with several relations gives a training example for each, or one with them all. Default: true.
    pub example_per_relation: bool,
    /// The facts of the knowledge graph that are drawn for each bag of a training step. Default: 4.
    pub facts_per_bag: usize,
    /// Whether each path's tokens and distinct tokens are counted. Default: true.
    pub complexity: bool,
    /// Whether it reads each sentence by itself, in [`readings`](crate::model::RelationModel::readings). Its batches
    /// then hold the sentences' wording, and denials are kept apart from the other sentences. Default: false.
    pub reads: bool,
    /// The percentage of training pairs whose features are taken as if nobody had curated their documents, so that
    /// the model does not come to depend on other facts from the same document. Default: 0.
    pub uncurated: u8,
    /// The width of its widest vector for a hop or a layer. A batch that would then pass a GPU's limit on a buffer
    /// is taken in parts. Default: 1,024.
    pub width: usize,
    /// Likewise, the width of what it computes for each bag and target relation. Default: 1.
    pub relation_width: usize,
    /// Whether paths serve only as evidence for people, so that training need not search for them.
    pub(crate) only_shows_paths: bool,
    /// The most rows in a table of features and in one of wording, for up to [`Dataset::MAX_PAIRS`](super::Dataset::MAX_PAIRS)
    /// training pairs. More pairs get more rows in proportion.
    pub(crate) most_rows: [usize; 2],
    /// The most by which the members' mean can exceed the first one's logit. Each logit must raise one probability alone.
    pub(crate) lift: Option<u8>,
    /// Whether it judges a pair that shares no sentence by the documents that it shares.
    pub(crate) across: bool,
}

impl Default for Needs {
    fn default() -> Self {
        Self {
            kinds: PathKind::ALL.into(),
            tokens: true,
            entity_rows: true,
            example_per_relation: true,
            facts_per_bag: 4,
            complexity: true,
            reads: false,
            uncurated: 0,
            width: 1024,
            relation_width: 1,
            only_shows_paths: false,
            most_rows: [usize::MAX; 2],
            lift: None,
            across: false,
        }
    }
}

impl Needs {
    builders! {
        with_kinds: kinds: Vec<PathKind>,
        with_tokens: tokens: bool,
        with_entity_rows: entity_rows: bool,
        with_example_per_relation: example_per_relation: bool,
        with_facts_per_bag: facts_per_bag: usize,
        with_complexity: complexity: bool,
        with_reads: reads: bool,
        with_uncurated: uncurated: u8,
        with_width: width: usize,
        with_relation_width: relation_width: usize,
    }
}
