//! Asking a trained model: predictions, evaluation, explanations and discoveries.

mod discover;
mod evaluate;
mod evidence;
mod explain;
mod predict;
mod scorer;
mod shard;

pub use discover::Query;
pub(crate) use evaluate::Gold;
pub use evaluate::{Evaluation, Overlap};
pub use evidence::{Finding, Piece, Step};
pub use explain::{Attention, Explanation};
pub use predict::{Prediction, Predictions, Support};
pub(crate) use scorer::Scorer;
pub use shard::Shard;
