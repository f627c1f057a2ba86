//! Tables of two columns: names (id, name) and id maps (from, to).

use super::columns::find;
use super::lines::Lines;
use super::table::Table;
use crate::Result;

/// What a header may call the two columns; messages use the first word for each.
pub(super) type Headings = [&'static [&'static str]; 2];

pub(super) const NAMES: Headings =
    [&["id", "entity id", "identifier", "entity", "code", "abbreviation"], &["name", "label", "alias", "metaedge"]];
pub(super) const ID_MAP: Headings =
    [&["from", "old", "old id", "source", "corpus id"], &["to", "new", "new id", "target", "kg id"]];

/// Hands `take` each row's two values. A header that names both may have more columns, in any order.
pub(super) fn read(
    lines: Lines,
    headings: Headings,
    mut take: impl FnMut(&Table, String, String) -> Result<()>,
) -> Result<()> {
    let Some(mut table) = Table::new(lines)? else { return Ok(()) };
    let header = table.names();
    let (columns, width, mut more) = match headings.map(|words| find(&header, words)) {
        [Some(key), Some(value)] => ([key, value], header.len(), table.advance()?),
        _ => ([0, 1], 2, true),
    };
    let [key, value] = headings.map(|words| words[0]);
    while more {
        if table.width() > width {
            let found = table.width();
            return Err(table.error(format!(
                "expected {width} columns, found {found}; a wider table needs a header that names {key} and {value}"
            )));
        }
        let cell = |side: usize, what| table.value(columns[side], what).map_err(|cause| table.error(cause));
        take(&table, cell(0, key)?.into(), cell(1, value)?.into())?;
        more = table.advance()?;
    }
    Ok(())
}
