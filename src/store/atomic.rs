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
///
/// The file keeps its permissions, and a link is followed.
/// A device or a pipe, such as `/dev/stdout`, cannot be replaced, and is simply written to.
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let attempt = || {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            let mut writer = BufWriter::new(std::fs::File::options().write(true).open(path)?);
            return write(&mut writer).and_then(|()| writer.flush());
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut writer = BufWriter::new(begin(parent(&path))?);
        if let Ok(existing) = path.metadata() {
            writer.get_ref().as_file().set_permissions(existing.permissions())?;
        }
        write(&mut writer)?;
        finish(writer.into_inner()?, &path)
    };
    attempt().map_err(Error::io(path))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::write_atomically;

    #[test]
    fn a_private_file_stays_private() {
        let file = tempfile::NamedTempFile::new().unwrap();
        write_atomically(&file, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_link_and_a_pipe_are_written_through_and_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link, pipe] = ["file", "link", "pipe"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write_atomically(&link, |out| out.write_all(b"new")).unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");

        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let reader = std::thread::spawn(move || fs::read(pipe));
        write_atomically(folder.path().join("pipe"), |out| out.write_all(b"new")).unwrap();
        assert!(!folder.path().join("pipe").is_file());
        assert_eq!(reader.join().unwrap().unwrap(), b"new");
    }
}
