//! The way from the readers to the sink, and the account of what passed.

mod flaws;
mod hints;
mod ids;
mod linking;
mod reading;
mod rules;
mod tally;

pub use reading::*;
pub(crate) use rules::*;
pub(super) use {flaws::*, linking::*, tally::*};
