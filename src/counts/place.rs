//! One of a pair's sentences, with its document and its other mentions.

use std::sync::Arc;

use crate::bag::PairView;
use crate::graph::{EntityId, Graph, SentenceView};

/// The sentences on either side of one that count as its document in format 1.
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
    /// The sentences of its document, itself included, in the order of the corpus.
    pub document: Vec<usize>,
}

impl<'a> Place<'a> {
    pub fn new(pair: PairView<'a>, view: SentenceView<'a>, format_1: bool) -> Self {
        let (graph, at, corpus) = (view.graph, view.index, &view.graph.corpus);
        let entities = view.places.map(|place| corpus.mention_at(at, place).entity);
        let mut place = Self { graph, main: pair.graph, sentence: at, ends: view.places, entities, document: vec![at] };
        // A sentence that was passed in with a pair stands alone, since those around it may be another pair's.
        if view.source().is_some() && graph.is_linked() && !format_1 {
            let denials = pair.bag.denials.iter().filter_map(|&hop| pair.bag.sentence(hop));
            let denials =
                Vec::from_iter(denials.filter(|denial| std::ptr::eq(denial.graph, graph)).map(|denial| denial.index));
            let all = graph.documents().sentences[graph.documents().of[at] as usize].iter();
            place.document = all.map(|&other| other as usize).filter(|other| !denials.contains(other)).collect();
        } else if view.source().is_some() && place.is_stored() {
            let same = |other: &usize| corpus.source(*other) == corpus.source(at);
            let before = (0..at).rev().take(DOCUMENT_REACH).take_while(same).count();
            let after = (at + 1..corpus.source_of.len()).take(DOCUMENT_REACH).take_while(same).count();
            place.document = (at - before..=at + after).collect();
        }
        place
    }

    /// A document that has both `entities`, but in no one sentence. Its first sentence stands for it.
    pub fn across(graph: &'a Graph, document: usize, entities: [EntityId; 2]) -> Self {
        let document = Vec::from_iter(graph.documents().sentences[document].iter().map(|&at| at as usize));
        Self { graph, main: graph, sentence: document[0], ends: [0; 2], entities, document }
    }

    pub fn is_stored(&self) -> bool {
        Arc::ptr_eq(&self.graph.corpus, &self.main.corpus)
    }

    /// One of this graph's entities in the model's graph.
    pub fn in_main(&self, entity: EntityId) -> Option<EntityId> {
        if self.is_stored() { Some(entity) } else { self.main.entity(self.graph.entity_id(entity)) }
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
