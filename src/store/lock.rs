//! Keeps two runs out of one folder, where each would delete the other's files.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result};

/// Holds a folder until it is dropped or the process ends. Where the system cannot lock a folder, it holds nothing.
pub(crate) struct Lock(Option<File>);

impl Lock {
    /// Creates the folder if need be.
    pub fn new(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let file = File::open(folder).ok();
        match file.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => {
                Err(Error::store(folder, "is in use by another training run or addition"))
            }
            _ => Ok(Self(file)),
        }
    }
}

impl Drop for Lock {
    /// Closing would not be enough while a child process has a copy of the descriptor.
    fn drop(&mut self) {
        self.0.as_ref().map(File::unlock);
    }
}
