//! A sentence about one pair of entities, usually with a label.

use crate::data::{GivenPath, Sentence};
use crate::formats::scan::Unit;

/// One row.
#[derive(Default)]
pub(crate) struct Example {
    pub head: String,
    pub tail: String,
    pub relations: Vec<String>,
    pub sentence: Option<Sentence>,
    pub paths: Vec<GivenPath>,
    /// What its offsets seem to count.
    pub unit: Unit,
    /// What was left out or mended. The public benchmarks have such rows, so they are counted and not refused.
    pub irregular: Vec<&'static str>,
}

/// What is counted where a row's text does not hold both of its entities, each in words of its own.
pub(crate) const NO_ENTITY: &str = "sentences left out for lacking one of their two entities";
