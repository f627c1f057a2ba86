//! PubTator: `id|t|title`, `id|a|abstract`, then a row for each mention and each relation.

use super::document::{Annotation, Passage};
use crate::Result;
use crate::data::{BREAK, Fact};
use crate::formats::account::Tally;
use crate::formats::scan::{Lines, Parsed, quote, split};

enum Row<'a> {
    Title(&'a str),
    Abstract(&'a str),
    Mention(Annotation<'a>),
    Relation([&'a str; 3]),
}

/// The id, the `t` or `a`, and the text of a title or an abstract.
pub(crate) fn text_row(line: &str) -> Option<(&str, u8, &str)> {
    let (id, rest) = line.split_at(line.bytes().position(|byte| matches!(byte, b'|' | b'\t' | b' '))?);
    match *rest.as_bytes() {
        [b'|', part @ (b't' | b'a'), b'|', ..] if !id.is_empty() => Some((id, part, &rest[3..])),
        _ => None,
    }
}

/// A row, and the id of its document.
fn parse(text: &str, line: u64) -> Parsed<(&str, Row<'_>)> {
    if let Some((id, part, text)) = text_row(text) {
        return Ok((id, if part == b't' { Row::Title(text) } else { Row::Abstract(text) }));
    }
    let mut cells = split(text, b'\t');
    let [id, second, third, fourth, kind, ids] = [(); 6].map(|()| cells.next().unwrap_or_default().trim_ascii());
    match (second.parse(), third.parse()) {
        (Ok(start), Ok(end)) => {
            Ok((id, Row::Mention(Annotation { span: [start, end], text: Some(fourth), kind, ids, line })))
        }
        (Err(_), _) if second.contains(char::is_alphabetic) && !third.is_empty() && !fourth.is_empty() => {
            Ok((id, Row::Relation([third, second, fourth])))
        }
        _ => Err("expected id|t|title, id|a|abstract, or a mention or a relation with tabs between its fields".into()),
    }
}

pub(crate) fn read(mut lines: Lines, tally: &mut Tally) -> Result<()> {
    let mut id = String::new();
    // A title waits here until it is known whether an abstract follows.
    let mut title: Option<String> = None;
    let mut passage: Option<Passage> = None;
    let mut mentions = 0;
    while let Some(line) = lines.next()? {
        let (row_id, row) = parse(line.text, line.number).map_err(|cause| line.error(cause))?;
        if let Some(mut text) = title.take() {
            if let Row::Abstract(rest) = row
                && row_id == id
            {
                // Offsets run on through the abstract, after one character.
                let slack = text.len() - text.trim_end_matches([' ', '\t']).len();
                text.push(BREAK);
                passage.insert(Passage::new(text + rest)).slack = slack;
                continue;
            }
            passage = Some(Passage::new(text));
        }
        match (row, passage.as_mut().filter(|_| row_id == id)) {
            (Row::Title(text), _) => {
                passage.take().map_or(Ok(()), |passage| passage.finish(&id, tally))?;
                (id, title, mentions) = (row_id.into(), Some(text.into()), 0);
            }
            (Row::Mention(annotation), Some(passage)) => {
                passage.mark(annotation, &mut mentions, tally).map_err(|cause| line.error(cause))?;
            }
            (Row::Relation(_), Some(_)) => {
                tally.irregular("relation rows, which are facts only where the file is given as the KG", line.number)
            }
            _ => {
                return Err(
                    line.error(format!("the row is out of place: it does not follow the title of {}", quote(row_id)))
                );
            }
        }
    }
    passage.or(title.map(Passage::new)).map_or(Ok(()), |passage| passage.finish(&id, tally))
}

/// Reads the relation rows as facts.
pub(crate) fn read_facts(mut lines: Lines, tally: &mut Tally) -> Result<()> {
    while let Some(line) = lines.next()? {
        if let (_, Row::Relation([head, relation, tail])) =
            parse(line.text, line.number).map_err(|cause| line.error(cause))?
        {
            tally.fact(Fact::new(head, relation, tail))?;
        }
    }
    Ok(())
}
