//! What the reader of sentences is given: a sentence's wording as features, whether it denies, and altered copies of it.
//! All of it depends on the sentence alone.

mod denial;
mod exchange;
mod outline;
mod phrases;
mod wording;

pub(crate) use denial::is_denial;
pub(crate) use exchange::Exchanges;
pub(crate) use outline::Outline;
pub(crate) use phrases::{Phrase, REACH};
pub(crate) use wording::{is_spelling, wording};
