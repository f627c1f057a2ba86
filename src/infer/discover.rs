//! The facts that the knowledge graph lacks.

use std::collections::{BTreeMap, BTreeSet};

use super::shortlist::Shortlist;
use super::{Finding, Query};
use crate::Extractor;
use crate::Result;
use crate::bag::Stored;
use crate::data::Pair;
use crate::graph::{EntityId, Graph};
use crate::model::Architecture;

/// The most entities with which a named one is paired by paths alone.
const PATH_ONLY: usize = 5000;

impl<A: Architecture> Extractor<A> {
    /// The likeliest facts that the knowledge graph lacks, among pairs that share a sentence, best first.
    ///
    /// None has entity types that its relation never takes, and none reverses a fact of a one-way
    /// relation. Facts judged before training are left out, as are the query's.
    pub fn discover(&self, query: &Query) -> Result<Vec<Finding>> {
        let (graph, mut shortlist) = (self.graph(), Shortlist::new(self, query, true)?);
        let pair = |[head, tail]: [EntityId; 2]| Pair::new(graph.entity_id(head), graph.entity_id(tail));
        let unordered: Box<dyn Iterator<Item = [EntityId; 2]>> = if query.entities.is_empty() {
            Box::new(graph.entities().flat_map(|a| {
                graph.links(a).filter(move |(b, link)| a < *b && !link.sentences.is_empty()).map(move |(b, _)| [a, b])
            }))
        } else {
            let named = query.entities.iter().map(|name| graph.resolve(name)).collect::<Result<Vec<_>>>()?;
            let pairs =
                named.into_iter().flat_map(|a| partners(graph, a).into_iter().map(move |b| [a.min(b), a.max(b)]));
            Box::new(pairs.collect::<BTreeSet<_>>().into_iter())
        };
        let (mut unordered, stored) = (unordered.peekable(), self.trained().description.settings.stored);
        while unordered.peek().is_some() {
            let admitted =
                |[a, b]: [EntityId; 2]| [[a, b], [b, a]].into_iter().filter(|&ends| shortlist.admits_any(ends));
            let mut ends = Vec::new();
            while ends.len() + 2 <= self.block()
                && let Some(next) = unordered.next()
            {
                ends.extend(admitted(next));
            }
            shortlist.consider(&ends, &ends.iter().copied().map(pair).collect::<Vec<_>>(), stored)?;
        }
        shortlist.findings(pair, stored)
    }

    /// Links a new text by the model's saved names, and returns the facts between entities that share
    /// one of its sentences, best first. Those that the graph has are returned too, marked as known.
    ///
    /// `stored` says how much of the model's graph is used as evidence besides the text.
    pub fn extract(&self, text: &str, source: Option<&str>, stored: Stored, query: &Query) -> Result<Vec<Finding>> {
        let (graph, mut shortlist) = (self.graph(), Shortlist::new(self, query, false)?);
        let linked = Graph::new([], self.linker()?.link(text, source)?)?;
        let named = query.entities.iter().map(|name| graph.resolve(name)).collect::<Result<Vec<_>>>()?;
        let known = |entity: EntityId| graph.entity(linked.entity_id(entity));
        let (mut ends, mut pairs) = (Vec::new(), Vec::new());
        for (a, (b, link)) in
            linked.entities().flat_map(|a| linked.links(a).map(move |link| (a, link))).filter(|(a, (b, _))| a < b)
        {
            let wanted = |(a, b): &(EntityId, EntityId)| named.is_empty() || named.contains(a) || named.contains(b);
            let Some((a, b)) = known(a).zip(known(b)).filter(wanted) else { continue };
            for [head, tail] in [[a, b], [b, a]].into_iter().filter(|&ends| shortlist.admits_any(ends)) {
                let sentences = link.sentences.iter().filter_map(|&hop| linked.hop_sentence(hop)).collect();
                ends.push([head, tail]);
                pairs.push(Pair { sentences, ..Pair::new(graph.entity_id(head), graph.entity_id(tail)) });
            }
        }
        shortlist.consider(&ends, &pairs, stored)?;
        let pairs: BTreeMap<_, _> = ends.into_iter().zip(pairs).collect();
        shortlist.findings(|ends| pairs[&ends].clone(), stored)
    }
}

/// An entity's neighbours, and the best connected of those two hops away. A route through a hub counts for little.
fn partners(graph: &Graph, entity: EntityId) -> Vec<EntityId> {
    let (near, mut reach) = (graph.neighbours(entity), vec![0.0f32; graph.entity_count()]);
    for far in near.iter().map(|&middle| graph.neighbours(middle)) {
        far.iter().for_each(|other| reach[other.index()] += 1.0 / far.len() as f32);
    }
    near.iter().for_each(|other| reach[other.index()] = 0.0);
    let mut far: Vec<EntityId> =
        graph.entities().filter(|&other| other != entity && reach[other.index()] > 0.0).collect();
    far.sort_by(|a, b| reach[b.index()].total_cmp(&reach[a.index()]));
    near.iter().copied().chain(far.into_iter().take(PATH_ONLY)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Fact;

    #[test]
    fn a_hubs_neighbours_do_not_crowd_out_the_entities_beyond_them() {
        let spokes = (0..=PATH_ONLY).flat_map(|n| {
            let spoke = |n: usize| format!("spoke{}", n % (PATH_ONLY + 1));
            [Fact::new("hub", "r", spoke(n)), Fact::new(spoke(n), "r", spoke(n + 1))]
        });
        let graph = Graph::new(spokes.chain([Fact::new("spoke0", "r", "beyond")]), Vec::new()).unwrap();
        assert!(partners(&graph, graph.entity("hub").unwrap()).contains(&graph.entity("beyond").unwrap()));
    }
}
