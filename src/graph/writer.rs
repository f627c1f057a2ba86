//! A corpus that is written sentence by sentence, or a run of another's sentences at a time.

use std::ops::Range;

use super::copies::hash_of_words;
use super::placed::Placed;
use super::{Corpus, EntityId, StoredMention, TextEdge};
use crate::Result;
use crate::data::{RaggedSpool, Scratch, Spool, StringsSpool};

#[derive(Debug)]
pub(super) struct Writer {
    texts: StringsSpool,
    hashes: Spool<u64>,
    token_offsets: Spool<u64>,
    tokens: u64,
    mentions: RaggedSpool<StoredMention>,
    source_of: Spool<u32>,
    sources: StringsSpool,
    latest_source: Option<String>,
    edges: Spool<TextEdge>,
}

impl Default for Writer {
    fn default() -> Self {
        Self::new(&Scratch::default())
    }
}

impl Writer {
    pub fn new(scratch: &Scratch) -> Self {
        let mut token_offsets = scratch.spool();
        token_offsets.push(0);
        Self {
            texts: StringsSpool::new(scratch),
            hashes: scratch.spool(),
            token_offsets,
            tokens: 0,
            mentions: RaggedSpool::new(scratch),
            source_of: scratch.spool(),
            sources: StringsSpool::new(scratch),
            latest_source: None,
            edges: scratch.spool(),
        }
    }

    pub fn len(&self) -> usize {
        self.source_of.len()
    }

    pub fn push(&mut self, text: &str, hash: u64, source: Option<&str>, placed: &Placed) {
        let sentence = self.len() as u32;
        self.texts.push(text);
        self.hashes.push(hash);
        self.tokens += placed.tokens as u64;
        self.token_offsets.push(self.tokens);
        self.mentions.push(&placed.mentions);
        self.edges.extend(&placed.edges, |&ends| TextEdge { sentence, ends });
        self.push_source(source.unwrap_or_default());
    }

    fn push_source(&mut self, source: &str) {
        if self.latest_source.as_deref() != Some(source) {
            source.clone_into(self.latest_source.get_or_insert_default());
            self.sources.push(source);
        }
        self.source_of.push(self.sources.len() as u32 - 1);
    }

    /// Adds a `run` of the sentences of `other`, whose entities have these `places` here, in the same order.
    pub fn append(&mut self, other: &Corpus, run: Range<usize>, places: &[u32]) {
        let (first, offsets) = (self.len() as u32, &other.token_offsets[run.start..=run.end]);
        self.texts.append_rows(&other.texts, run.clone());
        self.token_offsets.extend(&offsets[1..], |offset| offset - offsets[0] + self.tokens);
        self.tokens += offsets[run.len()] - offsets[0];
        self.mentions.append_rows(&other.mentions, run.clone(), |mention| mention.renumbered(places));
        let [start, end] = [run.start, run.end].map(|at| other.edges.partition_point(|it| (it.sentence as usize) < at));
        let moved = |edge: &TextEdge| TextEdge { sentence: edge.sentence - run.start as u32 + first, ..*edge };
        self.edges.extend(&other.edges[start..end], moved);
        for sentence in run {
            self.hashes.push(other.hash(sentence));
            self.push_source(other.source(sentence).unwrap_or_default());
        }
    }

    pub fn finish(self) -> Result<Corpus> {
        Ok(Corpus {
            texts: self.texts.finish()?,
            hashes: Some(self.hashes.finish()?),
            token_offsets: self.token_offsets.finish()?,
            mentions: self.mentions.finish()?,
            source_of: self.source_of.finish()?,
            sources: self.sources.finish()?,
            edges: self.edges.finish()?,
        })
    }
}

impl Corpus {
    /// A hash that a sentence's copies share.
    pub(super) fn hash(&self, sentence: usize) -> u64 {
        let computed = || hash_of_words(self.texts.get(sentence), &mut Vec::new());
        self.hashes.as_ref().map_or_else(computed, |hashes| hashes[sentence])
    }
}

impl StoredMention {
    pub(super) fn renumbered(self, places: &[u32]) -> Self {
        Self { entity: EntityId(places[self.entity.index()]), ..self }
    }
}
