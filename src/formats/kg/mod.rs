//! The formats of facts and names.

pub(super) mod names;
#[cfg(feature = "rdf")]
pub(super) mod ntriples;
pub(super) mod triples;
