//! From files to a trained model: variants, presets and the model folder's rules.

mod job;
mod recipe;

pub use job::{Existing, Job};
pub use recipe::{Departure, Preset, Recipe, Variant};
