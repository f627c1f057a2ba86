//! Which files to read, and how.

mod format;
mod inputs;

pub use {format::*, inputs::*};
