//! Training: the curriculum, its stages, the optimisers and checkpoints.

mod checkpoint;
mod curriculum;
mod observer;
mod optimizer;
mod prepared;
mod run;

pub use curriculum::{Curriculum, Rates, Stage};
pub use observer::{Epoch, Event, Observer};
pub use optimizer::Optimizer;
pub(crate) use checkpoint::{fingerprint, require_same};
