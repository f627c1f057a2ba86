//! A sentence as a short list of tokens, in which distances follow the grammar more than the text: each mention is its
//! role, asides in brackets are dropped, and a list of mentions counts as one.

use std::borrow::Cow;
use std::ops::Range;

use crate::data::{Seed, Tokenizer};
use crate::graph::{MentionView, SentenceView};

/// The bytes that are read on either side of each of the two mentions, which bounds the time for a long sentence.
const REACH: usize = 320;
/// What may stand between the mentions of one list. `0` is any number.
const JOINERS: [&str; 6] = [",", "/", "-", "0", "and", "or"];

/// The roles of mentions. They are in capitals, which no word is.
pub(super) const HEAD: &str = "H";
pub(super) const TAIL: &str = "T";
/// Another mention of the head, and of the tail.
pub(super) const REPEATS: [&str; 2] = ["RH", "RT"];
/// Another entity of the head's type, and of the tail's.
pub(super) const RIVALS: [&str; 2] = ["OH", "OT"];
const OTHER: &str = "O";

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    /// A word in lower case, or a mention's role.
    pub text: Cow<'a, str>,
    /// A mention's type, which is empty if it has none.
    pub kind: Option<&'a str>,
}

impl<'a> Token<'a> {
    pub fn word(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), kind: None }
    }

    pub fn is_mention(&self) -> bool {
        self.kind.is_some()
    }

    fn is_end(&self) -> bool {
        self.text == HEAD || self.text == TAIL
    }

    /// Of the mentions in a list, the one of the highest rank stands for all.
    fn rank(&self) -> u8 {
        2 * u8::from(self.is_end()) + u8::from(REPEATS.contains(&&*self.text))
    }
}

/// A sentence as it bears on one ordered pair.
#[derive(Clone, Debug)]
pub(crate) struct Outline<'a> {
    pub(super) sentence: SentenceView<'a>,
    /// They hold the head once and the tail once.
    pub(super) tokens: Vec<Token<'a>>,
}

impl<'a> Outline<'a> {
    pub fn new(sentence: SentenceView<'a>) -> Self {
        let (text, ends) = (sentence.text(), sentence.ends());
        let (mut tokens, mut tokenizer) = (Vec::with_capacity(64), Tokenizer::default());
        let mut words = |span: Range<usize>, tokens: &mut Vec<Token>| {
            tokenizer.split(&text[span.start..span.end.max(span.start)], |word| {
                tokens.push(if word.starts_with(char::is_numeric) {
                    Token::word("0")
                } else {
                    Token::word(word.to_owned())
                })
            })
        };
        let mut done = 0;
        for stretch in sentence.around_ends(REACH) {
            done = done.max(stretch.start);
            for (span, token) in mentions(sentence, &ends, stretch.clone()) {
                words(done..span.start, &mut tokens);
                tokens.push(token);
                done = done.max(span.end);
            }
            words(done..stretch.end, &mut tokens);
        }
        Self { sentence, tokens: without_lists(without_asides(without_hyphens(tokens))) }
    }

    /// The places of the head and the tail.
    pub(super) fn ends(&self) -> [usize; 2] {
        [HEAD, TAIL].map(|role| self.tokens.iter().position(|token| token.text == role).expect("both ends are kept"))
    }

    /// The same sentence with the two merely joined by "and", so that it states nothing. A few of the words next to
    /// them stay, as in "A levels and the activity of B", so that those words alone come to mean nothing either.
    pub fn coordinated(&self, mut seed: Seed) -> Self {
        let [head, tail] = self.ends();
        let (first, second) = (head.min(tail), head.max(tail));
        let cut = second.min(first + 1 + seed.below(2));
        let resume = second.saturating_sub(seed.below(4)).max(cut);
        let tokens = [&self.tokens[..cut], &[Token::word("and")], &self.tokens[resume..]].concat();
        Self { tokens, ..*self }
    }
}

/// The mentions that start in `stretch`, in order. Of those that overlap, the two `ends` are kept, and then the longest.
fn mentions<'a>(
    sentence: SentenceView<'a>,
    ends: &[MentionView<'a>; 2],
    stretch: Range<usize>,
) -> Vec<(Range<usize>, Token<'a>)> {
    let entry = |mention: &MentionView<'a>, role: &'a str| {
        (mention.span.clone(), Token { text: role.into(), kind: Some(mention.kind.unwrap_or_default()) })
    };
    let mut kept = vec![entry(&ends[0], HEAD), entry(&ends[1], TAIL)];
    let mut others = Vec::from_iter(sentence.mentions_in(stretch.clone()));
    others.sort_by_key(|mention| usize::MAX - mention.span.len());
    for mention in others {
        if kept.iter().all(|(span, _)| mention.span.end <= span.start || span.end <= mention.span.start) {
            let repeat = ends.iter().position(|end| end.id == mention.id).map(|side| REPEATS[side]);
            let rival = ends.iter().position(|end| end.kind == mention.kind).map(|side| RIVALS[side]);
            kept.push(entry(&mention, repeat.or(rival).unwrap_or(OTHER)));
        }
    }
    kept.retain(|(span, _)| (stretch.start..=stretch.end).contains(&span.start));
    kept.sort_by_key(|(span, _)| span.start);
    kept
}

/// Joins a short prefix to its word, so that "up-regulated" is "upregulated".
fn without_hyphens(tokens: Vec<Token>) -> Vec<Token> {
    let is_word = |token: &Token| !token.is_mention() && token.text.starts_with(char::is_alphabetic);
    let mut kept = Vec::<Token>::with_capacity(tokens.len());
    for token in tokens {
        match &mut kept[..] {
            [.., prefix, hyphen]
                if hyphen.text == "-" && is_word(prefix) && prefix.text.len() <= 4 && is_word(&token) =>
            {
                *prefix.text.to_mut() += &token.text;
                kept.pop();
            }
            _ => kept.push(token),
        }
    }
    kept
}

/// Drops brackets that hold neither end, and reads "a long name (H)" as "H".
fn without_asides(tokens: Vec<Token>) -> Vec<Token> {
    let (mut kept, mut opened) = (Vec::<Token>::with_capacity(tokens.len()), Vec::new());
    for token in tokens {
        opened.extend(matches!(&*token.text, "(" | "[").then_some(kept.len()));
        let Some(start) = opened.pop_if(|_| matches!(&*token.text, ")" | "]")) else {
            kept.push(token);
            continue;
        };
        match &kept[start + 1..] {
            inner if !inner.iter().any(Token::is_end) => kept.truncate(start),
            [only] if kept[..start].last().is_some_and(|name| name.kind == only.kind) => drop(kept.remove(start)),
            _ => kept.push(token),
        }
    }
    kept
}

/// Makes each list of mentions of one type a single token.
fn without_lists(tokens: Vec<Token>) -> Vec<Token> {
    let mut kept = Vec::<Token>::with_capacity(tokens.len());
    for token in tokens {
        let last = kept.iter().rposition(|before| !JOINERS.contains(&&*before.text));
        let joins =
            |&at: &usize| token.is_mention() && kept[at].kind == token.kind && !(token.is_end() && kept[at].is_end());
        match last.filter(joins) {
            Some(at) if kept[at].rank() >= token.rank() => kept.truncate(at + 1),
            Some(at) => drop(kept.splice(at.., [token])),
            None => kept.push(token),
        }
    }
    kept
}
