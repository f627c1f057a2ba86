//! An encoder's tokenizer.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use tokenizers::Tokenizer;

use super::cache::TOKENIZER_CONFIG;
use super::config::{read_json, read_text};
use crate::graph::SentenceView;
use crate::model::TransformerConfig;
use crate::reading::{Outline, Phrase, REACH};
use crate::{Error, Result};

/// The most tokens in a passage, which every encoder must have places for.
const LONGEST: usize = 96;
/// The most tokens of a word. A mention of more than `NAME` is read as its type.
const WORD: usize = 8;
const NAME: usize = 24;
/// What stands on both sides of the head, and of the tail.
const MARKS: [&str; 2] = ["@", "#"];

/// A token of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subword {
    /// Its row in the encoder's vocabulary.
    pub id: u32,
    /// The bytes of the text that it comes from; none for the tokens that open and close a sequence.
    pub span: Range<usize>,
}

/// A sentence as an encoder reads it for one pair: its tokens, and the places of the marks before the head and the tail.
pub(crate) type Passage = (Vec<u32>, [usize; 2]);

/// Splits text into an encoder's tokens. As a [`Tokenizer`](crate::bag::Tokenizer), it gives the words around a pair,
/// with the two mentions marked.
#[derive(Clone)]
pub struct Subwords {
    tokenizer: Arc<Tokenizer>,
    json: Arc<str>,
    /// The tokens that open and close a sequence, and the two marks.
    frame: [u32; 2],
    marks: [u32; 2],
    rows: usize,
}

#[derive(Default, Deserialize)]
struct Casing {
    do_lower_case: Option<bool>,
    strip_accents: Option<bool>,
    tokenize_chinese_chars: Option<bool>,
}

/// The `tokenizer.json` of BERT's tokenizer for a `vocab.txt`.
fn json_of_vocabulary(path: &Path) -> Result<String> {
    let (text, config) = (read_text(path)?, path.with_file_name(TOKENIZER_CONFIG));
    let casing: Casing = if config.is_file() { read_json(&config)? } else { Casing::default() };
    let vocabulary = serde_json::Map::from_iter(text.lines().zip(0u32..).map(|(word, id)| (word.into(), id.into())));
    let special = |word: &str| {
        vocabulary.get(word).map(|id| json!([word, id])).ok_or_else(|| Error::store(path, format!("has no {word}")))
    };
    special("[UNK]")?;
    // A vocabulary with capitalised words is cased, whether or not a file says so.
    let is_cased = || text.lines().any(|word| word.starts_with(|sign: char| sign.is_ascii_uppercase()));
    let all = json!({
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": casing.tokenize_chinese_chars.unwrap_or(true),
            "strip_accents": casing.strip_accents,
            "lowercase": casing.do_lower_case.unwrap_or_else(|| !is_cased()),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": special("[CLS]")?, "sep": special("[SEP]")? },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    });
    Ok(all.to_string())
}

impl Subwords {
    /// Reads a `tokenizer.json` or a `vocab.txt`.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        let json = if is_json { read_text(path) } else { json_of_vocabulary(path) }?;
        Self::new(&json).map_err(|cause| Error::store(path, cause))
    }

    /// From the content of a `tokenizer.json`.
    pub(crate) fn new(json: &str) -> Result<Self, String> {
        let unusable = |cause: tokenizers::Error| format!("is not a usable tokenizer ({cause})");
        let mut tokenizer = Tokenizer::from_bytes(json).map_err(unusable)?;
        tokenizer.with_padding(None).with_truncation(None).map_err(unusable)?;
        let ids =
            |text: &str, framed| Ok::<_, String>(tokenizer.encode(text, framed).map_err(unusable)?.get_ids().to_vec());
        let frame =
            ids("", true)?.try_into().map_err(|_| "does not put one token before a sequence and one after it")?;
        let mark = |mark: &str| ids(&format!(" {mark}"), false)?.pop().ok_or(format!("has no token for {mark}"));
        let marks = [mark(MARKS[0])?, mark(MARKS[1])?];
        let rows = tokenizer.get_vocab(true).into_values().chain(frame).max().map_or(0, |last| last as usize + 1);
        Ok(Self { tokenizer: Arc::new(tokenizer), json: json.into(), frame, marks, rows })
    }

    pub(crate) fn json(&self) -> &str {
        &self.json
    }

    /// Refuses an encoder that could not read all that this gives.
    pub(crate) fn require_fit(&self, config: &TransformerConfig) -> Result<(), String> {
        if self.rows > config.vocabulary {
            return Err(format!("has a tokenizer of {} tokens for an encoder of {}", self.rows, config.vocabulary));
        }
        match config.places {
            LONGEST.. => Ok(()),
            places => Err(format!("has an encoder of {places} positions, and {LONGEST} are needed")),
        }
    }

    /// The tokens of `text`, with those that open and close a sequence. Nothing is cut off.
    pub fn encode(&self, text: &str) -> Result<Vec<Subword>> {
        let encoding = self.tokenizer.encode(text, true).map_err(|cause| Error::Data(cause.to_string()))?;
        let tokens = encoding.get_ids().iter().zip(encoding.get_offsets());
        Ok(tokens.map(|(&id, &(start, end))| Subword { id, span: start..end }).collect())
    }

    /// The tokens of `text` where it follows a space. Text that a tokenizer cannot spell has none.
    fn spell(&self, text: &str) -> Vec<u32> {
        self.tokenizer.encode_fast(format!(" {text}"), false).map(|it| it.get_ids().to_vec()).unwrap_or_default()
    }

    /// As many of the words around the pair as fit.
    pub(crate) fn passage(&self, outline: &Outline) -> Passage {
        let word = |word: &str| self.spell(word).into_iter().take(WORD);
        let within = |reach: usize| {
            let (mut tokens, mut ends) = (vec![self.frame[0]], [0; 2]);
            for phrase in outline.phrases(reach) {
                match phrase {
                    Phrase::Word(text) => tokens.extend(word(text)),
                    Phrase::End { side, name, kind } => {
                        let name = name.map(|name| self.spell(name)).filter(|name| name.len() <= NAME);
                        ends[side] = tokens.len();
                        tokens.push(self.marks[side]);
                        tokens.extend(name.unwrap_or_else(|| word(kind).collect()));
                        tokens.push(self.marks[side]);
                    }
                }
            }
            tokens.push(self.frame[1]);
            (tokens, ends)
        };
        (0..=REACH).rev().map(within).find(|(tokens, _)| tokens.len() <= LONGEST).expect("two mentions alone fit")
    }
}

impl crate::bag::Tokenizer for Subwords {
    fn rows(&self) -> usize {
        self.rows
    }

    fn tokenize(&self, sentence: SentenceView, tokens: &mut Vec<u32>) -> [usize; 2] {
        let (own, ends) = self.passage(&Outline::new(sentence));
        tokens.extend(own);
        ends
    }
}

impl std::fmt::Debug for Subwords {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Subwords").field("rows", &self.rows).finish_non_exhaustive()
    }
}
