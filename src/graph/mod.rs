//! The universal graph: a knowledge graph and a corpus joined by their entities, and the paths through it.

mod across;
mod builder;
mod copies;
mod corpus;
mod documents;
mod goal;
mod hop;
mod ids;
mod lexicon;
mod likeness;
mod links;
mod logic;
mod merge;
mod newer;
mod part;
mod placed;
mod roles;
mod search;
mod signatures;
mod sources;
#[cfg(test)]
mod tests;
mod tokens;
mod universal;
mod view;
mod walk;
mod writer;

pub use builder::GraphBuilder;
pub(crate) use corpus::{Corpus, StoredMention, TextEdge};
pub(crate) use goal::{Goal, Others};
pub(crate) use hop::Edge;
pub use hop::{Hop, MAX_HOPS, Path};
pub use ids::{EntityId, RelationId, Triple};
use lexicon::{Lexicon, Names};
pub use links::Link;
use links::Links;
pub(crate) use logic::Logic;
pub use logic::Through;
pub(crate) use part::Part;
pub use search::PathSearch;
pub(crate) use search::Searcher;
pub(crate) use signatures::Signatures;
pub use universal::Graph;
pub use view::{MentionView, SentenceView};
