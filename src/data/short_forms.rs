//! The short forms that a text defines, as in "atrial fibrillation (AF)", by the rule of Schwartz and Hearst (2003).

use std::ops::Range;

/// The most bytes in a short form, and in the words before it.
const SHORT: usize = 12;
const LONG: usize = 160;

/// The bytes of each long form, and those of its short form.
pub(crate) fn definitions(text: &str) -> impl Iterator<Item = [Range<usize>; 2]> {
    memchr::memchr_iter(b'(', text.as_bytes()).filter_map(|open| {
        let inside = &text[open + 1..text.floor_char_boundary(open + 3 + SHORT)];
        let ends = [")", "; ", ", "].into_iter().filter_map(|end| inside.find(end));
        let short = &inside[..ends.min()?];
        let is_short = short.chars().nth(1).is_some()
            && short.starts_with(char::is_alphanumeric)
            && short.contains(char::is_uppercase)
            && short.matches(' ').count() < 2
            && !short.contains(['(', '=', '<', '>']);
        let end = Some(text[..open].trim_end().len()).filter(|&end| is_short && end < open)?;
        let from = text.floor_char_boundary(end.saturating_sub(LONG));
        Some([from + start_of_long_form(&text[from..end], short)?..end, open + 1..open + 1 + short.len()])
    })
}

/// Where the shortest end of `before` starts that has the letters of `short` in order, the first at the start of a word.
fn start_of_long_form(before: &str, short: &str) -> Option<usize> {
    let (mut letters, mut start) = (short.chars().rev().filter(|sign| sign.is_alphanumeric()).peekable(), before.len());
    let count = letters.clone().count();
    while let Some(letter) = letters.next() {
        let fits = |&(at, sign): &(usize, char)| {
            sign.to_lowercase().eq(letter.to_lowercase())
                && (letters.peek().is_some() || !before[..at].ends_with(char::is_alphanumeric))
        };
        start = before[..start].char_indices().rev().find(fits)?.0;
    }
    let long = &before[start..];
    let is_fit = long.split_whitespace().count() <= (count + 5).min(2 * count) && long.len() > short.len() + 1;
    (is_fit && !long.contains(". ") && !long.contains("\n\n") && !long.split(' ').any(|word| word == short))
        .then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_form_has_its_letters_from_the_words_before_it() {
        let text = "We gave quercetin (QRC, 5 mg) for acute kidney injury (AKI) in mice (n = 4), and in Rome (USA).";
        let found = Vec::from_iter(definitions(text).map(|spans| spans.map(|span| &text[span])));
        assert_eq!(found, [["quercetin", "QRC"], ["acute kidney injury", "AKI"]]);
    }
}
