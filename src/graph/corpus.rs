//! Sentences as tokens, and the edges that they make between entities.

use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::documents::Documents;
use super::{EntityId, Lexicon};
use crate::data::{Array, Interner, Mention, Ragged, Sentence, Strings, Tokenizer, columns};

/// A mention is linked to this many of the entities nearest to it.
const NEAREST_ENTITIES: usize = 64;
/// Mentions that are passed over in that search, at most, for sharing their words with the first.
const MOST_SHARED: usize = 256;
/// Sentences that one task tokenises.
const CHUNK: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredMention {
    pub start: u32,
    pub end: u32,
    pub entity: EntityId,
    /// Its place among the sentence's tokens.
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

#[derive(Debug, Default)]
pub(crate) struct Corpus {
    pub texts: Strings,
    pub tokens: Ragged<u32>,
    /// Ordered by span, then id.
    pub mentions: Ragged<StoredMention>,
    /// Each sentence's source as an index into `sources`, where the empty string stands for none.
    pub source_of: Array<u32>,
    pub sources: Strings,
    /// Ordered by sentence.
    pub edges: Array<TextEdge>,
    pub(super) documents: OnceLock<Documents>,
    /// The documents of each entity.
    pub(super) by_entity: OnceLock<Ragged<u32>>,
}
columns!(Corpus { texts, tokens, mentions, source_of, sources, edges, documents, by_entity });

/// A run of sentences, with words numbered by an interner of its own.
#[derive(Default)]
struct Chunk {
    words: Strings,
    tokens: Ragged<u32>,
    mentions: Ragged<StoredMention>,
    edges: Vec<TextEdge>,
}

impl Corpus {
    /// Fills in `tokens` and `edges`, and orders `mentions`. A word's token is `entities` plus its id in `words`.
    pub fn tokenize(&mut self, entities: u32, words: &mut Interner) {
        let mut mentions = Ragged::default();
        let starts: Vec<usize> = (0..self.texts.len()).step_by(CHUNK).collect();
        // A few chunks at a time, so that the tokens are never held twice.
        for starts in starts.chunks(4 * rayon::current_num_threads()) {
            let chunks: Vec<Chunk> = starts.par_iter().map(|&start| self.chunk(start, entities)).collect();
            for mut chunk in chunks {
                let tokens = chunk.words.iter().map(|word| entities.saturating_add(words.intern(word)));
                renumber_words(chunk.tokens.values_mut(), entities, &tokens.collect::<Vec<_>>());
                self.tokens.append(&chunk.tokens);
                mentions.append(&chunk.mentions);
                self.edges.to_mut().extend(chunk.edges);
            }
        }
        self.mentions = mentions;
    }

    fn chunk(&self, start: usize, entities: u32) -> Chunk {
        let (mut chunk, mut words, mut tokenizer) = (Chunk::default(), Interner::default(), Tokenizer::default());
        let mut mentions = Vec::new();
        for sentence in start..self.texts.len().min(start + CHUNK) {
            let text = self.texts.get(sentence);
            self.mentions[sentence].clone_into(&mut mentions);
            mentions.sort_unstable();
            mentions.dedup();
            chunk.tokens.push_with(|tokens| {
                let (first, mut done) = (tokens.len(), 0);
                let mut split = |text, tokens: &mut Vec<u32>| {
                    tokenizer.split(text, |word| tokens.push(entities.saturating_add(words.intern(word))));
                };
                for mention in &mut mentions {
                    split(&text[done..done.max(mention.start as usize)], tokens);
                    mention.token = (tokens.len() - first) as u32;
                    tokens.push(mention.entity.0);
                    done = done.max(mention.end as usize);
                }
                split(&text[done..], tokens);
            });
            chunk.edges.extend(closest_pairs(&mentions).map(|ends| TextEdge { sentence: sentence as u32, ends }));
            chunk.mentions.push(mentions.iter().copied());
        }
        Chunk { words: words.strings, ..chunk }
    }

    /// The two entities that an edge joins.
    #[inline]
    pub fn entities(&self, edge: TextEdge) -> [EntityId; 2] {
        let tokens = &self.tokens[edge.sentence as usize];
        edge.ends.map(|end| EntityId(tokens[end as usize]))
    }

    /// The mention at a place among a sentence's tokens.
    pub fn mention_at(&self, sentence: usize, token: usize) -> StoredMention {
        let mentions = &self.mentions[sentence];
        mentions[mentions.partition_point(|mention| (mention.token as usize) < token)]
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

    pub fn documents(&self) -> &Documents {
        self.documents
            .get_or_init(|| Documents::new(&self.source_of, |index| (self.texts.get(index), self.source(index))))
    }

    pub fn source(&self, sentence: usize) -> Option<&str> {
        Some(self.sources.get(self.source_of[sentence] as usize)).filter(|source| !source.is_empty())
    }

    pub fn sentence(&self, index: usize, lexicon: &Lexicon) -> Sentence {
        let mention = |stored: &StoredMention| Mention {
            id: lexicon.entities.get(stored.entity.index()).into(),
            span: stored.span(),
            kind: lexicon.kind(stored.entity).map(Into::into),
        };
        let mentions = self.mentions[index].iter().map(mention).collect();
        Sentence { text: self.texts.get(index).into(), mentions, source: self.source(index).map(Into::into) }
    }
}

/// Replaces each word token by its entry in `new`, leaving entities as they are.
pub(super) fn renumber_words(tokens: &mut [u32], entities: u32, new: &[u32]) {
    tokens.par_chunks_mut(1 << 16).for_each(|tokens| {
        tokens
            .iter_mut()
            .filter(|token| **token >= entities)
            .for_each(|token| *token = new[(*token - entities) as usize]);
    });
}

/// For each pair of entities, the token places of its two closest mentions, the earlier first. Two mentions
/// that share words say nothing of each other, so they make no pair.
fn closest_pairs(mentions: &[StoredMention]) -> impl Iterator<Item = [u32; 2]> {
    let (mut pairs, mut near) = (Vec::new(), Vec::new());
    // Whether the words of `at` also name the entity of `other`, as each "ERK1/2" in a sentence names both genes.
    let has_stacks = mentions.windows(2).any(|pair| pair[0].span() == pair[1].span());
    let has_both = |at: &StoredMention, other: &StoredMention| {
        let key = |mention: &StoredMention| (mention.start, mention.end, mention.entity);
        has_stacks && mentions.binary_search_by_key(&(at.start, at.end, other.entity), key).is_ok()
    };
    for (index, mention) in mentions.iter().enumerate() {
        // Past another mention of the same entity, that one is the closer.
        let other = |next: &&StoredMention| next.entity != mention.entity;
        let mut before = mentions[..index].iter().rev().take_while(other).peekable();
        let mut after = mentions[index + 1..].iter().take_while(other).peekable();
        let distance = |next: &StoredMention| next.token.abs_diff(mention.token);
        let mut shared = 0;
        near.clear();
        while near.len() < NEAREST_ENTITIES && shared < MOST_SHARED {
            let ahead = after.peek().map_or(u32::MAX, |next| distance(next));
            let Some(next) = before.next_if(|next| distance(next) <= ahead).or_else(|| after.next()) else { break };
            if next.start < mention.end && mention.start < next.end
                || has_both(mention, next) && has_both(next, mention)
            {
                shared += 1;
            } else if !near.contains(&next.entity) {
                near.push(next.entity);
                let entities = [mention.entity.min(next.entity), mention.entity.max(next.entity)];
                pairs.push((entities, distance(next), mention.token.min(next.token)));
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup_by_key(|(entities, ..)| *entities);
    pairs.into_iter().map(|(_, distance, first)| [first, first + distance])
}
