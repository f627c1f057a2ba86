//! Names, and the places where a text has one in any of its forms.

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::data::spelling::possessive;
use crate::data::{Gap, Interner, Spelling};

/// The most spellings of one key, and the most entities of one name, that are looked at. A name such as "hypothetical
/// protein" has a great many.
pub(super) const MOST: usize = 64;
/// The hyphens that a text may have within one word of a name.
const CUTS: usize = 2;
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Dictionary {
    /// By a hash of a key: the last of its forms, or `NONE` where it is only the start of some key.
    keys: HashMap<u64, u32>,
    forms: Vec<Form>,
    pub names: Interner,
    /// The entities of each name.
    pub entities: Vec<Vec<u32>>,
    buffer: Spelling,
}

/// A way to write a name.
#[derive(Clone, Copy, Debug)]
struct Form {
    name: u32,
    /// The form before it with the same key.
    before: u32,
    /// Whether it is the plural of the name, or its singular.
    is_inflected: bool,
    /// The places where the name has a gap, and those together with the places where a letter meets a digit.
    gaps: [usize; 2],
}

/// Words that are the name of some entities.
pub(super) struct Match<'a> {
    pub span: Range<usize>,
    pub entities: Cow<'a, [u32]>,
}

impl Dictionary {
    pub fn insert(&mut self, name: &str, entity: u32) {
        let number = self.names.intern(name);
        if let Some(entities) = self.entities.get_mut(number as usize) {
            let is_new = entities.len() <= MOST && !entities.contains(&entity);
            return entities.extend(is_new.then_some(entity));
        }
        self.entities.push(vec![entity]);
        // An index has "Carcinoma, Renal Cell" for "Renal Cell Carcinoma".
        let uninverted = name.contains(", ").then(|| Vec::from_iter(name.rsplit(", ")).join(" "));
        [Some(name), uninverted.as_deref()].into_iter().flatten().for_each(|text| self.insert_forms(text, number));
    }

    fn insert_forms(&mut self, text: &str, name: u32) {
        let Self { keys, forms, buffer, .. } = self;
        buffer.read(text);
        let (key, mut gaps, mut end) = (buffer.whole(), [0; 2], 0);
        let mut begins = |end: usize| _ = keys.entry(xxh3_64(&key.as_bytes()[..end])).or_insert(NONE);
        for last in 0..buffer.pieces.len() {
            let (start, own) = (end, buffer.key(last, last).as_bytes());
            end = buffer.key(0, last).len();
            for (at, two) in own.windows(2).enumerate() {
                if two[0].is_ascii_digit() != two[1].is_ascii_digit() {
                    begins(start + at + 1);
                    gaps[1] += 1;
                }
            }
            begins(end);
            gaps = gaps.map(|count| count + usize::from(last > 0));
        }
        let inflected =
            inflections(text, key).map(|(stem, ending)| (xxh3_64([stem, ending].concat().as_bytes()), true));
        for (hash, is_inflected) in [(xxh3_64(key.as_bytes()), false)].into_iter().chain(inflected) {
            let before = keys.insert(hash, forms.len() as u32).unwrap_or(NONE);
            forms.push(Form { name, before, is_inflected, gaps });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// Adds to `found` the longest name that starts at each piece of `text`, and any shorter one. It stops at `limit`.
    pub fn find<'a>(&'a self, text: &str, spelling: &Spelling, limit: usize, found: &mut Vec<Match<'a>>) {
        let pieces = &spelling.pieces;
        for first in 0..pieces.len() {
            let (mut cuts, mut spaces) = (0, 0);
            for last in first..pieces.len() {
                let form = self.keys.get(&xxh3_64(spelling.key(first, last).as_bytes()));
                if let Some(&form) = form.filter(|&&form| form != NONE) {
                    found.extend(self.meaning(form, text, spelling.span(first, last), spaces));
                }
                match (pieces.get(last + 1).map(|next| next.gap), form) {
                    (None | Some(Gap::Break), _) => break,
                    (Some(gap), Some(_)) => (cuts, spaces) = (0, spaces + usize::from(gap == Gap::Space)),
                    (Some(Gap::Hyphen), None) if cuts < CUTS => cuts += 1,
                    _ => break,
                }
            }
            if found.len() >= limit {
                return;
            }
        }
    }

    /// What the words at `span` name, which have the key of the form `last` and so many `spaces`.
    fn meaning(&self, last: u32, text: &str, span: Range<usize>, spaces: usize) -> Option<Match<'_>> {
        let get = |at: u32| self.forms.get(at as usize);
        let forms = std::iter::successors(get(last), |form| get(form.before)).take(MOST);
        let (name, entities) = (
            |form: &Form| self.names.strings.get(form.name as usize),
            |form: &Form| &self.entities[form.name as usize],
        );
        let is_owner = forms.clone().any(|form| ["'s", "’s"].iter().any(|ending| name(form).ends_with(ending)));
        let span = span.start..span.end + if is_owner { possessive(&text[span.end..]) } else { 0 };
        if let Some(exact) = forms.clone().find(|form| name(form) == &text[span.clone()]) {
            return Some(Match { span, entities: entities(exact).into() });
        }
        let written = &text[span.clone()];
        let fitting = Vec::from_iter(forms.filter(|form| form.fits(name(form), written, spaces)));
        // A name that differs only in case is nearer than one with other hyphens, and that is nearer than a plural.
        let distance = |form: &Form| (form.is_inflected, !name(form).eq_ignore_ascii_case(written));
        let least = fitting.iter().map(|form| distance(form)).min()?;
        let mut all =
            Vec::from_iter(fitting.into_iter().filter(|form| distance(form) == least).flat_map(entities).copied());
        all.sort_unstable();
        all.dedup();
        Some(Match { span, entities: all.into() })
    }
}

impl Form {
    fn fits(&self, name: &str, written: &str, spaces: usize) -> bool {
        let capitals = |text: &str| text.chars().filter(|sign| sign.is_uppercase()).count();
        let signs = name.chars().filter(|sign| sign.is_alphanumeric());
        let case_counts =
            signs.clone().nth(3).is_none() || signs.clone().all(char::is_uppercase) || spaces > self.gaps[0];
        // "Roberts" is no plural of "Robert".
        let last = written.rsplit([' ', '-']).next().unwrap_or_default();
        let is_proper =
            last.starts_with(char::is_uppercase) && capitals(last) == 1 && name.contains(char::is_uppercase);
        spaces <= self.gaps[1]
            && (!case_counts || capitals(name) == capitals(written))
            && !(self.is_inflected
                && (is_proper || !last.ends_with(char::is_lowercase) && case_counts && !name.ends_with('s')))
    }
}

/// The keys of the English plural of a name, or of its singular if it is a plural, each as a stem and an ending.
fn inflections<'a>(name: &str, key: &'a str) -> impl Iterator<Item = (&'a str, &'static str)> {
    let word = name.rsplit([' ', '-']).next().unwrap_or_default();
    let is_acronym = word.len() > 2 && word.trim_end_matches('s').bytes().all(|byte| byte.is_ascii_uppercase());
    let rules: &[(&str, &str)] = match word.as_bytes() {
        _ if word.len() < 4 && !is_acronym => &[],
        [.., b'i', b's'] => &[("is", "es")],
        [.., b's' | b'u', b's'] | [.., b'x'] | [.., b'c' | b's', b'h'] => &[("", "es")],
        [.., b'i', b'e', b's'] => &[("ies", "y"), ("s", "")],
        [.., b's' | b'x' | b'h', b'e', b's'] => &[("es", ""), ("s", "")],
        [.., b's'] => &[("s", "")],
        [.., b'y'] => &[("y", "ies"), ("", "s")],
        [.., last] if last.is_ascii_alphabetic() => &[("", "s")],
        _ => &[],
    };
    rules.iter().filter_map(move |&(from, to)| Some((key.strip_suffix(from)?, to)))
}
