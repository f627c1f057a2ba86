//! Delimited text, as programs export it and spreadsheets save it.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use csv::StringRecord;
use memchr::{memchr, memchr_iter};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::lines::{Lines, Parsed, quote};
use crate::data::limits::LINE_BYTES;
use crate::{Error, Result};

/// Rows looked at to tell the separator.
const SAMPLE_ROWS: usize = 50;

/// Columns in a row: several times what a spreadsheet can hold.
const COLUMNS: usize = 100_000;

/// A table, positioned at one of its rows. Comments and rows with nothing in them are passed over.
pub(crate) struct Table {
    parser: csv::Reader<Feed>,
    separator: u8,
    /// Whether a quote can open a cell. Names in TSV and RRF hold stray quotes, which a CSV parser would take for that.
    is_csv: bool,
    /// The row as the CSV parser gave it.
    record: StringRecord,
    /// The row's cells, cleaned, up to the last that holds something.
    row: Row,
    line: u64,
    /// The last comment above the first row that is split like a row: where CTD names its columns.
    commented_header: Vec<String>,
}

impl Table {
    /// The table at its first row, or `None` if it has no rows.
    pub fn new(mut lines: Lines) -> Result<Option<Self>> {
        let mut sample: Vec<_> = lines.peek()?.filter(|line| !line.starts_with(REMARKS)).take(SAMPLE_ROWS).collect();
        if sample.is_empty() {
            sample = lines.peek()?.filter(|line| !line.starts_with("# ")).take(SAMPLE_ROWS).collect();
        }
        let (declared, is_rrf) = (declared_separator(&sample), sample.first().is_some_and(|row| is_rrf(row)));
        let separator = declared.unwrap_or_else(|| if is_rrf { b'|' } else { likely_separator(&sample) });
        let comments = lines.peek()?.skip(declared.iter().len()).take_while(|line| is_comment(line, separator));
        let commented_header = comments.filter(|line| line.as_bytes().contains(&separator)).last().map(|line| {
            split(line.trim_start_matches('#'), separator).take(COLUMNS).map(|name| clean(name).into()).collect()
        });
        if declared.is_some() {
            while lines.next()?.is_some_and(|line| is_comment(line.text, separator)) {}
        }
        let feed = Feed { lines, pending: VecDeque::new(), row_bytes: 0 };
        let parser = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(feed);
        let commented_header = commented_header.unwrap_or_default();
        let (is_csv, record) = (separator != b'\t' && !is_rrf, StringRecord::new());
        let mut table = Self { parser, separator, is_csv, record, row: Row::default(), line: 0, commented_header };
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
            if is_comment(line.text, self.separator) {
                continue;
            }
            if self.is_csv && memchr(b'"', bytes).is_some() {
                feed.row_bytes = bytes.len();
                feed.pending.extend(bytes);
                feed.pending.push_back(b'\n');
                self.parser.read_record(&mut self.record).map_err(|error| self.error(error))?;
                self.row.fill(self.record.iter());
            } else {
                self.row.fill_from_line(line.text, self.separator);
            }
            if self.width() > COLUMNS {
                return Err(self.error(format!("the row has more columns than the limit of {COLUMNS}")));
            }
            while self.row.cells.pop_if(|cell| cell.start == cell.end).is_some() {}
            if self.width() > 0 {
                return Ok(true);
            }
        }
    }

    /// The row's cells, up to the last that holds something.
    pub fn width(&self) -> usize {
        self.row.cells.len()
    }

    /// A cell without the spaces or quotes around it; empty past the row's end.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.row.cells.get(column).map_or("", |span| &self.row.text[span.clone()])
    }

    /// A cell that must hold a value, which messages call `what`.
    #[inline(always)]
    pub fn value(&self, column: usize, what: &str) -> Parsed<&str> {
        let (cell, is_long) = (self.cell(column), self.parser.get_ref().lines.number() > self.line);
        if cell.is_empty() || is_long && cell.contains('\n') { Err(self.no_value(column, what)) } else { Ok(cell) }
    }

    #[cold]
    fn no_value(&self, column: usize, what: &str) -> String {
        match self.cell(column) {
            "" => format!("the {what} (column {}) is empty", column + 1),
            _ => format!("the {what} runs over several lines; is a quote not closed?"),
        }
    }

    /// Says that the row has other columns than `expected`.
    pub fn misfit(&self, expected: &str) -> String {
        match self.width() {
            1 => format!("expected {expected}; found only {}, which may be a title or a note", quote(self.cell(0))),
            width => format!("expected {expected}; found {width} columns"),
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

#[derive(Default)]
struct Row {
    text: String,
    cells: Vec<Range<usize>>,
}

impl Row {
    fn fill<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        self.text.clear();
        self.cells.clear();
        cells.take(COLUMNS + 1).for_each(|cell| self.push(cell));
    }

    /// As `fill`, but the line is copied whole, and most cells need nothing more.
    fn fill_from_line(&mut self, line: &str, separator: u8) {
        line.clone_into(&mut self.text);
        self.cells.clear();
        let (mut start, is_ascii) = (0, line.is_ascii());
        for end in memchr_iter(separator, line.as_bytes()).chain([line.len()]) {
            if is_ascii && is_bare(&line.as_bytes()[start..end]) {
                self.cells.push(start..end);
            } else {
                self.push(&line[start..end]);
            }
            start = end + 1;
            if self.cells.len() > COLUMNS {
                break;
            }
        }
    }

    fn push(&mut self, cell: &str) {
        let start = self.text.len();
        self.text.push_str(&clean(cell));
        self.cells.push(start..self.text.len());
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

/// What a comment starts with. Gene Ontology's files use the second.
const REMARKS: [char; 2] = ['#', '!'];

/// A row whose first id merely starts with such a mark is not a comment.
#[inline]
fn is_comment(line: &str, separator: u8) -> bool {
    let separator = char::from(separator);
    let is_row = || separator != ' ' && line.trim_end_matches(separator).contains(separator);
    line.starts_with(REMARKS) && (line.starts_with("# ") || line.starts_with("##") || !is_row())
}

/// Whether the row is in UMLS's Rich Release Format, in which a bar ends each of many cells.
fn is_rrf(row: &str) -> bool {
    row.trim_end().ends_with('|') && row.matches('|').count() > 8 && !row.contains('\t')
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
    // Spaces also stand within names, so they part only rows of ids and numbers, such as STRING's.
    let spaces = |row: &str| row.trim().matches(' ').count();
    let is_spaced = matches!(sample, [first, rest @ ..] if spaces(first) >= 2 && !rest.is_empty()
        && rest.iter().all(|row| row.contains(char::is_numeric))
        && rest.iter().filter(|row| spaces(row) == spaces(first)).count() * 2 > rest.len());
    let best = b"\t,;|".iter().copied().rev().max_by_key(agreement).filter(|best| agreement(best).is_some());
    best.unwrap_or(if is_spaced { b' ' } else { b'\t' })
}

/// Whether a cell has neither a space nor a quote at either end.
#[inline]
fn is_bare(cell: &[u8]) -> bool {
    [cell.first(), cell.last()].iter().all(|byte| byte.is_some_and(|&byte| byte > b'"'))
}

/// Trims a cell, unquotes it if quotes wrap all of it, and composes its accents.
#[inline]
pub(crate) fn clean(cell: &str) -> Cow<'_, str> {
    if is_bare(cell.as_bytes()) && cell.is_ascii() {
        return cell.into();
    }
    let cell = cell.trim();
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if !inner.contains('"') => composed(inner.trim()),
        Some(inner) if !inner.replace("\"\"", "").contains('"') => composed(inner.trim()).replace("\"\"", "\"").into(),
        _ => composed(cell),
    }
}

/// As `str::split`, for an ASCII separator, and quicker over long cells.
pub(crate) fn split(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr_iter(separator, line.as_bytes()).chain([line.len()]);
    ends.map(move |end| &line[std::mem::replace(&mut start, end + 1)..end])
}

/// The cells of a line that has exactly `N` of them between tabs. Empty ones may follow.
pub(crate) fn tab_cells<const N: usize>(line: &str) -> Parsed<[&str; N]> {
    let mut cells = split(line, b'\t');
    let first = [(); N].map(|()| cells.next());
    if first[N - 1].is_none() || cells.any(|cell| !cell.trim().is_empty()) {
        return Err(format!("expected {N} columns parted by tabs, found {}", line.split('\t').count()));
    }
    Ok(first.map(Option::unwrap_or_default))
}

/// `text` with its accents composed (NFC), so that ids that look the same are the same.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}
