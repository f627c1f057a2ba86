//! Which columns of a table hold the parts of a fact, a name or a mapping.

use super::columns::{complete, find, listed, named_roles};
use super::denials::Denials;
use super::exports::Header;
use crate::formats::scan::{Parsed, Table, quote};

const FACT: [&str; 3] = ["head", "relation", "tail"];

/// What a header may call the two columns of a table of names or of an id map. Messages use the first word for each.
pub(crate) type Headings = [&'static [&'static str]; 2];

pub(crate) const NAMES: Headings =
    [&["id", "entity id", "identifier", "entity", "code", "abbreviation"], &["name", "label", "alias", "metaedge"]];
pub(crate) const ID_MAP: Headings =
    [&["old id", "from", "old", "source", "corpus id"], &["new id", "to", "new", "target", "kg id"]];

/// Where a value comes from: the cell of `lead`, then `prefix`, then the cell of `column`.
#[derive(Default)]
pub(crate) struct Pick {
    lead: Option<usize>,
    prefix: String,
    pub column: Option<usize>,
    /// Whether only a bare number gets the prefix.
    numbers_only: bool,
}

impl Pick {
    /// A column as it is. In Neo4j's `:ID(Drug)`, a number is unique only among drugs, so it gets the prefix `Drug:`.
    fn at(column: usize, header: &[String]) -> Self {
        let space = header.get(column).and_then(|name| name.split_once("ID(")?.1.split_once(')'));
        let prefix = space.map_or(String::new(), |(space, _)| format!("{space}:"));
        Self { lead: None, prefix, column: Some(column), numbers_only: true }
    }

    /// `item` is `Column`, `prefix{Column}`, `{Column}:{Column}` or `=text`.
    fn named(item: &str, header: &[String], setting: &str) -> Parsed<Self> {
        let column = |name: &str| {
            find(header, &[name])
                .ok_or_else(|| format!("`{setting}` names {}, but the columns are {}", quote(name), listed(header)))
        };
        if let Some(text) = item.strip_prefix('=').filter(|text| !text.is_empty()) {
            return Ok(Self { prefix: text.into(), ..Self::default() });
        }
        let Some((before, name)) = item.strip_suffix('}').and_then(|item| item.rsplit_once('{')) else {
            return Ok(Self::at(column(item)?, header));
        };
        let (lead, prefix) = before.strip_prefix('{').and_then(|rest| rest.split_once('}')).unzip();
        let (lead, prefix) = (lead.map(column).transpose()?, prefix.unwrap_or(before).into());
        Ok(Self { lead, prefix, column: Some(column(name)?), numbers_only: false })
    }

    /// Whether the row lacks this value.
    #[inline]
    pub fn is_missing(&self, table: &Table) -> bool {
        self.column.is_some_and(|column| table.cell(column).is_empty())
    }

    /// The row's value, which messages call `what`.
    #[inline(always)]
    pub fn value(&self, table: &Table, what: &str) -> Parsed<String> {
        let Some(column) = self.column else { return Ok(self.prefix.clone()) };
        let cell = table.value(column, what)?;
        if self.lead.is_none() && self.prefix.is_empty() { Ok(cell.into()) } else { self.prefixed(cell, table, what) }
    }

    fn prefixed(&self, cell: &str, table: &Table, what: &str) -> Parsed<String> {
        if self.numbers_only && !cell.chars().all(char::is_numeric) {
            return Ok(cell.into());
        }
        let prefix = self.lead.map_or(Ok(""), |lead| table.value(lead, what))?.to_owned() + &self.prefix;
        Ok(if cell.starts_with(&prefix) { cell.into() } else { prefix + cell })
    }
}

/// How to read a table's rows.
pub(crate) struct Layout {
    /// Head, relation and tail; or an id, its name or its new id, and any lists of aliases.
    pub picks: Vec<Pick>,
    /// Its names are empty where the table has no header.
    pub header: Header,
    /// The most cells that a row may have.
    pub width: usize,
}

fn items(columns: Option<&str>) -> Vec<String> {
    columns.into_iter().flat_map(|columns| columns.split(',')).map(|item| item.trim().into()).collect()
}

fn place(items: &[String], role: &str) -> Option<usize> {
    items.iter().position(|item| item.eq_ignore_ascii_case(role))
}

impl Layout {
    /// Where the facts are: as `columns` says, or else as the header shows. The table is at its first row.
    pub fn of_facts(table: &Table, columns: Option<&str>) -> Parsed<(Self, Denials)> {
        let (items, export) = (items(columns), Header::of_export(table, |export| export.facts));
        let by_place = FACT.map(|role| place(&items, role));
        let unknown = |header: &Header| {
            let names = if header.names.is_empty() { table.names() } else { header.names.clone() };
            let (width, names) = (names.len(), listed(&names));
            format!(
                "the table has {width} columns ({names}); name those of the head, relation and tail with `kg_columns`"
            )
        };
        let layout = match (columns, export) {
            (Some(_), export) if by_place.contains(&None) => {
                if items.len() != 3 {
                    return Err(
                        "`kg_columns` takes an order such as head,tail,relation, or three columns' names".into()
                    );
                }
                Self::named(&items, table, export, "kg_columns")?
            }
            (None, Some(header @ Header { export: Some(export), .. })) => {
                Self::named(&self::items(Some(export.facts)), table, Some(header.clone()), "")
                    .map_err(|_| unknown(&header))?
            }
            (_, export) => {
                let [row, comment] = Header::candidates(table);
                let is_wide = row.names.len() > 3;
                let header = match export {
                    Some(header) => header,
                    None if named_roles(&row.names).is_some() || is_wide && Denials::are_named_in(&row.names) => row,
                    None if is_wide || named_roles(&comment.names).is_some() => comment,
                    None => Header::default(),
                };
                // An order is for tables that do not state their own.
                let named = named_roles(&header.names).unwrap_or_default();
                let roles = if columns.is_some() && named.contains(&None) { by_place } else { named };
                let places = complete(roles, table.width().max(3)).ok_or_else(|| unknown(&header))?;
                Self::placed(&places, header, items.len().max(3))
            }
        };
        let denials = Denials::new(if layout.header.names.is_empty() { &items } else { &layout.header.names });
        Ok((layout, denials))
    }

    /// Where the names are, likewise.
    pub fn of_names(table: &Table, columns: Option<&str>) -> Parsed<Self> {
        let (mut items, export) = (items(columns), Header::of_export(table, |export| export.names));
        match (columns, export) {
            (Some(_), _) if items.len() < 2 => Err("`name_columns` takes the columns of the id and of the name".into()),
            (Some(_), export) => Self::named(&items, table, export.clone(), "name_columns").or_else(|cause| {
                let (Some(id), Some(name)) = (place(&items, "id"), place(&items, "name")) else { return Err(cause) };
                let header = export.unwrap_or_else(|| Self::of_lookup(table, NAMES).header);
                Ok(Self::placed(&[id, name], header, items.len()))
            }),
            (None, Some(header @ Header { export: Some(export), .. })) => {
                items = self::items(Some(export.names));
                items.retain(|item| item.contains('{') || find(&header.names, &[item]).is_some());
                Self::named(&items, table, Some(header), "name_columns")
            }
            (None, _) => Ok(Self::of_lookup(table, NAMES)),
        }
    }

    /// Two columns, or those of a wider table that a header names by `headings`.
    pub fn of_lookup(table: &Table, headings: Headings) -> Self {
        let named = Header::candidates(table).into_iter().find_map(|header| {
            let [key, value] = headings.map(|words| find(&header.names, words));
            Some(Self::placed(&[key?, value?], header, 2))
        });
        named.unwrap_or_else(|| Self::placed(&[0, 1], Header::default(), 2))
    }

    fn placed(columns: &[usize], header: Header, width: usize) -> Self {
        let picks = columns.iter().map(|&column| Pick::at(column, &header.names)).collect();
        Self { picks, width: header.names.len().max(width), header }
    }

    /// The columns that `items` name in the export's header, or else in the first row or the comment above it.
    fn named(items: &[String], table: &Table, export: Option<Header>, setting: &str) -> Parsed<Self> {
        let within = |header: Header| {
            let picks = items.iter().map(|item| Pick::named(item, &header.names, setting)).collect::<Parsed<_>>()?;
            Ok(Self { picks, width: header.names.len(), header })
        };
        let [row, comment] = Header::candidates(table);
        match export {
            Some(header) => within(header),
            None if comment.names.is_empty() => within(row),
            None => within(row).or_else(|_: String| within(comment)),
        }
    }

    /// The format's name in a reading.
    pub fn format(&self) -> &'static str {
        self.header.export.map_or("table", |export| export.name)
    }

    /// Refuses a row that has too many cells, too few for a table with no header, or not the shape of its export.
    #[inline]
    pub fn check_row(&self, table: &Table) -> Parsed<()> {
        let is_short = table.width() < self.picks.len() && (self.header.names.is_empty() || self.width == 2);
        let is_odd = self.header.export.and_then(|export| export.shape).is_some_and(|fits| !fits(table));
        if table.width() > self.width || is_short || is_odd {
            return Err(table.misfit(&format!("{} columns", self.width)));
        }
        Ok(())
    }
}
