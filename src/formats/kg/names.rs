//! Names in a table: two columns, or a vocabulary such as UMLS's, CTD's or PrimeKG's.

use super::labels::Labels;
use crate::Result;
use crate::data::Name;
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::{Lines, Parsed, Table};
use crate::formats::tables::{Layout, find};

/// Returns the format's name.
pub(crate) fn read(lines: Lines, columns: Option<&str>, tally: &mut Tally) -> Result<&'static str> {
    let Some(mut table) = Table::new(lines)? else { return Ok("table") };
    // A model's columns give way in a table that does not have them.
    let layout = Layout::of_names(&table, columns).or_else(|cause| {
        if tally.inputs.inherited.contains(&"name_columns") { Layout::of_names(&table, None) } else { Err(cause) }
    });
    let layout = layout.map_err(|cause| table.error(cause))?;
    let header = &layout.header;
    let language = header.export.and_then(|export| find(&header.names, &[export.language]));
    let (mut labels, mut flaws) = (Labels::new(tally), Flaws::of_lines(header.export.is_some()));
    let mut more = !header.is_row || table.advance()?;
    while more {
        match flaws.pass(name(&table, &layout).map_err(|cause| table.error(cause)), tally)? {
            Some(Some(name)) => {
                let tag = language.map_or("", |column| table.cell(column));
                for column in layout.picks[2..].iter().filter_map(|pick| pick.column) {
                    for alias in table.cell(column).split('|').map(str::trim).filter(|alias| !alias.is_empty()) {
                        labels.add(Name { id: name.id.clone(), name: alias.into() }, tag, true, tally)?;
                    }
                }
                labels.add(name, tag, false, tally)?;
            }
            Some(None) => tally.irregular("rows left out for having no name", table.line()),
            None => {}
        }
        more = table.advance()?;
    }
    flaws.check()?;
    labels.finish(tally)?;
    Ok(layout.format())
}

/// The row's name. Only a table of more than two columns may lack it.
fn name(table: &Table, layout: &Layout) -> Parsed<Option<Name>> {
    layout.check_row(table).map_err(|cause| match table.width() > layout.width && layout.header.names.is_empty() {
        true => cause + "; a wider table needs a header that names the id and the name, or `name_columns`",
        false => cause,
    })?;
    if layout.width > 2 && layout.picks[1].is_missing(table) {
        return Ok(None);
    }
    Ok(Some(Name { id: layout.picks[0].value(table, "id")?, name: layout.picks[1].value(table, "name")? }))
}
