//! From bytes to lines, rows and spans.

pub(super) mod files;
mod lines;
mod spans;
mod table;

pub(super) use {lines::*, spans::*, table::*};
