//! The model folder.

mod atomic;
mod blob;
mod calibration;
mod extractor;
mod folder;
mod lock;
mod parts;
mod weights;

pub use atomic::write_atomically;
pub(crate) use blob::Blob;
pub(crate) use calibration::Calibration;
pub use extractor::Extractor;
pub use folder::FORMAT;
pub(crate) use folder::{Fingerprint, Manifest};
pub(crate) use lock::Lock;
pub(crate) use parts::{Description, Parts, Seen};
pub(crate) use weights::{VisitParameter, Weights, map_parameters};
