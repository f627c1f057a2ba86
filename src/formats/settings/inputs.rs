//! The files of a job, and the options for reading them.

use std::path::{Path, PathBuf};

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
    /// Facts: tables, N-Triples, Turtle, or the relation rows of PubTator files.
    pub kg: Vec<PathBuf>,
    /// Text, in any [`Format`], or [indexes](crate::pipeline::write_index) of it.
    pub corpus: Vec<PathBuf>,
    /// Tables of id and name, N-Triples or Turtle.
    pub names: Vec<PathBuf>,
    /// The corpus's format, where each file's first lines and extension should not decide.
    pub format: Option<Format>,
    /// See [`with_kg_columns`](Self::with_kg_columns).
    pub kg_columns: Vec<String>,
    /// See [`with_kg_where`](Self::with_kg_where).
    pub kg_where: Vec<String>,
    /// See [`with_name_columns`](Self::with_name_columns).
    pub name_columns: Vec<String>,
    /// The language of the names to read from files that have several, by the files' own code for it, such as `de`
    /// in RDF or `GER` in UMLS. Without it, that is English, unless a file is mostly in another language.
    pub language: Option<String>,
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
    /// A folder for temporary files, so that the corpus may be larger than memory. Whatever writes a model folder or an
    /// index takes that one's by default. With none, the graph is built in memory.
    pub scratch: Option<PathBuf>,
    /// More entities' names to link plain text with, such as a saved model's. They are not passed on to the sink.
    pub(crate) known_names: Vec<Name>,
    /// Id maps that have been read: each id and then its new id, a line each.
    pub(crate) id_table: String,
    /// The format of the corpus files whose first lines do not show one.
    pub(crate) usual_format: Option<Format>,
    /// The fields that were filled in from a saved model.
    pub(crate) inherited: Vec<&'static str>,
}

impl Inputs {
    /// One file or folder of facts and one of text.
    pub fn new(kg: impl Into<PathBuf>, corpus: impl Into<PathBuf>) -> Self {
        Self { kg: vec![kg.into()], corpus: vec![corpus.into()], ..Self::default() }
    }

    /// Whether any option is set that says how to read the files.
    pub fn has_options(&self) -> bool {
        let tables = self.kg_columns.len() + self.kg_where.len() + self.name_columns.len();
        let ids = self.id_maps.len() + self.id_prefixes.len() + self.id_replacements.len() + self.skipped_types.len();
        self.format.is_some() || self.language.is_some() || self.known_only || tables + ids > 0
    }

    /// Unless a scratch folder is named, takes the nearest folder that there is at or above `output`.
    pub(crate) fn scratch_near(&mut self, output: &Path) {
        let nearest = || output.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(".")).into();
        self.scratch.get_or_insert_with(nearest);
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

    /// Says where a table has its names. Call it once for all of [`names`](Self::names), or once for each.
    ///
    /// `columns` is either the columns' order, such as `_,id,name`, or the header's names for the id, the name, and
    /// any columns of aliases joined by `|`. An id may get a prefix, as in `GENE:{GeneID},GeneSymbol,Synonyms`.
    #[must_use]
    pub fn with_name_columns(mut self, columns: impl Into<String>) -> Self {
        self.name_columns.push(columns.into());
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

    builders!(with_known_only: known_only: bool, with_language: language: Option<String>, with_scratch: scratch: Option<PathBuf>);
}
