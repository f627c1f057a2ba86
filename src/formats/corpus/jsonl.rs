//! ugre's own corpus format: a JSON object on each line, with `text`, `mentions` and perhaps `source`.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};

use crate::data::{Mention, Sentence, check_mention_count};
use crate::formats::account::Tally;
use crate::formats::scan::{CodePoints, Line, Lines, Parsed, Unit, Units, clip, composed};

#[derive(Deserialize)]
#[serde(expecting = "an object with text and mentions")]
struct Record {
    text: String,
    mentions: Vec<Mark>,
    source: Option<Id>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with id and span")]
struct Mark {
    id: Id,
    span: [usize; 2],
    #[serde(rename = "type")]
    kind: Option<String>,
}

pub(crate) fn read(lines: Lines, tally: &mut Tally) -> crate::Result<()> {
    let (path, mut units) = (lines.path().to_owned(), Units::default());
    lines.parse_all(parse, |rows| {
        rows.iter().for_each(|&(_, unit, line)| units.see(unit, line));
        units.check(&path, Units::DECISIVE)?;
        tally.sentences(rows.into_iter().map(|(sentence, ..)| sentence))
    })?;
    units.check(&path, 0)
}

/// A sentence, the unit that its spans seem to count, and its line.
fn parse(line: Line) -> Parsed<(Sentence, Unit, u64)> {
    let Record { text, mentions, source } = from_line(line)?;
    check_mention_count(mentions.len())?;
    let points = CodePoints::new(&text);
    let unit = points.unit(&text, mentions.iter().map(|mark| mark.span));
    let mentions = mentions
        .into_iter()
        .map(|Mark { id, span, kind }| Ok(Mention { id: id.entity()?, span: points.bytes(span)?, kind }));
    let mentions = mentions.collect::<Parsed<_>>()?;
    Ok((Sentence { mentions, text, source: source.map(|id| id.0) }, unit, line.number))
}

/// Parses a line of JSON. Its errors give the column, since the parser's own line number is always 1.
pub(crate) fn from_line<'a, T: Deserialize<'a>>(line: Line<'a>) -> Parsed<T> {
    if !line.text.trim_start().starts_with('{') {
        return Err("expected JSON Lines: one whole JSON object on each line".into());
    }
    serde_json::from_str(line.text).map_err(|error| {
        let message = error.to_string();
        let cause = clip(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause), 200);
        let advice = if error.is_eof() { "; each object must be whole on one line" } else { "" };
        format!("{cause} at column {}{advice}", error.column())
    })
}

/// An id, written as a string or as a whole number.
pub(crate) struct Id(String);

impl Id {
    /// The id of an entity, trimmed and composed as a table's cell would be.
    pub fn entity(self) -> Parsed<String> {
        match composed(self.0.trim()) {
            id if id.is_empty() => Err("an entity's id is empty".into()),
            Cow::Borrowed(id) if id.len() == self.0.len() => Ok(self.0),
            id => Ok(id.into()),
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(IdVisitor)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a whole number")
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Id, E> {
        Ok(Id(id.into()))
    }

    fn visit_u64<E: de::Error>(self, id: u64) -> Result<Id, E> {
        Ok(Id(id.to_string()))
    }
}
