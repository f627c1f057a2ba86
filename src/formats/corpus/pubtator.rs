//! PubTator: `id|t|title`, `id|a|abstract` and any other sections, then a row for each mention and each relation.

use std::path::Path;

use super::document::{Annotation, Passage};
use super::identifiers::for_each_id;
use crate::Result;
use crate::data::limits::LINE_BYTES;
use crate::data::{BREAK, Fact, check_mention_count};
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::{Line, Lines, Parsed, quote, split};

enum Row<'a> {
    /// A section's name and its text.
    Text(&'a str, &'a str),
    Mention(Annotation<'a>),
    Relation([&'a str; 3]),
}

/// The id, the section's name and the text of a row such as `id|t|title`.
fn text_row(line: &str) -> Option<(&str, &str, &str)> {
    let (id, rest) = line.split_at(line.bytes().position(|byte| matches!(byte, b'|' | b'\t' | b' '))?);
    let (section, text) = rest.strip_prefix('|')?.split_once('|')?;
    let is_name =
        !section.is_empty() && section.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_- ".contains(&byte));
    (!id.is_empty() && is_name).then_some((id, section, text))
}

/// Whether a file that starts so is PubTator, and not a table with bars between its cells.
pub(crate) fn is_first_row(line: &str) -> bool {
    text_row(line).is_some_and(|(id, section, _)| match &*section.to_ascii_lowercase() {
        "title" | "abstract" | "front" => id.trim_start_matches("PMC").bytes().all(|byte| byte.is_ascii_digit()),
        _ => matches!(section, "t" | "a"),
    })
}

/// A row, and the id of its document.
fn parse(Line { text, number: line, .. }: Line<'_>) -> Parsed<(&str, Row<'_>)> {
    if let Some((id, section, text)) = text_row(text) {
        return Ok((id, Row::Text(section, text)));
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

/// The document being read.
#[derive(Default)]
struct Document {
    id: String,
    /// Its sections, until its first other row shows that there are no more.
    text: String,
    /// See [`Passage::slack`].
    slack: usize,
    passage: Option<Passage>,
}

impl Document {
    fn passage(&mut self) -> &mut Passage {
        let passage = self.passage.get_or_insert_with(|| Passage::new(std::mem::take(&mut self.text)));
        passage.slack = self.slack;
        passage
    }

    fn finish(self, path: &Path, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
        match self.passage {
            _ if self.id.is_empty() => Ok(()),
            passage => passage.unwrap_or_else(|| Passage::new(self.text)).finish(&self.id, path, flaws, tally),
        }
    }
}

pub(crate) fn read(mut lines: Lines, tally: &mut Tally) -> Result<()> {
    let (mut document, mut rows, mut passages) = (Document::default(), Flaws::of_lines(true), Passage::flaws());
    while let Some(line) = lines.next()? {
        let row = parse(line).and_then(|(id, row)| match row {
            Row::Mention(_) | Row::Relation(_) if id != document.id => {
                Err(format!("the row is out of place: it does not follow the title of {}", quote(id)))
            }
            row => Ok((id, row)),
        });
        match rows.pass(row.map_err(|cause| line.error(cause)), tally)? {
            Some((id, Row::Text(section, text)))
                if id != document.id || section == "t" || document.passage.is_some() =>
            {
                let slack = text.len() - text.trim_end_matches([' ', '\t']).len();
                let next = Document { id: id.into(), text: text.into(), slack, passage: None };
                std::mem::replace(&mut document, next).finish(line.path, &mut passages, tally)?;
            }
            Some((_, Row::Text(_, text))) if document.text.len() + text.len() > 2 * LINE_BYTES => {
                return Err(line.error(format!("the document is longer than the limit of {} MiB", LINE_BYTES >> 19)));
            }
            Some((_, Row::Text(_, text))) => {
                // Offsets run on through the sections, with one character between them.
                document.text.push(BREAK);
                document.text.push_str(text);
            }
            Some((_, Row::Mention(annotation))) => document.passage().mark(annotation, tally),
            Some((_, Row::Relation(_))) => {
                tally.irregular("relation rows, which are facts only where the file is given as the KG", line.number);
            }
            None => {}
        }
    }
    document.finish(lines.path(), &mut passages, tally)?;
    rows.check().and(passages.check())
}

/// Reads the relation rows as facts, with ids as the mentions have them.
pub(crate) fn read_facts(mut lines: Lines, tally: &mut Tally) -> Result<()> {
    let mut flaws = Flaws::of_lines(true);
    while let Some(line) = lines.next()? {
        let row = flaws.pass(parse(line).map_err(|cause| line.error(cause)), tally)?;
        let Some((_, Row::Relation([head, relation, tail]))) = row else { continue };
        let [heads, tails] = [head, tail].map(|field| {
            let mut ids = Vec::new();
            for_each_id(field, "", |id| ids.push(id.into_owned()));
            ids
        });
        check_mention_count(heads.len().saturating_mul(tails.len())).map_err(|cause| line.error(cause))?;
        if heads.is_empty() || tails.is_empty() {
            tally.irregular("relation rows left out for having no id", line.number);
        }
        for head in &heads {
            tails.iter().try_for_each(|tail| tally.fact(Fact::new(head, relation, tail)))?;
        }
    }
    flaws.check()
}
