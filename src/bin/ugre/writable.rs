//! Finds out, before any work is done, that a command could not write its results.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf, absolute, is_separator};

use clap::ArgMatches;
use ugre::Error;
use ugre::report::ScoresPage;
use ugre::store::write_atomically;

use crate::clobber::OUTPUTS;

/// Fails unless every file and folder that the command is to write can be written. It leaves nothing behind.
pub fn require(matches: &ArgMatches) -> ugre::Result<()> {
    let Some((command, matches)) = matches.subcommand() else { return Ok(()) };
    let given = |id| matches.try_get_one::<PathBuf>(id).ok().flatten().cloned();
    let mut files = Vec::from_iter(OUTPUTS.into_iter().filter_map(given));
    let folder = match command {
        "train" => files.pop(),
        "demo" => given("files"),
        "eval" => files.first().map(ScoresPage::folder_beside),
        _ => None,
    };
    // A file may go into a folder that the demo makes first.
    let made = folder.as_ref().filter(|_| command == "demo").and_then(|folder| absolute(folder).ok());
    let parent_is_made = |file: &Path| {
        let parent = absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned()));
        made.as_ref().zip(parent).is_some_and(|(made, parent)| !parent.exists() && made.starts_with(parent))
    };
    let files = files.iter().filter(|file| !parent_is_made(file)).map(|file| (file, try_file(file)));
    files
        .chain(folder.iter().map(|folder| (folder, try_folder(folder))))
        .try_for_each(|(path, outcome)| outcome.map_err(|source| Error::Io { path: path.clone(), source }))
}

/// Begins to write the file as the command will, and gives up before anything is replaced.
fn try_file(path: &Path) -> io::Result<()> {
    match path.metadata() {
        // To open a pipe would make its reader see the end of the output.
        Ok(existing) if !existing.is_file() && !existing.is_dir() => return Ok(()),
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
        _ if path.to_string_lossy().ends_with(is_separator) => return Err(ErrorKind::IsADirectory.into()),
        _ => {}
    }
    match write_atomically(path, |_| Err(ErrorKind::Interrupted.into())) {
        Err(Error::Io { source, .. }) if source.kind() != ErrorKind::Interrupted => Err(source),
        _ => Ok(()),
    }
}

/// Tries a file in the folder or, if that has yet to be made, in the nearest folder above it.
fn try_folder(path: &Path) -> io::Result<()> {
    let path = absolute(path)?;
    let is_missing = |folder: &Path| folder.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound);
    try_file(&path.ancestors().find(|folder| !is_missing(folder)).unwrap_or(&path).join(".ugre-trial"))
}
