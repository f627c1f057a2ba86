//! A trained model with the evidence that it consults, and the two as a model folder.

mod calibration;
mod description;
mod fine_tuned;
mod model;
mod saving;

pub use calibration::Caveat;
pub(crate) use calibration::{Calibration, Form, Line, log_odds, sigmoid};
pub(crate) use description::{Description, Seen, Settings};
pub(crate) use fine_tuned::FineTuned;
pub use model::Extractor;
pub(crate) use model::Trained;
