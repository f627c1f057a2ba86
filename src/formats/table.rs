//! Delimited text, as programs export it and spreadsheets save it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;

use csv::StringRecord;
use memchr::{memchr, memchr_iter};

use super::lines::{Lines, Parsed};
use crate::data::limits::LINE_BYTES;
use crate::{Error, Result};

/// Rows looked at to tell the separator.
const SAMPLE_ROWS: usize = 50;

/// A table, positioned at one of its rows. Comments and rows with nothing in them are passed over.
pub(super) struct Table {
    parser: csv::Reader<Feed>,
    separator: u8,
    row: StringRecord,
    line: u64,
    /// The last comment above the first row that is split like a row: where CTD names its columns.
    commented_header: Vec<String>,
}

impl Table {
    /// The table at its first row, or `None` if it has no rows.
    pub fn new(mut lines: Lines) -> Result<Option<Self>> {
        let sample: Vec<_> = lines.peek()?.filter(|line| !is_comment(line)).take(SAMPLE_ROWS).collect();
        let declared = declared_separator(&sample);
        let separator = declared.unwrap_or_else(|| likely_separator(&sample));
        let comments = lines.peek()?.take_while(|line| is_comment(line));
        let commented_header = comments.filter(|line| line.as_bytes().contains(&separator)).last().map(|line| {
            line.trim_start_matches('#').split(char::from(separator)).map(|name| clean(name).into()).collect()
        });
        if declared.is_some() {
            while lines.next()?.is_some_and(|line| is_comment(line.text)) {}
        }
        let feed = Feed { lines, pending: VecDeque::new(), row_bytes: 0 };
        let parser = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(feed);
        let commented_header = commented_header.unwrap_or_default();
        let mut table = Self { parser, separator, row: StringRecord::new(), line: 0, commented_header };
        Ok(table.advance()?.then_some(table))
    }

    /// Moves to the next row. False at the end.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let feed = self.parser.get_mut();
            let Some(line) = feed.lines.next()? else { return Ok(false) };
            self.line = line.number;
            let bytes = line.text.as_bytes();
            if memchr(0, bytes).is_some() {
                return Err(line.error("the line holds a NUL byte; save the table as TSV or CSV in UTF-8"));
            }
            if is_comment(line.text) {
                continue;
            }
            // Tab-separated names hold stray quotes, which a CSV parser would take for the start of a cell.
            if self.separator != b'\t' && memchr(b'"', bytes).is_some() {
                feed.pending.extend(bytes.iter().chain(b"\n"));
                feed.row_bytes = bytes.len();
                self.parser.read_record(&mut self.row).map_err(|error| self.error(error))?;
            } else {
                self.row.clear();
                let mut start = 0;
                for end in memchr_iter(self.separator, bytes).chain([bytes.len()]) {
                    self.row.push_field(&line.text[start..end]);
                    start = end + 1;
                }
            }
            if self.width() > 0 {
                return Ok(true);
            }
        }
    }

    /// The row's cells, up to the last that holds something.
    pub fn width(&self) -> usize {
        (0..self.row.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the spaces or quotes around it; empty past the row's end.
    pub fn cell(&self, column: usize) -> Cow<'_, str> {
        clean(self.row.get(column).unwrap_or(""))
    }

    /// A cell that must hold a value, which messages call `what`.
    pub fn value(&self, column: usize, what: &str) -> Parsed<Cow<'_, str>> {
        match self.cell(column) {
            cell if cell.is_empty() => Err(format!("the {what} (column {}) is empty", column + 1)),
            cell if self.separator != b'\t' && cell.contains('\n') => {
                Err(format!("the {what} runs over several lines; is a quote not closed?"))
            }
            cell => Ok(cell),
        }
    }

    /// The row read as a header.
    pub fn names(&self) -> Vec<String> {
        (0..self.width()).map(|column| self.cell(column).trim_start_matches('#').into()).collect()
    }

    pub fn commented_header(&self) -> &[String] {
        &self.commented_header
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn path(&self) -> &Path {
        self.parser.get_ref().lines.path()
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::input(self.path(), self.line, cause)
    }
}

/// Gives the CSV parser one row, and further lines only while a quoted cell is open, so line numbers stay exact.
struct Feed {
    lines: Lines,
    pending: VecDeque<u8>,
    row_bytes: usize,
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.pending.is_empty() {
            let line = self.lines.next().map_err(io::Error::other)?.filter(|_| self.row_bytes <= LINE_BYTES);
            let line = line.ok_or_else(|| io::Error::other("a quote opens here and is not closed"))?;
            self.row_bytes += line.text.len() + 1;
            self.pending.extend(line.text.as_bytes().iter().chain(b"\n"));
        }
        self.pending.read(buffer)
    }
}

/// A row whose first id merely starts with `#` is not a comment.
fn is_comment(line: &str) -> bool {
    line.strip_prefix('#').is_some_and(|rest| rest.starts_with([' ', '#']) || !rest.contains(['\t', ',', ';', '|']))
}

/// The separator that the first line fixes: Excel's `sep=;`, or OpenKE's count of rows, which spaces follow.
fn declared_separator(sample: &[&str]) -> Option<u8> {
    match sample {
        [first, ..] if first.len() == 5 && first.starts_with("sep=") => first.bytes().last(),
        [count, row, ..] if count.trim().parse::<u64>().is_ok() => {
            row.bytes().all(|byte| byte.is_ascii_digit() || byte == b' ').then_some(b' ')
        }
        _ => None,
    }
}

/// The separator that splits most rows into the same number of cells. Earlier candidates win ties.
fn likely_separator(sample: &[&str]) -> u8 {
    let agreement = |&separator: &u8| {
        let outside_quotes = |row: &&str| -> usize {
            let parts = row.split('"').step_by(if separator == b'\t' { 1 } else { 2 });
            parts.map(|part| memchr_iter(separator, part.as_bytes()).count()).sum()
        };
        let counts: Vec<_> = sample.iter().map(outside_quotes).filter(|&count| count > 0).collect();
        // Tabs hardly occur by chance, so their number need not agree.
        let alike = |count: &usize| counts.iter().filter(|&other| other == count || separator == b'\t').count();
        counts.iter().map(alike).max()
    };
    b"\t,;|".iter().copied().rev().max_by_key(agreement).unwrap_or(b'\t')
}

/// Trims a cell, and unquotes it if quotes wrap all of it.
pub(super) fn clean(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains('"') => inner.trim().into(),
        Some(inner) if !inner.replace("\"\"", "").contains('"') => inner.trim().replace("\"\"", "\"").into(),
        _ => cell.into(),
    }
}

/// The cells of a line that has exactly `N` of them between tabs. Empty ones may follow.
pub(super) fn tab_cells<const N: usize>(line: &str) -> Parsed<[&str; N]> {
    let mut cells = line.split('\t');
    let first = [(); N].map(|()| cells.next());
    if first[N - 1].is_none() || cells.any(|cell| !cell.trim().is_empty()) {
        return Err(format!("expected {N} columns parted by tabs, found {}", line.split('\t').count()));
    }
    Ok(first.map(Option::unwrap_or_default))
}
