//! Readers for the files that users bring. Nothing else in the crate knows a file format.
//!
//! [`Inputs`] streams a knowledge graph, a corpus and names into a [`Sink`](crate::data::Sink), and returns a
//! [`Reading`] of what it understood. The `read_*` functions load the smaller files whole. Any file may be gzipped.

mod columns;
mod files;
mod format;
mod hints;
mod ids;
mod inputs;
mod jsonl;
mod lines;
mod lookup;
mod pairs;
mod reading;
mod spans;
mod table;
mod tally;
mod triples;

pub use format::Format;
pub use inputs::{Inputs, read_facts};
pub use pairs::{read_labelled_pairs, read_pairs};
pub use reading::{FileReading, Irregular, MentionType, Reading};
