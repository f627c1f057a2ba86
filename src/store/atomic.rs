//! Files that appear whole or not at all.

use std::io::{BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// How the names of unfinished files begin.
pub(super) const UNFINISHED: &str = ".ugre-unfinished-";

/// The folder that holds `path`.
fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file in `folder` that is deleted unless it is [`finish`]ed.
pub(super) fn begin(folder: &Path) -> std::io::Result<NamedTempFile> {
    // Opened here to get the permissions of an ordinary file, not those of a private one.
    tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| std::fs::File::create_new(path))
}

/// Flushes `file` to the disk and gives it its name.
pub(super) fn finish(file: NamedTempFile, path: &Path) -> std::io::Result<()> {
    file.as_file().sync_all()?;
    file.persist(path)?;
    if cfg!(unix) {
        std::fs::File::open(parent(path))?.sync_all()?;
    }
    Ok(())
}

/// Replaces the file at `path` by what `write` writes. If that fails, on a full disk for one, `path` stays as it was.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let attempt = || {
        let mut writer = BufWriter::new(begin(parent(path))?);
        write(&mut writer)?;
        finish(writer.into_inner()?, path)
    };
    attempt().map_err(Error::io(path))
}
