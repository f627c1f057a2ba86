//! Sentences with their mentions, and the edges that they make between entities.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::EntityId;
use crate::data::{Array, Ragged, Strings, Tokenizer, all_below, columns};

/// Sentences or edges that one task checks at least.
const TASK: usize = 1 << 12;
/// The bytes at either end of a stretch between two mentions in which [`Corpus::words`] finds words.
const REACH: usize = 1024;
/// The mentions before one that may enclose it, as far as those words go.
const ENCLOSING: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredMention {
    pub start: u32,
    pub end: u32,
    pub entity: EntityId,
    /// Its place among the sentence's tokens, which are its mentions and the words outside them.
    pub token: u32,
}

impl StoredMention {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Two mentions in a sentence, by their places among its tokens.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TextEdge {
    pub sentence: u32,
    pub ends: [u32; 2],
}

#[derive(Debug)]
pub(crate) struct Corpus {
    pub texts: Strings,
    /// For each sentence, a hash that its copies share. Older model folders have none.
    pub(super) hashes: Option<Array<u64>>,
    /// The number of tokens before each sentence, and in all.
    pub(super) token_offsets: Array<u64>,
    /// Ordered by span, then id.
    pub mentions: Ragged<StoredMention>,
    /// Each sentence's source as an index into `sources`, which may repeat one. The empty string stands for none.
    pub source_of: Array<u32>,
    pub sources: Strings,
    /// Ordered by sentence.
    pub edges: Array<TextEdge>,
}
columns!(Corpus { texts, hashes, token_offsets = ".tokens.offsets", mentions, source_of, sources, edges });

impl Corpus {
    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Where a sentence's tokens lie among those of all.
    #[inline]
    pub fn token_range(&self, sentence: usize) -> Range<usize> {
        let offsets = &self.token_offsets[sentence..sentence + 2];
        offsets[0] as usize..offsets[1] as usize
    }

    /// The two entities that an edge joins.
    #[inline]
    pub fn entities(&self, edge: TextEdge) -> [EntityId; 2] {
        edge.ends.map(|end| self.mention_at(edge.sentence as usize, end as usize).entity)
    }

    /// The mention at a place among a sentence's tokens.
    #[inline]
    pub fn mention_at(&self, sentence: usize, token: usize) -> StoredMention {
        let mentions = &self.mentions[sentence];
        mentions[mentions.partition_point(|mention| (mention.token as usize) < token)]
    }

    /// Hands `emit` the words at `places` among a sentence's tokens, each with its place. They must lie near a mention.
    pub fn words(&self, sentence: usize, places: Range<usize>, mut emit: impl FnMut(usize, &str)) {
        let (text, mentions) = (self.texts.get(sentence), &self.mentions[sentence]);
        let first = mentions.partition_point(|mention| (mention.token as usize) < places.start);
        let done = mentions[first.saturating_sub(ENCLOSING)..first].iter().map(|mention| mention.end as usize).max();
        let mut place = first.checked_sub(1).map_or(0, |before| mentions[before].token as usize + 1);
        let ends = mentions[first..].iter().map(|mention| mention.token as usize);
        let ends = ends.chain([self.token_range(sentence).len()]);
        let mut tokenizer = Tokenizer::default();
        let mut read = |stretch: &str, tokenizer: &mut Tokenizer, mut place: usize| {
            tokenizer.split(stretch, |word| {
                if places.contains(&place) {
                    emit(place, word);
                }
                place += 1;
            });
        };
        for (gap, end) in gaps(text, done.unwrap_or(0), &mentions[first..]).zip(ends) {
            if place >= places.end {
                break;
            } else if gap.len() <= 2 * REACH {
                read(gap, &mut tokenizer, place);
            } else {
                read(&gap[..gap.floor_char_boundary(REACH)], &mut tokenizer, place);
                let last = &gap[gap.ceil_char_boundary(gap.len() - REACH)..];
                let start = end.saturating_sub(tokenizer.count(last));
                read(last, &mut tokenizer, start);
            }
            place = end + 1;
        }
    }

    /// The index of each of so many `entities` that is mentioned, with the text of its first mention.
    pub fn first_mentions(&self, entities: usize) -> impl Iterator<Item = (usize, &str)> {
        let mut seen = vec![false; entities];
        let all = self
            .mentions
            .iter()
            .enumerate()
            .flat_map(|(sentence, row)| row.iter().map(move |mention| (sentence, mention)));
        all.filter(move |(_, mention)| !std::mem::replace(&mut seen[mention.entity.index()], true))
            .map(|(sentence, mention)| (mention.entity.index(), &self.texts.get(sentence)[mention.span()]))
    }

    pub fn source(&self, sentence: usize) -> Option<&str> {
        Some(self.sources.get(self.source_of[sentence] as usize)).filter(|source| !source.is_empty())
    }

    /// Whether arrays that were mapped from a file can be read without an index going astray.
    pub(super) fn is_sound(&self, entities: usize) -> bool {
        let has_its_mentions = |sentence: usize| {
            let (text, tokens, mentions) =
                (self.texts.get(sentence), self.token_range(sentence).len(), &self.mentions[sentence]);
            // Composing a character or lowering its case may give several.
            tokens <= 4 * text.len() + mentions.len()
                && mentions.is_sorted_by(|a, b| a.token < b.token)
                && mentions.iter().all(|mention| {
                    mention.entity.index() < entities
                        && (mention.token as usize) < tokens
                        && text.get(mention.span()).is_some()
                })
        };
        let joins_mentions = |&TextEdge { sentence, ends }: &TextEdge| {
            let is_mention = |end| self.mentions[sentence as usize].binary_search_by_key(end, |at| at.token).is_ok();
            (sentence as usize) < self.len() && ends.iter().all(is_mention)
        };
        [self.token_offsets.len().wrapping_sub(1), self.mentions.len(), self.source_of.len()] == [self.len(); 3]
            && self.hashes.as_ref().is_none_or(|hashes| hashes.len() == self.len())
            && self.token_offsets[0] == 0
            && self.token_offsets.is_sorted()
            && self.edges.is_sorted_by_key(|edge| edge.sentence)
            && all_below(&self.source_of, self.sources.len())
            && (0..self.len()).into_par_iter().with_min_len(TASK).all(has_its_mentions)
            && self.edges.par_iter().with_min_len(TASK).all(joins_mentions)
    }
}

/// The text that lies before each of `mentions` and after the last, from byte `done` on.
pub(super) fn gaps<'a>(text: &'a str, mut done: usize, mentions: &[StoredMention]) -> impl Iterator<Item = &'a str> {
    mentions.iter().map(StoredMention::span).chain(std::iter::once(text.len()..text.len())).map(move |span| {
        let gap = &text[done..done.max(span.start)];
        done = done.max(span.end);
        gap
    })
}
