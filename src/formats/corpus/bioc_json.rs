//! BioC JSON: a collection, PubTator 3's answer, a list of these, or a document on each line.
//! One document is in memory at a time.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, BufReader, Read};
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::document::{Annotation, Passage};
use super::infons::{BestIds, Citation, Infon};
use crate::data::limits::LINE_BYTES;
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::clip;
use crate::{Error, Result};

/// A passage, or a sentence within one.
#[derive(Deserialize)]
struct Part {
    offset: usize,
    text: Option<String>,
    infons: Option<Infons>,
    annotations: Option<Vec<Mark>>,
    sentences: Option<Vec<Part>>,
}

#[derive(Deserialize)]
struct Mark {
    text: Option<String>,
    infons: Option<Infons>,
    locations: Option<Vec<Location>>,
}

#[derive(Deserialize)]
struct Location {
    offset: usize,
    length: usize,
}

type Infons = BTreeMap<String, Value>;

/// A string, or a number as its digits. Anything else is empty.
fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.trim().into(),
        Value::Number(number) => number.to_string().into(),
        _ => "".into(),
    }
}

fn known(infons: &Option<Infons>) -> impl Iterator<Item = (Infon, Cow<'_, str>)> {
    infons.iter().flatten().filter_map(|(key, value)| Some((Infon::of_key(key)?, text(value))))
}

/// How far the parser has read.
#[derive(Default)]
struct Position {
    newlines: Cell<u64>,
    /// Since the end of the last document.
    bytes: Cell<usize>,
}

/// Keeps the position of a parser, which reads a byte at a time, and ends a document that is too long.
struct Counted<'a, R>(BufReader<R>, &'a Position);

impl<R: Read> Read for Counted<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, Position { newlines, bytes }) = (self.0.read(buffer)?, self.1);
        newlines.update(|newlines| newlines + buffer[..count].iter().filter(|&&byte| byte == b'\n').count() as u64);
        if bytes.replace(bytes.get() + count) > LINE_BYTES {
            return Err(io::Error::other(format!("a document is longer than the limit of {} MiB", LINE_BYTES >> 20)));
        }
        Ok(count)
    }
}

pub(super) fn read(path: &Path, source: impl Read, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
    let position = &Position::default();
    let mut parser =
        serde_json::Deserializer::from_reader(Counted(BufReader::with_capacity(1 << 16, source), position));
    let mut reader = Reader { path, position, flaws, tally, source: String::new(), failure: None };
    // The end is an error for as long as another value follows.
    while let Err(error) = parser.end() {
        if let Err(error) = if error.is_io() { Err(error) } else { reader.deserialize(&mut parser) } {
            let cause = || Error::input(path, position.newlines.get() + 1, clip(&error.to_string(), 200));
            return Err(reader.failure.unwrap_or_else(cause));
        }
    }
    Ok(())
}

/// Finds the documents in a value.
struct Reader<'a, 'b> {
    path: &'a Path,
    position: &'a Position,
    flaws: &'a mut Flaws,
    tally: &'a mut Tally<'b>,
    /// Where the collection comes from.
    source: String,
    /// An error that is not the parser's.
    failure: Option<Error>,
}

impl Reader<'_, '_> {
    /// `line` is where the document starts.
    fn add(&mut self, parts: Vec<Part>, citation: &mut Citation, line: u64) -> Result<()> {
        for Part { offset, text, infons, annotations, sentences } in parts {
            for (infon, value) in known(&infons) {
                match infon {
                    Infon::Pmid => citation.pmid = value.into(),
                    Infon::Pmc => citation.pmc = value.into(),
                    _ => {}
                }
            }
            // Where a passage has both its text and its sentences, the annotations show which is meant.
            let sentences = sentences.unwrap_or_default();
            let is_split = sentences.iter().any(|sentence| sentence.annotations.iter().flatten().next().is_some());
            let mut passage = text.filter(|text| !text.is_empty() && !is_split).map(Passage::new);
            for mark in annotations.unwrap_or_default() {
                self.mark(passage.as_mut(), offset, &mark, line);
            }
            match passage {
                Some(passage) => passage.finish(&citation.id(&self.source), self.path, self.flaws, self.tally)?,
                None => self.add(sentences, citation, line)?,
            }
        }
        Ok(())
    }

    fn mark(&mut self, passage: Option<&mut Passage>, offset: usize, mark: &Mark, line: u64) {
        let (mut kind, mut best) = (Cow::default(), BestIds::default());
        for (infon, value) in known(&mark.infons) {
            match infon {
                Infon::Kind => kind = value,
                Infon::Ids(rank) => best.offer(rank, &value),
                _ => {}
            }
        }
        // A mention in several pieces runs from the first to the last.
        let pieces = mark.locations.as_deref().unwrap_or_default();
        let spans = pieces.iter().map(|piece| [piece.offset, piece.offset.saturating_add(piece.length)]);
        let span = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let text = mark.text.as_deref().map(str::trim).filter(|text| !text.is_empty() && pieces.len() == 1);
        let annotation = span.map(|span| Annotation { span, text, kind: &kind, ids: &best.ids, line });
        Passage::mark_from(passage, offset, annotation, line, self.tally);
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a BioC collection or document")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let line = self.position.newlines.get() + 1;
        let (mut citation, mut passages) = (Citation::default(), None);
        while let Some(field) = fields.next_key::<String>()? {
            match &*field {
                "documents" | "PubTator3" => {
                    fields.next_value_seed(&mut *self)?;
                    passages.get_or_insert_default();
                }
                "passages" => passages = Some(fields.next_value()?),
                "source" => self.source = text(&fields.next_value()?).into(),
                "id" => citation.id = text(&fields.next_value()?).into(),
                "pmid" => citation.pmid = text(&fields.next_value()?).into(),
                "pmcid" => citation.pmc = text(&fields.next_value()?).into(),
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        self.position.bytes.set(0);
        self.add(passages.ok_or_else(|| de::Error::missing_field("passages"))?, &mut citation, line).map_err(|error| {
            self.failure = Some(error);
            de::Error::custom("the document was not taken")
        })
    }
}
