//! Which columns of a table hold the head, the relation and the tail.

use std::path::Path;

use crate::data::NA;
use crate::formats::scan::{Parsed, Table, quote};
use crate::{Error, Result};

const ROLES: [&str; 3] = ["head", "relation", "tail"];

/// What headers call each role, as `key` spells it. Earlier words win.
const HEADINGS: [&[&str]; 3] = [
    &["head", "headid", "headentity", "subject", "subjectid", "source", "sourceid", "entity1", "node1", "from"],
    &["predicate", "relation", "relationship", "metaedge", "relationtype", "relationid", "rel", "label", "type"],
    &["tail", "tailid", "tailentity", "object", "objectid", "target", "targetid", "entity2", "node2", "to"],
];

/// The leading words for the relation in `HEADINGS`, any of which marks a header even among unknown words.
const SURE_HEADINGS: usize = 4;

/// A column's name without case, spaces or punctuation.
fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The column that has the earliest of `words` as its name.
pub(crate) fn find(header: &[String], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        let word = key(word);
        header.iter().position(|name| !word.is_empty() && key(name) == word)
    })
}

/// The columns that a row's cells name as head, relation and tail, or `None` if the row is not a header.
pub(crate) fn named_roles(row: &[String]) -> Option<[Option<usize>; 3]> {
    let roles = HEADINGS.map(|words| find(row, words));
    (roles.iter().flatten().count() >= 2 || find(row, &HEADINGS[1][..SURE_HEADINGS]).is_some()).then_some(roles)
}

/// Gives the roles that a header of three columns does not name the columns that are left, in order.
pub(crate) fn complete(roles: [Option<usize>; 3], width: usize) -> Option<[usize; 3]> {
    let mut free = (0..3).filter(|&column| width == 3 && !roles.contains(&Some(column)));
    let [head, relation, tail] = roles.map(|role| role.or_else(|| free.next()));
    Some([head?, relation?, tail?])
}

/// Where one part of a fact comes from: fixed text, then a column's cell.
pub(crate) struct Pick {
    pub prefix: String,
    pub column: Option<usize>,
}

/// How to read facts from a table's rows.
pub(crate) struct Layout {
    /// Head, relation, tail.
    pub picks: [Pick; 3],
    /// The columns' names; empty without a header.
    pub header: Vec<String>,
    /// Whether the table's first row is the header.
    pub skips_first_row: bool,
    /// The most cells that a row may have.
    pub width: usize,
}

impl Layout {
    /// The layout that `columns` asks for, or else that the header shows, for a table at its first row.
    pub fn new(table: &Table, columns: Option<&str>) -> Parsed<Self> {
        let items: Vec<_> = columns.map_or(Vec::new(), |columns| columns.split(',').map(str::trim).collect());
        let by_place = ROLES.map(|role| items.iter().position(|item| item.eq_ignore_ascii_case(role)));
        let (row, comment) = (table.names(), table.commented_header());
        if columns.is_some() && by_place.contains(&None) {
            return Self::by_name(&items, &row, true).or_else(|cause| match comment {
                [] => Err(cause),
                _ => Self::by_name(&items, comment, false),
            });
        }
        let skips_first_row = named_roles(&row).is_some();
        let width = row.len();
        let header = match skips_first_row {
            true => row,
            false if width > 3 || named_roles(comment).is_some() => comment.to_vec(),
            false => Vec::new(),
        };
        // An order is for tables that do not state their own.
        let named = named_roles(&header).unwrap_or_default();
        let roles = if columns.is_some() && named.contains(&None) { by_place } else { named };
        let Some(places) = complete(roles, width.max(3)) else {
            let names = if header.is_empty() { table.names() } else { header };
            return Err(format!(
                "the table has {width} columns ({}); name those of the head, relation and tail with `kg_columns`",
                listed(&names)
            ));
        };
        let picks = places.map(|column| Pick { prefix: String::new(), column: Some(column) });
        Ok(Self { picks, width: header.len().max(items.len()).max(3), header, skips_first_row })
    }

    /// Each item is `Column`, `prefix{Column}` or `=text`.
    fn by_name(items: &[&str], header: &[String], skips_first_row: bool) -> Parsed<Self> {
        let &[head, relation, tail] = items else {
            return Err("`kg_columns` takes an order such as head,tail,relation, or three columns' names".into());
        };
        let pick = |item: &str| {
            if let Some(text) = item.strip_prefix('=').filter(|text| !text.is_empty()) {
                return Ok(Pick { prefix: text.into(), column: None });
            }
            let (prefix, name) = item.strip_suffix('}').and_then(|item| item.split_once('{')).unwrap_or(("", item));
            match find(header, &[name]) {
                None => Err(format!("`kg_columns` names {}, but the columns are {}", quote(name), listed(header))),
                column => Ok(Pick { prefix: prefix.into(), column }),
            }
        };
        let picks = [pick(head)?, pick(relation)?, pick(tail)?];
        Ok(Self { picks, header: header.to_vec(), skips_first_row, width: header.len() })
    }

    /// The row's head (0), relation (1) or tail (2).
    #[inline]
    pub fn part(&self, table: &Table, role: usize) -> Parsed<String> {
        let Pick { prefix, column } = &self.picks[role];
        let Some(column) = *column else { return Ok(prefix.clone()) };
        let cell = table.value(column, ROLES[role])?;
        Ok(if prefix.is_empty() || cell.starts_with(prefix) { cell.into() } else { format!("{prefix}{cell}") })
    }
}

fn listed(names: &[String]) -> String {
    names.iter().take(30).map(|name| quote(name)).collect::<Vec<_>>().join(", ")
}

/// Watches for a header in words that are not known here: a first row that shares no value with any other.
#[derive(Default)]
pub(crate) struct FirstRow {
    /// The first row and its line, until it proves to be data.
    suspect: Option<([String; 3], u64)>,
    rows: usize,
}

impl FirstRow {
    pub fn see(&mut self, row: [&str; 3], line: u64) {
        if self.rows == 0 && !row.iter().any(|cell| cell.contains(char::is_numeric) || *cell == NA) {
            self.suspect = Some((row.map(Into::into), line));
        } else {
            self.suspect.take_if(|(first, _)| first.iter().any(|cell| row.contains(&&**cell)));
        }
        self.rows += 1;
    }

    /// Fails if the first row stands alone in a table whose other rows share their `relations` many times over.
    pub fn check(&self, path: &Path, relations: usize) -> Result<()> {
        match &self.suspect {
            Some((row, line)) if self.rows >= 10 * relations => Err(Error::input(
                path,
                *line,
                format!(
                    "{} looks like a header, since no other row shares a value with it; \
                     start the file with the header head, relation, tail, in its place or, if it is data, above it",
                    listed(row)
                ),
            )),
            _ => Ok(()),
        }
    }
}
