//! Accepted facts in the forms that knowledge graphs are loaded from.

#[cfg(feature = "rdf")]
mod statements;
mod tables;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[cfg(feature = "rdf")]
use super::BaseIri;
use crate::Result;
use crate::infer::Accepted;
use crate::store::write_atomically;

/// A way to write accepted facts, each with its sentence, source, score and date.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FactFormat {
    /// A tab-separated table that can be read as a knowledge graph, and is safe in a spreadsheet.
    Tsv,
    /// An [`Accepted`] on each line.
    JsonLines,
    /// Neo4j's import CSV: a file of nodes and one of relationships.
    Neo4j,
    /// KGX's TSV: a file of nodes and one of edges.
    Kgx,
    /// N-Triples, in which a reified statement holds each fact's provenance. Ids that are not IRIs are put under the base.
    #[cfg(feature = "rdf")]
    NTriples(BaseIri),
}

impl FactFormat {
    /// The files that [`save`](Self::save) writes for `path`. A format that has two puts `_nodes.csv` and the like in
    /// place of its extension.
    pub fn files(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let endings = match self {
            Self::Neo4j => ["_nodes.csv", "_relationships.csv"],
            Self::Kgx => ["_nodes.tsv", "_edges.tsv"],
            _ => return vec![path.as_ref().into()],
        };
        let path = path.as_ref();
        let is_table = path.extension().is_some_and(|own| ["csv", "tsv"].iter().any(|it| own.eq_ignore_ascii_case(it)));
        let stem = if is_table { path.with_extension("") } else { path.into() }.into_os_string();
        endings.iter().map(|ending| std::ffi::OsString::from_iter([stem.clone(), ending.into()]).into()).collect()
    }

    /// Writes each of the format's [`files`](Self::files), whole or not at all.
    pub fn save(&self, facts: &[Accepted], path: impl AsRef<Path>) -> Result<()> {
        match &self.files(&path)[..] {
            [nodes, edges] => {
                write_atomically(nodes, |out| tables::nodes(*self == Self::Neo4j, facts, out))?;
                write_atomically(edges, |out| self.write(facts, out))
            }
            _ => write_atomically(path, |out| self.write(facts, out)),
        }
    }

    /// Writes the facts, without the file of nodes that Neo4j and KGX also have.
    pub fn write(&self, facts: &[Accepted], out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Tsv => tables::rows(facts, out),
            Self::JsonLines => super::findings::write_json_lines(facts, out),
            Self::Neo4j => tables::relationships(facts, out),
            Self::Kgx => tables::edges(facts, out),
            #[cfg(feature = "rdf")]
            Self::NTriples(base) => statements::write(base, facts, out),
        }
    }
}
