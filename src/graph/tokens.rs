//! The corpus and the relations' names as numbered words, for the models that encode them.

use std::ops::Range;

use rayon::prelude::*;

use super::Part;
use super::corpus::gaps;
use crate::data::{Array, Interner, Ragged, Strings, Tokenizer, all_below, columns};

/// Sentences that one task tokenises.
const CHUNK: usize = 8192;

/// A token is an entity's index, or a word's index plus the number of entities.
#[derive(Debug)]
pub(crate) struct Tokens {
    /// Sorted.
    pub words: Strings,
    /// Those of all sentences, end to end.
    pub(super) sentences: Array<u32>,
    pub(super) relations: Ragged<u32>,
}
columns!(Tokens { words = ".lexicon.words", sentences = ".corpus.tokens.values", relations = ".lexicon.relation_tokens" });

impl Tokens {
    pub(super) fn new(part: &Part) -> Self {
        let (count, first_word) = (part.corpus.len(), part.lexicon.entities.len() as u32);
        let (mut words, mut sentences) = (Interner::default(), Vec::new());
        let starts: Vec<usize> = (0..count).step_by(CHUNK).collect();
        // A few chunks at a time, so that the tokens are never held twice.
        for starts in starts.chunks(4 * rayon::current_num_threads()) {
            let chunks: Vec<_> = starts.par_iter().map(|&start| chunk(part, start..count.min(start + CHUNK))).collect();
            for (own, mut tokens) in chunks {
                renumber_words(&mut tokens, first_word, &Vec::from_iter(own.iter().map(|word| words.intern(word))));
                sentences.append(&mut tokens);
            }
        }
        let (mut relations, mut tokenizer) = (Ragged::default(), Tokenizer::default());
        for name in part.lexicon.relations.iter().map(|code| part.lexicon.names.first(code).unwrap_or(code)) {
            relations.push_with(|tokens| tokenizer.split(name, |word| tokens.push(first_word + words.intern(word))));
        }
        let (words, places) = words.sorted();
        renumber_words(&mut sentences, first_word, &places);
        renumber_words(relations.values_mut(), first_word, &places);
        Self { words, sentences: sentences.into(), relations }
    }

    pub(super) fn are_sound(&self, part: &Part) -> bool {
        let count = part.lexicon.entities.len() + self.words.len();
        self.relations.len() == part.lexicon.relations.len()
            && part.corpus.token_offsets.last() == Some(&(self.sentences.len() as u64))
            && all_below(self.relations.values(), count)
            && all_below(&self.sentences, count)
    }
}

/// The words of a run of sentences, and its tokens, which number the words by their places among those.
fn chunk(part: &Part, sentences: Range<usize>) -> (Strings, Vec<u32>) {
    let (corpus, first_word) = (&part.corpus, part.lexicon.entities.len() as u32);
    let (mut words, mut tokens, mut tokenizer) = (Interner::default(), Vec::new(), Tokenizer::default());
    for sentence in sentences {
        let (mentions, end) = (&corpus.mentions[sentence], tokens.len() + corpus.token_range(sentence).len());
        for (at, gap) in gaps(corpus.texts.get(sentence), 0, mentions).enumerate() {
            tokenizer.split(gap, |word| tokens.push(first_word + words.intern(word)));
            tokens.extend(mentions.get(at).map(|mention| mention.entity.0));
        }
        // An altered file may have counted them otherwise.
        tokens.resize(end, 0);
    }
    (words.strings, tokens)
}

/// Moves each word to its entry in `places`, leaving entities as they are.
fn renumber_words(tokens: &mut [u32], first_word: u32, places: &[u32]) {
    tokens.par_chunks_mut(1 << 16).for_each(|tokens| {
        let words = tokens.iter_mut().filter(|token| **token >= first_word);
        words.for_each(|token| *token = first_word + places[(*token - first_word) as usize]);
    });
}
