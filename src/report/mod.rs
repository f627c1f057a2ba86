//! Results in forms for people and for other programs.

mod cell;
mod predictions;

pub use predictions::PredictionWriter;
