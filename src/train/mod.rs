//! Training: the curriculum, its stages, the optimisers and checkpoints.

mod checkpoint;
mod curriculum;
mod fingerprint;
mod observer;
mod optimizer;
mod prepared;
mod run;
mod step;

pub use curriculum::{Curriculum, Rates, Stage};
pub(crate) use fingerprint::fingerprint;
pub use observer::{Epoch, Event, Observer};
pub use optimizer::Optimizer;
