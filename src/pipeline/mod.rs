//! From files to a trained model: variants, presets and the model folder's rules.

mod benchmark;
mod choices;
mod experiment;
mod job;
mod recipe;

pub use benchmark::{Benchmark, BenchmarkFiles, Census, Count};
pub use choices::{Departure, Preset, Variant};
pub use experiment::{AttentionShare, Case, CaseStudy, Experiment, RelationScore, Results, Row, Run, Spread};
pub use job::{Existing, Job};
pub use recipe::Recipe;
