//! Text into lower-case words and punctuation marks.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Splits text into words. Underscores separate words, as in `place_of_birth`; any other mark is a
/// token of its own. Text outside ASCII is composed (NFC) and split by Unicode's word boundaries.
#[derive(Default)]
pub(crate) struct Tokenizer {
    lower: String,
}

impl Tokenizer {
    /// The number of tokens that [`split`](Self::split) gives.
    pub fn count(&mut self, text: &str) -> usize {
        let mut count = 0;
        if !text.is_ascii() {
            self.split(text, |_| count += 1);
            return count;
        }
        // Each byte is judged beside the one before it, with no branch, so that the loop vectorises.
        let starts = |before: u8, byte: u8| {
            u32::from(byte.is_ascii_alphanumeric() & !before.is_ascii_alphanumeric() | is_mark(byte))
        };
        let [first, rest @ ..] = text.as_bytes() else { return 0 };
        (starts(b' ', *first) + text.bytes().zip(rest).map(|(before, &byte)| starts(before, byte)).sum::<u32>())
            as usize
    }

    #[inline]
    pub fn split(&mut self, text: &str, mut emit: impl FnMut(&str)) {
        if text.is_ascii() {
            self.lower.replace_range(.., text);
            self.lower.make_ascii_lowercase();
            return split_ascii(&self.lower, &mut emit);
        }
        let lower = text.nfc().collect::<String>().to_lowercase();
        let pieces = lower.split_whitespace().flat_map(|chunk| chunk.split('_'));
        for chunk in pieces {
            if chunk.is_ascii() {
                split_ascii(chunk, &mut emit);
                continue;
            }
            for word in chunk.split_word_bounds() {
                if word.is_ascii() { split_ascii(word, &mut emit) } else { emit(word) }
            }
        }
    }
}

/// The first `characters` of `word`.
#[inline]
pub(crate) fn beginning(word: &str, characters: usize) -> &str {
    &word[..word.char_indices().nth(characters).map_or(word.len(), |(end, _)| end)]
}

/// The last `characters` of `word`, of which there is at least one.
#[inline]
pub(crate) fn ending(word: &str, characters: usize) -> &str {
    &word[word.char_indices().nth_back(characters - 1).map_or(0, |(start, _)| start)..]
}

#[inline]
fn is_mark(byte: u8) -> bool {
    byte.is_ascii_punctuation() & (byte != b'_')
}

#[inline]
fn split_ascii(text: &str, emit: &mut impl FnMut(&str)) {
    let mut start = 0;
    for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_alphanumeric()) {
        if start < at {
            emit(&text[start..at]);
        }
        if is_mark(byte) {
            emit(&text[at..=at]);
        }
        start = at + 1;
    }
    if start < text.len() {
        emit(&text[start..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        let mut words = Vec::new();
        Tokenizer::default().split(text, |word| words.push(word.to_owned()));
        assert_eq!(Tokenizer::default().count(text), words.len());
        words
    }

    #[test]
    fn marks_are_tokens_and_underscores_separate() {
        assert_eq!(words("/people/Place_of  IL-6."), ["/", "people", "/", "place", "of", "il", "-", "6", "."]);
    }

    #[test]
    fn a_word_splits_alike_beside_other_scripts() {
        assert_eq!(words("it's 3.5\u{a0}é")[..6], words("it's 3.5"));
    }

    #[test]
    fn composed_and_decomposed_accents_agree() {
        assert_eq!(words("CAFE\u{301} café"), ["café", "café"]);
    }

    #[test]
    fn any_two_ascii_characters_are_counted_as_they_are_split() {
        let all = (0..128u8).flat_map(|a| (0..128u8).map(move |b| String::from_utf8(vec![a, b]).unwrap()));
        // Two letters or digits are one word, and each of 31 marks is a token.
        assert_eq!(all.map(|text| words(&text).len()).sum::<usize>(), 2 * 128 * (62 + 31) - 62 * 62);
    }

    #[test]
    fn chinese_needs_no_spaces() {
        assert_eq!(words("北京是abc。"), ["北", "京", "是", "abc", "。"]);
    }
}
