//! The facts that a curator has accepted, with where each comes from.

use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;

use crate::data::{Decision, Fact, Pair, Verdict};
use crate::formats::{Decisions, moment};
use crate::model::Architecture;
use crate::{Extractor, Result};

/// A fact that a curator has accepted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Accepted {
    /// The fact.
    #[serde(flatten)]
    pub fact: Fact,
    /// The head's readable name.
    pub head_name: String,
    /// The relation's readable name.
    pub relation_name: String,
    /// The tail's readable name.
    pub tail_name: String,
    /// The head's type, such as `Gene`.
    pub head_type: Option<String>,
    /// The tail's type.
    pub tail_type: Option<String>,
    /// The sentence that was shown first, if the pair has one.
    pub sentence: Option<String>,
    /// That sentence's source.
    pub source: Option<String>,
    /// The fact's score, if the model predicts its relation.
    pub score: Option<f64>,
    /// When it was accepted, in ISO 8601 form and in UTC, if the decision says.
    pub date: Option<String>,
}

impl<A: Architecture> Extractor<A> {
    /// The accepted facts among `decisions`, in their order. A fact and its mirror count as one.
    ///
    /// Each has the sentence and the score that the curator saw. Where a decision does not record those, they are this
    /// model's.
    pub fn accepted(&self, decisions: &Decisions) -> Result<Vec<Accepted>> {
        let standing = decisions.clone().under(self.schema()).standing;
        let accepted = standing.into_par_iter().filter(|decision| decision.verdict == Verdict::Accepted);
        accepted.map(|decision| self.with_provenance(decision)).collect()
    }

    fn with_provenance(&self, Decision { fact, notes, .. }: Decision) -> Result<Accepted> {
        let (graph, noted) = (self.graph(), |field: &str| notes.get(field).and_then(Value::as_str).map(String::from));
        let (mut sentence, mut source) = (noted("sentence"), noted("source"));
        let mut score = notes.get("score").and_then(Value::as_f64);
        if sentence.is_none() || score.is_none() {
            let findings = self.explain(&Pair::new(&fact.head, &fact.tail))?.findings;
            let own = findings.iter().find(|finding| finding.relation == fact.relation);
            let best = own.or(findings.first()).and_then(|finding| finding.best_sentence()?.hops.first());
            score = score.or(own.map(|finding| finding.score));
            if let (None, Some(best)) = (&sentence, best) {
                (sentence, source) = (best.text.clone(), best.source.clone());
            }
        }
        let name = |field, id: &str| noted(field).unwrap_or_else(|| graph.readable(id).into());
        let kind = |id: &str| graph.entity_kind(graph.entity(id)?).map(String::from);
        Ok(Accepted {
            head_name: name("head_name", &fact.head),
            relation_name: name("relation_name", &fact.relation),
            tail_name: name("tail_name", &fact.tail),
            head_type: kind(&fact.head),
            tail_type: kind(&fact.tail),
            date: noted("date").and_then(|date| moment(date.trim())).map(|moment| moment.to_string()),
            fact,
            sentence,
            source,
            score,
        })
    }
}
