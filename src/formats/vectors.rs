//! Word vectors: word2vec's text and binary forms, and GloVe's, which is the text form without its header.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use super::scan::{Line, Lines, Parsed, files, quote};
use crate::data::WordVectors;
use crate::data::limits::LINE_BYTES;
use crate::{Error, Result};

/// Only these part a row's fields: GloVe has words that hold a no-break space.
const GAPS: [char; 2] = [' ', '\t'];

/// Reads word vectors in word2vec's text or binary form, or in GloVe's.
pub fn read_word_vectors(path: &Path) -> Result<WordVectors> {
    let (start, source) = files::peek(files::open(path)?, 4096).map_err(Error::io(path))?;
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_binary = files::extension(path) == "bin" || start.iter().any(|&byte| byte < b'\t');
    let (vectors, count) = match str::from_utf8(first_line).ok().and_then(header) {
        Some((count, width)) if is_binary => {
            (binary(path, BufReader::with_capacity(1 << 16, source), width)?, Some(count))
        }
        // word2vec cuts long words short, at times in the middle of a character.
        _ => text(Lines::new(path, source).lossy())?,
    };
    match (vectors.words.len(), count) {
        (0, _) => Err(Error::input(path, 1, "the file holds no word vectors")),
        (found, Some(count)) if found != count => {
            Err(Error::input(path, 1, format!("the header promises {count} words, but the file has {found}")))
        }
        _ => Ok(vectors),
    }
}

/// The number of words, and of values in a vector.
fn header(line: &str) -> Option<(usize, usize)> {
    let (count, width) = line.trim().split_once(GAPS)?;
    Some((count.parse().ok()?, width.trim().parse().ok().filter(|width| (1..=LINE_BYTES / 4).contains(width))?))
}

fn text(mut lines: Lines) -> Result<(WordVectors, Option<usize>)> {
    let first = lines.peek()?.next().unwrap_or_default();
    let (count, width) = header(first).unzip();
    let width = width.unwrap_or_else(|| first.split(GAPS).filter(|field| !field.is_empty()).skip(1).count().max(1));
    if count.is_some() {
        lines.next()?;
    }
    let mut vectors = WordVectors { width, ..WordVectors::default() };
    lines.parse_all(
        |line| row(line, width),
        |rows| {
            for (word, values) in rows {
                vectors.words.push(word);
                vectors.values.extend(values);
            }
            Ok(())
        },
    )?;
    Ok((vectors, count))
}

/// Read from the right, since a few of GloVe's words hold spaces.
fn row(line: Line, width: usize) -> Parsed<(String, Vec<f32>)> {
    let mut rest = line.text.trim_end_matches(GAPS);
    let mut values = Vec::with_capacity(width.min(rest.len()));
    while let Some(gap) = rest.bytes().rposition(|byte| matches!(byte, b' ' | b'\t')) {
        match rest[gap + 1..].parse::<f32>() {
            Ok(value) if value.is_finite() => values.push(value),
            _ if values.len() >= width => break,
            _ => return Err(format!("expected a finite number, found {}", quote(&rest[gap + 1..]))),
        }
        rest = rest[..gap].trim_end_matches(GAPS);
    }
    if values.len() != width {
        return Err(format!("expected a word and {width} numbers, found {} numbers", values.len()));
    }
    values.reverse();
    Ok((rest.trim_start_matches(GAPS).into(), values))
}

fn binary(path: &Path, mut source: impl BufRead, width: usize) -> Result<WordVectors> {
    let mut vectors = WordVectors { width, ..WordVectors::default() };
    let (mut word, mut bytes) = (Vec::new(), vec![0; 4 * width]);
    source.skip_until(b'\n').map_err(Error::io(path))?;
    loop {
        // The header is line 1, and each vector counts as a line.
        let error = |cause| Error::input(path, vectors.words.len() as u64 + 2, cause);
        word.clear();
        source.by_ref().take(LINE_BYTES as u64).read_until(b' ', &mut word).map_err(Error::io(path))?;
        if word.last() != Some(&b' ') {
            return if word.trim_ascii().is_empty() {
                Ok(vectors)
            } else {
                Err(error("a word has no vector after it"))
            };
        }
        source.read_exact(&mut bytes).map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => error("the file ends inside a vector"),
            _ => Error::io(path)(cause),
        })?;
        let values = bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value));
        if !values.clone().fold(true, |finite, value| finite & value.is_finite()) {
            return Err(error("the vector holds a value that is not a finite number"));
        }
        vectors.values.extend(values);
        vectors.words.push(String::from_utf8_lossy(word.trim_ascii()).into());
    }
}
