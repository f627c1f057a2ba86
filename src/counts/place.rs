//! One of a pair's sentences, with its document and its other mentions.

use std::ops::Range;

use crate::graph::{EntityId, Graph};

/// The sentences on either side of one that count as its document: enough for an abstract, and a bound for a book.
const DOCUMENT_REACH: usize = 16;
/// The mentions of a sentence that are read. Only a list has more, and its far end says nothing of the pair.
const MENTIONS: usize = 32;

pub(super) struct Place<'a> {
    /// The graph that holds it.
    pub graph: &'a Graph,
    /// The model's graph, which is another where the pair brought the sentence with it.
    pub main: &'a Graph,
    pub sentence: usize,
    /// The places of the head and the tail among its tokens.
    pub ends: [usize; 2],
    /// The head and the tail, in `graph`'s ids.
    pub entities: [EntityId; 2],
}

impl Place<'_> {
    pub fn is_stored(&self) -> bool {
        std::ptr::eq(self.graph, self.main)
    }

    /// One of this graph's entities in the model's graph.
    pub fn in_main(&self, entity: EntityId) -> Option<EntityId> {
        if self.is_stored() { Some(entity) } else { self.main.entity(self.graph.entity_id(entity)) }
    }

    /// The run of sentences around this one that have its source. A sentence that the pair brought
    /// stands alone, since those around it may be another pair's.
    pub fn document(&self) -> Range<usize> {
        let (corpus, at) = (&self.graph.corpus, self.sentence);
        let same = |other: &usize| corpus.source_of[*other] == corpus.source_of[at];
        let reach = if self.is_stored() && corpus.source(at).is_some() { DOCUMENT_REACH } else { 0 };
        at - (0..at).rev().take(reach).take_while(same).count()
            ..at + 1 + (at + 1..corpus.source_of.len()).take(reach).take_while(same).count()
    }

    pub fn mentions(&self, sentence: usize) -> impl DoubleEndedIterator<Item = (EntityId, usize)> + Clone {
        let all = &self.graph.corpus.mentions[sentence];
        let near = if sentence == self.sentence {
            all.partition_point(|mention| (mention.token as usize) < self.ends[0])
        } else {
            0
        };
        let first = near.saturating_sub(MENTIONS / 2).min(all.len().saturating_sub(MENTIONS));
        all[first..].iter().take(MENTIONS).map(|mention| (mention.entity, mention.token as usize))
    }

    pub fn others(&self, sentence: usize) -> impl DoubleEndedIterator<Item = (EntityId, usize)> + Clone {
        self.mentions(sentence).filter(|(entity, _)| !self.entities.contains(entity))
    }
}
