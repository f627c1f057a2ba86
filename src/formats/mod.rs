//! Readers for the files that users bring. Nothing else in the crate knows a file format.
//!
//! [`Inputs`] streams a knowledge graph, a corpus and names into a [`Sink`](crate::data::Sink), and returns a
//! [`Reading`] of what it understood. The `read_*` functions load a file whole. Any file may be gzipped.

// From bytes to lines, rows and spans.
mod columns;
mod document;
mod files;
mod lines;
mod spans;
mod table;

// One outside format each.
#[cfg(feature = "xml")]
mod bioc;
mod decisions;
mod jsonl;
mod lin;
mod lookup;
#[cfg(feature = "rdf")]
mod ntriples;
mod opennre;
mod pairs;
mod plain;
mod pubtator;
mod relations;
mod release;
mod triples;
mod ukg;
mod vectors;

// From a job's files to its records, and the account of them.
mod examples;
mod format;
mod hints;
mod ids;
mod inputs;
mod read;
mod reading;
mod tally;

#[cfg(test)]
mod tests;

pub use decisions::{Conflict, Decisions, read_decisions};
pub use examples::{read_examples, read_examples_as};
pub use format::Format;
pub(crate) use inputs::IdRules;
pub use inputs::Inputs;
pub use pairs::{read_labelled_pairs, read_pairs};
pub use plain::read_text;
pub use read::read_facts;
pub use reading::{FileReading, Irregular, MentionType, Reading};
pub(crate) use relations::read_relation_list;
pub use vectors::read_word_vectors;
