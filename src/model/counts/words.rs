//! Counts of the words in a pair's sentences.

use unicode_normalization::UnicodeNormalization;

use super::context::Place;
use super::tally::{Key, Tally};

/// The characters of a word that make its stem, and its beginning or ending.
const STEM: usize = 6;
const AFFIX: usize = 3;
/// How far a word may lie from the nearer entity, outside the two and between them.
const REACH: [usize; 2] = [12, 24];
/// The most words of a mention that are read.
const MENTION_WORDS: usize = 8;

fn beginning(word: &str, characters: usize) -> &str {
    &word[..word.char_indices().nth(characters).map_or(word.len(), |(end, _)| end)]
}

/// The stems near each entity, those right next to it, and those between the two.
pub(super) fn stems(place: &Place, weight: f32, tally: &mut Tally) {
    let (graph, [head, tail]) = (place.graph, place.ends);
    let tokens = &graph.corpus.tokens[place.sentence];
    let stem = |at: usize| {
        let word = (tokens[at] as usize).checked_sub(graph.entity_count())?;
        Some(Key::of(beginning(graph.lexicon.words.get(word), STEM)).0)
    };
    for (side, end) in (0..).zip(place.ends) {
        for offset in [-2, -1, 1, 2] {
            // 1 stands for the sentence's edge, and 2 for another entity.
            let next =
                end.checked_add_signed(offset).filter(|&at| at < tokens.len()).map_or(1, |at| stem(at).unwrap_or(2));
            tally.add(const { Key::of("next") }.and(side).and(offset as u64).and(next), 2.0 * weight);
        }
    }
    let (low, high) = (head.min(tail), head.max(tail));
    let around_low = low.saturating_sub(REACH[0])..high.min(low + REACH[1] + 1);
    let around_high = around_low.end.max(high.saturating_sub(REACH[1]))..tokens.len().min(high + REACH[0] + 1);
    for (at, stem) in around_low.chain(around_high).filter_map(|at| Some((at, stem(at)?))) {
        let by_distance = |distance: usize| 3.0 * weight / (distance as f32).sqrt();
        for (side, end) in (0..).zip(place.ends) {
            tally.add(const { Key::of("stem") }.and(side).and(stem), by_distance(at.abs_diff(end)));
        }
        if (low..high).contains(&at) {
            tally.add(const { Key::of("stem between") }.and((head < tail).into()).and(stem), by_distance(high - low));
        }
    }
}

/// How the words of the two mentions begin and end, which hints at an entity that the graph does not know.
pub(super) fn spelling(place: &Place, weight: f32, tally: &mut Tally) {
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
            let ending = &word[word.char_indices().nth_back(AFFIX - 1).map_or(0, |(start, _)| start)..];
            for (which, affix) in (0..).zip([beginning(word, AFFIX), ending]) {
                tally.add(const { Key::of("affix") }.and(side).and(which).and(Key::of(affix).0), 2.0 * weight);
            }
        }
    }
}
