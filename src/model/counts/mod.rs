//! Counted features of a pair: what attention averages away.
//!
//! Each count is taken by edge label, which is a relation with its direction, or "shares a sentence".
//! Whatever joins the pair's own two entities is left out of all of them.

mod context;
mod labels;
mod routes;
mod tally;
mod words;

use serde::{Deserialize, Serialize};

use crate::bag::{Feature, Featurizer, PairView};
use crate::data::builders;
use crate::graph::Graph;
use labels::Labels;
use tally::Tally;

/// Which counts are taken; all by default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CountsConfig {
    /// Each entity's type, and its edges by label.
    pub profiles: bool,
    /// The two-hop routes between the two, by their labels.
    pub two_hops: bool,
    /// The three-hop routes, weighted by degree: how like the head are the entities that have a relation to the tail, and the reverse.
    pub three_hops: bool,
    /// Where the two stand in their sentences and documents.
    pub placement: bool,
    /// The facts between each of the two and the other entities of those sentences and documents.
    pub siblings: bool,
    /// The stems of the words around and between the two.
    pub stems: bool,
    /// The first and last letters of the words by which the two are mentioned.
    pub spelling: bool,
}

impl Default for CountsConfig {
    fn default() -> Self {
        Self {
            profiles: true,
            two_hops: true,
            three_hops: true,
            placement: true,
            siblings: true,
            stems: true,
            spelling: true,
        }
    }
}

impl CountsConfig {
    builders! {
        with_profiles: profiles: bool,
        with_two_hops: two_hops: bool,
        with_three_hops: three_hops: bool,
        with_placement: placement: bool,
        with_siblings: siblings: bool,
        with_stems: stems: bool,
        with_spelling: spelling: bool,
    }

    /// What takes these counts from `graph`, for a model that predicts `relations`.
    pub fn init(&self, graph: &Graph, relations: &[String]) -> Box<dyn Featurizer> {
        Box::new(Counts { config: self.clone(), labels: Labels::new(graph, relations) })
    }
}

#[derive(Debug)]
struct Counts {
    config: CountsConfig,
    labels: Labels,
}

impl Featurizer for Counts {
    fn features(&self, mut pair: PairView, features: &mut Vec<Feature>) {
        // An entity that is in the graph only by a fact with the other must look like one that is not in it.
        let (graph, ends) = (pair.graph, pair.ends);
        let known = |entity, other| {
            graph.links(entity).take(2).any(|(near, link)| Some(near) != other || !link.sentences.is_empty())
        };
        pair.ends = [0, 1].map(|side| ends[side].filter(|&entity| known(entity, ends[1 - side])));
        let (view, mut tally) = (self.labels.view(pair.hidden), Tally::new(&self.labels));
        if self.config.profiles {
            routes::profiles(&view, pair.ends, [ends[1], ends[0]], &mut tally);
        }
        if let [Some(head), Some(tail)] = pair.ends
            && head != tail
        {
            routes::between(&view, [head, tail], &self.config, &mut tally);
        }
        context::count(&view, pair, &self.config, &mut tally);
        tally.finish(features);
    }
}
