//! Names in a table.

use crate::Result;
use crate::data::Name;
use crate::formats::{account::Tally, scan::Lines, tables::lookup};

pub(crate) fn read(lines: Lines, tally: &mut Tally) -> Result<()> {
    let path = lines.path().to_owned();
    lookup::read(lines, lookup::NAMES, |row, id, name| match name {
        Some(name) => tally.name(Name { id: id.into(), name: name.into() }),
        None => {
            tally.irregular("rows left out for having no name", row.line());
            Ok(())
        }
    })?;
    tally.end_file(&path, "table");
    Ok(())
}
