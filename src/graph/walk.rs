//! Following a graph's edges, and reading them as tokens.

use std::ops::Range;

use super::{Edge, EntityId, Graph, Hop, Link, Triple};

impl Graph {
    /// The entities that share a fact or a sentence with this one, sorted.
    #[inline]
    pub fn neighbours(&self, entity: EntityId) -> &[EntityId] {
        &self.links.neighbours[entity.index()]
    }

    /// The hops from an entity to the `index`-th of its [`neighbours`](Self::neighbours).
    #[inline]
    pub(crate) fn link_at(&self, entity: EntityId, index: usize) -> Link<'_> {
        let hops = &self.links.hops[self.links.neighbours.range(entity.index()).start + index];
        let facts = self.facts.len();
        let (facts, sentences) = hops.split_at(hops.iter().take_while(|hop| hop.edge() < facts).count());
        Link { facts, sentences }
    }

    /// The hops from one entity to another.
    pub fn link(&self, from: EntityId, to: EntityId) -> Link<'_> {
        self.neighbours(from).binary_search(&to).map(|index| self.link_at(from, index)).unwrap_or_default()
    }

    /// Each neighbour of an entity, with the hops to it.
    pub fn links(&self, entity: EntityId) -> impl ExactSizeIterator<Item = (EntityId, Link<'_>)> {
        self.neighbours(entity).iter().enumerate().map(move |(index, &to)| (to, self.link_at(entity, index)))
    }

    /// Whether the knowledge graph has a fact between this entity and another.
    pub(crate) fn has_facts(&self, entity: EntityId) -> bool {
        self.links(entity).any(|(_, link)| !link.facts.is_empty())
    }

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

    /// The entities where a hop starts and ends.
    pub fn hop_ends(&self, hop: Hop) -> [EntityId; 2] {
        match self.edge(hop) {
            Edge::Fact(fact) => directed([fact.head, fact.tail], hop),
            Edge::Text { sentence, ends } => ends.map(|end| self.corpus.mention_at(sentence, end).entity),
        }
    }

    /// Hands a hop's tokens, at most `limit` of them, to `emit` in stretches. Returns the places
    /// among them where the hop starts and ends.
    #[inline]
    pub(crate) fn hop_tokens(&self, hop: Hop, limit: usize, mut emit: impl FnMut(&[u32])) -> [usize; 2] {
        match self.edge(hop) {
            Edge::Fact(fact) => {
                let words = &self.tokens().relations[fact.relation.index()];
                let words = &words[..words.len().min(limit - 2)];
                [&[fact.head.0], words, &[fact.tail.0]].into_iter().for_each(emit);
                directed([0, words.len() + 1], hop)
            }
            Edge::Text { sentence, ends } => {
                let tokens = &self.tokens().sentences[self.corpus.token_range(sentence)];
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
