//! Which relations form a hierarchy, and which entities lie under which.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use crate::data::{Ragged, Rule};
use crate::graph::{EntityId, Graph, RelationId, Triple};

/// The fewest facts whose shape can show a hierarchy.
const FEWEST_FACTS: usize = 20;
/// A hierarchy has at least this many children for each parent, and at most this many parents for each child.
const CHILDREN: f64 = 1.5;
const PARENTS: f64 = 2.5;
/// At least this share of its parents have parents too.
const NESTED: f64 = 0.25;
/// At most this share of the facts between parents lie in or between cycles.
const CYCLIC: f64 = 0.05;
/// An entity counts as lying under this many of those above it, the nearest first.
const MOST_ANCESTORS: usize = 256;

/// The hierarchy that a relation's `facts` form, if they look like a forest of several levels.
pub(super) fn shaped_hierarchy(relation: &str, facts: &[[EntityId; 2]]) -> Option<Rule> {
    let sides = [0, 1].map(|side| HashSet::<EntityId>::from_iter(facts.iter().map(|ends| ends[side])));
    let lower = usize::from(sides[1].len() > sides[0].len());
    let (children, parents) = (&sides[lower], &sides[1 - lower]);
    let inner = Vec::from_iter(facts.iter().copied().filter(|ends| parents.contains(&ends[lower])));
    let is_forest = facts.len() >= FEWEST_FACTS
        && children.len() as f64 >= CHILDREN * parents.len() as f64
        && facts.len() as f64 <= PARENTS * children.len() as f64
        && parents.intersection(children).count() as f64 >= NESTED * parents.len() as f64
        && peeled(peeled(inner.clone(), 0), 1).len() as f64 <= CYCLIC * inner.len() as f64;
    is_forest.then(|| [Rule::Broader, Rule::Narrower][lower](relation.into()))
}

/// The `edges` that a cycle leads to, where an edge starts at its end on this `side`.
fn peeled(mut edges: Vec<[EntityId; 2]>, side: usize) -> Vec<[EntityId; 2]> {
    edges.sort_unstable_by_key(|ends| ends[side]);
    let mut arriving = HashMap::<EntityId, usize>::from_iter(edges.iter().map(|ends| (ends[side], 0)));
    edges.iter().for_each(|ends| *arriving.entry(ends[1 - side]).or_default() += 1);
    let mut free = Vec::from_iter(arriving.iter().filter(|&(_, &count)| count == 0).map(|(&entity, _)| entity));
    while let Some(entity) = free.pop() {
        let first = edges.partition_point(|ends| ends[side] < entity);
        for ends in edges[first..].iter().take_while(|ends| ends[side] == entity) {
            let count = arriving.entry(ends[1 - side]).or_default();
            *count -= 1;
            free.extend((*count == 0).then_some(ends[1 - side]));
        }
    }
    edges.retain(|ends| arriving[&ends[side]] > 0);
    edges
}

/// All of a graph's hierarchies together.
#[derive(Debug)]
pub(super) struct Hierarchy {
    /// The facts that lead up from each entity.
    upwards: Ragged<Triple>,
    /// The entities under each one, sorted.
    below: Ragged<EntityId>,
}

impl Hierarchy {
    /// `tail_is_broader` has an entry for each relation, which is `None` if that forms no hierarchy.
    pub fn new(graph: &Graph, tail_is_broader: &[Option<bool>]) -> Self {
        let upwards = graph.facts().iter().filter_map(|&fact| {
            Some((if tail_is_broader[fact.relation.index()]? { fact.head } else { fact.tail }.index(), fact))
        });
        let mut hierarchy = Self { upwards: Ragged::grouped(graph.entity_count(), upwards), below: Ragged::default() };
        let above = |entity: EntityId| {
            hierarchy.ancestors(entity, |_| true).into_iter().map(move |(ancestor, _)| (ancestor.index(), entity))
        };
        let all = (0..graph.entity_count() as u32).into_par_iter().map(EntityId);
        let pairs: Vec<_> = all.flat_map_iter(above).collect();
        hierarchy.below = Ragged::grouped(graph.entity_count(), pairs.iter().copied());
        hierarchy
    }

    /// The entities above this one by the relations that `follows` accepts, each with the last fact on the way to it.
    pub fn ancestors(&self, entity: EntityId, follows: impl Fn(RelationId) -> bool) -> Vec<(EntityId, Triple)> {
        let (mut found, mut next, mut done) = (Vec::<(EntityId, Triple)>::new(), Some(entity), 0);
        while let Some(child) = next.filter(|_| found.len() < MOST_ANCESTORS) {
            for &fact in self.upwards[child.index()].iter().take(MOST_ANCESTORS).filter(|fact| follows(fact.relation)) {
                let parent = if fact.head == child { fact.tail } else { fact.head };
                if parent != entity && found.iter().all(|&(other, _)| other != parent) {
                    found.push((parent, fact));
                }
            }
            next = found.get(done).map(|&(parent, _)| parent);
            done += 1;
        }
        found
    }

    pub fn below(&self, entity: EntityId) -> &[EntityId] {
        &self.below[entity.index()]
    }

    /// Whether `entity` is `top` or lies under it.
    pub fn is_within(&self, entity: EntityId, top: EntityId) -> bool {
        entity == top || self.below(top).binary_search(&entity).is_ok()
    }
}
