//! Opening a corpus file, and telling which format it has.

use std::io::Read;
use std::path::Path;

use super::labelled::{lin, release, ukg};
use super::{
    account::Tally,
    corpus::{plain, pubtator},
};
use super::{
    scan::files,
    settings::{Format, Inputs},
};
use crate::{Error, Result};

/// Bytes looked at to tell a file's format.
const SAMPLE_BYTES: u64 = 1 << 16;

impl Format {
    /// The format whose unmistakable mark is on one of a file's first lines.
    pub(super) fn of_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        lines.take(5).map(str::trim).find_map(|line| {
            let has = |mark: &str| line.contains(mark);
            let tabs = line.matches('\t').count();
            if line.starts_with('{') && has("\":") {
                Some(if has("\"h\"") && has("\"t\"") && !has("\"mentions\"") { Self::OpenNre } else { Self::Jsonl })
            } else if line.starts_with('<') && has("<collection") {
                Some(Self::BioC)
            } else if tabs == 0 && pubtator::is_first_row(line) {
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
    pub fn open(path: &Path, inputs: &Inputs) -> Result<Self> {
        let (start, bytes) = files::peek(files::open(path)?, SAMPLE_BYTES).map_err(Error::io(path))?;
        let mut decoded = Vec::new();
        files::decode(&start[..]).read_to_end(&mut decoded).map_err(Error::io(path))?;
        let text = String::from_utf8_lossy(&decoded);
        let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        // BioC JSON may be spread over many lines.
        let has_key = |key: &str| text.split(key).skip(1).any(|rest| rest.trim_start().starts_with(':'));
        let is_bioc = text.trim_start().starts_with(['{', '[']) && has_key("\"passages\"") && !has_key("\"mentions\"");
        // Markdown may quote any format.
        let named = Format::of_extension(path);
        let seen = if is_bioc { Some(Format::BioC) } else { Format::of_lines(lines) };
        let seen = seen.filter(|_| named != Some(Format::Markdown));
        let named =
            named.map(|named| if named == Format::Text && plain::is_wrapped(&text) { Format::Prose } else { named });
        // A file with nothing in it fits any format, and this one asks for nothing else.
        let blank = (text.trim().is_empty() && start.len() < SAMPLE_BYTES as usize).then_some(Format::Jsonl);
        let format = inputs.format.or(seen).or(blank).or(inputs.usual_format).or(named).ok_or_else(|| {
            let cause =
                format!("neither the name nor the first lines show the format; pass `format` ({})", Format::listed());
            Error::input(path, 1, cause)
        })?;
        let doubt = seen.filter(|&seen| seen != format).map(|seen| format!("the file looks like `format` {seen}"));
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
