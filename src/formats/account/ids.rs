//! Respelling a corpus's ids as the knowledge graph spells them.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::data::{Mention, Seed};
use crate::formats::scan::{Lines, Table, quote};
use crate::formats::{
    settings::Inputs,
    tables::{ID_MAP, Layout},
};
use crate::{Error, Result};

pub(crate) struct Ids<'a> {
    inputs: &'a Inputs,
    table: HashMap<String, String>,
    /// A hash of the settings that decide which mentions there are, and their ids.
    pub settings: u64,
}

impl<'a> Ids<'a> {
    pub fn new(inputs: &'a Inputs) -> Result<Self> {
        let (table, Inputs { id_prefixes, id_replacements, skipped_types, known_only, .. }) =
            (read_maps(inputs)?, inputs);
        let of_table = table.iter().fold(0, |all, (from, to)| all ^ Seed(0).named(from).named(to).0);
        let skipped_types = BTreeSet::from_iter(skipped_types.iter().map(|kind| kind.to_ascii_lowercase()));
        let others = serde_json::json!([id_prefixes, id_replacements, skipped_types, known_only]).to_string();
        Ok(Self { inputs, table, settings: Seed(of_table).named(&others).0 })
    }

    /// Drops the mentions of types that are left out, and respells the rest.
    pub fn apply(&self, mentions: &mut Vec<Mention>) {
        mentions.retain_mut(|Mention { id, kind, .. }| {
            let is = |other: &String| kind.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case(other));
            if let Some((_, prefix)) = self.inputs.id_prefixes.iter().find(|(kind, _)| is(kind))
                && !id.starts_with(prefix)
            {
                id.insert_str(0, prefix);
            }
            self.respell(id);
            !self.inputs.skipped_types.iter().any(is)
        });
    }

    /// The table has the last word, so an id that it gives is left as it is.
    pub fn respell(&self, id: &mut String) {
        if !self.table.is_empty()
            && let Some(to) = self.table.get(id)
        {
            id.clone_from(to);
        } else if let Some((from, to)) = self.inputs.id_replacements.iter().find(|(from, _)| id.starts_with(from)) {
            id.replace_range(..from.len(), to);
        }
    }
}

/// The new id of each id that the maps of `inputs` have.
pub(super) fn read_maps(inputs: &Inputs) -> Result<HashMap<String, String>> {
    let mut lines = inputs.id_table.split('\n').map(String::from);
    let mut map: HashMap<_, _> = std::iter::from_fn(|| lines.next().zip(lines.next())).collect();
    for path in &inputs.id_maps {
        let empty = || Error::input(path, 1, "the file holds no ids");
        let mut table = Table::new(Lines::open(path)?)?.ok_or_else(empty)?;
        let layout = Layout::of_lookup(&table, ID_MAP);
        let mut add = |row: &Table| {
            layout
                .check_row(row)
                .map_err(|cause| cause + "; a wider table needs a header that names the old id and the new id")?;
            // Only a wider table lists ids that have no new one.
            if layout.width > 2 && layout.picks[1].is_missing(row) {
                return Ok(());
            }
            let (from, to) = (layout.picks[0].value(row, "old id")?, layout.picks[1].value(row, "new id")?);
            match map.entry(from.clone()).or_insert_with(|| to.clone()) {
                other if *other != to => {
                    Err(format!("{} is mapped to both {} and {}", quote(&from), quote(other), quote(&to)))
                }
                _ => Ok(()),
            }
        };
        let mut more = !layout.header.is_row || table.advance()?;
        while more {
            add(&table).map_err(|cause| table.error(cause))?;
            more = table.advance()?;
        }
        if map.is_empty() {
            return Err(empty());
        }
    }
    Ok(map)
}

/// The last part of an IRI as words: `http://dbpedia.org/ontology/birthPlace` gives "birth Place".
pub(crate) fn words_of_iri(iri: &str) -> String {
    let mut words = String::new();
    for c in iri.rsplit(['/', '#']).find(|part| !part.is_empty()).unwrap_or(iri).chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(c);
    }
    words
}
