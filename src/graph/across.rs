//! Entities that share a document but no sentence.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::{EntityId, Graph, Hop, Path};
use crate::data::{PathKind, Ragged};

/// Each entity of a document is paired with this many of the most mentioned, which keeps the pairs linear in the corpus.
const CENTRAL: usize = 6;
/// The documents of an entity that are looked through for another, and the most paths that are taken from them.
const SCAN_LIMIT: usize = 4096;
const PATHS: usize = 3;

impl Graph {
    /// The entity of each mention in a document.
    fn mentioned(&self, document: usize) -> impl Iterator<Item = EntityId> + Clone {
        let sentences = self.corpus.documents().sentences[document].iter();
        sentences.flat_map(|&sentence| &self.corpus.mentions[sentence as usize]).map(|mention| mention.entity)
    }

    /// The documents that mention an entity, sorted, each once for every mention.
    pub(crate) fn documents_of(&self, entity: EntityId) -> &[u32] {
        let index = self.corpus.by_entity.get_or_init(|| {
            let all = 0..self.corpus.documents().keys.len();
            let entries =
                all.flat_map(|document| self.mentioned(document).map(move |it| (it.index(), document as u32)));
            Ragged::grouped(self.entity_count(), entries)
        });
        &index[entity.index()]
    }

    /// The documents that mention both entities, in the order of their keys.
    pub(crate) fn shared_documents(&self, ends: [EntityId; 2], scan_limit: usize) -> impl Iterator<Item = usize> {
        let [a, b] = ends.map(|end| self.documents_of(end));
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let own = few.chunk_by(|a, b| a == b).take(scan_limit).map(|same| same[0]);
        own.filter(|document| many.binary_search(document).is_ok()).map(|document| document as usize)
    }

    /// The first documents that two entities share, if they share no sentence.
    pub(crate) fn documents_across(&self, ends: [EntityId; 2]) -> impl Iterator<Item = usize> {
        let is_apart = ends[0] != ends[1] && self.link(ends[0], ends[1]).sentences.is_empty();
        is_apart.then(|| self.shared_documents(ends, SCAN_LIMIT)).into_iter().flatten()
    }

    /// The pairs that share no sentence, and of which one is central to a document that has the other. Each is listed
    /// once, in order.
    pub(crate) fn pairs_across(&self) -> Vec<[EntityId; 2]> {
        let documents = &self.corpus.documents().sentences;
        let of_document = |document: usize| {
            let mut all = Vec::from_iter(self.mentioned(document));
            all.sort_unstable();
            let mut ranked = Vec::from_iter(all.chunk_by(|a, b| a == b).map(|same| (Reverse(same.len()), same[0])));
            ranked.sort_unstable();
            let pairs = ranked
                .iter()
                .enumerate()
                .take(CENTRAL)
                .flat_map(|(at, &(_, a))| ranked[at + 1..].iter().map(move |&(_, b)| [a.min(b), a.max(b)]));
            Vec::from_iter(pairs.filter(|&[a, b]| self.link(a, b).sentences.is_empty()))
        };
        let several = (0..documents.len()).into_par_iter().filter(|&document| documents[document].len() > 1);
        let mut pairs: Vec<_> = several.flat_map_iter(of_document).collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        pairs
    }

    /// For two entities that share no sentence, a few paths of two sentences from one of their documents.
    pub(crate) fn paths_across(&self, ends: [EntityId; 2]) -> impl Iterator<Item = Path> {
        let of_document = move |document: usize| {
            let edges = self.corpus.documents().sentences[document].iter().flat_map(|&sentence| {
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
