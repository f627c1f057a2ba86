//! What an entity's facts say of the other facts that it can have.

use hashbrown::HashMap;

use super::{EntityId, Graph, RelationId, Triple};

/// A role is one side of a relation, such as "tail of `treats`". An entity can take a role if one of its own goes
/// together with that role in some entity.
#[derive(Debug)]
pub(super) struct Roles {
    /// For each entity that has a fact, a bit for each target's head role and tail role.
    allowed: Vec<Vec<u64>>,
}

impl Roles {
    /// `places` has the place of each relation that is one of so many `targets`.
    pub fn new<'a>(
        graph: &Graph,
        facts: impl Iterator<Item = &'a Triple>,
        places: &HashMap<RelationId, usize>,
        targets: usize,
    ) -> Self {
        let mut held: Vec<(EntityId, usize)> = facts
            .flat_map(|fact| [(fact.head, 2 * fact.relation.index()), (fact.tail, 2 * fact.relation.index() + 1)])
            .collect();
        held.sort_unstable();
        held.dedup();
        let by_entity = held.chunk_by(|a, b| a.0 == b.0);
        let blank = vec![0u64; (2 * targets).div_ceil(64)];
        let mut companions = vec![blank.clone(); 2 * graph.relations().len()];
        for own in by_entity.clone() {
            let bits =
                own.iter().filter_map(|&(_, role)| Some(2 * places.get(&RelationId(role as u32 / 2))? + role % 2));
            bits.for_each(|bit| own.iter().for_each(|&(_, role)| companions[role][bit / 64] |= 1 << (bit % 64)));
        }
        let mut allowed = vec![Vec::new(); graph.entity_count()];
        for own in by_entity {
            let union = |word: usize| own.iter().fold(0, |bits, &(_, role)| bits | companions[role][word]);
            allowed[own[0].0.index()] = (0..blank.len()).map(union).collect();
        }
        Self { allowed }
    }

    /// Whether an entity can be the head (`side` 0) or the tail of a target; `None` if it has no fact.
    pub fn allow(&self, entity: EntityId, target: usize, side: usize) -> Option<bool> {
        let bit = 2 * target + side;
        self.allowed[entity.index()].get(bit / 64).map(|bits| bits >> (bit % 64) & 1 == 1)
    }
}
