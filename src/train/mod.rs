//! Training: the curriculum, its stages, the optimisers and checkpoints.

mod checkpoint;
mod curriculum;
mod observer;
mod optimizer;
mod prepared;
mod run;

pub(crate) use checkpoint::{fingerprint, require_same};
pub use curriculum::{Curriculum, Rates, Stage};
pub use observer::{Epoch, Event, Observer};
pub use optimizer::Optimizer;
