//! Facts in a table: plain triples, or a wide export such as CTD's, Hetionet's or KGX.

use std::path::Path;

use crate::data::{Fact, printable};
use crate::formats::account::{Distinct, Tally};
use crate::formats::scan::{Lines, Parsed, Table, quote};
use crate::formats::tables::{FirstRow, Layout, find, named_roles};
use crate::{Error, Result};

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

pub(crate) fn read(lines: Lines, columns: Option<&str>, filters: &mut [Filter], tally: &mut Tally) -> Result<()> {
    let Some(mut table) = Table::new(lines)? else { return Ok(()) };
    let layout = Layout::new(&table, columns).map_err(|cause| table.error(cause))?;
    let mut tests = Vec::new();
    for filter in filters {
        if let Some(column) = find(&layout.header, &[&filter.column]) {
            filter.used = true;
            tests.push((column, &*filter));
        }
    }
    if layout.skips_first_row
        && named_roles(&layout.header).is_some_and(|roles| roles[0].or(roles[2]).is_none())
        && columns.is_none()
    {
        tally.irregular("rows taken for a header by their word for the relation alone", table.line());
    }
    let mut first_row = FirstRow::default();
    let mut more = !layout.skips_first_row || table.advance()?;
    while more {
        if tests.iter().all(|(column, filter)| (table.cell(*column) == filter.value) == filter.equal) {
            let fact = fact(&table, &layout).map_err(|cause| table.error(cause))?;
            first_row.see([&fact.head, &fact.relation, &fact.tail], table.line());
            // Wide exports list several values in a cell.
            if layout.width > 3 && fact.relation.contains('|') {
                for relation in fact.relation.split('|').map(str::trim).filter(|relation| !relation.is_empty()) {
                    tally.fact(Fact::new(&fact.head, relation, &fact.tail))?;
                }
            } else {
                tally.fact(fact)?;
            }
        } else {
            tally.irregular("rows left out by a filter", table.line());
        }
        more = table.advance()?;
    }
    if !layout.skips_first_row && layout.header.is_empty() {
        first_row.check(table.path(), tally.distinct.relations)?;
        if columns.is_none() {
            check_column_order(&tally.distinct, table.path())?;
        }
    }
    Ok(())
}

fn fact(table: &Table, layout: &Layout) -> Parsed<Fact> {
    let width = table.width();
    if width > layout.width || (width < 3 && layout.header.is_empty()) {
        return Err(table.misfit(&format!("{} columns", layout.width)));
    }
    let part = |role: usize| {
        layout.part(table, role).map_err(|cause| {
            match layout.picks[role]
                .column
                .filter(|&column| table.cell(column).is_empty())
                .and_then(|column| layout.header.get(column))
            {
                Some(name) => format!("{cause}; to leave such rows out, pass `kg_where` '{}!='", printable(name)),
                None => cause,
            }
        })
    };
    Ok(Fact { head: part(0)?, relation: part(1)?, tail: part(2)? })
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
