//! The corpus formats, and how a file shows which it has.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::lines::quote;
use super::tally::Tally;
use super::{files, lin, pubtator, release, ukg};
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
    /// PubTator's titles, abstracts and mention rows.
    PubTator,
    /// BioC XML, alone or in a tar archive. Needs the `xml` feature.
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

/// Bytes looked at to tell a file's format.
const SAMPLE_BYTES: u64 = 1 << 16;

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Jsonl,
        Self::Text,
        Self::Prose,
        Self::PubTator,
        Self::BioC,
        Self::Lin,
        Self::OpenNre,
        Self::Release,
        Self::Ukg,
    ];

    /// The name that `--format` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Text => "text",
            Self::Prose => "prose",
            Self::PubTator => "pubtator",
            Self::BioC => "bioc",
            Self::Lin => "lin",
            Self::OpenNre => "opennre",
            Self::Release => "release",
            Self::Ukg => "ukg",
        }
    }

    pub(super) fn is_plain(self) -> bool {
        matches!(self, Self::Text | Self::Prose)
    }

    pub(super) fn has_labels(self) -> bool {
        matches!(self, Self::Lin | Self::OpenNre | Self::Release)
    }

    pub(super) fn of_extension(path: &Path) -> Option<Self> {
        match &*files::extension(path) {
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "txt" | "text" | "md" => Some(Self::Text),
            "pubtator" => Some(Self::PubTator),
            "xml" | "tar" | "tgz" => Some(Self::BioC),
            _ => None,
        }
    }

    /// The format whose unmistakable mark is on one of a file's first lines.
    pub(super) fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        lines.take(5).map(str::trim).find_map(|line| {
            let has = |mark: &str| line.contains(mark);
            let tabs = line.matches('\t').count();
            if line.starts_with('{') && has("\":") {
                Some(if has("\"h\"") && has("\"t\"") && !has("\"mentions\"") { Self::OpenNre } else { Self::Jsonl })
            } else if line.starts_with('<') && has("<collection") {
                Some(Self::BioC)
            } else if tabs == 0 && pubtator::text_row(line).is_some() {
                Some(Self::PubTator)
            } else if tabs >= 8 && (has("<s1>") || has(release::EMPTY)) {
                Some(Self::Release)
            } else if has(lin::END) {
                Some(Self::Lin)
            } else {
                (tabs == 2 && ukg::MARKS.into_iter().any(has)).then_some(Self::Ukg)
            }
        })
    }

    fn listed() -> String {
        Self::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
    }
}

/// An open corpus file.
pub(super) struct Source {
    bytes: Box<dyn Read + Send>,
    /// The format to read it in.
    pub format: Format,
    /// What to tell the user if the file looks like another format than the one that they stated.
    doubt: Option<String>,
}

impl Source {
    pub fn open(path: &Path, stated: Option<Format>) -> Result<Self> {
        let (start, bytes) = files::peek(files::open(path)?, SAMPLE_BYTES).map_err(Error::io(path))?;
        let mut decoded = Vec::new();
        files::decode(&start[..]).read_to_end(&mut decoded).map_err(Error::io(path))?;
        let text = String::from_utf8_lossy(&decoded);
        let seen = Format::of_lines(text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()));
        // A file with nothing in it fits any format, and this one asks for nothing else.
        let blank = (text.trim().is_empty() && start.len() < SAMPLE_BYTES as usize).then_some(Format::Jsonl);
        let format = stated.or(seen).or(blank).or_else(|| Format::of_extension(path)).ok_or_else(|| {
            let cause =
                format!("neither the name nor the first lines show the format; pass --format ({})", Format::listed());
            Error::input(path, 1, cause)
        })?;
        let doubt = seen.filter(|&seen| seen != format).map(|seen| format!("the file looks like --format {seen}"));
        Ok(Self { bytes: Box::new(bytes), format, doubt })
    }

    /// Runs `reader` over the file, and passes on any doubt about its format: in the error, or else as a hint.
    pub fn read<'a>(
        self,
        path: &Path,
        tally: &mut Tally<'a>,
        reader: impl FnOnce(Box<dyn Read + Send>, Format, &mut Tally<'a>) -> Result<()>,
    ) -> Result<()> {
        match (reader(self.bytes, self.format, tally), self.doubt) {
            (Err(Error::Input { path, line, cause }), Some(doubt)) => {
                return Err(Error::input(&path, line, format!("{cause}; {doubt}")));
            }
            (Err(error), _) => return Err(error),
            (Ok(()), doubt) => tally.reading.hints.extend(doubt.map(|doubt| format!("{}: {doubt}", path.display()))),
        }
        tally.flush()?;
        tally.end_file(path, self.format.name());
        Ok(())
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
