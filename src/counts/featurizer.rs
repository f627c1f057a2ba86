//! All of a pair's counts, for a model or for a person.

use super::key::Key;
use super::labels::Labels;
use super::tally::Tally;
use super::{CountsConfig, context, routes};
use crate::Result;
use crate::bag::{Bags, Feature, Featurizer, PairView, Stored};
use crate::data::{Pair, Seed};
use crate::graph::{Graph, PathSearch};

/// One of a pair's counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// Its family and what it counts, such as `stem, head, inhibi`.
    pub name: String,
    /// The target relation whose score alone it serves, if it does not serve all.
    pub relation: Option<String>,
    /// The count, which the model reads as its logarithm.
    pub value: f32,
}

impl CountsConfig {
    /// What takes these counts from `graph`, for a model that predicts `relations`.
    pub fn init(&self, graph: &Graph, relations: &[String]) -> Box<dyn Featurizer> {
        // An older model folder lacks them, and each thread would otherwise work them out for itself.
        (!self.format_1).then(|| graph.documents());
        Box::new(Counts { config: self.clone(), labels: Labels::new(graph, relations) })
    }

    /// The counts of one pair, by name.
    pub fn list(&self, graph: &Graph, relations: &[String], pair: &Pair) -> Result<Vec<Count>> {
        let bags = Bags::new(graph, std::slice::from_ref(pair), &PathSearch::default(), Stored::Everything, Seed(0))?;
        let counts = Counts { config: self.clone(), labels: Labels::new(graph, relations) };
        let relation = |slot: u32| slot.checked_sub(1).map(|index| relations[index as usize].clone());
        let sums = counts.tally::<(u64, String)>(bags.view(0, &[])).sums();
        Ok(sums.map(|sum| Count { name: sum.key.1, relation: relation(sum.slot), value: sum.value }).collect())
    }
}

#[derive(Debug)]
struct Counts {
    config: CountsConfig,
    labels: Labels,
}

impl Counts {
    fn tally<K: Key>(&self, mut pair: PairView) -> Tally<'_, K> {
        // An entity that is in the graph only by a fact with the other must look like one that is not in it.
        let (graph, ends) = (pair.graph, pair.ends);
        let known = |entity, other| {
            graph.links(entity).take(2).any(|(near, link)| Some(near) != other || !link.sentences.is_empty())
        };
        pair.ends = [0, 1].map(|side| ends[side].filter(|&entity| known(entity, ends[1 - side])));
        let (view, mut tally) = (self.labels.view(pair.hidden), Tally::new(&self.labels, self.config.format_1));
        if self.config.profiles {
            routes::profiles(&view, pair.ends, [ends[1], ends[0]], &mut tally);
        }
        if let [Some(head), Some(tail)] = pair.ends
            && head != tail
        {
            routes::between(&view, [head, tail], &self.config, &mut tally);
        }
        context::count(&view, pair, ends, &self.config, &mut tally);
        tally
    }
}

impl Featurizer for Counts {
    fn features(&self, pair: PairView, features: &mut Vec<Feature>) {
        self.tally(pair).finish(features);
    }
}
