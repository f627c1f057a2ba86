//! What the columns of a table mean.

mod columns;
pub(super) mod lookup;
mod pairs;
mod relations;

pub use pairs::*;
pub(crate) use {columns::*, relations::*};
