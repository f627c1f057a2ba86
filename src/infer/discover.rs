//! The facts that the knowledge graph lacks.

use std::collections::BTreeSet;

use super::shortlist::Shortlist;
use super::{Discoveries, Finding, Query};
use crate::Extractor;
use crate::Result;
use crate::bag::Stored;
use crate::graph::{EntityId, Graph};
use crate::model::Architecture;

/// The most entities with which a named one is paired by paths alone.
const PATH_ONLY: usize = 5000;

impl<A: Architecture> Extractor<A> {
    /// The likeliest facts that the knowledge graph lacks, among pairs that share a sentence, best first. A default
    /// model also looks at pairs that share only a document, if the graph that it was trained on had facts of that sort.
    ///
    /// None has entity types that its relation never takes, and none reverses a fact of a one-way
    /// relation. Facts judged before training are left out, as are the query's, and so are those that the graph implies
    /// by its [`schema`](Self::schema). Of a fact and its mirror, only the likelier is given.
    pub fn discover(&self, query: &Query) -> Result<Vec<Finding>> {
        Ok(self.discoveries(query)?.findings)
    }

    /// [`discover`](Self::discover), with a count of the implied facts that it leaves out.
    pub fn discoveries(&self, query: &Query) -> Result<Discoveries> {
        let (graph, stored) = (self.graph(), self.trained().description.settings.stored);
        let (shortlist, named) = (Shortlist::new(self, query, None, stored)?, self.named(query)?);
        if named.is_empty() {
            self.signatures().prepare();
            let partners = self.looks_across().then(|| graph.partners_across());
            let of_entity = |a| partners.iter().flat_map(move |of| of(a)).map(move |b| [a, b]);
            let across = graph.entities().flat_map(of_entity);
            return shortlist.search(sharing_a_sentence(graph).chain(across));
        }
        let pairs = named.into_iter().flat_map(|a| partners(graph, a).into_iter().map(move |b| [a.min(b), a.max(b)]));
        shortlist.search(pairs.collect::<BTreeSet<_>>().into_iter())
    }

    /// Links a new text by the model's saved names, and returns the facts that it states, best first. Those that the
    /// graph has or implies are returned too, marked so. A model that has no reader cannot tell what a text states, and
    /// returns its likeliest facts between entities that share a sentence.
    ///
    /// `stored` says how much of the model's graph is used as evidence for the scores, besides the text.
    pub fn extract(&self, text: &str, source: Option<&str>, stored: Stored, query: &Query) -> Result<Vec<Finding>> {
        let (linked, named) = (Graph::new([], self.linker()?.link(text, source)?)?, self.named(query)?);
        let known = |entity: EntityId| self.graph().entity(linked.entity_id(entity));
        let pairs = sharing_a_sentence(&linked).filter_map(|[a, b]| Some([known(a)?, known(b)?]));
        let wanted = |ends: &[EntityId; 2]| named.is_empty() || ends.iter().any(|end| named.contains(end));
        Ok(Shortlist::new(self, query, Some(&linked), stored)?.search(pairs.filter(wanted))?.findings)
    }

    fn named(&self, query: &Query) -> Result<Vec<EntityId>> {
        query.entities.iter().map(|name| self.graph().resolve(name)).collect()
    }
}

/// Each such pair once.
fn sharing_a_sentence(graph: &Graph) -> impl Iterator<Item = [EntityId; 2]> {
    let later =
        |a| graph.links(a).filter(move |(b, link)| a < *b && !link.sentences.is_empty()).map(move |(b, _)| [a, b]);
    graph.entities().flat_map(later)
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
