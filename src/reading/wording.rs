//! The features of a sentence's wording, as hashes. Models store them, so a feature that changes needs a new name.
//!
//! None rests on a list of words or on a parser, so they serve any language that puts spaces between words.

use super::outline::{Outline, REPEATS, RIVALS, Token};
use crate::data::{Seed, beginning, ending};

/// The characters of a word that make its stem. Shorter words are mostly function words, and are also kept whole.
const STEM: usize = 5;
/// The tokens that are read walking away from a mention. Further ones are seldom in its clause.
const WALK: usize = 12;
/// The characters of a mention that are read, which bounds the time for a long chemical name.
const NAME: usize = 48;
/// Gaps between the two mentions are told apart at these lengths, more coarsely as they grow.
const GAPS: [usize; 9] = [1, 2, 3, 4, 5, 7, 10, 15, 22];

/// Whether a feature comes from how a mention is spelt, and not from the words around it.
pub(crate) fn is_spelling(key: u32) -> bool {
    key & 1 == 1
}

/// The hash of a family's name, which is worked out once.
macro_rules! family {
    ($name:literal) => {{
        static HASH: std::sync::LazyLock<Seed> = std::sync::LazyLock::new(|| Seed(0).named($name));
        *HASH
    }};
}

struct Keys(Vec<u32>);

impl Keys {
    #[inline]
    fn add(&mut self, family: Seed, parts: impl IntoIterator<Item = u64>) {
        self.0.push(parts.into_iter().fold(family, Seed::at).0 as u32 & !1);
    }

    fn add_spelling(&mut self, family: &str, side: u64, text: &str) {
        self.0.push(Seed(side).named(family).named(text).0 as u32 | 1);
    }
}

/// The forms in which a token is counted.
struct Word<'a> {
    text: &'a str,
    whole: u64,
    stem: u64,
    /// A short word itself, and the ending of a long one, which hints at its part of speech.
    shape: u64,
    length: usize,
    is_mention: bool,
}

impl<'a> Word<'a> {
    fn new(token: &'a Token) -> Self {
        let (text, length) = (&*token.text, token.text.chars().count());
        let shape = if length < STEM { hash(text) } else { !hash(ending(text, 2)) };
        Self {
            text,
            whole: hash(text),
            stem: hash(beginning(text, STEM)),
            shape,
            length,
            is_mention: token.is_mention(),
        }
    }
}

fn hash(text: &str) -> u64 {
    Seed(0).named(text).0
}

/// Each run of `size` characters of `text`.
fn grams(text: &str, size: usize) -> impl Iterator<Item = &str> {
    let starts = text.char_indices().map(|(at, _)| at);
    starts.clone().zip(starts.chain([text.len()]).skip(size)).map(|(start, end)| &text[start..end])
}

/// The distinct features of a sentence, sorted.
pub(crate) fn wording(outline: &Outline) -> Vec<u32> {
    let edges = [Token::word("^"), Token::word("$")];
    let words = Vec::from_iter([&edges[0]].into_iter().chain(&outline.tokens).chain([&edges[1]]).map(Word::new));
    let ends = outline.ends().map(|end| end + 1);
    let kinds = outline.sentence.ends().map(|mention| mention.kind.unwrap_or_default());
    let mut keys = Keys(Vec::with_capacity(320));
    of_both(&words, ends, Seed(0).named(kinds[0]).named(kinds[1]).0, &mut keys);
    for (side, end) in (0..).zip(ends) {
        let order = u64::from(ends[0] < ends[1]);
        walk(&Vec::from_iter(words[..end].iter().rev().take(WALK)), 2 * side, order, &mut keys);
        walk(&Vec::from_iter(words[end + 1..].iter().take(WALK)), 2 * side + 1, order, &mut keys);
    }
    of_mentions(outline, &mut keys);
    keys.0.sort_unstable();
    keys.0.dedup();
    keys.0
}

/// What lies between the two mentions and around both.
fn of_both(words: &[Word], [head, tail]: [usize; 2], types: u64, keys: &mut Keys) {
    let (first, second, order) = (head.min(tail), head.max(tail), u64::from(head < tail));
    let (between, last) = (&words[first + 1..second], words.len() - 1);
    let near = |reach: usize| &words[first.saturating_sub(reach).max(1)..last.min(second + reach + 1)];
    let count = |words: &[Word], text: &str| words.iter().filter(|word| word.text == text).count().min(3) as u64;
    keys.add(family!("types"), [types]);
    keys.add(family!("order"), [types, order]);
    keys.add(family!("gap"), [order, GAPS.partition_point(|&gap| gap <= between.len()) as u64]);
    for role in RIVALS.into_iter().chain(REPEATS) {
        keys.add(family!("count"), [hash(role), count(words, role)]);
    }
    for text in RIVALS.into_iter().chain(REPEATS).chain([",", ";", "(", ")"]) {
        keys.add(family!("count between"), [order, hash(text), count(between, text)]);
    }
    between.iter().for_each(|word| keys.add(family!("between"), [order, word.whole]));
    words[1..first].iter().for_each(|word| keys.add(family!("before"), [word.stem]));
    words[second + 1..last].iter().for_each(|word| keys.add(family!("after"), [word.stem]));
    near(3).iter().filter(|word| word.length > 3).for_each(|word| keys.add(family!("typed"), [types, word.stem]));
    // A longer stem tells "activated" from "activity".
    near(4)
        .iter()
        .filter(|word| word.length > STEM)
        .for_each(|word| keys.add(family!("word"), [hash(beginning(word.text, STEM + 2))]));
    // Pieces let "upregulated" and "regulation" share what is learnt of either.
    let pieces = near(4).iter().filter(|word| word.length > STEM).flat_map(|word| grams(beginning(word.text, NAME), 4));
    pieces.for_each(|piece| keys.add(family!("piece"), [hash(piece)]));
    for outside in [&words[first.saturating_sub(5)..=first], &words[second..=last.min(second + 5)]] {
        outside.windows(2).for_each(|two| keys.add(family!("shapes"), [two[0].shape, two[1].shape]));
    }
    let frame = between
        .iter()
        .filter(|word| word.is_mention || word.text == "and" || !word.text.starts_with(char::is_alphanumeric));
    keys.add(family!("frame"), frame.map(|word| word.whole).chain([order]));
    if between.len() < 8 {
        keys.add(family!("pattern"), between.iter().map(|word| word.shape).chain([order]));
    }
}

/// The words met on the `way` from one mention in one direction.
fn walk(words: &[&Word], way: u64, order: u64, keys: &mut Keys) {
    let close = &words[..words.len().min(8)];
    for (step, word) in close.iter().enumerate() {
        keys.add(family!("near"), [way, order, u64::from(step < 3), word.stem]);
        if step < 3 {
            keys.add(family!("next"), [way, step as u64, word.stem]);
        }
        if (1..3).contains(&step) {
            keys.add(family!("phrase"), words[..=step].iter().map(|word| word.stem).chain([way]));
        }
    }
    let mut crossed = false;
    for word in words {
        if word.length >= STEM {
            keys.add(family!("clause"), [way, crossed.into(), word.stem]);
        }
        crossed |= word.is_mention || matches!(word.text, "," | ";" | "and");
    }
    let content = close.iter().filter(|word| word.length >= STEM || word.is_mention).map(|word| word.stem);
    (0..3).zip(content.clone()).for_each(|(step, stem)| keys.add(family!("content"), [way, step, stem]));
    keys.add(family!("content phrase"), content.take(2).chain([way]));
}

/// How the two mentions are spelt, and what touches them.
fn of_mentions(outline: &Outline, keys: &mut Keys) {
    let (text, ends) = (outline.sentence.text(), outline.sentence.ends());
    let names = ends.each_ref().map(|end| beginning(&text[end.span.clone()], NAME));
    let lower = names.map(str::to_lowercase);
    keys.add(family!("named after"), [lower[1].contains(beginning(&lower[0], 4)).into()]);
    for (side, ((end, name), lower)) in (0..).zip(ends.iter().zip(names).zip(&lower)) {
        let touching = [text[..end.span.start].chars().next_back(), text[end.span.end..].chars().next()];
        for (which, sign) in (0..).zip(touching) {
            keys.add(
                family!("touches"),
                [side, which, sign.map_or(0, |sign| if sign.is_alphanumeric() { 1 } else { sign.into() })],
            );
        }
        let near = outline.sentence.mentions_in(end.span.start.saturating_sub(NAME)..end.span.end);
        for other in near.filter(|other| other != end && other.span.end > end.span.start) {
            keys.add(family!("overlaps"), [side, hash(other.kind.unwrap_or_default())]);
        }
        let class = |sign: char| {
            if sign.is_numeric() {
                '0'
            } else if sign.is_lowercase() {
                'a'
            } else if sign.is_uppercase() {
                'A'
            } else {
                sign
            }
        };
        let mut case = Vec::from_iter(name.chars().map(class));
        case.dedup();
        let forms = [
            ("name", &**lower),
            ("beginning", beginning(lower, 3)),
            ("ending", ending(lower, 3)),
            ("case", &String::from_iter(case)),
        ];
        forms.into_iter().for_each(|(family, form)| keys.add_spelling(family, side, form));
        lower.split(|sign: char| !sign.is_alphanumeric()).for_each(|word| keys.add_spelling("word", side, word));
        grams(&format!("<{lower}>"), 3).take(24).for_each(|piece| keys.add_spelling("piece", side, piece));
    }
}
