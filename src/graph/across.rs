//! Entities that share a document but no sentence.

use std::cmp::Reverse;
use std::collections::HashMap;

use hashbrown::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::{EntityId, Graph, Hop, Path};
use crate::data::PathKind;

/// Each entity of a document is paired with this many of the most mentioned, which keeps the pairs linear in the corpus.
const CENTRAL: usize = 6;
/// The documents of an entity that are looked through for another, and the most paths that are taken from them.
const SCAN_LIMIT: usize = 4096;
const PATHS: usize = 3;

impl Graph {
    /// The entity of each mention in a document.
    fn mentioned(&self, document: usize) -> impl Iterator<Item = EntityId> + Clone {
        let sentences = self.documents().sentences[document].iter();
        sentences.flat_map(|&sentence| &self.corpus.mentions[sentence as usize]).map(|mention| mention.entity)
    }

    /// The documents that mention both entities, in the order of their keys.
    pub(crate) fn shared_documents(&self, ends: [EntityId; 2], scan_limit: usize) -> impl Iterator<Item = usize> {
        let [a, b] = ends.map(|end| &self.documents().by_entity[end.index()]);
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let own = few.iter().copied().take(scan_limit);
        own.filter(|document| many.binary_search(document).is_ok()).map(|document| document as usize)
    }

    /// The first documents that two entities share, if they share no sentence.
    pub(crate) fn documents_across(&self, ends: [EntityId; 2]) -> impl Iterator<Item = usize> {
        let is_apart = ends[0] != ends[1] && self.link(ends[0], ends[1]).sentences.is_empty();
        is_apart.then(|| self.shared_documents(ends, SCAN_LIMIT)).into_iter().flatten()
    }

    /// What gives, for an entity, the later ones that share no sentence with it, but a document to which one of the
    /// two is central. They are sorted.
    pub(crate) fn partners_across(&self) -> impl Fn(EntityId) -> Vec<EntityId> + Sync {
        let documents = self.documents();
        let most_mentioned = |document: usize| {
            let counts = self.mentioned(document).sorted_unstable().dedup_with_count();
            let mut ranked = counts.map(|(count, entity)| (Reverse(count), entity)).k_smallest(CENTRAL);
            (document as u32, [(); CENTRAL].map(|()| ranked.next().map(|(_, entity)| entity)))
        };
        let several = (0..documents.keys.len()).into_par_iter().filter(|&at| documents.sentences[at].len() > 1);
        let central: HashMap<u32, [Option<EntityId>; CENTRAL]> = several.map(most_mentioned).collect();
        move |entity| {
            let mut partners = HashSet::new();
            for (&document, central) in
                documents.by_entity[entity.index()].iter().filter_map(|at| central.get_key_value(at))
            {
                match central.contains(&Some(entity)) {
                    true => partners.extend(self.mentioned(document as usize)),
                    false => partners.extend(central.iter().flatten()),
                }
            }
            let is_apart = |&other: &EntityId| other > entity && self.link(entity, other).sentences.is_empty();
            partners.into_iter().filter(is_apart).sorted_unstable().collect()
        }
    }

    /// For two entities that share no sentence, a few paths of two sentences from one of their documents.
    pub(crate) fn paths_across(&self, ends: [EntityId; 2]) -> impl Iterator<Item = Path> {
        let of_document = move |document: usize| {
            let edges = self.documents().sentences[document].iter().flat_map(|&sentence| {
                let first = self.corpus.edges.partition_point(|edge| edge.sentence < sentence);
                (first..self.corpus.edges.len()).take_while(move |&edge| self.corpus.edges[edge].sentence == sentence)
            });
            let hops = edges.flat_map(|edge| [false, true].map(|back| Hop::new(self.facts.len() + edge, back)));
            let [mut out, mut back] = [Vec::new(), Vec::new()];
            for (hop, [from, to]) in hops.map(|hop| (hop, self.hop_ends(hop))) {
                out.extend((from == ends[0]).then_some((to, hop)));
                back.extend((to == ends[1]).then_some((from, hop)));
            }
            let meet = move |(middle, first): (EntityId, Hop)| Some([first, back.iter().find(|it| it.0 == middle)?.1]);
            out.into_iter().filter_map(meet).map(|hops| Path::new(PathKind::Textual, hops))
        };
        self.documents_across(ends).take(PATHS).flat_map(of_document).take(PATHS)
    }
}
