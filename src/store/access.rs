//! Who may read a new file. Outside Unix, a file takes that from its folder, and nothing is done here.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Creates a file that is open to no one who could not open the file `like`, or an ordinary file if there is none.
#[cfg(unix)]
pub(super) fn create(path: &Path, like: Option<&Metadata>) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let Some(like) = like else { return File::create_new(path) };
    let file = File::options().read(true).write(true).create_new(true).mode(0o600).open(path)?;
    let same_group = file.metadata()?.gid() == like.gid() || fchown(&file, None, Some(like.gid())).is_ok();
    let mode = like.mode() & if same_group { 0o777 } else { 0o707 };
    // Some network shares refuse this, and the file then stays as private as it was made.
    file.set_permissions(PermissionsExt::from_mode(mode)).ok();
    Ok(file)
}

#[cfg(not(unix))]
pub(super) fn create(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
}

/// The one of some files that grants others, and then its group, the least.
#[cfg(unix)]
pub(super) fn most_private(files: impl Iterator<Item = Metadata>) -> Option<Metadata> {
    use std::os::unix::fs::MetadataExt;
    files.min_by_key(|file| (file.mode() & 0o007, file.mode() & 0o070, file.mode()))
}

#[cfg(not(unix))]
pub(super) fn most_private(_: impl Iterator<Item = Metadata>) -> Option<Metadata> {
    None
}
