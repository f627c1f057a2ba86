//! Hops, which are directed edges read as token sequences, and paths of them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{EntityId, Graph, Triple};
use crate::data::{PathKind, Sentence};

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

impl Graph {
    pub(crate) fn hop_count(&self) -> usize {
        2 * (self.facts.len() + self.corpus.edges.len())
    }

    /// The fact that a hop walks along; `None` for a sentence.
    #[inline]
    pub fn hop_fact(&self, hop: Hop) -> Option<Triple> {
        self.facts.get(hop.edge()).copied()
    }

    #[inline]
    pub(crate) fn edge(&self, hop: Hop) -> Edge {
        self.hop_fact(hop).map(Edge::Fact).unwrap_or_else(|| {
            let edge = self.corpus.edges[hop.edge() - self.facts.len()];
            Edge::Text { sentence: edge.sentence as usize, ends: directed(edge.ends.map(|end| end as usize), hop) }
        })
    }

    /// The sentence that a hop walks along; `None` for a fact.
    pub fn hop_sentence(&self, hop: Hop) -> Option<Sentence> {
        match self.edge(hop) {
            Edge::Text { sentence, .. } => Some(self.corpus.sentence(sentence, self)),
            Edge::Fact(_) => None,
        }
    }

    /// The entities where a hop starts and ends.
    pub fn hop_ends(&self, hop: Hop) -> [EntityId; 2] {
        match self.edge(hop) {
            Edge::Fact(fact) => directed([fact.head, fact.tail], hop),
            Edge::Text { sentence, ends } => ends.map(|end| EntityId(self.corpus.tokens[sentence][end])),
        }
    }

    /// Hands a hop's tokens, at most `limit` of them, to `emit` in stretches. Returns the places
    /// among them where the hop starts and ends.
    #[inline]
    pub(crate) fn hop_tokens(&self, hop: Hop, limit: usize, mut emit: impl FnMut(&[u32])) -> [usize; 2] {
        match self.edge(hop) {
            Edge::Fact(fact) => {
                let words = &self.lexicon.relation_tokens[fact.relation.index()];
                let words = &words[..words.len().min(limit - 2)];
                [&[fact.head.0], words, &[fact.tail.0]].into_iter().for_each(emit);
                directed([0, words.len() + 1], hop)
            }
            Edge::Text { sentence, ends } => {
                let tokens = &self.corpus.tokens[sentence];
                let [front, back] = window(tokens.len(), ends, limit);
                let place = |end| if front.contains(&end) { end - front.start } else { front.len() + end - back.start };
                emit(&tokens[front.clone()]);
                emit(&tokens[back.clone()]);
                ends.map(place)
            }
        }
    }
}

#[inline]
fn directed<T>([first, second]: [T; 2], hop: Hop) -> [T; 2] {
    if hop.is_backwards() { [second, first] } else { [first, second] }
}

/// The stretches of `len` tokens to keep: centred on the two ends, or with the middle cut where they are too far apart.
#[inline]
fn window(len: usize, [a, b]: [usize; 2], limit: usize) -> [Range<usize>; 2] {
    let (low, high) = (a.min(b), a.max(b) + 1);
    if high - low > limit {
        return [low..low + limit / 2, high - limit.div_ceil(2)..high];
    }
    let start = low.saturating_sub((limit - (high - low)) / 2).min(len.saturating_sub(limit));
    [start..len.min(start + limit), 0..0]
}
