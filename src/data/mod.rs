//! Facts, sentences, mentions and names; tokenising and linking.

mod array;
mod builders;
mod decision;
mod feature;
pub(crate) mod limits;
mod link;
mod printable;
mod ragged;
mod records;
mod schema;
mod seed;
mod short_forms;
mod spelling;
mod split;
mod strings;
mod tokenize;

pub(crate) use array::{Array, Column, Columns, Mapped, all_below, columns};
pub(crate) use builders::builders;
pub use decision::{Decision, Verdict};
pub use feature::Feature;
pub use link::{AmbiguousName, Linker};
pub(crate) use link::{Document, check_mention_count};
pub use printable::printable;
pub use ragged::Ragged;
pub use records::{Fact, GivenPath, Mention, NA, Name, Pair, PathKind, Sentence, Sink, WordVectors};
pub(crate) use schema::narrower_side;
pub use schema::{Rule, Schema};
pub use seed::Seed;
pub(crate) use short_forms::definitions;
pub(crate) use spelling::{BREAK, Gap, Spelling, is_unspaced, on_word_boundaries};
pub(crate) use split::{is_opener, split_sentences};
pub(crate) use strings::{Interner, Strings};
pub(crate) use tokenize::{Tokenizer, beginning, ending};
