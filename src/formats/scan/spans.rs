//! Offsets as files count them, turned into byte ranges.

use std::ops::Range;

use memchr::memmem;

use super::lines::Parsed;
use crate::data::limits::MENTIONS;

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
            Err(format!("the span [{start}, {end}] passes the end of the text, which has {} code points", self.count))
        } else if self.starts.is_empty() {
            Ok(start..end)
        } else {
            Ok(self.starts[start]..self.starts[end])
        }
    }
}

/// The places of `name` in `text` that pass `fits`. Stops once there are more than a document may have.
pub(crate) fn occurrences(text: &str, name: &str, fits: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
    let spans = memmem::find_iter(text.as_bytes(), name).map(|start| start..start + name.len());
    spans.filter(fits).take(MENTIONS + 1).collect()
}
