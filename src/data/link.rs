//! Finding entities in plain text by their names.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use serde::Serialize;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::limits::MENTIONS;
use super::{Mention, Name, Sentence, split_sentences};
use crate::{Error, Result};

/// Links plain text to entities by a list of their names.
///
/// Names match on word boundaries, the longest first. Case is ignored, except in names of up to three characters
/// and in those that are all capital letters: the gene `WAS` is not the word "was". Where names differ only in
/// case, the one spelt as in the text wins. A name that still has several ids is left unlinked.
///
/// ```
/// use ugre::data::{Linker, Name};
///
/// let names = [("Q60", "New York"), ("Q42462", "York")];
/// let linker = Linker::new(names.map(|(id, name)| Name { id: id.into(), name: name.into() }))?;
/// let sentences = linker.link("She left York. New York was next.", None)?;
/// assert_eq!(sentences[1].mentions[0].id, "Q60");
/// # Ok::<(), ugre::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Linker {
    matcher: AhoCorasick,
    /// For each of the matcher's patterns, the names that fold to it, sorted by spelling.
    names: Vec<Vec<Name>>,
}

/// A name that several entities share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AmbiguousName {
    /// The name.
    pub name: String,
    /// The entities that have it.
    pub ids: Vec<String>,
}

impl Linker {
    /// A linker for these names. Those without a letter or a digit are passed over.
    pub fn new(names: impl IntoIterator<Item = Name>) -> Result<Self> {
        let mut groups = BTreeMap::<Vec<u8>, Vec<Name>>::new();
        for Name { id, name } in names.into_iter().filter(|name| name.name.contains(char::is_alphanumeric)) {
            let name = name.trim();
            groups.entry(Folded::new(name).bytes).or_default().push(Name { id, name: name.into() });
        }
        let matcher =
            AhoCorasick::new(groups.keys()).map_err(|error| Error::Data(format!("too many names: {error}")))?;
        let mut names: Vec<_> = groups.into_values().collect();
        for group in &mut names {
            group.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
            group.dedup();
        }
        Ok(Self { matcher, names })
    }

    /// The names that are left unlinked because several ids have them, in alphabetical order.
    pub fn ambiguous_names(&self) -> Vec<AmbiguousName> {
        let spellings = self.names.iter().flat_map(|group| group.chunk_by(|a, b| a.name == b.name));
        let ambiguous = |same: &[Name]| AmbiguousName {
            name: same[0].name.clone(),
            ids: same.iter().map(|name| name.id.clone()).collect(),
        };
        spellings.filter(|same| same.len() > 1).map(ambiguous).collect()
    }

    /// Splits a document into sentences, each with the mentions found in it.
    ///
    /// Fails if the document has more than 10,000 mentions.
    pub fn link(&self, text: &str, source: Option<&str>) -> Result<Vec<Sentence>> {
        let folded = Folded::new(text);
        let mut found = Vec::new();
        // Overlapping matches, since the longest may fail the boundary test where a shorter one passes it.
        for hit in self.matcher.find_overlapping_iter(&folded.bytes) {
            if let Some(span) = folded.original(hit.range())
                && on_word_boundaries(text, &span)
                && let Some(id) = entity(&self.names[hit.pattern()], &text[span.clone()])
            {
                found.push((span, id));
                // Bounds the memory, while leaving room for names that lie within others.
                check_mention_count(found.len() / 100).map_err(Error::Data)?;
            }
        }
        found.sort_unstable_by_key(|(span, _)| (Reverse(span.len()), span.start));
        let mut taken = vec![false; text.len()];
        // The spans taken are at least as long as this one, so any that overlaps it covers one of its ends.
        found.retain(|(span, _)| {
            let is_free = !taken[span.start] && !taken[span.end - 1];
            if is_free {
                taken[span.clone()].fill(true);
            }
            is_free
        });
        let mentions = found.into_iter().filter_map(|(span, id)| Some(Mention::new(id?, span)));
        let mentions: Vec<_> = mentions.take(MENTIONS + 1).collect();
        check_mention_count(mentions.len()).map_err(Error::Data)?;
        Ok(split_sentences(text, mentions, source))
    }
}

/// Refuses a document with too many mentions, whoever found them.
pub(crate) fn check_mention_count(count: usize) -> Result<(), String> {
    if count > MENTIONS { Err(format!("the document has more mentions than the limit of {MENTIONS}")) } else { Ok(()) }
}

/// `None` if `written` is none of `names` after all, and `Some(None)` if it may be several entities.
fn entity<'a>(names: &'a [Name], written: &str) -> Option<Option<&'a str>> {
    // A name such as "hypothetical protein" has a great many ids, so they are not all looked at.
    let spelt = |spelling: &str| {
        &names[names.partition_point(|name| *name.name < *spelling)
            ..names.partition_point(|name| *name.name <= *spelling)]
    };
    if let [first, others @ ..] = spelt(written) {
        return Some(others.is_empty().then_some(&first.id));
    }
    let after = |name: &&Name| names.get(names.partition_point(|other| other.name <= name.name));
    let spellings = std::iter::successors(names.first(), after).filter(|name| fits_in_any_case(&name.name, written));
    let mut ids = spellings.flat_map(|name| spelt(&name.name)).map(|name| &*name.id);
    let first = ids.next()?;
    Some(ids.all(|id| id == first).then_some(first))
}

fn fits_in_any_case(name: &str, written: &str) -> bool {
    let case_counts = name.chars().nth(3).is_none() || name.chars().all(char::is_uppercase);
    let capitals = |text: &str| text.chars().filter(|c| c.is_uppercase()).count();
    !case_counts || capitals(name) == capitals(written)
}

/// Whether `span` neither starts nor ends inside a word.
pub(crate) fn on_word_boundaries(text: &str, span: &Range<usize>) -> bool {
    [span.start, span.end].into_iter().all(|at| match (text[..at].chars().next_back(), text[at..].chars().next()) {
        (Some(before), Some(after)) if before.is_ascii() && after.is_ascii() => {
            !(before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric())
        }
        (Some(before), Some(after)) => !(is_combining_mark(after) || joins_words(before) && joins_words(after)),
        _ => true,
    })
}

/// Whether `c` is part of a word in a script that sets its words apart.
fn joins_words(c: char) -> bool {
    // Thai and Lao, Burmese, Khmer, Japanese and Chinese; and Korean, which attaches particles to names.
    let is_unspaced = matches!(
        u32::from(c),
        0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3000..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff
            | 0xff66..=0xff9f | 0x20000..=0x3ffff
    );
    !is_unspaced && (c.is_alphanumeric() || is_combining_mark(c))
}

/// Text in lower case, with accents decomposed, plain hyphens and apostrophes, and single spaces.
struct Folded {
    bytes: Vec<u8>,
    /// For each byte, where its character starts in the original; then the original's length. Empty if none moved.
    origins: Vec<usize>,
}

impl Folded {
    fn new(text: &str) -> Self {
        let is_plain = text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
        if is_plain && !text.contains("  ") {
            return Self { bytes: text.as_bytes().to_ascii_lowercase(), origins: Vec::new() };
        }
        let (mut folded, mut origins) = (String::with_capacity(text.len()), Vec::with_capacity(text.len() + 1));
        for (at, c) in text.char_indices() {
            match c {
                _ if c.is_whitespace() && folded.ends_with(' ') => {}
                _ if c.is_whitespace() => folded.push(' '),
                _ if c.is_ascii() => folded.push(c.to_ascii_lowercase()),
                '\u{2010}'..='\u{2013}' => folded.push('-'),
                '’' => folded.push('\''),
                'ς' => folded.push('σ'),
                _ => decompose_canonical(c, |part| folded.extend(part.to_lowercase())),
            }
            origins.resize(folded.len(), at);
        }
        origins.push(text.len());
        Self { bytes: folded.into_bytes(), origins }
    }

    /// The span of the original that `span` came from, unless `span` takes only part of a character.
    fn original(&self, span: Range<usize>) -> Option<Range<usize>> {
        if self.origins.is_empty() {
            return Some(span);
        }
        let origin = |at: usize| (at == 0 || self.origins[at - 1] != self.origins[at]).then_some(self.origins[at]);
        Some(origin(span.start)?..origin(span.end)?)
    }
}

#[cfg(test)]
mod tests;
