//! The way from the readers to the sink, and the account of what passed.

mod hints;
mod ids;
mod reading;
mod tally;

pub use reading::*;
pub(super) use tally::*;
