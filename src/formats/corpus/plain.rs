//! Plain text, linked by names.

use std::path::Path;

use crate::data::Linker;
use crate::data::limits::LINE_BYTES;
use crate::formats::account::Tally;
use crate::formats::scan::{Line, Lines, Parsed};
use crate::{Error, Result};

/// Each line is a document, whose source is the file's name and the line's number.
pub(crate) fn read_lines(lines: Lines, linker: &Linker, tally: &mut Tally) -> Result<()> {
    let (path, name) = (lines.path().display().to_string(), file_name(lines.path()));
    let parse = |line: Line| {
        require_text(line.text)?;
        let sentences = linker.link(line.text, Some(&format!("{name}:{}", line.number)));
        let text = line.text.trim();
        let is_open = text.ends_with(|c: char| c.is_alphanumeric() || c == ',');
        Ok((sentences.map_err(|error| error.to_string())?, text.starts_with(char::is_lowercase), is_open))
    };
    let (mut count, mut wrapped, mut was_open) = (0, 0, false);
    lines.parse_all(parse, |documents| {
        documents.into_iter().try_for_each(|(sentences, runs_on, is_open)| {
            count += 1;
            wrapped += u64::from(was_open && runs_on);
            was_open = is_open;
            tally.sentences(sentences)
        })
    })?;
    if wrapped * 5 > count && !tally.reading.hints.iter().any(|hint| hint.ends_with(WRAPPED)) {
        tally.reading.hints.push(format!("{path}: {WRAPPED}"));
    }
    Ok(())
}

fn require_text(line: &str) -> Parsed<()> {
    if line.contains('\0') { Err("the line holds a NUL byte; save the text as UTF-8".into()) } else { Ok(()) }
}

const WRAPPED: &str = "sentences seem to run on from line to line; pass `format` prose to join the lines";

/// The file is one document, whose source is the file's name. It is linked a paragraph at a time.
pub(crate) fn read_prose(mut lines: Lines, linker: &Linker, tally: &mut Tally) -> Result<()> {
    let (path, name) = (lines.path().to_owned(), file_name(lines.path()));
    let (mut paragraph, mut first, mut last) = (String::new(), 0, 0);
    loop {
        let line = lines.next()?;
        if line.is_none_or(|line| line.number > last + 1) {
            let sentences = linker.link(&paragraph, Some(&name)).map_err(|error| Error::input(&path, first, error))?;
            tally.sentences(sentences)?;
            paragraph.clear();
        }
        let Some(line) = line else { return Ok(()) };
        require_text(line.text).map_err(|cause| line.error(cause))?;
        if paragraph.is_empty() {
            first = line.number;
        } else if paragraph.len() + line.text.len() > LINE_BYTES {
            let cause =
                format!("the paragraph is longer than the limit of {} MiB; try `format` text", LINE_BYTES >> 20);
            return Err(Error::input(&path, first, cause));
        }
        paragraph.extend([line.text.trim(), " "]);
        last = line.number;
    }
}

/// Reads a file, or standard input for `-`, as one text of at most 16 MiB. One blank line stands for each run of them.
pub fn read_text(path: &Path) -> Result<String> {
    let mut lines = if path == Path::new("-") { Lines::new(path, std::io::stdin()) } else { Lines::open(path)? };
    let (mut text, mut last) = (String::new(), 0);
    while let Some(line) = lines.next()? {
        require_text(line.text).map_err(|cause| line.error(cause))?;
        if text.len() + line.text.len() > LINE_BYTES {
            return Err(line.error(format!("the text is longer than the limit of {} MiB", LINE_BYTES >> 20)));
        }
        text.extend([if line.number > last + 1 { "\n\n" } else { " " }, line.text.trim()]);
        last = line.number;
    }
    Ok(text.trim_start().into())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
