//! Which entities each relation takes, and in which direction, as the knowledge graph shows it.

use hashbrown::{HashMap, HashSet};

use super::{EntityId, Graph, RelationId, Triple};

/// A pair of types, or facts that hold both ways, in less than this share of a relation's facts count as slips in the data.
const SLIPS: f64 = 0.02;

/// What the graph allows for each of some target relations.
///
/// Two typed entities must have types that the relation joins. An entity with no type is judged by
/// its roles, such as "tail of `treats`": one of them must go together, in some entity, with the role proposed.
#[derive(Debug)]
pub(crate) struct Signatures {
    graph: Graph,
    targets: Vec<Target>,
    /// For each entity, a bit for each target's head role and tail role.
    roles: Vec<Vec<u64>>,
}

#[derive(Debug, Default)]
struct Target {
    /// `None` for a relation that the graph lacks, of which nothing is known.
    relation: Option<RelationId>,
    kinds: HashSet<[u32; 2]>,
    one_way: bool,
}

impl Signatures {
    pub fn new(graph: &Graph, relations: &[String]) -> Self {
        // A fact from an entity to itself says nothing of direction or role.
        let facts = || graph.facts().iter().filter(|fact| fact.head != fact.tail);
        let mut targets: Vec<Target> =
            relations.iter().map(|name| Target { relation: graph.relation(name), ..Target::default() }).collect();
        let places: HashMap<RelationId, usize> =
            targets.iter().enumerate().filter_map(|(place, target)| Some((target.relation?, place))).collect();
        let (mut typed, mut totals) = (HashMap::<(usize, [u32; 2]), f64>::new(), vec![[0.0; 3]; targets.len()]);
        for (fact, &place) in facts().filter_map(|fact| Some((fact, places.get(&fact.relation)?))) {
            let [all, with_types, both_ways] = &mut totals[place];
            *all += 1.0;
            *both_ways += f64::from(graph.holds(Triple { head: fact.tail, tail: fact.head, ..*fact }));
            if let Some(kinds) = kinds(graph, fact.head, fact.tail) {
                *with_types += 1.0;
                *typed.entry((place, kinds)).or_default() += 1.0;
            }
        }
        for ((place, kinds), _) in typed.into_iter().filter(|&((place, _), count)| count >= SLIPS * totals[place][1]) {
            targets[place].kinds.insert(kinds);
        }
        targets
            .iter_mut()
            .zip(&totals)
            .for_each(|(target, [all, _, both_ways])| target.one_way = *both_ways < SLIPS * all);

        let mut held: Vec<(EntityId, usize)> = facts()
            .flat_map(|fact| [(fact.head, 2 * fact.relation.index()), (fact.tail, 2 * fact.relation.index() + 1)])
            .collect();
        held.sort_unstable();
        held.dedup();
        let by_entity = held.chunk_by(|a, b| a.0 == b.0);
        let blank = vec![0u64; (2 * targets.len()).div_ceil(64)];
        let mut companions = vec![blank.clone(); 2 * graph.relations().len()];
        for own in by_entity.clone() {
            let bits =
                own.iter().filter_map(|&(_, role)| Some(2 * places.get(&RelationId(role as u32 / 2))? + role % 2));
            bits.for_each(|bit| own.iter().for_each(|&(_, role)| companions[role][bit / 64] |= 1 << (bit % 64)));
        }
        let mut roles = vec![Vec::new(); graph.entity_count()];
        for own in by_entity {
            let union = |word: usize| own.iter().fold(0, |bits, &(_, role)| bits | companions[role][word]);
            roles[own[0].0.index()] = (0..blank.len()).map(union).collect();
        }
        Self { graph: graph.clone(), targets, roles }
    }

    /// Whether the `target`-th relation can join these entities in this order.
    pub fn admits(&self, head: EntityId, target: usize, tail: EntityId) -> bool {
        let Target { relation: Some(_), kinds: known, .. } = &self.targets[target] else { return true };
        if let Some(kinds) = kinds(&self.graph, head, tail).filter(|_| !known.is_empty()) {
            return known.contains(&kinds);
        }
        [head, tail].into_iter().enumerate().all(|(side, entity)| {
            if self.graph.entity_kind(entity).is_some() && !known.is_empty() {
                return known.iter().any(|kinds| kinds[side] == self.graph.lexicon.entity_kinds[entity.index()]);
            }
            let bit = 2 * target + side;
            self.roles[entity.index()].get(bit / 64).is_none_or(|bits| bits >> (bit % 64) & 1 == 1)
        })
    }

    /// Whether any target relation can.
    pub fn admits_any(&self, head: EntityId, tail: EntityId) -> bool {
        (0..self.targets.len()).any(|target| self.admits(head, target, tail))
    }

    /// Whether the `target`-th relation all but never holds in both directions.
    pub fn is_one_way(&self, target: usize) -> bool {
        self.targets[target].one_way
    }

    /// Whether the graph has the fact.
    pub fn holds(&self, head: EntityId, target: usize, tail: EntityId) -> bool {
        self.targets[target].relation.is_some_and(|relation| self.graph.holds(Triple { head, relation, tail }))
    }
}

fn kinds(graph: &Graph, head: EntityId, tail: EntityId) -> Option<[u32; 2]> {
    graph
        .entity_kind(head)
        .and(graph.entity_kind(tail))
        .map(|_| [head, tail].map(|entity| graph.lexicon.entity_kinds[entity.index()]))
}
