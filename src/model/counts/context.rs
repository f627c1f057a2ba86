//! Counts from the sentences and documents in which a pair appears.

use std::ops::Range;

use super::labels::View;
use super::tally::{Key, Tally};
use super::{CountsConfig, words};
use crate::bag::PairView;
use crate::graph::{Edge, EntityId, Graph};

/// The most sentences of a pair that are read, the sentences on either side of one that count as its
/// document, and the mentions of a sentence that are read.
const SENTENCES: usize = 16;
const DOCUMENT_REACH: usize = 16;
const MENTIONS: usize = 32;
/// Mentions this many tokens apart or fewer, as in "A, B, and C", count as one list.
const LIST_GAP: usize = 3;

/// One of the pair's sentences.
pub(super) struct Place<'a> {
    /// The graph that holds it.
    pub graph: &'a Graph,
    /// The model's graph, which is another where the pair brought the sentence with it.
    main: &'a Graph,
    pub sentence: usize,
    /// The places of the head and the tail among its tokens.
    pub ends: [usize; 2],
    /// The head and the tail, in `graph`'s ids.
    entities: [EntityId; 2],
}

impl Place<'_> {
    fn is_stored(&self) -> bool {
        std::ptr::eq(self.graph, self.main)
    }

    /// One of this graph's entities in the model's graph.
    fn in_main(&self, entity: EntityId) -> Option<EntityId> {
        if self.is_stored() { Some(entity) } else { self.main.entity(self.graph.entity_id(entity)) }
    }

    /// The run of sentences around this one that have its source. A sentence that the pair brought
    /// stands alone, since those around it may be another pair's.
    fn document(&self) -> Range<usize> {
        let (corpus, at) = (&self.graph.corpus, self.sentence);
        let same = |other: &usize| corpus.source_of[*other] == corpus.source_of[at];
        let reach = if self.is_stored() && corpus.source(at).is_some() { DOCUMENT_REACH } else { 0 };
        at - (0..at).rev().take(reach).take_while(same).count()
            ..at + 1 + (at + 1..corpus.source_of.len()).take(reach).take_while(same).count()
    }

    fn mentions(&self, sentence: usize) -> impl DoubleEndedIterator<Item = (EntityId, usize)> + Clone {
        let all = &self.graph.corpus.mentions[sentence];
        let near = if sentence == self.sentence {
            all.partition_point(|mention| (mention.token as usize) < self.ends[0])
        } else {
            0
        };
        let first = near.saturating_sub(MENTIONS / 2).min(all.len().saturating_sub(MENTIONS));
        all[first..].iter().take(MENTIONS).map(|mention| (mention.entity, mention.token as usize))
    }

    fn others(&self, sentence: usize) -> impl DoubleEndedIterator<Item = (EntityId, usize)> + Clone {
        self.mentions(sentence).filter(|(entity, _)| !self.entities.contains(entity))
    }
}

pub(super) fn count(view: &View, pair: PairView, config: &CountsConfig, tally: &mut Tally) {
    let places = pair.bag.sentences.iter().take(SENTENCES).filter_map(|&hop| {
        let (graph, hop) = pair.bag.locate(hop);
        let Edge::Text { sentence, ends } = graph.edge(hop) else { return None };
        Some(Place { graph, main: pair.graph, sentence, ends, entities: graph.hop_ends(hop) })
    });
    let places: Vec<Place> = places.collect();
    let mut documents: Vec<&Place> = places.iter().collect();
    documents
        .dedup_by(|next, place| std::ptr::eq(next.graph, place.graph) && place.document().contains(&next.sentence));
    if config.placement {
        tally.add_common(Key::of("sentences"), pair.bag.sentences.len() as f32);
        tally.add_common(Key::of("documents"), documents.len() as f32);
        places.iter().for_each(|place| in_sentence(place, tally));
        documents
            .iter()
            .filter(|place| place.graph.corpus.source(place.sentence).is_some())
            .for_each(|place| in_document(place, tally));
    }
    if config.siblings {
        siblings(view, pair, &places, &documents, tally);
    }
    for place in &places {
        if config.stems {
            words::stems(place, (places.len() as f32).sqrt().recip(), tally);
        }
        if config.spelling {
            words::spelling(place, (places.len() as f32).recip(), tally);
        }
    }
}

fn in_sentence(place: &Place, tally: &mut Tally) {
    let [head, tail] = place.ends;
    let others = place.others(place.sentence);
    let between = others.clone().filter(|&(_, at)| (head.min(tail)..head.max(tail)).contains(&at)).count();
    tally.raise_common(Key::of("closeness").and((head < tail).into()), 100.0 / head.abs_diff(tail).max(1) as f32);
    tally.add_common(Key::of("order").and((head < tail).into()), 1.0);
    tally.raise_common(Key::of("clear between"), 10.0 / (1 + between) as f32);
    tally.raise_common(Key::of("clear around"), 20.0 / (1 + others.count()) as f32);
    tally.raise_common(Key::of("shortness"), 400.0 / place.graph.corpus.tokens[place.sentence].len() as f32);
}

/// How central each end is to the document, against the other entities of its type.
fn in_document(place: &Place, tally: &mut Tally) {
    let document = place.document();
    let mut mentioned: Vec<EntityId> =
        document.clone().flat_map(|sentence| place.mentions(sentence).map(|(entity, _)| entity)).collect();
    mentioned.sort_unstable();
    let has = |sentence: usize, entity: EntityId| place.mentions(sentence).any(|(other, _)| other == entity);
    for (side, entity) in (0..).zip(place.entities) {
        let key = |name| Key::of(name).and(side);
        let kind = |entity| place.in_main(entity).and_then(|entity| place.main.entity_kind(entity));
        let rivals = mentioned.chunk_by(|a, b| a == b).filter(|run| kind(run[0]) == kind(entity));
        let own = mentioned.iter().filter(|&&other| other == entity).count();
        tally.raise_common(key("mentions"), own as f32);
        tally.raise_common(
            key("share of mentions"),
            20.0 * own as f32 / rivals.clone().map(<[_]>::len).sum::<usize>().max(1) as f32,
        );
        tally.raise_common(key("rank"), 10.0 / (1 + rivals.clone().filter(|run| run.len() > own).count()) as f32);
        tally.raise_common(key("rivals"), rivals.count() as f32);
        tally.add(key("opens"), 3.0 * f32::from(has(document.start, entity)));
        tally.add(key("closes"), 3.0 * f32::from(has(document.end - 1, entity)));
    }
    let both = |sentence: &usize| place.entities.iter().all(|&entity| has(*sentence, entity));
    let depth = |sentence: usize| (sentence - document.start) as f32 / document.len() as f32;
    tally.raise_common(Key::of("length"), document.len() as f32);
    tally.add(Key::of("both open"), 3.0 * f32::from(both(&document.start)));
    document
        .clone()
        .filter(both)
        .for_each(|sentence| tally.add(Key::of("depth").and((4.0 * depth(sentence)) as u64), 2.0));
}

/// What the graph says of each end and the entities that stand in the other's place: beside it in a list, in its sentence, in its document.
fn siblings(view: &View, pair: PairView, places: &[Place], documents: &[&Place], tally: &mut Tally) {
    let graph = pair.graph;
    // Each sibling of each side, in the narrowest scope that has it.
    let mut found: Vec<(usize, EntityId, u64)> = Vec::new();
    for place in places {
        for side in 0..2 {
            let others = place.others(place.sentence);
            let mut list = place.ends[side]..=place.ends[side];
            for (_, at) in others.clone().chain(others.clone().rev()) {
                if at + LIST_GAP >= *list.start() && at <= list.end() + LIST_GAP {
                    list = at.min(*list.start())..=at.max(*list.end());
                }
            }
            found.extend(
                others.filter_map(|(entity, at)| Some((side, place.in_main(entity)?, u64::from(!list.contains(&at))))),
            );
        }
    }
    for place in documents {
        let others = place
            .document()
            .flat_map(|sentence| place.others(sentence))
            .filter_map(|(entity, _)| place.in_main(entity));
        found.extend(others.flat_map(|entity| [(0, entity, 2), (1, entity, 2)]));
    }
    found.sort_unstable();
    found.dedup_by_key(|&mut (side, entity, _)| (side, entity));
    let alike = |side: usize, entity: EntityId| {
        pair.ends[side].is_none_or(|end| graph.entity_kind(end) == graph.entity_kind(entity))
    };
    for side in 0..2 {
        let Some(partner) = pair.ends[1 - side] else { continue };
        let of_side = found.iter().filter(|found| found.0 == side);
        let mut counts = [0.0f32; 3];
        of_side.clone().filter(|found| alike(side, found.1)).for_each(|found| counts[found.2 as usize] += 1.0);
        for &(_, entity, scope) in of_side {
            let key = |name| Key::of(name).and(side as u64);
            for &label in view.between(partner, entity) {
                if alike(side, entity) {
                    tally.add_by(key("sibling").and(scope), label, 2.0);
                    tally.add_by(key("share of siblings"), label, 10.0 / (1.0 + counts.iter().sum::<f32>()));
                    tally.add_for(key("share of siblings").and(scope), label, 10.0 / (0.5 + counts[scope as usize]));
                } else if label.is_fact() {
                    tally.add_by(key("bystander"), label, 1.0);
                }
            }
        }
    }
}
