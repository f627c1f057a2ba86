//! What a knowledge graph's relations imply and rule out.

mod hierarchy;
mod implications;
mod overlaps;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use implications::Logic;
pub use implications::Through;
