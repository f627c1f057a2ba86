//! A document into sentences, with no mention cut in two.
//!
//! Unicode's sentence boundaries fit papers badly: they cut after "Dr." and "Fig.", and not before "p53".

use std::ops::Range;

use super::spelling::{BREAK, is_superscript};
use super::{Mention, Sentence, beginning};

/// Words after which a full stop seldom ends a sentence, in lower case.
const ABBREVIATIONS: &[&str] = &[
    "al", "approx", "ca", "cf", "co", "corp", "dr", "eq", "etc", "fig", "figs", "gen", "gov", "inc", "jr", "ltd", "mr",
    "mrs", "ms", "mt", "no", "prof", "ref", "rep", "sen", "sp", "spp", "sr", "st", "var", "vol", "vs", "abb", "bros",
    "bzw", "capt", "ch", "chap", "col", "dept", "ed", "eds", "eqs", "esp", "ft", "incl", "lt", "nos", "nr", "pp",
    "refs", "resp", "rev", "sect", "sgt", "subsp", "supp", "suppl", "tab", "univ", "vgl", "viz", "jan", "feb", "aug",
    "sept", "oct", "nov", "dec",
];

/// German words after which a number with a stop is an ordinal, as in "am 3. Mai".
const ARTICLES: &[&str] = &["am", "das", "dem", "den", "der", "des", "die", "im", "vom", "zum", "zur"];

/// The most bytes in a citation mark, and in brackets that no sentence ends within.
const ASIDE: usize = 60;
/// The most citation marks in a row.
const CITATIONS: usize = 12;

/// Words that show that a sentence has begun, even after an abbreviation or an initial.
const OPENERS: &[&str] = &[
    "A",
    "After",
    "All",
    "Although",
    "An",
    "As",
    "At",
    "Both",
    "But",
    "For",
    "Furthermore",
    "He",
    "Here",
    "However",
    "In",
    "It",
    "Moreover",
    "Our",
    "She",
    "The",
    "There",
    "These",
    "They",
    "This",
    "Thus",
    "To",
    "We",
    "When",
];

/// The sentences of `text`, trimmed, each with its mentions. `mentions` must lie within `text`.
pub(crate) fn split_sentences(text: &str, mut mentions: Vec<Mention>, source: Option<&str>) -> Vec<Sentence> {
    mentions.sort_by_key(|mention| (mention.span.start, mention.span.end));
    let spans = Vec::from_iter(mentions.iter().map(|mention| mention.span.clone()));
    let mut mentions = mentions.into_iter();
    let mut sentences = Vec::new();
    // The sentence being read starts at `start`; `count` mentions start in it, and the furthest ends at `reach`.
    let (mut start, mut count, mut reach) = (0, 0, 0);
    for end in (Ends { text, spans: &spans, at: 0 }).chain([text.len()]) {
        let within = mentions.as_slice()[count..].iter().take_while(|mention| mention.span.start < end);
        (count, reach) =
            within.fold((count, reach), |(count, reach), mention| (count + 1, mention.span.end.max(reach)));
        if reach > end {
            continue;
        }
        let mut own: Vec<_> = mentions.by_ref().take(count).collect();
        let Range { start: mut from, end: to } = trimmed(text, start..end);
        from = own.first().map_or(from, |first| first.span.start.min(from));
        if let Some(text) = text.get(from..to.max(reach)).filter(|text| !text.is_empty()) {
            own.iter_mut().for_each(|mention| mention.span = mention.span.start - from..mention.span.end - from);
            sentences.push(Sentence { text: text.into(), mentions: own, source: source.map(Into::into) });
        }
        (start, count) = (end, 0);
    }
    sentences
}

/// Whether the word at `span` is one such as "An" or "He" that opens a sentence, and so is no name.
pub(crate) fn is_opener(text: &str, span: &Range<usize>) -> bool {
    let before = || text[..span.start].trim_end().chars().next_back();
    OPENERS.contains(&&text[span.clone()]) && before().is_none_or(|last| matches!(last, '.' | ':' | '?' | '!'))
}

/// `span` without the spaces at its ends; its start passes its end if it holds nothing else.
fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let part = &text[span.clone()];
    span.end - part.trim_start().len()..span.start + part.trim_end().len()
}

/// The places where a sentence may end, in order.
struct Ends<'a> {
    text: &'a str,
    /// Those of the mentions, sorted.
    spans: &'a [Range<usize>],
    at: usize,
}

impl Ends<'_> {
    /// Whether a mention of several characters ends at the byte `stop`, and whether one starts at `next`.
    fn mentions_around(&self, stop: usize, next: usize) -> [bool; 2] {
        let (before, after) = self.spans.split_at(self.spans.partition_point(|span| span.start < next));
        let has_ended = before.last().is_some_and(|span| span.end == stop && span.len() > 2);
        [has_ended, after.first().is_some_and(|span| span.start == next)]
    }

    /// The next byte that may start a mark: some of ASCII, and the first bytes of other scripts' stops.
    fn candidate(&self) -> Option<usize> {
        let may_end =
            |byte: u8| (byte == b'.') | (byte == b'!') | (byte == b'?') | (byte <= BREAK as u8) | (byte >= 0xd8);
        let bytes = &self.text.as_bytes()[self.at..];
        // With no early exit inside a chunk, the compiler tests its bytes all at once.
        let chunks = bytes.as_chunks::<16>().0.iter();
        let skipped =
            16 * chunks.take_while(|chunk| !chunk.iter().fold(false, |any, &byte| any | may_end(byte))).count();
        bytes[skipped..].iter().position(|&byte| may_end(byte)).map(|place| self.at + skipped + place)
    }
}

impl Iterator for Ends<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        loop {
            let (before, rest) = self.text.split_at(self.candidate()?);
            let mark = rest.chars().next()?;
            let mut after = &rest[mark.len_utf8()..];
            let ends = match mark {
                BREAK | '\u{2029}' => true,
                '\n' => after.trim_start_matches([' ', '\t', '\r']).starts_with('\n'),
                '.' | '!' | '?' | '。' | '！' | '？' | '｡' | '।' | '؟' | '۔' => {
                    after = after.trim_start_matches(is_closer);
                    let rest = without_citations(before, after);
                    let around = || self.mentions_around(before.len(), self.text.len() - rest.trim_start().len());
                    let ends = !mark.is_ascii() || ends_here(before, mark, rest, around);
                    after = if ends { rest } else { after };
                    ends
                }
                _ => false,
            };
            self.at = self.text.len() - after.len();
            if ends {
                return Some(self.at);
            }
        }
    }
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | ')' | ']' | '”' | '’' | '»' | '」' | '』' | '）' | '！' | '？')
}

/// The text `after` a stop, without the citation marks that it starts with: `[4]`, `¹²`, or `13,14` after a word.
fn without_citations<'a>(before: &str, mut after: &'a str) -> &'a str {
    for _ in 0..CITATIONS {
        let Some(end) = after.strip_prefix('[').and_then(|rest| beginning(rest, ASIDE).find(']')) else { break };
        after = &after[end + 2..];
    }
    let follows_word =
        before.ends_with(')') || before.chars().rev().take_while(|sign| sign.is_alphabetic()).nth(2).is_some();
    let is_digit = |sign: char| is_superscript(sign) || follows_word && sign.is_ascii_digit();
    match after.starts_with(is_digit) {
        true => after.trim_start_matches(|sign| is_digit(sign) || matches!(sign, ',' | '-' | '–' | '⁻' | '˒')),
        false => after,
    }
}

/// Whether a place lies within a short aside in brackets, given the text on either side.
fn is_in_aside(before: &str, after: &str) -> bool {
    let is_bracket = |byte: &u8| matches!(byte, b'(' | b')');
    before.bytes().rev().take(ASIDE).find(is_bracket) == Some(b'(')
        && after.bytes().take(ASIDE).find(is_bracket) == Some(b')')
        && !before.ends_with(')')
}

/// Whether `.`, `!` or `?` ends a sentence, given the text on either side and what [`Ends::mentions_around`] says.
fn ends_here(before: &str, mark: char, after: &str, mentions: impl Fn() -> [bool; 2]) -> bool {
    if !after.starts_with(char::is_whitespace) {
        return false;
    }
    let next = after.split_whitespace().next().unwrap_or_default();
    let word = before.rsplit(|c: char| c.is_whitespace() || c == '(').next().unwrap_or_default();
    if word.is_empty() {
        // A mark that stands alone: tokenised text, which is often in lower case throughout.
        return true;
    }
    let is_initials = word.split(['.']).all(|part| part.chars().count() == 1 && part.starts_with(char::is_alphabetic));
    // "NO" and "MS" are not "No." and "Ms."
    let is_short = word.len() <= 6
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        && ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word));
    let article = || before[..before.len() - word.len()].split_whitespace().next_back().unwrap_or_default();
    let is_ordinal =
        word.len() <= 2 && word.parse::<u8>().is_ok() && ARTICLES.iter().any(|it| it.eq_ignore_ascii_case(article()));
    if mark == '.' && (is_initials || is_short || is_ordinal) || is_in_aside(before, after) {
        // The "A" of "kinase A" is no initial.
        let is_name = is_initials && word.len() == 1 && next.starts_with(char::is_uppercase) && mentions()[0];
        return is_name || OPENERS.contains(&next.trim_end_matches(','));
    }
    // A sentence may open with "p53" or "mRNA", but with a plain word in lower case only if that is a name.
    let opens = || matches!(mentions(), [has_ended, true] if mark == '.' && (has_ended || word.len() > 6));
    !next.starts_with(char::is_lowercase) || next.contains(|c: char| c.is_uppercase() || c.is_numeric()) || opens()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn texts(text: &str) -> Vec<String> {
        split_sentences(text, Vec::new(), None).into_iter().map(|sentence| sentence.text).collect()
    }

    #[test]
    fn sentences_end_where_a_reader_would_end_them() {
        let expected = [
            "Dr. J. Smith gave 2.5 mg i.v. to rats (Fig. 2), e.g. Wistar rats.",
            "p53 rose in E. coli vs. Controls, as did NO.",
            "Mice lacked vitamin D.",
            "We asked \"why?\"",
            "Nobody knew!",
            "It rained .",
            "so we left",
        ];
        assert_eq!(texts(&expected.join(" ")), expected);
    }

    #[test]
    fn a_citation_mark_stays_with_its_sentence_and_an_aside_ends_none() {
        let expected = [
            "It eased pain.[4][note 2]",
            "It (Extd. Data S2) rose by 1.5 times.13,14",
            "It fell.¹²",
            "Es wurde am 3. Mai zugelassen (Tab. 2).",
            "Done.",
        ];
        assert_eq!(texts(&expected.join(" ")), expected);
    }

    #[test]
    fn a_name_shows_an_end_that_the_spelling_hides() {
        let (text, spans) = ("It binds kinase A. Bob has migraine. paraquat won.", [9..17, 27..35, 37..45]);
        assert_eq!(texts(text).len(), 1);
        let sentences = split_sentences(text, spans.map(|span| Mention::new("e", span)).into(), None);
        let found = Vec::from_iter(sentences.iter().map(|sentence| &sentence.text));
        assert_eq!(found, ["It binds kinase A.", "Bob has migraine.", "paraquat won."]);
    }

    #[test]
    fn a_blank_line_ends_a_sentence_and_a_wrapped_line_does_not() {
        assert_eq!(texts("Title\r\n \r\nOne line\nand Another\x0cend "), ["Title", "One line\nand Another", "end"]);
    }

    #[test]
    fn chinese_and_japanese_stops_need_no_space() {
        assert_eq!(texts("他说：「好。」北京很大！東京です"), ["他说：「好。」", "北京很大！", "東京です"]);
    }

    #[test]
    fn a_mention_with_a_stop_in_it_stays_whole() {
        let mentions = vec![Mention::new("b", 26..29), Mention::new("a", 7..20)];
        let sentences = split_sentences("We saw Yahoo! Sports. And Bob.", mentions, Some("d"));
        assert_eq!(sentences[0].text, "We saw Yahoo! Sports.");
        assert_eq!(sentences[1].mentions, [Mention::new("b", 4..7)]);
        assert_eq!(sentences[1].source.as_deref(), Some("d"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_text_and_no_mention_is_lost(
            text in "[aB1 .!)\n\x0c。é]{1,60}",
            ends in prop::collection::vec((0..60usize, 1..9usize), 0..6),
        ) {
            let spans = ends.iter().map(|&(start, length)| start..start + length);
            let mut spans: Vec<_> = spans.filter(|span| text.get(span.clone()).is_some()).collect();
            spans.sort_by_key(|span| (span.start, span.end));
            let sentences = split_sentences(&text, spans.iter().map(|span| Mention::new("e", span.clone())).collect(), None);

            let kept = sentences.iter().flat_map(|s| s.mentions.iter().map(|mention| &s.text[mention.span.clone()]));
            prop_assert!(kept.eq(spans.into_iter().map(|span| &text[span])));
            let joined: String = sentences.iter().flat_map(|sentence| sentence.text.split_whitespace()).collect();
            prop_assert_eq!(joined, text.split_whitespace().collect::<String>());
        }
    }
}
