//! From pairs to what a model reads: labels, splits, bags of evidence and ragged batches.

mod bags;
mod batch;
mod batcher;
mod by_document;
mod choice;
mod dataset;
mod distant;
mod inputs;
mod needs;
mod numbering;
mod own;
mod pair;
mod retriever;
mod sampling;
mod summary;
mod survey;
mod thinning;
mod verdicts;
mod vocabulary;

pub use bags::Bags;
pub(crate) use batch::Lessons;
pub use batch::{Batch, Evidence, Facts, Features};
pub(crate) use batcher::Batcher;
pub(crate) use by_document::{document_keys, groups_of_facts};
pub use dataset::Dataset;

pub use inputs::{Featurizer, PairView, Tokenizer};
pub use needs::Needs;
pub use pair::{Bag, Stored};
pub(crate) use pair::{fact_key, pair_key};
pub(crate) use retriever::Retriever;
pub use survey::Supervision;
pub(crate) use vocabulary::Rows;
pub use vocabulary::Vocabulary;

pub use crate::data::Feature;
