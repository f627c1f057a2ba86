//! Who neighbours whom, and by which hops.

use rayon::prelude::*;

use super::{Corpus, EntityId, Hop, Triple};
use crate::Result;
use crate::data::{Ragged, RaggedSpool, Scratch, all_below, columns};

#[derive(Debug, Default)]
pub(super) struct Links {
    /// Each entity's distinct neighbours, sorted.
    pub neighbours: Ragged<EntityId>,
    /// A row for each entry of `neighbours`: the hops to it, sorted, so facts come first.
    pub hops: Ragged<Hop>,
}
columns!(Links { neighbours, hops });

impl Links {
    pub fn new(entities: usize, facts: &[Triple], corpus: &Corpus, scratch: &Scratch) -> Result<Self> {
        let ends = facts.iter().map(|fact| [fact.head, fact.tail]);
        let ends = ends.chain(corpus.edges.iter().map(|&edge| corpus.entities(edge))).enumerate();
        // One number sorts sooner than three.
        let entry = |from: EntityId, to: EntityId, hop: Hop| {
            u128::from(from.0) << 64 | u128::from(to.0) << 32 | u128::from(hop.0)
        };
        let both_ways = |(edge, [a, b]): (usize, [EntityId; 2])| {
            [entry(a, b, Hop::new(edge, false)), entry(b, a, Hop::new(edge, true))]
        };
        let sorted = scratch.sorted(ends.filter(|(_, [a, b])| a != b).flat_map(both_ways))?;
        let hops = sorted.iter().map(|all| ((all >> 64) as usize, EntityId((all >> 32) as u32), Hop(all as u32)));
        Self::from_sorted(entities, hops, scratch)
    }

    /// The links with each hop replaced by what `change` gives for it, which keeps their order.
    pub fn filter_map(&self, change: impl Fn(Hop) -> Option<Hop> + Copy, scratch: &Scratch) -> Result<Self> {
        let all = (0..self.neighbours.len()).flat_map(|from| self.neighbours.range(from).map(move |at| (from, at)));
        let hops = all.flat_map(|(from, at)| {
            let to = self.neighbours.values()[at];
            self.hops[at].iter().filter_map(move |&hop| Some((from, to, change(hop)?)))
        });
        Self::from_sorted(self.neighbours.len(), hops, scratch)
    }

    fn from_sorted(
        entities: usize,
        all: impl Iterator<Item = (usize, EntityId, Hop)>,
        scratch: &Scratch,
    ) -> Result<Self> {
        let (mut neighbours, mut hops) = (RaggedSpool::new(scratch), RaggedSpool::new(scratch));
        let (mut latest, mut links) = (None, 0);
        all.for_each(|(from, to, hop)| {
            if latest.replace((from, to)) != Some((from, to)) {
                neighbours.add(from, to);
                links += 1;
            }
            hops.add(links - 1, hop);
        });
        neighbours.end_rows(entities);
        hops.end_rows(links);
        Ok(Self { neighbours: neighbours.finish()?, hops: hops.finish()? })
    }

    pub fn are_sound(&self, entities: usize, hop_count: usize) -> bool {
        let Self { neighbours, hops } = self;
        // A walk that arrives at an entity can leave it again.
        let leads_on = |near: &EntityId| near.index() < entities && !neighbours.range(near.index()).is_empty();
        let is_sound = |near: &[EntityId]| near.is_sorted_by(|a, b| a < b) && near.iter().all(leads_on);
        neighbours.len() == entities
            && hops.len() == neighbours.values().len()
            && all_below(bytemuck::cast_slice(hops.values()), hop_count)
            && (0..entities).into_par_iter().with_min_len(1 << 12).all(|entity| is_sound(&neighbours[entity]))
    }
}

/// The hops from one entity to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Link<'a> {
    /// Those along facts.
    pub facts: &'a [Hop],
    /// Those along sentences.
    pub sentences: &'a [Hop],
}
