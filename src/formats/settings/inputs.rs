//! The files of a job, and the options for reading them.

use std::path::PathBuf;

use super::format::Format;
use crate::data::{Name, builders};

/// A knowledge graph, a corpus and names, each in any number of files or folders.
///
/// ```no_run
/// use ugre::formats::Inputs;
///
/// let inputs = Inputs::new("kg.tsv", "abstracts.pubtator.gz").with_id_prefix("Gene", "GENE:");
/// println!("{}", inputs.check()?);
/// # Ok::<(), ugre::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inputs {
    /// Facts: tables, N-Triples, or the relation rows of PubTator files.
    pub kg: Vec<PathBuf>,
    /// Text, in any [`Format`].
    pub corpus: Vec<PathBuf>,
    /// Tables of id and name, or N-Triples.
    pub names: Vec<PathBuf>,
    /// The corpus's format, where each file's first lines and extension should not decide.
    pub format: Option<Format>,
    /// See [`with_kg_columns`](Self::with_kg_columns).
    pub kg_columns: Vec<String>,
    /// See [`with_kg_where`](Self::with_kg_where).
    pub kg_where: Vec<String>,
    /// See [`with_id_map`](Self::with_id_map).
    pub id_maps: Vec<PathBuf>,
    /// Mention types, each with the prefix that its ids get.
    pub id_prefixes: Vec<(String, String)>,
    /// Starts of ids, each with what takes its place.
    pub id_replacements: Vec<(String, String)>,
    /// Mention types to leave out.
    pub skipped_types: Vec<String>,
    /// Whether to keep only sentences that mention two of the KG's entities.
    pub known_only: bool,
    /// More entities' names to link plain text with, such as a saved model's. They are not passed on to the sink.
    pub(crate) known_names: Vec<Name>,
}

impl Inputs {
    /// One file or folder of facts and one of text.
    pub fn new(kg: impl Into<PathBuf>, corpus: impl Into<PathBuf>) -> Self {
        Self { kg: vec![kg.into()], corpus: vec![corpus.into()], ..Self::default() }
    }

    /// Whether any option is set that says how to read the files.
    pub fn has_options(&self) -> bool {
        let lists = self.kg_columns.len() + self.kg_where.len() + self.id_maps.len();
        self.format.is_some() || self.known_only || lists > 0 || IdRules::of(self) != IdRules::default()
    }

    /// Adds a file or folder of facts.
    #[must_use]
    pub fn with_kg(mut self, path: impl Into<PathBuf>) -> Self {
        self.kg.push(path.into());
        self
    }

    /// Adds a file or folder of text.
    #[must_use]
    pub fn with_corpus(mut self, path: impl Into<PathBuf>) -> Self {
        self.corpus.push(path.into());
        self
    }

    /// Adds a file or folder of names.
    #[must_use]
    pub fn with_names(mut self, path: impl Into<PathBuf>) -> Self {
        self.names.push(path.into());
        self
    }

    /// Reads every corpus file in this format.
    #[must_use]
    pub fn with_format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// Says where a table has its facts. Call it once for all of [`kg`](Self::kg), or once for each.
    ///
    /// `columns` is either the columns' order, such as `head,tail,relation`, with `_` for one to pass over; or the
    /// header's names for head, relation and tail. In place of a name, `MESH:{ChemicalID}` puts a prefix before a
    /// column's cells, and `=treats` gives every row the same value. An order gives way to a header that names
    /// all three roles.
    #[must_use]
    pub fn with_kg_columns(mut self, columns: impl Into<String>) -> Self {
        self.kg_columns.push(columns.into());
        self
    }

    /// Keeps only the rows that pass `COLUMN=VALUE` or `COLUMN!=VALUE`, in the tables that have that column.
    #[must_use]
    pub fn with_kg_where(mut self, test: impl Into<String>) -> Self {
        self.kg_where.push(test.into());
        self
    }

    /// Adds a table of the corpus's ids (after any prefix is added) and the KG's ids for them.
    #[must_use]
    pub fn with_id_map(mut self, path: impl Into<PathBuf>) -> Self {
        self.id_maps.push(path.into());
        self
    }

    /// Puts `prefix` before the ids of the mentions of type `kind`, unless it is there.
    #[must_use]
    pub fn with_id_prefix(mut self, kind: impl Into<String>, prefix: impl Into<String>) -> Self {
        self.id_prefixes.push((kind.into(), prefix.into()));
        self
    }

    /// Respells the corpus's ids that start with `from`: `("/m/", "m.")` turns `/m/03rjj` into `m.03rjj`.
    #[must_use]
    pub fn with_id_replacement(mut self, from: impl Into<String>, to: impl Into<String>) -> Self {
        self.id_replacements.push((from.into(), to.into()));
        self
    }

    /// Leaves out the mentions of type `kind`.
    #[must_use]
    pub fn with_skipped_type(mut self, kind: impl Into<String>) -> Self {
        self.skipped_types.push(kind.into());
        self
    }

    builders!(with_known_only: known_only: bool);
}

/// How a corpus's ids were respelt and filtered. A model keeps it, to read newer text as it read its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct IdRules {
    prefixes: Vec<(String, String)>,
    replacements: Vec<(String, String)>,
    skipped_types: Vec<String>,
}

impl IdRules {
    pub fn of(inputs: &Inputs) -> Self {
        Self {
            prefixes: inputs.id_prefixes.clone(),
            replacements: inputs.id_replacements.clone(),
            skipped_types: inputs.skipped_types.clone(),
        }
    }

    /// Fills in the options that `inputs` leaves unset.
    pub fn complete(self, inputs: &mut Inputs) {
        if inputs.id_prefixes.is_empty() && inputs.id_replacements.is_empty() {
            (inputs.id_prefixes, inputs.id_replacements) = (self.prefixes, self.replacements);
        }
        if inputs.skipped_types.is_empty() {
            inputs.skipped_types = self.skipped_types;
        }
    }
}
