//! What a model remembers of how its files were read.

use serde::{Deserialize, Serialize};

use super::ids::read_maps;
use crate::Result;
use crate::formats::settings::Inputs;

/// Every setting that decides how files are read. A model keeps it, to read newer files as it read its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct IdRules {
    prefixes: Vec<(String, String)>,
    replacements: Vec<(String, String)>,
    skipped_types: Vec<String>,
    /// As [`Inputs::id_table`]. A map can have a million ids, and one string loads quickly.
    id_table: String,
    format: Option<String>,
    kg_columns: Vec<String>,
    kg_where: Vec<String>,
    name_columns: Vec<String>,
    language: Option<String>,
    known_only: bool,
}

impl IdRules {
    /// The rules of `inputs`, whose id maps are replaced by their content, since a pipe can be read only once.
    pub fn take(inputs: &mut Inputs) -> Result<Self> {
        let mut rows = Vec::from_iter(read_maps(inputs)?);
        rows.sort_unstable();
        inputs.id_table = rows.iter().flat_map(|(from, to)| [from, "\n", to, "\n"]).collect();
        inputs.id_maps.clear();
        let inputs = inputs.clone();
        Ok(Self {
            prefixes: inputs.id_prefixes,
            replacements: inputs.id_replacements,
            skipped_types: inputs.skipped_types,
            id_table: inputs.id_table,
            format: inputs.format.map(|format| format.name().into()),
            kg_columns: inputs.kg_columns,
            kg_where: inputs.kg_where,
            name_columns: inputs.name_columns,
            language: inputs.language,
            known_only: inputs.known_only,
        })
    }

    /// Fills in the settings that `inputs` leaves unset.
    pub fn complete(self, inputs: &mut Inputs) {
        if inputs.id_prefixes.is_empty() && inputs.id_replacements.is_empty() {
            (inputs.id_prefixes, inputs.id_replacements) = (self.prefixes, self.replacements);
        }
        if inputs.id_maps.is_empty() {
            inputs.id_table = self.id_table;
        }
        for (field, own, remembered, files) in [
            ("skipped_types", &mut inputs.skipped_types, self.skipped_types, &inputs.corpus),
            ("kg_columns", &mut inputs.kg_columns, self.kg_columns, &inputs.kg),
            ("kg_where", &mut inputs.kg_where, self.kg_where, &inputs.kg),
            ("name_columns", &mut inputs.name_columns, self.name_columns, &inputs.names),
        ] {
            if own.is_empty() && !remembered.is_empty() && !files.is_empty() {
                *own = remembered;
                inputs.inherited.push(field);
            }
        }
        inputs.usual_format = self.format.and_then(|name| name.parse().ok());
        inputs.language = inputs.language.take().or(self.language);
        inputs.known_only |= self.known_only;
    }
}
