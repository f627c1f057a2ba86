//! Keeps a command from writing over a file that it reads.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use ugre::store::is_model_file;

/// The options that name a file to write. Every other path but the scratch folder is read.
pub const OUTPUTS: [&str; 2] = ["out", "report"];

/// Refuses an output that is also the other output, an input, a file in an input folder, or a part of the model.
pub fn refuse(matches: &ArgMatches) -> ugre::Result<()> {
    let Some((_, matches)) = matches.subcommand() else { return Ok(()) };
    let paths_of = |id| matches.try_get_many::<PathBuf>(id).into_iter().flatten().flatten().map(move |path| (id, path));
    let paths = || matches.ids().map(clap::Id::as_str).filter(|&id| id != "scratch").flat_map(paths_of);
    for (option, given) in paths().filter(|(id, _)| OUTPUTS.contains(id)) {
        let output = resolved(given);
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        let of_a_model = is_model_file(&name);
        let is_lost = |(id, other): (&str, &PathBuf)| {
            let within = output.is_file() && output.starts_with(resolved(other));
            id != option && (output == resolved(other) && !output.is_dir() || within && (id != "model" || of_a_model))
        };
        if paths().any(is_lost) {
            let cause = format!("--{option} would replace {}, which this command also uses", given.display());
            return Err(ugre::Error::Config(cause));
        }
    }
    Ok(())
}

/// Without links and dots, where the file exists.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}
