//! Which entities each relation takes, and in which direction, as the knowledge graph shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::likeness::Likeness;
use super::roles::Roles;
use super::{EntityId, Graph, RelationId, Triple};

/// Facts of one sort count as slips in the data if they are under this share of their relation's facts.
const SLIP_SHARE: f64 = 0.02;
/// This many facts between one pair of types are no slip, however many others their relation has.
const ENOUGH_FACTS: usize = 5;

/// The types of a head and a tail, as indices into the lexicon's.
type Kinds = [Option<u32>; 2];

/// What the graph allows for each of some target relations.
///
/// Two typed entities must have types that the relation joins. An entity with no type is judged by its [`Roles`], and
/// one with no fact either by its [`Likeness`] to the entities that can be judged.
#[derive(Debug)]
pub(crate) struct Signatures {
    graph: Graph,
    targets: Vec<Target>,
    roles: Roles,
    likeness: OnceLock<Likeness>,
}

#[derive(Debug, Default)]
struct Target {
    /// `None` for a relation that the graph lacks, of which nothing is known.
    relation: Option<RelationId>,
    kinds: BTreeSet<[u32; 2]>,
    one_way: bool,
    /// The pairs of types between which it holds both ways, even if it is one-way as a whole.
    two_way: BTreeSet<Kinds>,
    /// For the head and the tail, a bit for each entity, set if it has no type and no fact and is unlike those that it takes.
    unlike: [OnceLock<Vec<u64>>; 2],
}

/// How many facts a relation has between one pair of types, and how many of them also hold in reverse.
#[derive(Clone, Copy, Default)]
struct Count {
    facts: usize,
    mutual: usize,
}

impl Target {
    fn new(relation: Option<RelationId>, counts: &BTreeMap<Kinds, Count>) -> Self {
        let is_rare = |part: usize, whole: usize| (part as f64) < SLIP_SHARE * whole as f64;
        let is_usual = |part: usize, whole: usize| part >= ENOUGH_FACTS || !is_rare(part, whole);
        let (all, mutual) = counts.values().fold((0, 0), |sum, count| (sum.0 + count.facts, sum.1 + count.mutual));
        let typed = counts.iter().filter_map(|(&[head, tail], count)| Some(([head?, tail?], count.facts)));
        let with_types = typed.clone().map(|(_, facts)| facts).sum();
        let mut kinds: BTreeSet<_> =
            typed.filter(|&(_, facts)| is_usual(facts, with_types)).map(|(kinds, _)| kinds).collect();

        // A type whose facts lead to entities with no type may go with any type that the other side takes.
        let sides = [0, 1].map(|side| BTreeSet::from_iter(kinds.iter().map(|kinds| kinds[side])));
        for (ends, _) in counts.iter().filter(|(_, count)| is_usual(count.facts, all)) {
            match *ends {
                [Some(head), None] if !sides[0].contains(&head) => {
                    kinds.extend(sides[1].iter().map(|&tail| [head, tail]))
                }
                [None, Some(tail)] if !sides[1].contains(&tail) => {
                    kinds.extend(sides[0].iter().map(|&head| [head, tail]))
                }
                _ => {}
            }
        }
        let two_way =
            counts.iter().filter(|(_, count)| count.mutual >= ENOUGH_FACTS && !is_rare(count.mutual, count.facts));
        let two_way = two_way.flat_map(|(&[head, tail], _)| [[head, tail], [tail, head]]).collect();
        Self { relation, kinds, one_way: is_rare(mutual, all), two_way, ..Self::default() }
    }
}

impl Signatures {
    pub fn new(graph: &Graph, relations: &[String]) -> Self {
        let ids = Vec::from_iter(relations.iter().map(|name| graph.relation(name)));
        let places: HashMap<RelationId, usize> =
            ids.iter().enumerate().filter_map(|(place, &id)| Some((id?, place))).collect();
        // A fact from an entity to itself says nothing of direction or role.
        let facts = || graph.facts().iter().filter(|fact| fact.head != fact.tail);
        let mut counts = vec![BTreeMap::<Kinds, Count>::new(); ids.len()];
        for (fact, &place) in facts().filter_map(|fact| Some((fact, places.get(&fact.relation)?))) {
            let count = counts[place].entry(kinds(graph, fact.head, fact.tail)).or_default();
            count.facts += 1;
            count.mutual += usize::from(graph.holds(Triple { head: fact.tail, tail: fact.head, ..*fact }));
        }
        Self {
            graph: graph.clone(),
            roles: Roles::new(graph, facts(), &places, ids.len()),
            targets: ids.into_iter().zip(&counts).map(|(id, counts)| Target::new(id, counts)).collect(),
            likeness: OnceLock::new(),
        }
    }

    /// Whether the `target`-th relation can join these entities in this order.
    pub fn admits(&self, head: EntityId, target: usize, tail: EntityId) -> bool {
        let Target { relation: Some(_), kinds: known, .. } = &self.targets[target] else { return true };
        if let ([Some(head), Some(tail)], false) = (kinds(&self.graph, head, tail), known.is_empty()) {
            return known.contains(&[head, tail]);
        }
        let ends = [(0, head), (1, tail)];
        let fits = ends.map(|(side, entity)| self.fits(entity, target, side));
        !fits.contains(&Some(false))
            && ends.into_iter().all(|(side, entity)| fits[side].is_some() || !self.is_unlike(entity, target, side))
    }

    /// Whether an entity can be the head (`side` 0) or the tail of a target; `None` if neither type nor fact tells.
    fn fits(&self, entity: EntityId, target: usize, side: usize) -> Option<bool> {
        let known = &self.targets[target].kinds;
        match kind(&self.graph, entity).filter(|_| !known.is_empty()) {
            Some(kind) => Some(known.iter().any(|kinds| kinds[side] == kind)),
            None => self.roles.allow(entity, target, side),
        }
    }

    fn is_unlike(&self, entity: EntityId, target: usize, side: usize) -> bool {
        self.unlike(target, side)[entity.index() / 64] >> (entity.index() % 64) & 1 == 1
    }

    fn unlike(&self, target: usize, side: usize) -> &[u64] {
        self.targets[target].unlike[side].get_or_init(|| {
            let fits = Vec::from_iter(self.graph.entities().map(|entity| self.fits(entity, target, side)));
            let likeness = self.likeness.get_or_init(|| Likeness::new(&self.graph, |entity| self.is_known(entity)));
            let mut bits = vec![0; fits.len().div_ceil(64)];
            likeness.misfits(&fits).iter().for_each(|entity| bits[entity.index() / 64] |= 1 << (entity.index() % 64));
            bits
        })
    }

    fn is_known(&self, entity: EntityId) -> bool {
        kind(&self.graph, entity).is_some() || self.graph.has_facts(entity)
    }

    /// Works out in parallel what a look at all of the graph's pairs would otherwise wait for, one target after another.
    pub fn prepare(&self) {
        if !self.graph.entities().all(|entity| self.is_known(entity)) {
            let targets = (0..self.targets.len()).into_par_iter().filter(|&at| self.targets[at].relation.is_some());
            targets.for_each(|target| (0..2).for_each(|side| _ = self.unlike(target, side)));
        }
    }

    /// Whether any target relation can.
    pub fn admits_any(&self, head: EntityId, tail: EntityId) -> bool {
        (0..self.targets.len()).any(|target| self.admits(head, target, tail))
    }

    /// Whether the `target`-th relation all but never holds in both directions between entities of these types.
    pub fn is_one_way(&self, head: EntityId, target: usize, tail: EntityId) -> bool {
        let Target { one_way, two_way, .. } = &self.targets[target];
        *one_way && !two_way.contains(&kinds(&self.graph, head, tail))
    }

    /// Whether the graph has the fact.
    pub fn holds(&self, head: EntityId, target: usize, tail: EntityId) -> bool {
        self.targets[target].relation.is_some_and(|relation| self.graph.holds(Triple { head, relation, tail }))
    }
}

fn kind(graph: &Graph, entity: EntityId) -> Option<u32> {
    graph.entity_kind(entity).map(|_| graph.lexicon.entity_kinds[entity.index()])
}

fn kinds(graph: &Graph, head: EntityId, tail: EntityId) -> Kinds {
    [head, tail].map(|entity| kind(graph, entity))
}
