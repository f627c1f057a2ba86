//! Offsets as files count them, turned into byte ranges.

use std::ops::Range;
use std::path::Path;

use memchr::memmem;

use super::lines::Parsed;
use crate::data::limits::MENTIONS;
use crate::data::on_word_boundaries;
use crate::{Error, Result};

/// Where each code point of a text starts.
pub(crate) struct CodePoints {
    /// Ends with the text's length; empty for ASCII, where bytes and code points are the same.
    starts: Vec<usize>,
    count: usize,
}

impl CodePoints {
    pub fn new(text: &str) -> Self {
        if text.is_ascii() {
            return Self { starts: Vec::new(), count: text.len() };
        }
        let mut starts = Vec::with_capacity(text.len() + 1);
        starts.extend(text.char_indices().map(|(start, _)| start).chain([text.len()]));
        Self { count: starts.len() - 1, starts }
    }

    /// The bytes of the code points `start..end`.
    pub fn bytes(&self, [start, end]: [usize; 2]) -> Parsed<Range<usize>> {
        if start >= end {
            Err(format!("the span [{start}, {end}] is empty; a span is the start and the place after the end"))
        } else if end > self.count {
            let advice = if self.starts.last() >= Some(&end) { "; spans must not count bytes" } else { "" };
            Err(format!(
                "the span [{start}, {end}] passes the end of the text, which has {} code points{advice}",
                self.count
            ))
        } else if self.starts.is_empty() {
            Ok(start..end)
        } else {
            Ok(self.starts[start]..self.starts[end])
        }
    }
}

/// What a sentence's offsets seem to count, as told by the reading in which they mark whole words.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Unit {
    /// The readings agree, or none is better than the others.
    #[default]
    Unknown,
    CodePoints,
    /// Another unit, by its name.
    Other(&'static str),
}

impl CodePoints {
    /// The unit of `spans`, which are offsets into `text`.
    pub fn unit(&self, text: &str, spans: impl Iterator<Item = [usize; 2]> + Clone) -> Unit {
        if self.starts.is_empty() {
            return Unit::Unknown;
        }
        let is_words = |span: Range<usize>| {
            text.get(span.clone()).is_some_and(|words| words.trim() == words) && on_word_boundaries(text, &span)
        };
        let in_points = spans.clone().all(|span| self.bytes(span).is_ok_and(is_words));
        let in_utf16 = || {
            let units = text.char_indices().flat_map(|(at, c)| [at, usize::MAX].into_iter().take(c.len_utf16()));
            let starts: Vec<_> = units.chain([text.len()]).collect();
            let at = |unit: usize| starts.get(unit).copied().unwrap_or(usize::MAX);
            spans.clone().all(|[start, end]| is_words(at(start)..at(end)))
        };
        match (in_points, spans.clone().all(|[start, end]| is_words(start..end))) {
            (true, true) => Unit::Unknown,
            (true, false) => Unit::CodePoints,
            (false, true) => Unit::Other("bytes"),
            (false, false) if in_utf16() => Unit::Other("UTF-16 units"),
            (false, false) => Unit::Unknown,
        }
    }
}

/// Watches for a file whose offsets do not count code points. One sentence can seem so by chance, so all have a say.
#[derive(Default)]
pub(crate) struct Units {
    /// How many more sentences fit another unit than fit code points.
    lead: i64,
    first: Option<(&'static str, u64)>,
}

impl Units {
    /// A lead that needs no more of the file.
    pub const DECISIVE: i64 = 100;

    pub fn see(&mut self, unit: Unit, line: u64) {
        match unit {
            Unit::Unknown => {}
            Unit::CodePoints => self.lead -= 1,
            Unit::Other(name) => {
                self.lead += 1;
                self.first.get_or_insert((name, line));
            }
        }
    }

    /// Fails if the sentences that fit another unit lead by more than `margin`.
    pub fn check(&self, path: &Path, margin: i64) -> Result<()> {
        let Some((name, line)) = self.first.filter(|_| self.lead > margin) else { return Ok(()) };
        let cause = format!("the spans mark whole words only if they count {name}; they must count code points");
        Err(Error::input(path, line, cause))
    }
}

/// Whether two spans share some text.
pub(crate) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// The places of `name` in `text` that pass `fits`. Stops once there are more than a document may have.
pub(crate) fn occurrences(text: &str, name: &str, fits: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
    let spans = memmem::find_iter(text.as_bytes(), name).map(|start| start..start + name.len());
    spans.filter(fits).take(MENTIONS + 1).collect()
}
