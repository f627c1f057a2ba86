//! Training: the curriculum, its stages, the optimisers and checkpoints, and batches for a loop of your own.

mod calibrate;
mod checkpoint;
mod course;
mod curriculum;
mod epoch;
mod fine_tuning;
mod fingerprint;
mod lessons;
mod loader;
mod observer;
mod optimizer;
pub(crate) mod resident;
mod run;
mod tutor;
mod uncurated;
mod update;

pub use curriculum::{Curriculum, Stage};
pub use fine_tuning::FineTuning;
pub(crate) use fingerprint::fingerprint;
pub use loader::Loader;
pub use observer::{Epoch, Event, Observer};
pub use optimizer::{Optimizer, Rates};
