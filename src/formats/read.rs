//! Sending each of a job's files to its reader.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::account::{Facts, Linking, Reading, Sentences, Tally};
use super::corpus::{bioc, jsonl, markdown, plain, pubtator};
use super::kg::{names, triples};
use super::scan::{Lines, files, quote};
use super::settings::{Format, Inputs};
use super::{examples, source::Source};
use crate::data::{Fact, Index, Linker, Sink};
use crate::names::{Proposal, propose};
use crate::{Error, Result};

impl Inputs {
    /// Whether some of the corpus is plain text, which is linked by names.
    pub(crate) fn needs_names(&self) -> bool {
        // A pipe can be read only once, so here its name has to do.
        let format = |file: &PathBuf| match self.format {
            None if file.is_file() => Source::open(file, self).ok().map(|source| source.format),
            stated => stated.or(self.usual_format).or_else(|| Format::of_extension(file)),
        };
        let mut files = self.corpus.iter().flat_map(|path| documents(path).unwrap_or_default());
        files.any(|(file, _)| !is_index(&file) && format(&file).is_some_and(Format::is_plain))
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

    /// The names that the corpus has and the knowledge graph and the names lack, as [`propose`] finds them. All of the
    /// corpus is held in memory.
    pub fn propose_names(&self) -> Result<Vec<Proposal>> {
        let mut sentences = Sentences::default();
        self.read(&mut sentences)?;
        Ok(propose(&sentences.0))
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
        if let Some(folder) = self.scratch.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(Error::Config(format!("`scratch` names {}, which is not a folder", folder.display())));
        }
        // Listed first, so that a mistyped path shows before a long read.
        let names = with_columns(&self.names, &self.name_columns, ["names", "name_columns"])?;
        let corpus = self.corpus.iter().map(|path| documents(path)).collect::<Result<Vec<_>>>()?;
        let mut tally = Tally::new(self, sink)?;
        tally.linking = self.needs_names().then(|| Linking::new(self.known_names.clone()));
        known.for_each(|fact| tally.know(fact));
        self.read_kg(&mut tally).map_err(|error| self.blame(error))?;
        for (file, columns) in names {
            let mut lines = Lines::open(&file)?;
            let format = match rdf_syntax(&mut lines)? {
                Some(is_turtle) => read_rdf(lines, is_turtle, false, &mut tally)?,
                None => names::read(lines, columns, &mut tally)?,
            };
            tally.end_file(&file, format);
        }
        tally.name_iri_relations()?;
        let linker = tally.linker()?;
        for (file, name) in corpus.into_iter().flatten() {
            if is_index(&file) {
                tally.index(Index::open(&file)?)?;
                tally.end_file(&file, "index");
                continue;
            }
            let source = Source::open(&file, self)?;
            source.read(&file, &mut tally, |bytes, format, tally| {
                read_text(&file, &name, bytes, format, linker.as_ref(), tally)
            })?;
        }
        tally.finish()
    }

    fn read_kg(&self, tally: &mut Tally) -> Result<()> {
        let mut filters = self.kg_where.iter().map(|test| triples::Filter::new(test)).collect::<Result<Vec<_>>>()?;
        for (file, columns) in with_columns(&self.kg, &self.kg_columns, ["kg", "kg_columns"])? {
            let mut lines = Lines::open(&file)?;
            let seen = Format::of_lines(lines.peek()?.take(1));
            let format = match (rdf_syntax(&mut lines)?, seen) {
                (Some(is_turtle), _) => read_rdf(lines, is_turtle, true, tally)?,
                (None, Some(Format::PubTator)) => {
                    pubtator::read_facts(lines, tally).map(|()| Format::PubTator.name())?
                }
                (None, Some(format)) => {
                    let cause = format!("expected facts, but this looks like a `corpus` in the {format} format");
                    return Err(Error::input(&file, 1, cause));
                }
                (None, None) => triples::read(lines, columns, &mut filters, tally)?,
            };
            tally.end_file(&file, format);
        }
        for column in filters.iter().filter(|filter| !filter.used).map(|filter| quote(&filter.column)) {
            if !self.inherited.contains(&"kg_where") {
                return Err(Error::Config(format!("`kg_where` names {column}, which no table has")));
            }
            tally.reading.hints.push(format!("the model's own KG was filtered by {column}, which no table here has"));
        }
        Ok(())
    }

    /// Adds to an error in the KG that the user did not choose its columns.
    fn blame(&self, mut error: Error) -> Error {
        if let Error::Input { cause, .. } | Error::Config(cause) = &mut error
            && self.inherited.contains(&"kg_columns")
        {
            cause.push_str("; unless you pass `kg_columns`, they are those that the model was trained with");
        }
        error
    }
}

fn is_index(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == Index::EXTENSION)
}

/// The files of the corpus under `path`, each with its name within that folder. A folder's pictures are passed over.
fn documents(path: &Path) -> Result<Vec<(PathBuf, String)>> {
    let is_picture = |file: &Path| {
        file != path && matches!(&*files::extension(file), "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp")
    };
    let named = |file: PathBuf| {
        let within = file
            .strip_prefix(path)
            .ok()
            .filter(|_| file != path)
            .unwrap_or(Path::new(file.file_name().unwrap_or_default()));
        let name = Vec::from_iter(within.iter().map(|part| part.to_string_lossy())).join("/");
        (file, name)
    };
    Ok(files::list(path)?.into_iter().filter(|file| !is_picture(file)).map(named).collect())
}

/// The files under `paths`, each with its entry in `columns`. `fields` are the names of those two settings.
fn with_columns<'a>(
    paths: &[PathBuf],
    columns: &'a [String],
    fields: [&str; 2],
) -> Result<Vec<(PathBuf, Option<&'a str>)>> {
    if columns.len() > 1 && columns.len() != paths.len() {
        let [paths, columns] =
            [(paths.len(), fields[0]), (columns.len(), fields[1])].map(|(n, field)| format!("{n} `{field}`"));
        return Err(Error::Config(format!("there are {columns} for {paths}; give one for all, or one for each")));
    }
    let mut all = Vec::new();
    for (place, path) in paths.iter().enumerate() {
        let columns = columns.get(place).or(columns.first()).map(String::as_str);
        all.extend(files::list(path)?.into_iter().map(|file| (file, columns)));
    }
    Ok(all)
}

/// `name` is what the sources of plain text begin with.
fn read_text(
    path: &Path,
    name: &str,
    bytes: Box<dyn Read + Send>,
    format: Format,
    linker: Option<&Linker>,
    tally: &mut Tally,
) -> Result<()> {
    let linker = linker.ok_or_else(|| {
        let cause =
            "plain text needs `names` to link it with, or a `kg` whose ids are names; for another format, pass `format`";
        Error::input(path, 1, cause)
    });
    match format {
        Format::Jsonl => jsonl::read(Lines::new(path, bytes), tally),
        Format::Text => plain::read_lines(Lines::new(path, bytes), name, linker?, tally),
        Format::Prose => plain::read_prose(Lines::new(path, bytes), name, linker?, tally),
        Format::Markdown => markdown::read(Lines::new(path, bytes), name, linker?, tally),
        Format::PubTator => pubtator::read(Lines::new(path, bytes), tally),
        Format::BioC => bioc::read(path, bytes, tally),
        Format::Lin | Format::OpenNre | Format::Release | Format::Ukg => {
            examples::read(Lines::new(path, bytes), format, false, tally, |row, tally| tally.sentences(row.sentence))
        }
    }
}

/// Whether the file is Turtle, or `None` if it is neither that nor N-Triples.
fn rdf_syntax(lines: &mut Lines) -> Result<Option<bool>> {
    let extension = files::extension(lines.path());
    let first = lines.peek()?.map(str::trim).find(|line| !line.starts_with('#')).unwrap_or_default();
    let word = first.split([' ', '\t']).next().unwrap_or_default().trim_start_matches('@').to_ascii_lowercase();
    let is_directive = matches!(&*word, "prefix" | "base") && first.contains('<');
    let is_triple = first.starts_with(['<', '_']) && first.contains("://") && first.ends_with('.');
    let is_turtle = is_directive || extension == "ttl";
    Ok((is_turtle || is_triple || extension == "nt").then_some(is_turtle))
}

#[cfg(feature = "rdf")]
use super::kg::rdf::read as read_rdf;

#[cfg(not(feature = "rdf"))]
fn read_rdf(lines: Lines, _is_turtle: bool, _with_facts: bool, _: &mut Tally) -> Result<&'static str> {
    Err(Error::input(lines.path(), 1, "reading N-Triples and Turtle needs ugre's rdf feature"))
}

/// Reads a file or folder of facts. For `columns`, see [`Inputs::with_kg_columns`].
pub fn read_facts(path: &Path, columns: Option<&str>) -> Result<Vec<Fact>> {
    let inputs = Inputs { kg_columns: columns.map(Into::into).into_iter().collect(), ..Inputs::default() };
    let mut facts = Facts(Some(Vec::new()));
    inputs.with_kg(path).read(&mut facts)?;
    Ok(facts.0.unwrap_or_default())
}
