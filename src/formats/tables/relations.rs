//! A benchmark's list of relations: Lin's `relation2id.txt`, or OpenNRE's `rel2id.json`.

use std::collections::BTreeSet;
use std::path::Path;

use crate::formats::scan::{Lines, files};
use crate::{Error, Result};

/// The names in a JSON object of names and numbers, or in rows of a name and a number. A row that is a number alone,
/// as in OpenKE's files, counts the others.
pub(crate) fn read_relation_list(path: &Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    if files::extension(path) == "json" {
        let object: serde_json::Map<_, _> = serde_json::from_reader(files::decode(files::open(path)?))
            .map_err(|cause| Error::input(path, cause.line() as u64, cause))?;
        names.extend(object.into_iter().map(|(name, _)| name));
    } else {
        Lines::open(path)?.parse_all(
            |line| {
                let row = line.text.trim();
                let (name, number) = row.rsplit_once([' ', '\t']).unwrap_or(("", row));
                number.parse::<u64>().map_err(|_| "expected a relation and its number")?;
                Ok(name.trim().to_owned())
            },
            |rows| {
                names.extend(rows.into_iter().filter(|name| !name.is_empty()));
                Ok(())
            },
        )?;
    }
    if names.is_empty() {
        return Err(Error::input(path, 1, "the file holds no relations"));
    }
    Ok(names)
}
