//! Entities, relations and facts by their places in a graph.

use bytemuck::{Pod, Zeroable};

/// An entity's place among a graph's entities, which are sorted by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct EntityId(pub(crate) u32);

/// A relation's place among a graph's relations, which are sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct RelationId(pub(crate) u32);

impl EntityId {
    /// The id as an index, below [`Graph::entity_count`](super::Graph::entity_count).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl RelationId {
    /// The id as an index into [`Graph::relations`](super::Graph::relations).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A fact in a graph's own ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Triple {
    /// The entity that the fact is about.
    pub head: EntityId,
    /// The relation.
    pub relation: RelationId,
    /// The other entity.
    pub tail: EntityId,
}
