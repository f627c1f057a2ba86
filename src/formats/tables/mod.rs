//! What the columns of a table mean.

mod columns;
mod denials;
mod exports;
mod layout;
mod pairs;
mod relations;

pub use pairs::*;
pub(crate) use {columns::*, denials::*, layout::*, relations::*};
