//! Asking a trained model: predictions, evaluation, explanations and discoveries.

mod evaluate;
mod predict;
mod scorer;

pub(crate) use evaluate::Gold;
pub use evaluate::{Evaluation, Overlap};
pub use predict::{Prediction, Predictions, Support};
pub(crate) use scorer::Scorer;
