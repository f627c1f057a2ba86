//! What headers call their columns.

use std::path::Path;

use crate::formats::scan::quote;
use crate::{Error, Result};

/// What headers call each role, as `key` spells it. Earlier words win.
const HEADINGS: [&[&str]; 3] = [
    &["head", "headid", "headentity", "subject", "subjectid", "source", "sourceid", "entity1", "node1", "from"],
    &["predicate", "relation", "relationship", "metaedge", "relationtype", "relationid", "rel", "label", "type"],
    &["tail", "tailid", "tailentity", "object", "objectid", "target", "targetid", "entity2", "node2", "to"],
];

/// The leading words for the relation in `HEADINGS`, any of which marks a header even among unknown words.
const SURE_HEADINGS: usize = 4;

/// A column's name without case, spaces or punctuation.
pub(crate) fn key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a column's name is `word`, as `key` spells it. Neo4j's `drug:ID(Drug)` is both "drug" and "id".
pub(super) fn is_called(name: &str, word: &str) -> bool {
    let (own, tag) = name.split_once(':').unwrap_or((name, ""));
    match tag.split(['(', '{', '[']).next().unwrap_or_default() {
        _ if word.is_empty() => false,
        role @ ("ID" | "START_ID" | "END_ID" | "TYPE") => key(role) == word || key(own) == word,
        "LABEL" | "string" | "boolean" | "int" | "long" | "float" | "double" => key(own) == word,
        _ => key(name) == word,
    }
}

/// The column that has the earliest of `words` as its name.
pub(crate) fn find(header: &[String], words: &[&str]) -> Option<usize> {
    words.iter().map(|word| key(word)).find_map(|word| header.iter().position(|name| is_called(name, &word)))
}

/// Whether a label is one of the spellings of [`NA`](crate::data::NA).
pub(super) fn means_no_relation(label: &str) -> bool {
    const SPELLINGS: [&str; 14] = [
        "NA",
        "N/A",
        "#N/A",
        "N.A.",
        "<NA>",
        "NaN",
        "none",
        "null",
        "nil",
        "-",
        "no_relation",
        "no relation",
        "no-relation",
        "norelation",
    ];
    SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(label))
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

pub(super) fn listed(names: &[String]) -> String {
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
        if self.rows == 0 && !row.iter().any(|cell| cell.contains(char::is_numeric) || means_no_relation(cell)) {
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
