//! Users' text as a cell of a tab-separated table that a spreadsheet may open.

use std::borrow::Cow;
use std::io::{Result, Write};

use crate::data::printable;
use crate::formats::is_formula;

/// Writes a line of such cells.
pub(super) fn write_row<'a>(cells: impl Iterator<Item = &'a str>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{}", Vec::from_iter(cells.map(cell)).join("\t"))
}

/// `text` on one line, and such that no spreadsheet takes it, or a part of it, for a formula.
pub(super) fn cell(text: &str) -> Cow<'_, str> {
    let mut cell = printable(text);
    if is_formula(&cell) {
        cell = format!("'{cell}").into();
    }
    // Spreadsheets may split at commas and semicolons as well as at tabs, and they strip a cell's own quotes.
    // A row that starts with a hash would be read back as a comment.
    if cell.contains(['"', ',', ';']) || cell.starts_with('#') {
        format!("\"{}\"", cell.replace('"', "\"\"")).into()
    } else {
        cell
    }
}

#[cfg(test)]
mod tests {
    use super::cell;

    #[test]
    fn a_formula_becomes_text() {
        assert_eq!(["=1+1", "+1", "-A1", "@SUM(A1)", " =1"].map(cell), ["'=1+1", "'+1", "'-A1", "'@SUM(A1)", "' =1"]);
    }

    #[test]
    fn no_part_of_a_cell_can_start_another() {
        assert_eq!(
            ["a\t=1", "a\n=1", "a,=1", "a;=1", "\"=1\""].map(cell),
            [r"a\t=1", r"a\n=1", "\"a,=1\"", "\"a;=1\"", "\"\"\"=1\"\"\""]
        );
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        assert_eq!(["MESH:D003920", "Zoë's IL-6", ""].map(cell), ["MESH:D003920", "Zoë's IL-6", ""]);
    }
}
