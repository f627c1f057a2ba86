//! The one error type.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// The result of a fallible call into this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed, and where.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system reported.
        source: std::io::Error,
    },
    /// A line of an input file cannot be used.
    #[error("{}:{line}: {cause}", path.display())]
    Input {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// The data is well formed but cannot serve the job.
    #[error("{0}")]
    Data(String),
    /// A setting is out of range or contradicts another.
    #[error("{0}")]
    Config(String),
    /// A model folder or checkpoint is damaged, of another kind, or in the way.
    #[error("{}: {cause}", path.display())]
    Store {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The device asked for is not available.
    #[error("{0}")]
    Device(String),
    /// The loss stopped being a finite number.
    #[error(
        "the loss is no longer a number in epoch {epoch} of stage {stage}; \
         train again with a lower learning rate"
    )]
    Diverged {
        /// The stage's name.
        stage: String,
        /// The epoch within the stage, counted from 1.
        epoch: usize,
    },
    /// The observer asked to stop.
    #[error("stopped on request")]
    Stopped,
}

impl Error {
    /// Refuses a setting outside its range.
    pub(crate) fn unless_within<T: PartialOrd + Display>(what: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self::Config(format!("{what} must be from {} to {}, not {value}", range.start(), range.end())))
    }

    /// For `map_err`: attaches `path` to an I/O error.
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |source| Self::Io { path: path.into(), source }
    }

    pub(crate) fn input(path: &Path, line: u64, cause: impl ToString) -> Self {
        Self::Input { path: path.into(), line, cause: cause.to_string() }
    }

    pub(crate) fn store(path: &Path, cause: impl ToString) -> Self {
        Self::Store { path: path.into(), cause: cause.to_string() }
    }
}
