//! The families of counts.

use serde::{Deserialize, Serialize};

use crate::data::builders;

/// Which counts are taken. By default all are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CountsConfig {
    /// Each entity's type, and its edges by label.
    pub profiles: bool,
    /// The two-hop routes between the two, by their labels.
    pub two_hops: bool,
    /// The three-hop routes, weighted by degree: how like the head are the entities that have a relation to the tail, and the reverse.
    pub three_hops: bool,
    /// Where the two stand in their sentences and documents.
    pub placement: bool,
    /// The facts between each of the two and the other entities of those sentences and documents.
    pub siblings: bool,
    /// The stems of the words around and between the two.
    pub stems: bool,
    /// The first and last letters of the words by which the two are mentioned.
    pub spelling: bool,
    /// For two that share no sentence: the placement, the siblings and the stems in the documents that they share.
    #[serde(default)]
    pub across: bool,
    /// Whether the counts are those that models of format 1 were trained on. They read a pair's first 16 sentences,
    /// take a document to be a run of neighbouring sentences, and let some features share a key.
    #[serde(default = "format_1")]
    pub(super) format_1: bool,
}

/// A saved model that does not say is of format 1.
fn format_1() -> bool {
    true
}

impl Default for CountsConfig {
    fn default() -> Self {
        Self {
            profiles: true,
            two_hops: true,
            three_hops: true,
            placement: true,
            siblings: true,
            stems: true,
            spelling: true,
            across: true,
            format_1: false,
        }
    }
}

impl CountsConfig {
    builders! {
            with_profiles: profiles: bool,
            with_two_hops: two_hops: bool,
            with_three_hops: three_hops: bool,
            with_placement: placement: bool,
            with_siblings: siblings: bool,
            with_stems: stems: bool,
            with_spelling: spelling: bool,
    with_across: across: bool,
        }
}
