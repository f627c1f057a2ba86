//! Plain text, linked by names.

use std::path::Path;

use crate::data::limits::LINE_BYTES;
use crate::data::{Document, Linker, is_unspaced};
use crate::formats::account::Tally;
use crate::formats::scan::{Line, Lines, Parsed};
use crate::{Error, Result};

/// The bytes of a long document that are linked at a time, unless one paragraph has more.
const PART_BYTES: usize = 16 << 10;

/// Each line is a document, whose source is the file's `name` and the line's number.
pub(crate) fn read_lines(lines: Lines, name: &str, linker: &Linker, tally: &mut Tally) -> Result<()> {
    let parse = |line: Line| {
        require_text(line.text)?;
        linker.link(line.text, Some(&format!("{name}:{}", line.number))).map_err(|error| error.to_string())
    };
    lines.parse_all(parse, |documents| documents.into_iter().try_for_each(|sentences| tally.linked(sentences)))
}

pub(super) fn require_text(line: &str) -> Parsed<()> {
    if line.contains('\0') { Err("the line holds a NUL byte; save the text as UTF-8".into()) } else { Ok(()) }
}

/// Whether the sentences of `text` run on from line to line: many lines are nearly full and stop in mid-sentence.
pub(crate) fn is_wrapped(text: &str) -> bool {
    let lines = Vec::from_iter(text.split('\n').flat_map(|line| line.trim().split('\r')));
    let mut lengths = Vec::from_iter(lines.iter().map(|line| line.chars().count()).filter(|&length| length > 0));
    lengths.sort_unstable();
    let usual = lengths.get(lengths.len() * 9 / 10).copied().unwrap_or(0);
    let stops = |line: &str| line.trim_end_matches(['"', '”', ')', ']']).ends_with(['.', '!', '?', '。']);
    let runs_on = |two: &&[&str]| {
        !stops(two[0]) && 2 * two[0].chars().count() > usual && two[1].starts_with(|sign: char| !sign.is_uppercase())
    };
    let count = lines.windows(2).filter(runs_on).count();
    // In a list of titles or of lower-cased sentences, too, no line stops. But there none has a stop at all.
    let has_stops = lines.iter().any(|line| stops(line) || line.contains(". "));
    5 * count > lengths.len() && usual <= 250 && has_stops
}

/// Readies `text` for the next line of its paragraph. A word that the line's end cut is joined again, and keeps a
/// printed hyphen, since that may belong to it.
pub(super) fn end_line(text: &mut String) {
    text.truncate(text.trim_end().len());
    let mut last = text.chars().rev();
    match [last.next(), last.next()] {
        [Some('\u{ad}'), _] => drop(text.pop()),
        [Some('-' | '\u{2010}'), Some(before)] if !before.is_whitespace() && before != '-' => {}
        [Some(sign), _] if !is_unspaced(sign) || ('가'..='힣').contains(&sign) => text.push(' '),
        _ => {}
    }
}

/// A document that arrives a paragraph at a time.
pub(super) struct Paragraphs<'a> {
    path: &'a Path,
    document: Document<'a>,
    /// The paragraphs that are not yet linked, and the line of the first.
    part: String,
    line: u64,
}

impl<'a> Paragraphs<'a> {
    pub fn new(path: &'a Path, name: &'a str, linker: &'a Linker) -> Self {
        Self { path, document: Document::new(linker, Some(name)), part: String::new(), line: 1 }
    }

    /// Takes the `paragraph` that starts at `line`, and leaves it empty.
    pub fn take(&mut self, paragraph: &mut String, line: u64, tally: &mut Tally) -> Result<()> {
        if self.part.len() + paragraph.len() > PART_BYTES {
            self.flush(tally)?;
            self.line = line;
        }
        self.part.extend([&std::mem::take(paragraph), "\n\n"]);
        Ok(())
    }

    pub fn flush(&mut self, tally: &mut Tally) -> Result<()> {
        let sentences = self.document.link(&std::mem::take(&mut self.part));
        tally.linked(sentences.map_err(|error| Error::input(self.path, self.line, error))?)
    }
}

/// The file is one document, whose source is its `name`.
pub(crate) fn read_prose(mut lines: Lines, name: &str, linker: &Linker, tally: &mut Tally) -> Result<()> {
    let path = lines.path().to_owned();
    let (mut all, mut paragraph, mut first, mut last) = (Paragraphs::new(&path, name, linker), String::new(), 1, 0);
    while let Some(line) = lines.next()? {
        require_text(line.text).map_err(|cause| line.error(cause))?;
        if line.number > last + 1 {
            all.take(&mut paragraph, std::mem::replace(&mut first, line.number), tally)?;
        } else if paragraph.len() + line.text.len() > LINE_BYTES {
            let cause =
                format!("the paragraph is longer than the limit of {} MiB; try `format` text", LINE_BYTES >> 20);
            return Err(Error::input(&path, first, cause));
        }
        end_line(&mut paragraph);
        paragraph.push_str(line.text.trim());
        last = line.number;
    }
    all.take(&mut paragraph, first, tally)?;
    all.flush(tally)
}

/// All of `lines` as they are, with the blank ones, if they come to at most 16 MiB.
pub(super) fn whole(mut lines: Lines) -> Result<String> {
    let (mut text, mut last) = (String::new(), 1);
    while let Some(line) = lines.next()? {
        require_text(line.text).map_err(|cause| line.error(cause))?;
        let ends = (line.number - std::mem::replace(&mut last, line.number)) as usize;
        if text.len() + ends + line.text.len() > LINE_BYTES {
            return Err(line.error(format!("the text is longer than the limit of {} MiB", LINE_BYTES >> 20)));
        }
        text.extend(std::iter::repeat_n("\n", ends).chain([line.text]));
    }
    Ok(text)
}

/// Reads a file, or standard input for `-`, as one text of at most 16 MiB, with its wrapped lines joined and a blank
/// line between its paragraphs. Of a file whose name shows it to be Markdown, only the prose is read.
pub fn read_text(path: &Path) -> Result<String> {
    let text = whole(if path == Path::new("-") { Lines::new(path, std::io::stdin()) } else { Lines::open(path)? })?;
    let paragraphs = match crate::formats::Format::of_extension(path) {
        Some(crate::formats::Format::Markdown) => super::markdown::paragraphs(&text).map(|(_, text)| text).collect(),
        _ => Vec::from_iter(text.split("\n\n").map(|paragraph| {
            paragraph.lines().fold(String::new(), |mut joined, line| {
                end_line(&mut joined);
                joined + line.trim()
            })
        })),
    };
    Ok(Vec::from_iter(paragraphs.into_iter().filter(|text: &String| !text.is_empty())).join("\n\n"))
}
