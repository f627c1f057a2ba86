//! From pairs to what a model reads: labels, splits, bags of evidence and ragged batches.

mod bags;
mod batch;
mod batcher;
mod dataset;
mod distant;
mod features;
mod needs;
mod numbering;
mod own;
pub(crate) mod pool;
mod sequences;
mod vocabulary;

pub use bags::{Bag, Bags, Stored};
pub use batch::{Batch, Evidence, Facts, Features};
pub(crate) use batcher::{Batcher, Selection};
pub use dataset::Dataset;
pub(crate) use dataset::{fact_key, pair_key};
pub use distant::Supervision;
pub use features::{Feature, Featurizer, PairView, SparseRows};
pub use needs::Needs;
pub use sequences::Sequences;
pub(crate) use sequences::Span;
pub use vocabulary::Vocabulary;
