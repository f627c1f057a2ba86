//! The evidence of one pair.

use serde::{Deserialize, Serialize};

use crate::data::{PathKind, Seed};
use crate::graph::{Graph, Hop, Path, SentenceView};

/// How much of a model's graph is used as evidence, besides the sentences and paths that are passed in with a pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stored {
    /// The graph's sentences about the pair, and its paths between the two entities. This is the default.
    #[default]
    Everything,
    /// The graph's paths, but none of its sentences about the pair.
    Paths,
    /// Nothing from the graph.
    Nothing,
}

/// The evidence of one pair.
#[derive(Clone, Copy, Debug)]
pub struct Bag<'a> {
    /// A hop from head to tail for each sentence.
    pub sentences: &'a [Hop],
    /// For a model that [reads](super::Needs::reads), the sentences that deny a relation. They are not among `sentences`.
    pub denials: &'a [Hop],
    /// The paths from head to tail.
    pub paths: &'a [Path],
    pub(super) graphs: &'a [Graph; 2],
}

impl<'a> Bag<'a> {
    /// The paths of these kinds, in order.
    pub(crate) fn paths_of(self, kinds: &[PathKind]) -> impl Iterator<Item = &'a Path> {
        self.paths.iter().filter(|path| kinds.contains(&path.kind()))
    }

    /// The hops of the sentences, then those of the paths of these kinds.
    pub(crate) fn hops_of(self, kinds: &[PathKind]) -> impl Iterator<Item = &'a Hop> {
        self.sentences.iter().chain(self.paths_of(kinds).flat_map(Path::hops))
    }

    /// Whether no sentence has both entities.
    pub(crate) fn is_apart(self) -> bool {
        self.sentences.is_empty() && self.denials.is_empty()
    }

    /// What people call an entity, whether the main graph has it or only a pair's own evidence.
    pub(crate) fn readable(self, id: &'a str) -> &'a str {
        self.graphs[usize::from(self.graphs[0].entity(id).is_none())].readable(id)
    }

    /// Whether a hop was passed in with the pair, and is not the graph's.
    pub(crate) fn is_own(self, hop: Hop) -> bool {
        locate(self.graphs, hop).0 == 1
    }

    /// The sentence that one of this bag's hops walks along; `None` for a fact.
    pub fn sentence(self, hop: Hop) -> Option<SentenceView<'a>> {
        let (graph, hop) = self.locate(hop);
        SentenceView::new(graph, &self.graphs[0], hop)
    }

    /// The graph that holds one of this bag's hops, and the hop's id there.
    #[inline]
    pub(crate) fn locate(&self, hop: Hop) -> (&'a Graph, Hop) {
        let (side, hop) = locate(self.graphs, hop);
        (&self.graphs[side], hop)
    }
}

/// Which of the two graphs holds a hop, and its id there.
#[inline]
pub(super) fn locate(graphs: &[Graph; 2], hop: Hop) -> (usize, Hop) {
    hop.0.checked_sub(graphs[0].hop_count() as u32).map_or((0, hop), |own| (1, Hop(own)))
}

/// A hash of two entities, whichever comes first. It decides splits, folds and shards.
pub(crate) fn pair_key(a: &str, b: &str) -> u64 {
    Seed(0).unordered(a, b).0
}

/// A hash of a fact.
pub(crate) fn fact_key(head: &str, relation: &str, tail: &str) -> u64 {
    Seed(0).named(head).named(relation).named(tail).0
}
