//! Tables of two columns: names (id, name) and id maps (from, to).

use super::columns::find;
use crate::Result;
use crate::formats::scan::{Lines, Table};

/// What a header may call the two columns; messages use the first word for each.
pub(crate) type Headings = [&'static [&'static str]; 2];

pub(crate) const NAMES: Headings =
    [&["id", "entity id", "identifier", "entity", "code", "abbreviation"], &["name", "label", "alias", "metaedge"]];
pub(crate) const ID_MAP: Headings =
    [&["old id", "from", "old", "source", "corpus id"], &["new id", "to", "new", "target", "kg id"]];

/// Hands `take` each row's two values. A header that names both may have more columns, in any order; only
/// such a table may lack the second value.
pub(crate) fn read(
    lines: Lines,
    headings: Headings,
    mut take: impl FnMut(&Table, &str, Option<&str>) -> Result<()>,
) -> Result<()> {
    let Some(mut table) = Table::new(lines)? else { return Ok(()) };
    let header = table.names();
    let (columns, width, mut more) = match headings.map(|words| find(&header, words)) {
        [Some(key), Some(value)] => ([key, value], header.len(), table.advance()?),
        _ => ([0, 1], 2, true),
    };
    let [key, value] = headings.map(|words| words[0]);
    while more {
        let is_wide = width > 2;
        if table.width() > width || (table.width() < 2 && !is_wide) {
            let advice = if table.width() > width { "; a wider table needs a header that names those two" } else { "" };
            return Err(table.error(table.misfit(&format!("the columns {key} and {value}")) + advice));
        }
        let cell = |side: usize, what| table.value(columns[side], what).map_err(|cause| table.error(cause));
        let is_missing = is_wide && table.cell(columns[1]).is_empty();
        take(&table, cell(0, key)?, if is_missing { None } else { Some(cell(1, value)?) })?;
        more = table.advance()?;
    }
    Ok(())
}
