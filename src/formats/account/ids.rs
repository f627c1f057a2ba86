//! Respelling a corpus's ids as the knowledge graph spells them.

use hashbrown::HashMap;

use crate::data::Mention;
use crate::formats::scan::{Lines, quote};
use crate::formats::{settings::Inputs, tables::lookup};
use crate::{Error, Result};

pub(crate) struct Ids<'a> {
    inputs: &'a Inputs,
    table: HashMap<String, String>,
}

impl<'a> Ids<'a> {
    pub fn new(inputs: &'a Inputs) -> Result<Self> {
        let mut table = HashMap::<String, String>::new();
        for path in &inputs.id_maps {
            lookup::read(Lines::open(path)?, lookup::ID_MAP, |row, from, to| {
                match to.map(|to| (to, table.insert(from.into(), to.into()))) {
                    Some((to, Some(other))) if other != to => {
                        Err(row.error(format!("{} is mapped to both {} and {}", quote(from), quote(&other), quote(to))))
                    }
                    _ => Ok(()),
                }
            })?;
            if table.is_empty() {
                return Err(Error::input(path, 1, "the file holds no ids"));
            }
        }
        Ok(Self { inputs, table })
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
