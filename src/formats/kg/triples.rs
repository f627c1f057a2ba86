//! Facts in a table: plain triples, or a wide export such as CTD's, Hetionet's or KGX.

use std::path::Path;

use crate::data::{Fact, printable};
use crate::formats::account::{Distinct, Flaws, Tally};
use crate::formats::scan::{Lines, Parsed, Table, quote};
use crate::formats::tables::{Denials, FirstRow, Layout, Pick, find, named_roles};
use crate::{Error, Result};

/// The columns that mark a table which ugre wrote. Each of its cells is one value, and is guarded against spreadsheets.
const OWN_COLUMNS: [&str; 4] = ["head_name", "relation_name", "tail_name", "sentence"];

/// Whether a spreadsheet would run the cell, once any apostrophes before it are gone. Such a cell is written with one more.
pub(crate) fn is_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@'])
}

fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// A test that rows must pass: `COLUMN=VALUE` or `COLUMN!=VALUE`.
pub(crate) struct Filter {
    pub column: String,
    value: String,
    equal: bool,
    /// Whether any table so far had the column.
    pub used: bool,
}

impl Filter {
    pub fn new(test: &str) -> Result<Self> {
        let (left, value) = test.split_once('=').ok_or_else(|| {
            Error::Config(format!("`kg_where` takes COLUMN=VALUE or COLUMN!=VALUE, not {}", quote(test)))
        })?;
        let column = left.trim_end_matches('!').into();
        Ok(Self { column, value: value.trim().into(), equal: !left.ends_with('!'), used: false })
    }
}

/// Returns the format's name.
pub(crate) fn read(
    lines: Lines,
    columns: Option<&str>,
    filters: &mut [Filter],
    tally: &mut Tally,
) -> Result<&'static str> {
    let Some(mut table) = Table::new(lines)? else { return Ok("table") };
    // A model's columns give way in a table whose header names others.
    let layout = Layout::of_facts(&table, columns).or_else(|cause| {
        let own = Layout::of_facts(&table, None).ok().filter(|(layout, _)| !layout.header.names.is_empty());
        own.filter(|_| tally.inputs.inherited.contains(&"kg_columns")).ok_or(cause)
    });
    let (layout, denials) = layout.map_err(|cause| table.error(cause))?;
    let header = &layout.header;
    let mut tests = Vec::new();
    for filter in filters {
        if let Some(column) = find(&header.names, &[&filter.column]) {
            filter.used = true;
            tests.push((column, &*filter));
        }
    }
    let is_guess = header.is_row && header.export.is_none() && columns.is_none();
    if is_guess && named_roles(&header.names).is_some_and(|roles| roles[0].or(roles[2]).is_none()) {
        tally.irregular("rows taken for a header by their word for the relation alone", table.line());
    }
    let is_own = OWN_COLUMNS.iter().all(|column| find(&header.names, &[column]).is_some());
    let (mut first_row, mut flaws) = (FirstRow::default(), Flaws::of_lines(header.export.is_some()));
    let mut more = !header.is_row || table.advance()?;
    while more {
        let line = table.line();
        if !tests.iter().all(|(column, filter)| (table.cell(*column) == filter.value) == filter.equal) {
            tally.irregular("rows left out by a filter", line);
        } else if let Some((fact, is_denied)) =
            flaws.pass(fact(&table, &layout, &denials).map_err(|cause| table.error(cause)), tally)?
        {
            first_row.see([&fact.head, &fact.relation, &fact.tail], line);
            let take = |fact, tally: &mut Tally| if is_denied { tally.denial(fact, line) } else { tally.fact(fact) };
            if fact.relation.is_empty() {
                tally.irregular("rows left out for having no relation", line);
            } else if is_own {
                take(Fact::new(unguarded(&fact.head), unguarded(&fact.relation), unguarded(&fact.tail)), tally)?;
            } else if layout.width > 3 && fact.relation.contains('|') {
                // Wide exports list several values in a cell.
                for relation in fact.relation.split('|').map(str::trim).filter(|relation| !relation.is_empty()) {
                    take(Fact::new(&fact.head, relation, &fact.tail), tally)?;
                }
            } else {
                take(fact, tally)?;
            }
        }
        more = table.advance()?;
    }
    flaws.check()?;
    if header.names.is_empty() {
        first_row.check(table.path(), tally.distinct.relations.max(1))?;
        if columns.is_none() {
            check_column_order(&tally.distinct, table.path())?;
        }
    }
    Ok(layout.format())
}

/// The row's fact, and whether the row denies it. The relation is empty in an export's row that states none.
fn fact(table: &Table, layout: &Layout, denials: &Denials) -> Parsed<(Fact, bool)> {
    layout.check_row(table)?;
    let advised = |pick: &Pick, cause| match pick
        .column
        .filter(|_| pick.is_missing(table))
        .and_then(|column| layout.header.names.get(column))
    {
        Some(name) => format!("{cause}; to leave such rows out, pass `kg_where` '{}!='", printable(name)),
        None => cause,
    };
    let [head, relation, tail] = [0, 1, 2].map(|role| &layout.picks[role]);
    let export = layout.header.export;
    let mut relation = if export.is_some() && relation.is_missing(table) {
        String::new()
    } else {
        relation.value(table, "relation").map_err(|cause| advised(relation, cause))?
    };
    let is_denied = denials.denies(table, &mut relation)?;
    if let (Some(export), "" | "-") = (export, &*relation) {
        if export.unnamed.is_empty() {
            return Ok((Fact::new("", "", ""), false));
        }
        relation = export.unnamed.into();
    }
    let head = head.value(table, "head").map_err(|cause| advised(head, cause))?;
    let tail = tail.value(table, "tail").map_err(|cause| advised(tail, cause))?;
    Ok((Fact { head, relation, tail }, is_denied))
}

/// Refuses a table whose second column is far more varied than a column of entities.
fn check_column_order(&Distinct { heads, relations, tails }: &Distinct, path: &Path) -> Result<()> {
    let (fewest, role, order) =
        if tails <= heads { (tails, "tails", "head,tail,relation") } else { (heads, "heads", "relation,head,tail") };
    if relations < 20 || relations <= 3 * fewest {
        return Ok(());
    }
    Err(Error::Data(format!(
        "{}: the columns seem to be in the wrong order, with {relations} relations but only {fewest} {role}; \
         pass `kg_columns` {order} (or head,relation,tail if the file is right as it is)",
        path.display()
    )))
}
