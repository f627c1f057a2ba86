//! Who neighbours whom, and by which hops.

use rayon::prelude::*;

use super::{Corpus, EntityId, Hop, Triple};
use crate::data::{Ragged, columns};

#[derive(Debug, Default)]
pub(super) struct Links {
    /// Each entity's distinct neighbours, sorted.
    pub neighbours: Ragged<EntityId>,
    /// A row for each entry of `neighbours`: the hops to it, sorted, so facts come first.
    pub hops: Ragged<Hop>,
}
columns!(Links { neighbours, hops });

impl Links {
    pub fn new(entities: usize, facts: &[Triple], corpus: &Corpus) -> Self {
        let mut ends: Vec<[EntityId; 2]> = facts.iter().map(|fact| [fact.head, fact.tail]).collect();
        ends.par_extend(corpus.edges.par_iter().map(|&edge| corpus.entities(edge)));
        let both_ways = ends.iter().enumerate().filter(|(_, [a, b])| a != b).flat_map(|(edge, [a, b])| {
            [(a.index(), [b.0, Hop::new(edge, false).0]), (b.index(), [a.0, Hop::new(edge, true).0])]
        });
        let outgoing = Ragged::grouped(entities, both_ways);
        let (mut links, mut sorted) = (Self::default(), Vec::new());
        for row in outgoing.iter() {
            row.clone_into(&mut sorted);
            sorted.sort_unstable_by_key(|&[to, hop]| u64::from(to) << 32 | u64::from(hop));
            let groups = sorted.chunk_by(|a, b| a[0] == b[0]);
            links.neighbours.push(groups.clone().map(|group| EntityId(group[0][0])));
            groups.for_each(|group| links.hops.push(group.iter().map(|&[_, hop]| Hop(hop))));
        }
        links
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
