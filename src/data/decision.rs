//! What a curator made of a fact.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Fact;

/// Whether a fact holds, in a curator's judgement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It holds.
    Accepted,
    /// It does not.
    Rejected,
}

/// A judged fact. It serialises as a line of a decisions file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Decision {
    /// The fact.
    #[serde(flatten)]
    pub fact: Fact,
    /// The judgement.
    pub verdict: Verdict,
    /// The line's other fields, such as `sources` and `date`. They are carried forward as they are.
    #[serde(flatten)]
    pub notes: Map<String, Value>,
}

impl Decision {
    /// A decision with no notes.
    pub fn new(fact: Fact, verdict: Verdict) -> Self {
        Self { fact, verdict, notes: Map::new() }
    }
}
