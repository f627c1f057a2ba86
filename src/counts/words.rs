//! Counts of the words in a pair's sentences.

use unicode_normalization::UnicodeNormalization;

use super::key::{Key, hash_of};
use super::place::Place;
use super::tally::Tally;
use crate::data::{beginning, ending};

/// The characters of a word that make its stem, and its beginning or ending. Cutting needs no stemmer,
/// so it serves any language.
const STEM: usize = 6;
const AFFIX: usize = 3;
/// How far a word may lie from the nearer entity, outside the two and between them. Further ones are seldom in its clause.
const REACH: [usize; 2] = [12, 24];
/// The same for two entities that share no sentence.
const NEAR: usize = 4;
/// The most words of a mention that are read, which bounds the time for a long chemical name.
const MENTION_WORDS: usize = 8;

/// The stems near each entity's mentions in a document where the two share no sentence.
pub(super) fn stems_across<K: Key>(place: &Place, weight: f32, tally: &mut Tally<K>) {
    for (side, entity) in (0..).zip(place.entities) {
        let all = place.document.iter().flat_map(|&sentence| place.mentions(sentence).map(move |it| (sentence, it)));
        let own = all.filter(|(_, (other, _))| *other == entity);
        let weight = 3.0 * weight / (own.clone().count() as f32).sqrt();
        for (sentence, (_, end)) in own {
            place.graph.corpus.words(sentence, end.saturating_sub(NEAR)..end + NEAR + 1, |at, word| {
                let key = K::of("stem across").side(side).order([at, end]).word(beginning(word, STEM));
                tally.add(key, weight / at.abs_diff(end).max(1) as f32);
            });
        }
    }
}

/// The stems near each entity, those right next to it, and those between the two.
pub(super) fn stems<K: Key>(place: &Place, weight: f32, tally: &mut Tally<K>) {
    let (corpus, [head, tail]) = (&place.graph.corpus, place.ends);
    let (low, high, tokens) = (head.min(tail), head.max(tail), corpus.token_range(place.sentence).len());
    let (mut letters, mut stems) = (String::with_capacity(256), Vec::with_capacity(64));
    let mut read = |places| {
        corpus.words(place.sentence, places, |at, word| {
            let stem = beginning(word, STEM);
            stems.push((at, hash_of(stem), letters.len()..letters.len() + stem.len()));
            letters.push_str(stem);
        })
    };
    let (start, cut, resume, end) =
        (low.saturating_sub(REACH[0]), low + REACH[1] + 1, high.saturating_sub(REACH[1]), high + REACH[0] + 1);
    if cut < resume {
        read(start..cut);
        read(resume..end);
    } else {
        read(start..end);
    }
    let stems = stems.iter().map(|(at, code, bytes)| (*at, (*code, &letters[bytes.clone()])));
    for (side, end) in (0..).zip(place.ends) {
        for offset in [-2, -1, 1, 2] {
            let stem = |at: usize| stems.clone().find(|stem| stem.0 == at).map_or((2, "an entity"), |stem| stem.1);
            let (code, next) = end.checked_add_signed(offset).filter(|&at| at < tokens).map_or((1, "the edge"), stem);
            tally.add(K::of("next").side(side).and(offset as u64, offset).and(code, next), 2.0 * weight);
        }
    }
    for (at, (code, stem)) in stems {
        let by_distance = |distance: usize| 3.0 * weight / (distance.max(1) as f32).sqrt();
        for (side, end) in (0..).zip(place.ends) {
            tally.add(K::of("stem").side(side).and(code, stem), by_distance(at.abs_diff(end)));
        }
        if (low..high).contains(&at) {
            tally.add(K::of("stem between").order([head, tail]).and(code, stem), by_distance(high - low));
        }
    }
}

/// How the words of the two mentions begin and end, which hints at an entity that the graph does not know.
pub(super) fn spelling<K: Key>(place: &Place, weight: f32, tally: &mut Tally<K>) {
    let (graph, corpus) = (place.graph, &place.graph.corpus);
    for (side, end) in (0..).zip(place.ends) {
        let mention = corpus.mention_at(place.sentence, end);
        let text = &corpus.texts.get(place.sentence)[mention.span()];
        if text == graph.entity_id(mention.entity) {
            continue;
        }
        let text = beginning(text, 256).nfc().collect::<String>().to_lowercase();
        for word in text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1).take(MENTION_WORDS)
        {
            for (which, affix) in (0..).zip([beginning(word, AFFIX), ending(word, AFFIX)]) {
                tally.add(K::of("affix").side(side).one_of(which, &["beginning", "ending"]).word(affix), 2.0 * weight);
            }
        }
    }
}
