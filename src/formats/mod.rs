//! Readers for the files that users bring. Nothing else in the crate knows a file format.
//!
//! [`Inputs`] streams a knowledge graph, a corpus and names into a [`Sink`](crate::data::Sink), and returns a
//! [`Reading`] of what it understood. The `read_*` functions load a file whole. Any file may be compressed with gzip or bzip2.

mod account;
mod corpus;
mod decisions;
mod examples;
mod kg;
mod labelled;
mod read;
mod scan;
mod settings;
mod source;
mod tables;
#[cfg(test)]
mod tests;
mod vectors;

pub use account::{FileReading, Irregular, MentionType, Reading, Unlinked};
pub use corpus::plain::read_text;
pub(crate) use decisions::moment;
pub use decisions::{Conflict, Decisions, read_decisions};
#[cfg(feature = "report")]
pub(crate) use kg::triples::is_formula;
pub use settings::{Format, Inputs};
pub use tables::{read_labelled_pairs, read_pairs};
pub(crate) use {account::IdRules, tables::read_relation_list};
pub use {examples::read_examples, read::read_facts, vectors::read_word_vectors};
