//! Text as pieces that are the same however a name is printed.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Ends a sentence whatever stands around it. Readers put it between a title and its abstract.
pub(crate) const BREAK: char = '\x0c';

/// The small Greek letters in Unicode's order, which has two sigmas.
const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];

/// What stands between a piece and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Nothing,
    /// A hyphen or an underscore, with any end of a line after it.
    Hyphen,
    Space,
    /// The start of the text or of a paragraph.
    Break,
}

/// A word, or a sign that is no hyphen.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    /// Its bytes in the text.
    pub span: Range<usize>,
    key: Range<usize>,
    pub gap: Gap,
}

/// The pieces of a text. Their key is in lower case, with accents and ligatures decomposed and Greek letters spelt out,
/// and without spaces, hyphens or the `'s` of a possessive.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spelling {
    key: String,
    pub pieces: Vec<Piece>,
}

impl Spelling {
    pub fn new(text: &str) -> Self {
        let mut spelling = Self { key: String::with_capacity(text.len()), pieces: Vec::with_capacity(text.len() / 5) };
        spelling.read(text);
        spelling
    }

    /// Takes `text` in place of the one before.
    pub fn read(&mut self, text: &str) {
        self.key.clear();
        self.pieces.clear();
        let (mut at, mut gap, mut in_word, mut lines) = (0, Gap::Break, false, 0);
        while let Some(sign) = text[at..].chars().next() {
            let (start, run) = (at, text[at..].bytes().take_while(u8::is_ascii_alphanumeric).count());
            at += run.max(sign.len_utf8());
            lines = if run > 0 { 0 } else { lines + usize::from(sign == '\n') };
            let parting = match sign {
                _ if run > 0 => None,
                BREAK | '\u{2029}' => Some(Gap::Break),
                '\n' if lines > 1 => Some(Gap::Break),
                _ if sign.is_whitespace() => Some(if gap == Gap::Hyphen { gap } else { Gap::Space }),
                '\u{ad}' if text[at..].starts_with(char::is_whitespace) => Some(Gap::Hyphen),
                '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => continue,
                '-' | '_' | '\u{2010}'..='\u{2013}' | '−' => Some(Gap::Hyphen),
                _ if in_word && possessive(&text[start..]) > 0 => {
                    at += 1;
                    Some(Gap::Space)
                }
                _ => None,
            };
            if let Some(parting) = parting {
                (gap, in_word) = (gap.max(parting), false);
                continue;
            }
            let joins = run > 0 || joins_words(sign);
            if !(in_word && joins || gap == Gap::Nothing && is_combining_mark(sign)) {
                // "1-2" is not "12".
                if sign.is_ascii_digit() && self.key.ends_with(|last: char| last.is_ascii_digit()) {
                    self.key.push('-');
                }
                self.pieces.push(Piece { span: start..at, key: self.key.len()..0, gap });
                in_word = joins;
            }
            self.fold(&text[start..at], sign);
            if let Some(piece) = self.pieces.last_mut() {
                (piece.span.end, piece.key.end, gap, lines) = (at, self.key.len(), Gap::Nothing, 0);
            }
        }
    }

    /// Adds `text` to the key. It is ASCII, or else the one character `sign`.
    #[inline]
    fn fold(&mut self, text: &str, sign: char) {
        if sign.is_ascii() {
            let start = self.key.len();
            self.key.push_str(text);
            return self.key[start..].make_ascii_lowercase();
        }
        decompose_compatible(sign, |part| {
            part.to_lowercase().for_each(|part| match part {
                'α'..='ω' => self.key.push_str(GREEK[part as usize - 'α' as usize]),
                '’' | '′' => self.key.push('\''),
                _ => self.key.push(part),
            })
        });
    }

    /// The key of the pieces from `first` to `last`.
    #[inline]
    pub fn key(&self, first: usize, last: usize) -> &str {
        &self.key[self.pieces[first].key.start..self.pieces[last].key.end]
    }

    /// The key of the whole text.
    pub fn whole(&self) -> &str {
        &self.key
    }

    /// The bytes of the text from the piece `first` to the piece `last`.
    pub fn span(&self, first: usize, last: usize) -> Range<usize> {
        self.pieces[first].span.start..self.pieces[last].span.end
    }
}

/// The length of the `'s` with which `text` starts, or 0.
pub(super) fn possessive(text: &str) -> usize {
    let rest = text.strip_prefix(['\'', '’']).and_then(|rest| rest.strip_prefix('s'));
    rest.filter(|rest| !rest.starts_with(joins_words)).map_or(0, |rest| text.len() - rest.len())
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

/// Whether `sign` is part of a word in a script that sets its words apart.
fn joins_words(sign: char) -> bool {
    if sign.is_ascii() {
        return sign.is_ascii_alphanumeric();
    }
    !is_unspaced(sign) && !is_superscript(sign) && (sign.is_alphanumeric() || is_combining_mark(sign))
}

/// Whether `sign` is Thai, Lao, Burmese, Khmer, Japanese or Chinese; or Korean, which attaches particles to names.
pub(crate) fn is_unspaced(sign: char) -> bool {
    matches!(
        u32::from(sign),
        0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3000..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff
            | 0xff66..=0xff9f | 0x20000..=0x3ffff
    )
}

pub(super) fn is_superscript(sign: char) -> bool {
    matches!(sign, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹')
}
