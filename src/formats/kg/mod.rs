//! The formats of facts and names.

mod labels;
pub(super) mod names;
#[cfg(feature = "rdf")]
pub(super) mod rdf;
pub(super) mod triples;
