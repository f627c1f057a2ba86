//! Proposing the names that a knowledge graph lacks.
//!
//! The mentions that a corpus already has show what a name looks like in it, and which words stand around one. Every
//! other short run of words is judged by that. No list of words is used, so this serves any field, and any language
//! that puts spaces between its words.
//!
//! ```no_run
//! let proposals = ugre::formats::Inputs::new("kg.tsv", "docs").propose_names()?;
//! for proposal in proposals.iter().take(10) {
//!     println!("{} ({} times): {}", proposal.name, proposal.count, proposal.sentence);
//! }
//! # Ok::<(), ugre::Error>(())
//! ```

mod classifier;
mod phrases;
mod proposal;

pub use proposal::{Proposal, propose};
