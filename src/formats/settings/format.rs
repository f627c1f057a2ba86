//! The corpus formats.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::formats::scan::{files, quote};
use crate::{Error, Result};

/// A format of corpus files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// ugre's own: JSON Lines with `text` and `mentions`.
    Jsonl,
    /// Plain text with a document on each line, linked by names.
    Text,
    /// Plain text with a document in each file, whose lines may be wrapped; linked by names.
    Prose,
    /// Markdown with a document in each file, linked by names. Code and the targets of links are not read.
    Markdown,
    /// PubTator's titles, abstracts and mention rows.
    PubTator,
    /// BioC XML or JSON, alone or in a tar archive. XML and archives need the `xml` feature.
    BioC,
    /// The labelled sentences of Lin et al. (2016), as in NYT10 and GIDS.
    Lin,
    /// OpenNRE's labelled sentences.
    OpenNre,
    /// The release of Dai et al. (2021): Lin's six columns and three of ready-made paths.
    Release,
    /// UKG-RE's sentences, with `[HEAD]` and `[TAIL]` in place of names.
    Ukg,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = {
        use Format::*;
        &[Jsonl, Text, Prose, Markdown, PubTator, BioC, Lin, OpenNre, Release, Ukg]
    };

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Text => "text",
            Self::Prose => "prose",
            Self::Markdown => "markdown",
            Self::PubTator => "pubtator",
            Self::BioC => "bioc",
            Self::Lin => "lin",
            Self::OpenNre => "opennre",
            Self::Release => "release",
            Self::Ukg => "ukg",
        }
    }

    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Text | Self::Prose | Self::Markdown)
    }

    pub(crate) fn has_labels(self) -> bool {
        matches!(self, Self::Lin | Self::OpenNre | Self::Release)
    }

    pub(crate) fn of_extension(path: &Path) -> Option<Self> {
        match &*files::extension(path) {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "txt" | "text" => Some(Self::Text),
            "md" | "markdown" => Some(Self::Markdown),
            "pubtator" => Some(Self::PubTator),
            "xml" | "bioc" | "biocxml" | "biocjson" | "tar" | "tgz" => Some(Self::BioC),
            _ => None,
        }
    }

    pub(crate) fn listed() -> String {
        Self::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|format| format.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::Config(format!("{} is not a format; there are {}", quote(name), Format::listed())))
    }
}
