//! From pairs to what a model reads: labels, splits, bags of evidence and ragged batches.

mod bags;
mod batch;
mod dataset;
mod distant;
mod features;
mod own;
mod sequences;
mod vocabulary;

pub use bags::{Bag, Bags, Needs, Stored};
pub use batch::{Batch, Evidence, Facts, Features};
pub(crate) use batch::{Batcher, Selection};
pub use dataset::Dataset;
pub(crate) use dataset::{fact_key, pair_key};
pub use distant::Supervision;
pub use features::{Feature, Featurizer, PairView};
pub use sequences::Sequences;
pub(crate) use sequences::Span;
pub use vocabulary::Vocabulary;
