//! The labels on each entity's edges, in a form that is quick to count.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::key::Key;
use crate::data::{Ragged, Seed};
use crate::graph::{EntityId, Graph, Hop, RelationId};

/// What an edge says, seen from one of its ends. The lowest bit is the direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Label(pub u32);

impl Label {
    /// The two share a sentence and no fact.
    pub const TEXT: Self = Self(0);
    /// The two share neither.
    pub const NOTHING: Self = Self(1);

    pub fn is_fact(self) -> bool {
        self.0 >= 2
    }

    /// The same edge from its other end.
    pub fn reversed(self) -> Self {
        Self(self.0 ^ u32::from(self.is_fact()))
    }
}

/// One entity's edges, with an entry for each of its neighbours.
#[derive(Debug, Default)]
pub(super) struct Edges {
    /// Empty where all of the edges are hidden.
    pub labels: Ragged<Label>,
    pub entries: Vec<Entry>,
    /// For each label, the neighbours that have it, and those of them that share a sentence too.
    pub totals: Vec<(Label, [u32; 2])>,
    /// The neighbours that share a sentence, the sentences shared, and the neighbours that share a fact.
    pub sizes: [u32; 3],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// A bit for each label; some relations share one. Bits 0 and 1 stand for a shared sentence.
    pub mask: u64,
    /// One over the root of the neighbour's degree.
    pub weight: f32,
    pub sentences: u32,
}

impl Entry {
    pub const FACTS: u64 = !0b11;

    pub fn sizes(self) -> [u32; 3] {
        [u32::from(self.sentences > 0), self.sentences, u32::from(self.mask & Self::FACTS != 0)]
    }

    /// The mask from the edges' other end.
    pub fn reversed_mask(self) -> u64 {
        const EVEN: u64 = 0x5555_5555_5555_5555;
        (self.mask & EVEN) << 1 | self.mask >> 1 & EVEN
    }
}

#[derive(Debug)]
pub(super) struct Labels {
    pub graph: Graph,
    /// No other has the same.
    identity: u64,
    /// For each label, a hash of its name and direction, and one more than its relation's place among the targets, or 0.
    meanings: Vec<(u64, u32)>,
    /// Built at first use, so that loading a model stays quick.
    edges: Vec<OnceLock<Box<Edges>>>,
}

impl Labels {
    pub fn new(graph: &Graph, targets: &[String]) -> Self {
        let mut meanings = vec![(0, 0), (1, 0)];
        meanings.extend(graph.relations().flat_map(|name| [0, 1].map(|direction| (Seed(direction).named(name).0, 0))));
        for (slot, relation) in (1..).zip(targets).filter_map(|(slot, name)| Some((slot, graph.relation(name)?))) {
            meanings[2 + 2 * relation.index()..][..2].iter_mut().for_each(|meaning| meaning.1 = slot);
        }
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            identity: MADE.fetch_add(1, Relaxed),
            graph: graph.clone(),
            meanings,
            edges: graph.entities().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn meaning(&self, label: Label) -> (u64, u32) {
        self.meanings[label.0 as usize]
    }

    #[inline]
    pub fn add_to<K: Key>(&self, key: K, label: Label) -> K {
        let name = std::fmt::from_fn(|out| match (label.0 / 2).checked_sub(1) {
            None => out.write_str(["shares a sentence", "no edge"][label.0 as usize]),
            Some(index) => write!(
                out,
                "{}{}",
                ["", "inverse of "][label.0 as usize & 1],
                self.graph.relation_name(RelationId(index))
            ),
        });
        key.and(self.meaning(label).0, name)
    }

    /// The labels as they are without the edges of `hidden`.
    pub fn view(&self, hidden: &[Hop]) -> View<'_> {
        let own = hidden.iter().filter(|hop| (hop.0 as usize) < self.graph.hop_count());
        let mut touched: Vec<EntityId> = own.flat_map(|&hop| self.graph.hop_ends(hop)).collect();
        touched.sort_unstable();
        touched.dedup();
        View { labels: self, changed: touched.into_iter().map(|entity| (entity, self.build(entity, hidden))).collect() }
    }

    fn build(&self, entity: EntityId, hidden: &[Hop]) -> Edges {
        let (graph, mut edges, mut totals) = (&self.graph, Edges::default(), BTreeMap::<Label, [u32; 2]>::new());
        let shown = |hop: &&Hop| !hop.shares_edge_with(hidden);
        for (neighbour, link) in graph.links(entity) {
            let sentences =
                if hidden.is_empty() { link.sentences.len() } else { link.sentences.iter().filter(shown).count() }
                    as u32;
            let label = |hop: &Hop| {
                graph.hop_fact(*hop).map(|fact| Label(2 + 2 * fact.relation.0 + u32::from(hop.is_backwards())))
            };
            let mut facts = link.facts.iter().filter(shown).filter_map(label).peekable();
            let text_alone = (sentences > 0 && facts.peek().is_none()).then_some(Label::TEXT);
            edges.labels.push(facts.chain(text_alone));
            let mut entry = Entry {
                mask: if sentences > 0 { 0b11 } else { 0 },
                weight: (graph.neighbours(neighbour).len() as f32).sqrt().recip(),
                sentences,
            };
            for &label in &edges.labels[edges.entries.len()] {
                let total = totals.entry(label).or_default();
                *total = [total[0] + 1, total[1] + u32::from(sentences > 0)];
                if label.is_fact() {
                    let (name, slot) = self.meaning(Label(label.0 & !1));
                    entry.mask |=
                        1 << (2 + 2 * (if slot > 0 { slot.into() } else { name } % 31) + u64::from(label.0 & 1));
                }
            }
            edges.sizes.iter_mut().zip(entry.sizes()).for_each(|(size, more)| *size += more);
            edges.entries.push(entry);
        }
        Edges { totals: totals.into_iter().collect(), ..edges }
    }
}

pub(super) struct View<'a> {
    pub labels: &'a Labels,
    changed: Vec<(EntityId, Edges)>,
}

impl View<'_> {
    /// A number that only views with the same edges share; `None` if some are hidden.
    pub fn identity(&self) -> Option<u64> {
        self.changed.is_empty().then_some(self.labels.identity)
    }

    pub fn edges(&self, entity: EntityId) -> &Edges {
        match self.changed.iter().find(|(other, _)| *other == entity) {
            Some((_, edges)) => edges,
            None => self.labels.edges[entity.index()].get_or_init(|| Box::new(self.labels.build(entity, &[]))),
        }
    }

    /// The labels from one entity to another.
    pub fn between(&self, from: EntityId, to: EntityId) -> &[Label] {
        let place = self.labels.graph.neighbours(from).binary_search(&to).ok();
        place
            .map(|place| &self.edges(from).labels[place])
            .filter(|labels| !labels.is_empty())
            .unwrap_or(&[Label::NOTHING])
    }
}
