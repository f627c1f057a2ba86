//! The runs of words that could be names, and their features.

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::data::{Gap, Interner, Seed, Sentence, Spelling, beginning, ending};

/// The most pieces in a name, and the most words. "5-HT(1A) receptor" has seven and two.
const PIECES: usize = 9;
const WORDS: usize = 4;
/// A short word in lower case that makes up this share of the text, as "the" and "were" do, starts and ends no name.
const COMMON: f32 = 1.5e-3;

/// What the corpus shows of a word, whatever its case.
#[derive(Clone, Copy, Default)]
struct Word {
    count: u32,
    /// Its occurrences in lower case, and those with a capital that open no sentence.
    lower: u32,
    capital: u32,
    sources: u32,
    last_source: u64,
    /// Whether it is a sign or a common word, and so cannot start or end a name.
    is_filler: bool,
}

/// A piece of a sentence, as hashes.
#[derive(Clone, Copy, Default)]
struct Token {
    word: u32,
    shape: u32,
    affixes: [u32; 4],
    gap: u32,
}

/// One occurrence of a phrase: its sentence, and its first and last piece.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub sentence: usize,
    pub pieces: [usize; 2],
    pub phrase: usize,
    /// Whether it is a mention, and whether it shares a piece with one.
    pub is_mention: bool,
    pub touches_mention: bool,
}

/// What the corpus shows of a phrase, however it is printed.
#[derive(Clone, Copy, Default)]
pub(super) struct Phrase {
    pub key: u64,
    pub count: u32,
    pub is_known: bool,
    /// On either side, its occurrences beside a sign or a common word, and the times that the word there changed.
    free: [u32; 2],
    changes: [u32; 2],
    beside: [u32; 2],
}

pub(super) struct Phrases<'a> {
    pub sentences: &'a [Sentence],
    pub spellings: Vec<Spelling>,
    /// For each sentence, its tokens with two blank ones on either side.
    tokens: Vec<Vec<Token>>,
    words: Vec<Word>,
    pub phrases: Vec<Phrase>,
    /// In the order of the text.
    pub runs: Vec<Run>,
}

fn hash(text: &str) -> u32 {
    Seed(0).named(text).0 as u32
}

/// The classes of a word's characters, with repeats as one: "Aa" for "Paris", "A0" for "COX2".
fn shape(word: &str) -> u32 {
    let class = |sign: char| match sign {
        _ if sign.is_numeric() => '0',
        _ if sign.is_uppercase() => 'A',
        _ if sign.is_alphabetic() => 'a',
        _ => sign,
    };
    let mut classes = Vec::from_iter(word.chars().map(class));
    classes.dedup();
    classes.into_iter().take(5).fold(Seed(word.len().min(4) as u64), |seed, class| seed.at(class.into())).0 as u32
}

/// A count on a scale of doublings.
fn scale(count: u32) -> u32 {
    count.checked_ilog2().map_or(0, |log| log + 1)
}

/// A share in quarters.
fn quarters(part: u32, whole: u32) -> u32 {
    (4 * u64::from(part)).div_ceil(u64::from(whole.max(1))) as u32
}

impl<'a> Phrases<'a> {
    pub fn new(sentences: &'a [Sentence]) -> Self {
        let spellings = sentences.par_iter().map(|sentence| Spelling::new(&sentence.text)).collect();
        let (tokens, words, phrases, runs) = Default::default();
        let mut all = Self { sentences, spellings, tokens, words, phrases, runs };
        all.count_words();
        let mut numbers = HashMap::new();
        (0..sentences.len()).for_each(|sentence| all.add_runs(sentence, &mut numbers));
        all
    }

    fn count_words(&mut self) {
        let mut keys = Interner::default();
        self.words.push(Word::default());
        keys.intern("");
        for (Sentence { text, source, .. }, spelling) in self.sentences.iter().zip(&self.spellings) {
            let source = Seed(0).named(source.as_ref().unwrap_or(text)).0;
            let mut tokens = vec![Token::default(); spelling.pieces.len() + 4];
            for (at, (piece, token)) in spelling.pieces.iter().zip(&mut tokens[2..]).enumerate() {
                let (key, written) = (spelling.key(at, at), &text[piece.span.clone()]);
                let affixes = [beginning(key, 3), ending(key, 2), ending(key, 3), ending(key, 4)].map(hash);
                *token = Token { word: keys.intern(key), shape: shape(written), affixes, gap: piece.gap as u32 };
                self.words.resize(keys.strings.len(), Word::default());
                let (word, has_capital) = (&mut self.words[token.word as usize], written.contains(char::is_uppercase));
                word.count += 1;
                word.lower += u32::from(!has_capital);
                word.capital += u32::from(has_capital && at > 0);
                word.sources += u32::from(std::mem::replace(&mut word.last_source, source) != source);
            }
            self.tokens.push(tokens);
        }
        let common = COMMON * self.words.iter().map(|word| word.count as f32).sum::<f32>();
        for (word, key) in self.words.iter_mut().zip(keys.strings.iter()) {
            let is_common =
                word.lower as f32 > common.max(8.0) && (2..=5).contains(&key.len()) && word.lower > 2 * word.capital;
            word.is_filler =
                !key.starts_with(char::is_alphanumeric) || is_common && key.starts_with(char::is_alphabetic);
        }
    }

    fn word(&self, token: Token) -> Word {
        self.words[token.word as usize]
    }

    /// Adds the runs of a sentence that have a letter, no sign next to a space, no open bracket and no filler at an end.
    fn add_runs(&mut self, sentence: usize, numbers: &mut HashMap<u64, usize>) {
        let (spelling, tokens, mentions) =
            (&self.spellings[sentence], &self.tokens[sentence], &self.sentences[sentence].mentions);
        let (pieces, mut spans) =
            (&spelling.pieces, Vec::from_iter(mentions.iter().map(|mention| mention.span.clone())));
        spans.sort_unstable_by_key(|span| (span.start, span.end));
        for first in (0..pieces.len()).filter(|&first| !self.words[tokens[first + 2].word as usize].is_filler) {
            let (mut words, mut depth, mut has_letter, mut after_sign) = (1, 0, false, false);
            for last in first..pieces.len().min(first + PIECES) {
                let (key, is_apart) = (spelling.key(last, last), last > first && pieces[last].gap >= Gap::Space);
                let is_sign = !key.starts_with(char::is_alphanumeric);
                words += usize::from(is_apart);
                depth += i32::from(matches!(key, "(" | "[")) - i32::from(matches!(key, ")" | "]"));
                if words > WORDS || depth < 0 || is_apart && (is_sign || after_sign) {
                    break;
                }
                (has_letter, after_sign) =
                    (has_letter || key.contains(char::is_alphabetic), is_sign && !matches!(key, ")" | "]" | "+"));
                let span = spelling.span(first, last);
                let is_filler = if is_sign { after_sign } else { self.word(tokens[last + 2]).is_filler };
                if depth > 0 || !has_letter || is_filler || span.len() < 2 {
                    continue;
                }
                let key = Seed(0).named(spelling.key(first, last)).0;
                let number = *numbers.entry(key).or_insert(self.phrases.len());
                self.phrases.resize(numbers.len(), Phrase { key, ..Phrase::default() });
                let before = &spans[..spans.partition_point(|mention| mention.start < span.end)];
                let (is_mention, touches_mention) =
                    (before.last() == Some(&span), before.last().is_some_and(|mention| mention.end > span.start));
                let phrase = &mut self.phrases[number];
                (phrase.count, phrase.is_known) = (phrase.count + 1, phrase.is_known || is_mention);
                for (side, word) in [tokens[first + 1].word, tokens[last + 3].word].into_iter().enumerate() {
                    phrase.free[side] += u32::from(self.words[word as usize].is_filler);
                    phrase.changes[side] += u32::from(std::mem::replace(&mut phrase.beside[side], word) != word);
                }
                self.runs.push(Run { sentence, pieces: [first, last], phrase: number, is_mention, touches_mention });
            }
        }
    }

    /// Replaces `features` by the hashes of how a run is spelt, of how its words are used, and of what stands around it.
    pub fn features(&self, run: Run, features: &mut Vec<u32>) {
        let (all, phrase) = (&self.tokens[run.sentence][run.pieces[0]..run.pieces[1] + 5], self.phrases[run.phrase]);
        let own = &all[2..all.len() - 2];
        let (first, last, before, after) = (own[0], own[own.len() - 1], all[1], all[all.len() - 2]);
        let (is_single, size) = (u32::from(own.len() == 1), scale(phrase.count));
        let usage = |token: Token| {
            let word = self.word(token);
            let case = quarters(word.capital, word.capital + word.lower);
            [scale(word.count) << 8 | case, scale(word.sources) << 8 | (2 * word.count / word.sources.max(1)).min(8)]
        };
        features.clear();
        let mut add = |family: u64, parts: &[u32]| {
            features.push(parts.iter().fold(Seed(family), |seed, &part| seed.at(part.into())).0 as u32)
        };
        add(0, &[own.len() as u32]);
        add(1, &Vec::from_iter(own.iter().flat_map(|token| [token.shape, token.gap]).skip(2).chain([first.shape])));
        add(2, &[is_single, size]);
        let rarest = own.iter().map(|&token| self.word(token).count).min().unwrap_or(1);
        add(3, &[is_single, scale(rarest), quarters(phrase.count, rarest)]);
        for (side, (end, beside, gap)) in (0..).zip([(first, before, first.gap), (last, after, after.gap)]) {
            let ([case, spread], [beside_case, _]) = (usage(end), usage(beside));
            add(4, &[side, is_single, end.word]);
            add(5, &[side, is_single, end.shape, case]);
            add(6, &[side, is_single, spread]);
            (0..).zip(end.affixes).for_each(|(which, affix)| add(7, &[side, is_single, which, affix]));
            add(8, &[side, gap, beside.word]);
            add(9, &[side, gap, beside.shape, end.shape]);
            add(10, &[side, gap, beside.shape, beside_case]);
            add(11, &[side, beside.affixes[2]]);
            add(12, &[side, beside.word, all[side as usize * (all.len() - 1)].word]);
            add(13, &[side, size.min(4), quarters(phrase.free[side as usize], phrase.count)]);
            add(14, &[side, size.min(4), quarters(phrase.changes[side as usize], phrase.count)]);
            add(15, &[side, is_single, scale(self.word(end).count), quarters(phrase.count, self.word(end).count)]);
        }
        for &token in own.iter().skip(1).rev().skip(1) {
            add(16, &[token.word]);
            add(17, &[token.shape, usage(token)[0]]);
        }
    }
}
