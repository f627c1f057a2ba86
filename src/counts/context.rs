//! Counts from the sentences and documents in which a pair appears.
//!
//! The factors bring each measure to a range of about 1 to 100, over which its logarithm has knots to bend at.

use super::key::Key;
use super::labels::View;
use super::place::Place;
use super::tally::Tally;
use super::{CountsConfig, words};
use crate::bag::PairView;
use crate::graph::EntityId;

/// The most sentences of a pair that are counted: in format 1, and since. That is all that a bag takes of a graph's.
const SENTENCES: [usize; 2] = [16, 64];
/// The most documents that are counted of a pair with no sentence.
const DOCUMENTS: usize = 8;
/// Mentions this many tokens apart or fewer, as in "A, B, and C", count as one list.
const LIST_GAP: usize = 3;
const SCOPES: &[&str] = &["in a list", "in a sentence", "in a document"];
const QUARTERS: &[&str] = &["first quarter", "second quarter", "third quarter", "last quarter"];

/// `ends` are the pair's entities in the graph, even those that it has no edge for.
pub(super) fn count<K: Key>(
    view: &View,
    pair: PairView,
    ends: [Option<EntityId>; 2],
    config: &CountsConfig,
    tally: &mut Tally<K>,
) {
    let sentences = pair.sentences().take(if config.format_1 { SENTENCES[0] } else { SENTENCES[1] });
    let places = Vec::from_iter(sentences.map(|view| Place::new(pair, view, config.format_1)));
    let is_apart = config.across && pair.bag.is_apart();
    let ends = ends[0].zip(ends[1]).filter(|_| is_apart).map(<[_; 2]>::from).into_iter();
    let across =
        ends.flat_map(|ends| pair.graph.documents_across(ends).map(move |at| Place::across(pair.graph, at, ends)));
    let across = Vec::from_iter(across.take(DOCUMENTS));
    for place in &across {
        tally.add_common(K::of("documents across"), 2.0);
        words::stems_across(place, (across.len() as f32).sqrt().recip(), tally);
    }
    let mut documents = Vec::from_iter(&across);
    for place in &places {
        let earlier = &documents[if config.format_1 { documents.len().saturating_sub(1) } else { 0 }..];
        if !earlier
            .iter()
            .any(|other| std::ptr::eq(other.graph, place.graph) && other.document.contains(&place.sentence))
        {
            documents.push(place);
        }
    }
    if config.placement {
        tally.add_common(K::of("sentences"), pair.bag.sentences.len() as f32);
        tally.add_common(K::of("documents"), documents.len() as f32);
        places.iter().for_each(|place| in_sentence(place, tally));
        documents
            .iter()
            .filter(|place| place.graph.corpus.source(place.sentence).is_some())
            .for_each(|place| in_document(place, config.format_1, tally));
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

fn in_sentence<K: Key>(place: &Place, tally: &mut Tally<K>) {
    let [head, tail] = place.ends;
    let others = place.others(place.sentence);
    let between = others.clone().filter(|&(_, at)| (head.min(tail)..head.max(tail)).contains(&at)).count();
    tally.raise_common(K::of("closeness").order([head, tail]), 100.0 / head.abs_diff(tail).max(1) as f32);
    tally.add_common(K::of("order").order([head, tail]), 1.0);
    tally.raise_common(K::of("clear between"), 10.0 / (1 + between) as f32);
    tally.raise_common(K::of("clear around"), 20.0 / (1 + others.count()) as f32);
    tally.raise_common(K::of("shortness"), 400.0 / place.graph.corpus.token_range(place.sentence).len() as f32);
}

/// How central each end is to the document, against the other entities of its type. Where in it they stand is
/// counted only if it `is_ordered`, since that depends on the order of the corpus.
fn in_document<K: Key>(place: &Place, is_ordered: bool, tally: &mut Tally<K>) {
    let document = &place.document;
    let mut mentioned: Vec<EntityId> =
        document.iter().flat_map(|&sentence| place.mentions(sentence).map(|(entity, _)| entity)).collect();
    mentioned.sort_unstable();
    let has = |sentence: usize, entity: EntityId| place.mentions(sentence).any(|(other, _)| other == entity);
    for (side, entity) in (0..).zip(place.entities) {
        let key = |name| K::of(name).side(side);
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
        if is_ordered {
            tally.add(key("opens"), 3.0 * f32::from(has(document[0], entity)));
            tally.add(key("closes"), 3.0 * f32::from(has(document[document.len() - 1], entity)));
        }
    }
    tally.raise_common(K::of("length"), document.len() as f32);
    let both = |at: &usize| is_ordered && place.entities.iter().all(|&entity| has(document[*at], entity));
    tally.add(K::of("both open"), 3.0 * f32::from(both(&0)));
    for at in (0..document.len()).filter(both) {
        tally.add(K::of("depth").one_of(4 * at / document.len(), QUARTERS), 2.0);
    }
}

/// What the graph says of each end and the entities that stand in the other's place: beside it in a list, in its sentence, in its document.
fn siblings<K: Key>(view: &View, pair: PairView, places: &[Place], documents: &[&Place], tally: &mut Tally<K>) {
    let graph = pair.graph;
    // Each sibling of each side, in the narrowest scope that has it.
    let mut found: Vec<(usize, EntityId, usize)> = Vec::new();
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
                others
                    .filter_map(|(entity, at)| Some((side, place.in_main(entity)?, usize::from(!list.contains(&at))))),
            );
        }
    }
    for place in documents {
        let others = place
            .document
            .iter()
            .flat_map(|&sentence| place.others(sentence))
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
        of_side.clone().filter(|found| alike(side, found.1)).for_each(|found| counts[found.2] += 1.0);
        for &(_, entity, scope) in of_side {
            let key = |name| K::of(name).side(side);
            for &label in view.between(partner, entity) {
                if alike(side, entity) {
                    tally.add_by(key("sibling").one_of(scope, SCOPES), label, 2.0);
                    tally.add_by(key("share of siblings"), label, 10.0 / (1.0 + counts.iter().sum::<f32>()));
                    tally.add_for(key("share of siblings").one_of(scope, SCOPES), label, 10.0 / (0.5 + counts[scope]));
                } else if label.is_fact() {
                    tally.add_by(key("bystander"), label, 1.0);
                }
            }
        }
    }
}
