//! The model folder.

mod atomic;
mod calibration;
mod extractor;
mod folder;
mod weights;

pub use atomic::write_atomically;
pub(crate) use calibration::Calibration;
pub use extractor::Extractor;
pub(crate) use extractor::{Description, Fingerprint, Parts, Seen};
pub use folder::FORMAT;
pub(crate) use folder::{Blob, Manifest};
pub(crate) use weights::{VisitParameter, Weights, map_parameters};
