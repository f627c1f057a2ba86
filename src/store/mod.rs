//! The files of a model folder: written whole or not at all, and checked when they are read.

mod access;
mod atomic;
mod folder;
mod lock;
mod weights;

pub use atomic::write_atomically;
pub use folder::{FORMAT, is_model_file};
pub(crate) use folder::{Fingerprint, Manifest};
pub(crate) use lock::Lock;
pub(crate) use weights::{Shared, VisitParameter, Weights, map_parameters};
