//! Sending each of a job's files to its reader.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::account::{Facts, Reading, Tally};
use super::corpus::{jsonl, plain, pubtator};
use super::kg::{names, triples};
use super::scan::{Lines, files, quote};
use super::settings::{Format, Inputs};
use super::{examples, source::Source};
use crate::data::{Fact, Linker, Sink};
use crate::{Error, Result};

impl Inputs {
    /// Whether some of the corpus is plain text, which is linked by names.
    pub(crate) fn needs_names(&self) -> bool {
        // A pipe can be read only once, so here its name has to do.
        let format = |file: &PathBuf| match self.format {
            None if file.is_file() => Source::open(file, None).ok().map(|source| source.format),
            stated => stated.or_else(|| Format::of_extension(file)),
        };
        let mut files = self.corpus.iter().flat_map(|path| files::list(path).unwrap_or_default());
        files.any(|file| format(&file).is_some_and(Format::is_plain))
    }

    /// Streams the facts, then the names, then the sentences into `sink`, in the order of the files.
    ///
    /// Besides a file that does not fit its format, these are errors: a table whose columns are in the wrong
    /// order, and a corpus that has no id in common with the knowledge graph.
    pub fn read(&self, sink: &mut (impl Sink + Send)) -> Result<Reading> {
        self.read_beside(&mut std::iter::empty(), sink)
    }

    /// Reads everything and keeps nothing, to see what is understood.
    pub fn check(&self) -> Result<Reading> {
        self.read(&mut Facts(None))
    }

    /// [`read`](Self::read), for a sink that already has the facts `known`. Not generic, so that it is compiled once.
    pub(crate) fn read_beside(
        &self,
        known: &mut dyn Iterator<Item = Fact>,
        sink: &mut (dyn Sink + Send),
    ) -> Result<Reading> {
        let mut known = known.peekable();
        if self.known_only && self.kg.is_empty() && known.peek().is_none() {
            return Err(Error::Config("`known_only` needs a `kg`".into()));
        }
        // Listed first, so that a mistyped path shows before a long read.
        let (names, corpus) = (files::list_all(&self.names)?, files::list_all(&self.corpus)?);
        let mut tally = Tally::new(self, sink)?;
        tally.names = self.needs_names().then(|| self.known_names.clone());
        known.for_each(|fact| tally.know(fact));
        self.read_kg(&mut tally)?;
        for file in names {
            let mut lines = Lines::open(&file)?;
            if is_ntriples(&mut lines)? {
                read_ntriples(lines, false, &mut tally)?;
            } else {
                names::read(lines, &mut tally)?;
            }
        }
        tally.name_iri_relations()?;
        let linker = linker(&mut tally)?;
        for file in corpus {
            let source = Source::open(&file, self.format)?;
            source.read(&file, &mut tally, |bytes, format, tally| {
                read_text(&file, bytes, format, linker.as_ref(), tally)
            })?;
        }
        tally.finish()
    }

    fn read_kg(&self, tally: &mut Tally) -> Result<()> {
        let (layouts, paths) = (self.kg_columns.len(), self.kg.len());
        if layouts > 1 && layouts != paths {
            let cause = format!("there are {layouts} `kg_columns` for {paths} `kg`; give one for all, or one for each");
            return Err(Error::Config(cause));
        }
        let mut filters = self.kg_where.iter().map(|test| triples::Filter::new(test)).collect::<Result<Vec<_>>>()?;
        for (place, path) in self.kg.iter().enumerate() {
            let columns = self.kg_columns.get(place).or(self.kg_columns.first()).map(String::as_str);
            for file in files::list(path)? {
                let mut lines = Lines::open(&file)?;
                let format = Format::of_lines(lines.peek()?.take(1));
                match format {
                    _ if is_ntriples(&mut lines)? => read_ntriples(lines, true, tally)?,
                    Some(Format::PubTator) => {
                        pubtator::read_facts(lines, tally)?;
                        tally.end_file(&file, Format::PubTator.name());
                    }
                    Some(format) => {
                        let cause = format!("expected facts, but this looks like a `corpus` in the {format} format");
                        return Err(Error::input(&file, 1, cause));
                    }
                    None => {
                        triples::read(lines, columns, &mut filters, tally)?;
                        tally.end_file(&file, "table");
                    }
                }
            }
        }
        match filters.iter().find(|filter| !filter.used) {
            Some(filter) => {
                Err(Error::Config(format!("`kg_where` names {}, which no table has", quote(&filter.column))))
            }
            None => Ok(()),
        }
    }
}

/// A linker for the entities' names, if there is plain text and there are names.
fn linker(tally: &mut Tally) -> Result<Option<Linker>> {
    let mut names = tally.names.take().unwrap_or_default();
    names.retain(|name| !tally.is_relation(&name.id));
    if names.is_empty() {
        return Ok(None);
    }
    let linker = Linker::new(names)?;
    tally.reading.ambiguous_names = linker.ambiguous_names();
    Ok(Some(linker))
}

fn read_text(
    path: &Path,
    bytes: Box<dyn Read + Send>,
    format: Format,
    linker: Option<&Linker>,
    tally: &mut Tally,
) -> Result<()> {
    let linker = linker.ok_or_else(|| {
        let cause =
            "plain text needs `names`, a table of ids and names to link it with; for another format, pass `format`";
        Error::input(path, 1, cause)
    });
    match format {
        Format::Jsonl => Lines::new(path, bytes).parse_all(jsonl::parse, |sentences| tally.sentences(sentences)),
        Format::Text => plain::read_lines(Lines::new(path, bytes), linker?, tally),
        Format::Prose => plain::read_prose(Lines::new(path, bytes), linker?, tally),
        Format::PubTator => pubtator::read(Lines::new(path, bytes), tally),
        #[cfg(feature = "xml")]
        Format::BioC => super::corpus::bioc::read(path, bytes, tally),
        #[cfg(not(feature = "xml"))]
        Format::BioC => Err(Error::input(path, 1, "reading BioC needs ugre's xml feature")),
        Format::Lin | Format::OpenNre | Format::Release | Format::Ukg => {
            examples::read(Lines::new(path, bytes), format, false, tally, |row, tally| tally.sentences(row.sentence))
        }
    }
}

fn is_ntriples(lines: &mut Lines) -> Result<bool> {
    let is_triple = |line: &str| line.starts_with(['<', '_']) && line.contains("://") && line.trim_end().ends_with('.');
    Ok(files::extension(lines.path()) == "nt"
        || lines.peek()?.find(|line| !line.starts_with('#')).is_some_and(is_triple))
}

#[cfg(feature = "rdf")]
use super::kg::ntriples::read as read_ntriples;

#[cfg(not(feature = "rdf"))]
fn read_ntriples(lines: Lines, _with_facts: bool, _: &mut Tally) -> Result<()> {
    Err(Error::input(lines.path(), 1, "reading N-Triples needs ugre's rdf feature"))
}

/// Reads a file or folder of facts. For `columns`, see [`Inputs::with_kg_columns`].
pub fn read_facts(path: &Path, columns: Option<&str>) -> Result<Vec<Fact>> {
    let inputs = Inputs { kg_columns: columns.map(Into::into).into_iter().collect(), ..Inputs::default() };
    let mut facts = Facts(Some(Vec::new()));
    inputs.with_kg(path).read(&mut facts)?;
    Ok(facts.0.unwrap_or_default())
}
