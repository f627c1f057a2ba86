//! Hops, which are directed edges read as token sequences, and paths of them.

use bytemuck::{Pod, Zeroable};

use super::Triple;
use crate::data::PathKind;

/// The most hops that a path can have.
pub const MAX_HOPS: usize = 4;

/// An edge walked in one direction. Facts are numbered before sentences' edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Hop(pub(crate) u32);

impl Hop {
    #[inline]
    pub(crate) fn new(edge: usize, backwards: bool) -> Self {
        Self(2 * edge as u32 + u32::from(backwards))
    }

    #[inline]
    pub(crate) fn edge(self) -> usize {
        self.0 as usize / 2
    }

    /// Whether it runs from a fact's tail to its head, or against a sentence's reading order.
    #[inline]
    pub fn is_backwards(self) -> bool {
        self.0 % 2 == 1
    }

    /// Whether one of `hops` walks the same edge, in either direction.
    pub(crate) fn shares_edge_with(self, hops: &[Self]) -> bool {
        hops.iter().any(|other| other.edge() == self.edge())
    }

    /// The same edge walked the other way.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Hops that lead from one entity to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Path {
    hops: [Hop; MAX_HOPS],
    len: u16,
    kind: u16,
}

impl Path {
    /// Takes the first [`MAX_HOPS`] of `hops`.
    pub(crate) fn new(kind: PathKind, hops: impl IntoIterator<Item = Hop>) -> Self {
        let mut path = Self { kind: kind as u16, ..Self::zeroed() };
        for (slot, hop) in path.hops.iter_mut().zip(hops) {
            *slot = hop;
            path.len += 1;
        }
        path
    }

    /// The hops, from head to tail.
    #[inline]
    pub fn hops(&self) -> &[Hop] {
        &self.hops[..self.len.into()]
    }

    /// What the hops are made from.
    #[inline]
    pub fn kind(&self) -> PathKind {
        PathKind::ALL[usize::from(self.kind)]
    }
}

/// What a hop walks along.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Edge {
    Fact(Triple),
    /// `ends` are token places: where the hop starts, then where it ends.
    Text {
        sentence: usize,
        ends: [usize; 2],
    },
}
