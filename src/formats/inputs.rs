//! The files of a job, and the options for reading them.

use std::path::{Path, PathBuf};

use super::lines::{Lines, quote};
use super::tally::Tally;
use super::triples::Filter;
use super::{Format, Reading, files, jsonl, lookup, triples};
use crate::data::{Fact, Name, Sentence, Sink};
use crate::{Error, Result};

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
    /// The corpus's format, where each file's first line and extension should not decide.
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
    /// See [`with_known_names`](Self::with_known_names).
    pub known_names: Vec<Name>,
}

impl Inputs {
    /// One file or folder of facts and one of text.
    pub fn new(kg: impl Into<PathBuf>, corpus: impl Into<PathBuf>) -> Self {
        Self { kg: vec![kg.into()], corpus: vec![corpus.into()], ..Self::default() }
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

    /// Links plain text with these names too, such as a saved model's. They are not passed on to the sink.
    #[must_use]
    pub fn with_known_names(mut self, names: Vec<Name>) -> Self {
        self.known_names = names;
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
    /// column's cells, and `=treats` gives every row the same value.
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

    /// Keeps only the sentences that mention two of the KG's entities.
    #[must_use]
    pub fn with_known_only(mut self, known_only: bool) -> Self {
        self.known_only = known_only;
        self
    }

    /// Whether some of the corpus is plain text, which is linked by names.
    pub fn needs_names(&self) -> bool {
        false
    }

    /// Streams the facts, then the names, then the sentences into `sink`, in the order of the files.
    pub fn read(&self, sink: &mut (impl Sink + Send)) -> Result<Reading> {
        let mut tally = Tally::new(self, sink)?;
        let mut filters = self.kg_where.iter().map(|test| Filter::new(test)).collect::<Result<Vec<_>>>()?;
        for (place, path) in self.kg.iter().enumerate() {
            for file in files::list(path)? {
                let columns = self.kg_columns.get(place).or(self.kg_columns.first()).map(String::as_str);
                triples::read(Lines::open(&file)?, columns, &mut filters, &mut tally)?;
                tally.end_file(&file, "table");
            }
        }
        if let Some(filter) = filters.iter().find(|filter| !filter.used) {
            return Err(Error::Config(format!("--kg-where names {}, which no table has", quote(&filter.column))));
        }
        for path in &self.names {
            for file in files::list(path)? {
                lookup::read(Lines::open(&file)?, lookup::NAMES, |_, id, name| tally.name(Name { id, name }))?;
                tally.end_file(&file, "table");
            }
        }
        for path in &self.corpus {
            for file in files::list(path)? {
                Lines::open(&file)?.parse_all(jsonl::parse, |sentences| tally.sentences(sentences))?;
                tally.end_file(&file, "jsonl");
            }
        }
        tally.finish()
    }

    /// Reads everything and keeps nothing, to see what is understood.
    pub fn check(&self) -> Result<Reading> {
        self.read(&mut Facts(None))
    }
}

/// Reads a file or folder of facts. For `columns`, see [`Inputs::with_kg_columns`].
pub fn read_facts(path: &Path, columns: Option<&str>) -> Result<Vec<Fact>> {
    let inputs = Inputs { kg_columns: columns.map(Into::into).into_iter().collect(), ..Inputs::default() };
    let mut facts = Facts(Some(Vec::new()));
    inputs.with_kg(path).read(&mut facts)?;
    Ok(facts.0.unwrap_or_default())
}

/// A sink that keeps the facts, if it has a list for them, and drops the rest.
struct Facts(Option<Vec<Fact>>);

impl Sink for Facts {
    fn fact(&mut self, fact: Fact) -> Result<()> {
        if let Some(facts) = &mut self.0 {
            facts.push(fact);
        }
        Ok(())
    }

    fn name(&mut self, _: Name) -> Result<()> {
        Ok(())
    }

    fn sentences(&mut self, _: Vec<Sentence>) -> Result<()> {
        Ok(())
    }
}
