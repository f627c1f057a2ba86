//! Results in forms for people and for other programs.

mod accepted;
mod cell;
mod curation;
mod findings;
mod names;
mod predictions;
mod scores;

pub use accepted::FactFormat;
pub use curation::CurationPage;
#[cfg(feature = "rdf")]
pub use findings::BaseIri;
pub use findings::Layout;
pub use names::write_names;
pub use predictions::PredictionWriter;
pub use scores::ScoresPage;
