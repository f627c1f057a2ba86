//! From files to a trained model: variants, presets and the model folder's rules.

mod addition;
mod benchmark;
mod choices;
mod experiment;
mod indexing;
mod job;
mod recipe;

pub use addition::{Addition, add_to_model};
pub use benchmark::{Benchmark, BenchmarkFiles, Census, Count};
pub use choices::{Departure, Preset, Variant};
pub use experiment::{AttentionShare, Case, CaseStudy, Experiment, RelationScore, Results, Row, Run, Spread};
pub use indexing::write_index;
pub use job::{Existing, Job};
pub use recipe::Recipe;
