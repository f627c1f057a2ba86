//! Rows that cannot be read. A public dump has a few, and nobody can mend them.

use super::tally::Tally;
use crate::{Error, Result};

/// Bad rows after which a file is judged without waiting for its end.
const ENOUGH: u64 = 1000;

/// Leaves a file's bad rows out and counts them. If more than a third are bad, the first one is an error.
pub(crate) struct Flaws {
    /// What the reading calls them; `None` if not even one is allowed.
    what: Option<&'static str>,
    rows: u64,
    bad: u64,
    first: Option<Error>,
}

impl Flaws {
    pub fn called(what: &'static str) -> Self {
        Self { what: Some(what), rows: 0, bad: 0, first: None }
    }

    /// For the lines of a file, which may be bad only if it `is_dump`.
    pub fn of_lines(is_dump: bool) -> Self {
        let flaws = Self::called("lines left out because they do not fit the format");
        Self { what: flaws.what.filter(|_| is_dump), ..flaws }
    }

    /// The row, or `None` if it is to be left out.
    #[inline]
    pub fn pass<T>(&mut self, row: Result<T>, tally: &mut Tally) -> Result<Option<T>> {
        self.rows += 1;
        match (row, self.what) {
            (Err(error @ Error::Input { line, .. }), Some(what)) => {
                tally.irregular(what, line);
                self.first.get_or_insert(error);
                self.bad += 1;
                if self.bad < ENOUGH { Ok(None) } else { self.check().map(|()| None) }
            }
            (row, _) => row.map(Some),
        }
    }

    /// Fails if too many of the rows so far are bad.
    pub fn check(&mut self) -> Result<()> {
        self.first.take_if(|_| 3 * self.bad > self.rows).map_or(Ok(()), Err)
    }
}
