//! Sentences as they arrive, with the copies of one sentence merged.

use std::hash::BuildHasher;

use hashbrown::HashMap;
use xxhash_rust::xxh3::{Xxh3DefaultBuilder, xxh3_64};

use super::EntityId;
use super::corpus::{Corpus, StoredMention};
use crate::data::{Ragged, Strings};

/// The distinct sentences so far.
#[derive(Debug, Default)]
pub(super) struct Sentences {
    texts: Strings,
    source_of: Vec<u32>,
    /// The mentions of each sentence's first copy, sorted.
    mentions: Ragged<StoredMention>,
    /// Those that later copies added.
    added: HashMap<u32, Vec<StoredMention>>,
    /// The first and the latest sentence with each hash of [`words`].
    by_words: HashMap<u64, [u32; 2]>,
    /// Any sentence after the first with the same words, by a hash of these and of its entities.
    by_entities: HashMap<u64, u32>,
    buffer: Vec<u8>,
}

impl Sentences {
    /// Adds a sentence as one of its own, and returns its index. `mentions` are sorted.
    pub fn push(&mut self, text: &str, mentions: &[StoredMention], source: u32) -> u32 {
        self.texts.push(text);
        self.source_of.push(source);
        self.mentions.push(mentions.iter().copied());
        self.source_of.len() as u32 - 1
    }

    /// As `push`, unless the sentence is a copy of an earlier one, which then gets its mentions.
    pub fn merge(&mut self, text: &str, mentions: &[StoredMention], source: u32) -> u32 {
        let (hash, next) = (hash_of_words(text, &mut self.buffer), self.source_of.len() as u32);
        let [first, latest] = *self.by_words.entry(hash).or_insert([next; 2]);
        if first != next {
            if self.texts.get(first as usize) == text && self.mentions[first as usize] == *mentions {
                return first;
            }
            // A stock phrase may come with a million sets of entities, so only three of them are tried.
            let entities: Vec<_> = mentions.iter().map(|mention| mention.entity).collect();
            let key = Xxh3DefaultBuilder.hash_one((hash, entities));
            for earlier in [self.by_entities.get(&key).copied().unwrap_or(first), first, latest] {
                if let Some(new) = self.additions(earlier, text, mentions, source) {
                    if !new.is_empty() {
                        self.added.entry(earlier).or_default().extend(new);
                    }
                    return earlier;
                }
            }
            self.by_entities.insert(key, next);
            self.by_words.insert(hash, [first, next]);
        }
        self.push(text, mentions, source)
    }

    /// The mentions that a sentence adds to an earlier one, or `None` if it is no copy of that.
    fn additions(
        &self,
        earlier: u32,
        text: &str,
        mentions: &[StoredMention],
        source: u32,
    ) -> Option<Vec<StoredMention>> {
        let mut old =
            [&self.mentions[earlier as usize], self.added.get(&earlier).map_or(&[][..], |added| added)].concat();
        old.sort_unstable();
        let mut new = moved(mentions, text, self.texts.get(earlier as usize))?;
        let shared: Vec<_> = new.extract_if(.., |mention| old.binary_search(mention).is_ok()).collect();
        old.retain(|mention| shared.binary_search(mention).is_err());
        // Two documents must agree on two mentions, or on all that one of them has.
        let is_one_document = source == self.source_of[earlier as usize];
        let agree = is_one_document || shared.len() >= 2 || new.is_empty() || old.is_empty();
        (agree && !any_overlap(&old, &new)).then_some(new)
    }

    pub fn mention_count(&self) -> usize {
        self.mentions.values().len()
    }

    /// The corpus, not yet tokenised, with each entity replaced by what `entity` gives for it.
    pub fn into_corpus(self, sources: Strings, entity: impl Fn(EntityId) -> EntityId + Copy) -> Corpus {
        let added = |sentence: u32| self.added.get(&sentence).into_iter().flatten();
        let renumbered = move |mention: &StoredMention| StoredMention { entity: entity(mention.entity), ..*mention };
        let rows =
            self.mentions.iter().zip(0..).map(|(row, sentence)| row.iter().chain(added(sentence)).map(renumbered));
        Corpus {
            mentions: rows.collect(),
            texts: self.texts,
            source_of: self.source_of.into(),
            sources,
            ..Corpus::default()
        }
    }
}

/// `text` without its last stop.
fn unstopped(text: &str) -> &str {
    let text = text.trim_end();
    text.strip_suffix(['.', '。']).unwrap_or(text)
}

/// A hash that the copies of a sentence share.
pub(super) fn hash_of_words(text: &str, buffer: &mut Vec<u8>) -> u64 {
    xxh3_64(words(text, buffer))
}

/// What the copies of a sentence have in common: its bytes without spaces and without its last stop.
fn words<'a>(text: &str, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let text = unstopped(text);
    buffer.clear();
    if !text.is_ascii() {
        text.split_whitespace().for_each(|word| buffer.extend(word.as_bytes()));
        return buffer;
    }
    // Without a branch for each byte, which would often be mispredicted.
    buffer.resize(text.len(), 0);
    let mut length = 0;
    for byte in text.bytes() {
        buffer[length] = byte;
        length += usize::from(!matches!(byte, b' ' | b'\t'..=b'\r'));
    }
    &buffer[..length]
}

/// Where the mentions of `from` stand in `to`, sorted; `None` if the two have different words.
fn moved(mentions: &[StoredMention], from: &str, to: &str) -> Option<Vec<StoredMention>> {
    if from == to {
        return Some(mentions.into());
    }
    let [from, to] = [from, to].map(|text| {
        let marks = unstopped(text).char_indices().filter(|(_, c)| !c.is_whitespace());
        marks.map(|(at, c)| (at as u32, c)).collect::<Vec<_>>()
    });
    let place = |mention: &StoredMention| {
        let [start, end] = [mention.start, mention.end].map(|end| from.partition_point(|&(at, _)| at < end));
        let within = to.get(start..end)?;
        let (&(start, _), &(last, c)) = (within.first()?, within.last()?);
        Some(StoredMention { start, end: last + c.len_utf8() as u32, ..*mention })
    };
    let mut mentions: Vec<_> = mentions.iter().map(place).collect::<Option<_>>()?;
    mentions.sort_unstable();
    from.iter().map(|(_, c)| c).eq(to.iter().map(|(_, c)| c)).then_some(mentions)
}

/// Whether a mention of one sorted list shares text with one of the other.
fn any_overlap(mut a: &[StoredMention], mut b: &[StoredMention]) -> bool {
    while let ([x, after_x @ ..], [y, after_y @ ..]) = (a, b) {
        match (x.end <= y.start, y.end <= x.start) {
            (true, _) => a = after_x,
            (_, true) => b = after_y,
            _ => return true,
        }
    }
    false
}
