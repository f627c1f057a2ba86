//! x

pub mod bag;
pub mod data;
mod device;
mod error;
pub mod formats;
pub mod graph;
pub mod infer;
pub mod metrics;
pub mod model;
pub mod ops;
pub mod pipeline;
#[cfg(feature = "report")]
pub mod report;
pub mod store;
pub mod synthetic;
pub mod train;

/// The version of Burn that this crate is built on.
pub use burn;
pub use device::device;
pub use error::{Error, Result};
pub use store::Extractor;
pub use train::Curriculum;

#[cfg(all(doctest, feature = "report"))]
#[doc = include_str!("../docs/guide.md")]
struct Guide;
