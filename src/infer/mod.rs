//! Asking a trained model: predictions, evaluation, explanations and discoveries.

mod accepted;
mod annotate;
mod discover;
mod evaluate;
mod evidence;
mod explain;
mod predict;
mod query;
mod scores;
mod shard;
mod shortlist;
mod wanted;
mod weigh;

pub use accepted::Accepted;
pub(crate) use evaluate::Gold;
pub use evaluate::{Evaluation, Overlap};
pub use evidence::{Alternative, Discoveries, Finding, Implication, Piece, Stance, Step};
pub use explain::{Attention, Explanation};
pub use predict::{Prediction, Predictions, Support};
pub use query::Query;
pub(crate) use scores::{Opinions, opinions};
pub use shard::Shard;
