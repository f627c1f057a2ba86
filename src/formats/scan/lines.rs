//! A text file as numbered lines of bounded length.

use std::io::Read;
use std::mem;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memchr::{memchr2, memrchr2};
use rayon::prelude::*;

use super::files;
use crate::data::limits::LINE_BYTES;
use crate::data::printable;
use crate::{Error, Result};

/// Bytes read at a time. Smaller than the line limit, so only a block's first line can pass that.
pub(crate) const BLOCK_BYTES: usize = 1 << 18;

/// What is wrong with a piece of input, before its file and line are attached.
pub(crate) type Parsed<T> = Result<T, String>;

/// Text that came from the input, cut to `length` characters and fit to stand in a message.
pub(crate) fn clip(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into(),
    }
}

/// A value from the input, in quotes. Its own quotes are escaped, so that it is clear where it ends.
pub(crate) fn quote(text: &str) -> String {
    let start: String = text.chars().take(61).collect();
    let escaped = start.replace('\\', r"\\").replace('"', r#"\""#);
    format!("\"{}\"", clip(&escaped, 60 + escaped.len() - start.len()))
}

/// A line without its end.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub path: &'a Path,
    pub number: u64,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::input(self.path, self.number, cause)
    }
}

/// Reads lines that end in LF, CRLF or CR, and passes over blank ones.
pub(crate) struct Lines {
    path: PathBuf,
    source: Box<dyn Read + Send>,
    /// Whole lines, read up to `at`.
    block: String,
    at: usize,
    /// The start of the line after `block`.
    rest: Vec<u8>,
    number: u64,
    is_lossy: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, files::open(path)?))
    }

    pub fn new(path: &Path, source: impl Read + Send + 'static) -> Self {
        let source = Box::new(files::decode(source));
        Self { path: path.into(), source, block: String::new(), at: 0, rest: Vec::new(), number: 0, is_lossy: false }
    }

    /// Replaces what is not UTF-8, which is otherwise an error.
    pub fn lossy(self) -> Self {
        Self { is_lossy: true, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of the line last read.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The next lines, as many as are at hand, without using them up.
    pub fn peek(&mut self) -> Result<impl Iterator<Item = &str>> {
        self.fill()?;
        Ok(self.block[self.at..].split(['\n', '\r']).filter(|line| !line.trim().is_empty()))
    }

    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        while self.fill()? {
            if let Some(span) = self.advance() {
                return Ok(Some(Line { path: &self.path, number: self.number, text: &self.block[span] }));
            }
        }
        Ok(None)
    }

    /// Parses the lines in parallel, and hands the results to `take` in order while the next block is parsed.
    pub fn parse_all<T: Send>(
        mut self,
        parse: impl Fn(Line) -> Parsed<T> + Sync,
        mut take: impl FnMut(Vec<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let mut next = self.parse_block(&parse)?;
        while let Some(parsed) = next {
            let (taken, following) = rayon::join(|| take(parsed), || self.parse_block(&parse));
            next = taken.and(following)?;
        }
        Ok(())
    }

    fn parse_block<T: Send>(&mut self, parse: &(impl Fn(Line) -> Parsed<T> + Sync)) -> Result<Option<Vec<T>>> {
        if !self.fill()? {
            return Ok(None);
        }
        let spans: Vec<_> = std::iter::from_fn(|| self.advance().map(|span| (self.number, span))).collect();
        let (path, block) = (&*self.path, &self.block);
        let parsed: Vec<_> = spans
            .into_par_iter()
            .with_min_len(16)
            .map(|(number, span)| parse(Line { path, number, text: &block[span] }).map_err(|cause| (number, cause)))
            .collect();
        // Collected in order, so that the error is the first in the file whatever the threads did.
        let parsed: Result<_, _> = parsed.into_iter().collect();
        parsed.map(Some).map_err(|(number, cause)| Error::input(path, number, cause))
    }

    /// The block's next line that is not blank.
    fn advance(&mut self) -> Option<Range<usize>> {
        while self.at < self.block.len() {
            let rest = &self.block.as_bytes()[self.at..];
            let length = memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            // Files that were joined with `cat` have byte-order marks in the middle.
            let text = self.block[self.at..self.at + length].trim_start_matches('\u{feff}');
            let end = self.at + length;
            self.at = self.block.len().min(end + if rest[length..].starts_with(b"\r\n") { 2 } else { 1 });
            self.number += 1;
            if !text.trim_start().is_empty() {
                return Some(end - text.len()..end);
            }
        }
        None
    }

    /// Reads the next block if this one is used up. False at the end of the file.
    fn fill(&mut self) -> Result<bool> {
        if self.at < self.block.len() {
            return Ok(true);
        }
        let mut bytes = mem::take(&mut self.block).into_bytes();
        bytes.clear();
        bytes.append(&mut self.rest);
        let end = loop {
            let searched = bytes.len().saturating_sub(1);
            let mut source = self.source.by_ref().take(BLOCK_BYTES as u64);
            let count = source.read_to_end(&mut bytes).map_err(Error::io(&self.path))?;
            if bytes.len() > LINE_BYTES && memchr2(b'\n', b'\r', &bytes[..=LINE_BYTES]).is_none() {
                let cause = format!("the line is longer than the limit of {} MiB", LINE_BYTES >> 20);
                return Err(Error::input(&self.path, self.number + 1, cause));
            }
            if count < BLOCK_BYTES {
                break bytes.len();
            }
            // A last CR may be half of a CRLF.
            let fresh = &bytes[searched..];
            if let Some(last) = memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh)) {
                break searched + last + 1;
            }
        };
        self.rest.extend(bytes.drain(end..));
        self.at = 0;
        self.block = String::from_utf8(bytes).or_else(|error| {
            if self.is_lossy {
                return Ok(String::from_utf8_lossy(error.as_bytes()).into());
            }
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let ends =
                (0..valid.len()).filter(|&i| matches!(valid[i..], [b'\n', ..] | [b'\r'] | [b'\r', ..=9 | 11.., ..]));
            Err(Error::input(
                &self.path,
                self.number + 1 + ends.count() as u64,
                "the text is not UTF-8; save it as UTF-8",
            ))
        })?;
        Ok(end > 0)
    }
}
