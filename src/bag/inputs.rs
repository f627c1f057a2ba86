//! The two ways in which a model chooses what it is given: its own tokens, and sparse features.

use std::fmt::Debug;

use super::{Bag, Feature};
use crate::graph::{EntityId, Graph, Hop, SentenceView};

/// Turns sentences into the tokens of [`Batch::sentences`](super::Batch::sentences), in place of the built-in words
/// and entities. Paths keep the built-in tokens.
pub trait Tokenizer: Debug + Send + Sync {
    /// The number of distinct tokens. Each token is below this, and is given to the model as a table row.
    fn rows(&self) -> usize;

    /// Appends from 1 to 65,535 tokens, and returns the places among them of the head and the tail.
    fn tokenize(&self, sentence: SentenceView, tokens: &mut Vec<u32>) -> [usize; 2];
}

/// What a [`Featurizer`] is shown of a pair.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PairView<'a> {
    /// The graph that evidence is drawn from.
    pub graph: &'a Graph,
    /// The head and the tail, where the graph has them and its evidence may be used.
    pub ends: [Option<EntityId>; 2],
    /// The pair's sentences and paths.
    pub bag: Bag<'a>,
    /// Hops whose edges must count as absent, in either direction. An explanation weighs evidence by hiding it.
    pub hidden: &'a [Hop],
}

impl<'a> PairView<'a> {
    /// The sentences that mention both entities.
    pub fn sentences(self) -> impl Iterator<Item = SentenceView<'a>> {
        self.bag.sentences.iter().filter_map(move |&hop| self.bag.sentence(hop))
    }
}

/// Computes sparse features of pairs from one graph.
///
/// No feature may depend on a fact between the pair's two entities: training pairs have such facts and new pairs do not.
pub trait Featurizer: Debug + Send + Sync {
    /// Appends the pair's features.
    fn features(&self, pair: PairView, features: &mut Vec<Feature>);
}
