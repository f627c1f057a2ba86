//! Proposed names as a table.

use std::io::{Result, Write};

use super::cell::write_row;
use crate::data::beginning;
use crate::names::Proposal;

/// Writes a tab-separated table that [`Inputs::with_names`](crate::formats::Inputs::with_names) reads, before or after
/// a person has edited it in a spreadsheet.
pub fn write_names(proposals: &[Proposal], out: &mut dyn Write) -> Result<()> {
    write_row(["id", "name", "count", "score", "sentence"].into_iter(), out)?;
    proposals.iter().try_for_each(|Proposal { id, name, count, score, sentence }| {
        write_row([id, name, &count.to_string(), &format!("{score:.2}"), beginning(sentence, 500)].into_iter(), out)
    })
}
