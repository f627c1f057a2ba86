//! Files that appear whole or not at all.

use std::fs::{File, Metadata};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::access;
use crate::{Error, Result};

/// How the names of unfinished files begin.
pub(super) const UNFINISHED: &str = ".ugre-unfinished-";

/// The folder that holds `path`.
fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file in `folder` that is deleted unless it is [`finish`]ed. It has the permissions of `like`, or ordinary ones.
pub(super) fn begin(folder: &Path, like: Option<&Metadata>) -> std::io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| access::create(path, like))
}

/// Flushes `file` to the disk, where the file system can, and gives it its name.
pub(super) fn finish(file: NamedTempFile, path: &Path) -> std::io::Result<()> {
    file.as_file().sync_all().or_else(|cause| if is_unsupported(&cause) { Ok(()) } else { Err(cause) })?;
    // Unlike `persist`, the standard library's rename can replace a file that is open on Windows.
    let mut unfinished = file.into_temp_path();
    std::fs::rename(&unfinished, path)?;
    unfinished.disable_cleanup(true);
    // The file is in place by now. Windows cannot open a folder, and network shares may refuse to flush one.
    File::open(parent(path)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// Whether the file system does not offer the call at all, which is no sign that data was lost.
fn is_unsupported(cause: &std::io::Error) -> bool {
    // A share on macOS answers a full flush with ENOTTY or ENOTSUP, which have no `ErrorKind`.
    matches!(cause.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || cfg!(target_vendor = "apple") && matches!(cause.raw_os_error(), Some(25 | 45))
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
            let mut writer = BufWriter::new(File::options().write(true).open(path)?);
            return write(&mut writer).and_then(|()| writer.flush());
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut writer = BufWriter::new(begin(parent(&path), path.metadata().ok().as_ref())?);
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
