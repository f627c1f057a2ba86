//! How often two relations join the same two entities, and the rules that follow from that.

use hashbrown::HashMap;

use crate::data::{Ragged, Rule};
use crate::graph::{EntityId, Graph, RelationId};

/// The fewest pairs of entities that show a rule.
const FEWEST_PAIRS: usize = 3;
/// A relation is symmetric if this share of its facts also hold in reverse. A graph that was merged from several
/// sources stores only some of them both ways.
const SYMMETRIC: f64 = 0.1;
/// Two relations are inverses if each mirrors the other's facts: these shares of the smaller's, and of the larger's.
const INVERSE: [f64; 2] = [0.25, 0.15];
/// A share above this is not put down to chance, however dense the graph.
const CERTAIN: f64 = 0.9;
/// Two relations of so many facts each exclude one another if they have under this share of their pairs in common.
const EXCLUSIVE: (usize, f64) = (20, 0.02);
/// The facts between two entities that are compared, at most.
const MOST_FACTS: usize = 64;

#[derive(Debug)]
pub(super) struct Overlaps {
    /// Each relation's heads and tails, without the facts from an entity to itself.
    pub facts: Ragged<[EntityId; 2]>,
    /// For two relations, the lesser first, the pairs that have both in one direction and those that have them in opposite ones.
    shared: HashMap<[RelationId; 2], [usize; 2]>,
}

impl Overlaps {
    pub fn new(graph: &Graph) -> Self {
        let all = graph.facts().iter().filter(|fact| fact.head != fact.tail);
        let by_relation = all.map(|fact| (fact.relation.index(), [fact.head, fact.tail]));
        let mut shared = HashMap::<_, [usize; 2]>::new();
        for link in graph.entities().flat_map(|a| graph.links(a).filter(move |&(b, _)| a < b).map(|(_, link)| link)) {
            let hops = &link.facts[..link.facts.len().min(MOST_FACTS)];
            for (one, other) in (0..hops.len()).flat_map(|at| hops[..at].iter().map(move |other| (hops[at], other))) {
                let [a, b] = [one, *other].map(|hop| graph.facts()[hop.edge()].relation);
                shared.entry([a.min(b), a.max(b)]).or_default()
                    [usize::from(one.is_backwards() != other.is_backwards())] += 1;
            }
        }
        Self { facts: Ragged::grouped(graph.relations().len(), by_relation), shared }
    }

    fn count(&self, relation: RelationId) -> usize {
        self.facts[relation.index()].len()
    }

    /// Whether the graph has many facts of both, and hardly any pair with both.
    pub fn exclude(&self, a: RelationId, b: RelationId) -> bool {
        let (fewer, shared) = (self.count(a).min(self.count(b)), self.shared.get(&[a.min(b), a.max(b)]));
        fewer >= EXCLUSIVE.0
            && (shared.map_or(0, |[same, opposite]| same + opposite) as f64) < EXCLUSIVE.1 * fewer as f64
    }

    /// The symmetric relations and the inverses. A relation is paired with the one that mirrors most of its facts.
    pub fn mirrors(&self, graph: &Graph) -> Vec<Rule> {
        let enough = self.shared.iter().filter(|(_, counts)| counts[1] >= FEWEST_PAIRS);
        let mut all = Vec::from_iter(enough.map(|(&[a, b], counts)| (counts[1] * (1 + usize::from(a == b)), a, b)));
        all.sort_unstable_by_key(|&(mirrored, a, b)| (a != b, std::cmp::Reverse(mirrored), a, b));
        let (mut is_taken, mut rules) = (vec![false; self.facts.len()], Vec::new());
        for (mirrored, a, b) in all {
            let mut counts = [a, b].map(|relation| self.count(relation) as f64);
            counts.sort_by(f64::total_cmp);
            let least = if a == b { [SYMMETRIC; 2] } else { INVERSE };
            let passes = |chance: f64| (0..2).all(|at| mirrored as f64 - chance > least[at] * (counts[at] - chance));
            if is_taken[a.index()] || is_taken[b.index()] || !passes(0.0) {
                continue;
            }
            if mirrored as f64 >= CERTAIN * counts[1] || passes(self.by_chance(a, b)) {
                (is_taken[a.index()], is_taken[b.index()]) = (true, true);
                let [one, other] = [a, b].map(|relation| graph.relation_name(relation).to_owned());
                rules.push(if a == b { Rule::Symmetric(one) } else { Rule::Inverse(one, other) });
            }
        }
        rules
    }

    /// A count of `a`'s facts that `b` would seldom mirror if its facts were dealt at random, with each entity keeping
    /// its number of them. It is two standard deviations above the mean.
    fn by_chance(&self, a: RelationId, b: RelationId) -> f64 {
        let mut degrees = HashMap::<EntityId, [f64; 2]>::new();
        for ends in &self.facts[b.index()] {
            (0..2).for_each(|side| degrees.entry(ends[side]).or_default()[side] += 1.0);
        }
        let degree = |entity: &EntityId, side: usize| degrees.get(entity).map_or(0.0, |degrees| degrees[side]);
        let chance =
            |[head, tail]: &[EntityId; 2]| 1.0 - (-degree(tail, 0) * degree(head, 1) / self.count(b) as f64).exp();
        let mean: f64 = self.facts[a.index()].iter().map(chance).sum();
        (mean + 2.0 * mean.sqrt()).min(self.count(a).min(self.count(b)) as f64)
    }
}
