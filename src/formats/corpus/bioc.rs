//! BioC, in XML or JSON, alone or in a tar archive as PubTator 3 publishes it.

use std::io::Read;
use std::path::Path;

use super::bioc_json;
use super::document::Passage;
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::files;
use crate::{Error, Result};

pub(crate) fn read(path: &Path, source: impl Read, tally: &mut Tally) -> Result<()> {
    let (header, mut source) = files::peek(source, 262).map_err(Error::io(path))?;
    let (read, mut flaws) =
        (if header.get(257..) == Some(b"ustar") { read_archive } else { read_file }, Passage::flaws());
    read(path, &mut source, &mut flaws, tally)?;
    flaws.check()
}

fn read_file(path: &Path, source: &mut dyn Read, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
    let (start, source) = files::peek(files::decode(source), 256).map_err(Error::io(path))?;
    match start.trim_ascii_start() {
        [b'{' | b'[', ..] => bioc_json::read(path, source, flaws, tally),
        #[cfg(feature = "xml")]
        _ => super::bioc_xml::read(path, source, flaws, tally),
        #[cfg(not(feature = "xml"))]
        _ => Err(Error::input(path, 1, "reading BioC XML needs ugre's xml feature")),
    }
}

#[cfg(feature = "xml")]
fn read_archive(path: &Path, source: &mut dyn Read, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
    use std::io;

    use crate::formats::scan::clip;

    // These messages repeat bytes of the damaged header.
    let damaged = |error: io::Error| Error::io(path)(io::Error::new(error.kind(), clip(&error.to_string(), 200)));
    for entry in tar::Archive::new(source).entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = path.join(clip(&String::from_utf8_lossy(&entry.path_bytes()), 200).trim_start_matches('/'));
        if entry.header().entry_type().is_file() && !files::is_hidden(&name) {
            match &*files::extension(&name) {
                "xml" | "json" | "bioc" | "biocxml" | "biocjson" => read_file(&name, &mut entry, flaws, tally)?,
                _ => _ = tally.count_irregular("files in the archive left out for being neither XML nor JSON"),
            }
        }
    }
    Ok(())
}

#[cfg(not(feature = "xml"))]
fn read_archive(path: &Path, _: &mut dyn Read, _: &mut Flaws, _: &mut Tally) -> Result<()> {
    Err(Error::input(path, 1, "reading an archive needs ugre's xml feature"))
}
