//! Rows that deny a fact in place of stating it.

use super::columns::{find, is_called};
use crate::formats::scan::{Parsed, Table, quote};

/// How a column says that its row is a denial.
#[derive(Clone, Copy)]
enum Sign {
    /// It is true or false, as KGX's `negated` is.
    Flag,
    /// It holds the word "not", as the qualifiers of ontologies' annotations do.
    Qualifier,
    /// It says that the fact holds in no case, as HPO's annotations do.
    Frequency,
    /// It has no name, and holds `NOT`.
    Unnamed,
}

const COLUMNS: [(Sign, &[&str]); 3] = [
    (Sign::Flag, &["negated", "isnegated", "biolinknegated", "negation", "not", "excluded"]),
    (Sign::Qualifier, &["qualifier", "qualifiers", "association"]),
    (Sign::Frequency, &["frequency", "frequencyqualifier"]),
];

const TRUE: [&str; 9] = ["true", "t", "1", "1.0", "yes", "y", "not", "negated", "negative"];
const FALSE: [&str; 15] =
    ["", "false", "f", "0", "0.0", "no", "n", "-", "none", "null", "nan", "na", "n/a", "affirmed", "positive"];

/// The columns of a table that can deny a row's fact.
pub(crate) struct Denials(Vec<(usize, Sign)>);

impl Denials {
    /// `names` are those of the columns, as far as they are known; `_` stands for one that has no name.
    pub fn new(names: &[String]) -> Self {
        let sign = |name: &String| {
            let named = COLUMNS.iter().find(|(_, words)| words.iter().any(|word| is_called(name, word)));
            named.map(|&(sign, _)| sign).or((name == "_").then_some(Sign::Unnamed))
        };
        Self(names.iter().enumerate().filter_map(|(column, name)| Some((column, sign(name)?))).collect())
    }

    /// Whether a row has the name of such a column, and so is a header.
    pub(super) fn are_named_in(row: &[String]) -> bool {
        find(row, &["negated", "is negated", "negation", "qualifier", "qualifiers"]).is_some()
    }

    /// Whether the table's row is a denial. Takes any "not" out of `relation`, which can itself make it one.
    #[inline]
    pub fn denies(&self, table: &Table, relation: &mut String) -> Parsed<bool> {
        let mut denies = false;
        for &(column, sign) in &self.0 {
            let cell = table.cell(column);
            let is = |word: &&str| word.eq_ignore_ascii_case(cell);
            denies |= match sign {
                Sign::Flag if FALSE.iter().any(is) => false,
                Sign::Flag if TRUE.iter().any(is) => true,
                Sign::Flag => {
                    let (column, cell) = (column + 1, quote(cell));
                    return Err(format!(
                        "column {column} says whether the fact is denied, but {cell} is neither true nor false"
                    ));
                }
                Sign::Qualifier => cell.split(['|', ',', ';']).any(is_negative),
                Sign::Frequency => matches!(cell, "HP:0040285" | "0%") || cell.starts_with("0/"),
                Sign::Unnamed => without_not(cell, false).is_some(),
            };
        }
        let Some(rest) = without_not(relation, denies) else { return Ok(denies) };
        *relation = rest.into();
        Ok(true)
    }
}

/// Whether a qualifier denies its fact. "Not specified" and its like only say that there is no qualifier.
fn is_negative(qualifier: &str) -> bool {
    const BLANKS: [&str; 8] =
        ["applicable", "available", "known", "otherwise", "provided", "reported", "specified", "stated"];
    let mut words = qualifier.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_among = |word: &str, list: &[&str]| list.iter().any(|other| other.eq_ignore_ascii_case(word));
    words.any(|word| is_among(word, &["not", "negated", "absent", "excluded"]))
        && !words.any(|word| is_among(word, &BLANKS))
}

/// What is left of `NOT|enables`, `NOT enables` or `enables|NOT`. In lower case, "not" may be part of a relation's name.
#[inline]
fn without_not(cell: &str, in_any_case: bool) -> Option<&str> {
    let is_not = |word: &str| word == "NOT" || in_any_case && word.eq_ignore_ascii_case("not");
    match cell.split_at_checked(3) {
        Some((word, rest)) if is_not(word) && (rest.is_empty() || rest.starts_with(['|', ' '])) => {
            Some(rest.trim_start_matches(['|', ' ']))
        }
        _ => cell.strip_suffix("|NOT"),
    }
}
