//! The formats in which each row is a sentence about one pair.

mod example;
pub(super) mod lin;
pub(super) mod opennre;
pub(super) mod release;
pub(super) mod ukg;

pub(super) use example::*;
