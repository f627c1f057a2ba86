//! What a curator should know of a finding besides its evidence: what implies it, which of its sentences are new, and
//! which other relations its pair could have.

use hashbrown::HashSet;

use super::wanted::{Candidate, Wanted};
use super::{Alternative, Finding, Implication, Predictions, Step};
use crate::Extractor;
use crate::bag::Bag;
use crate::graph::EntityId;
use crate::model::Architecture;

/// The most alternatives of a finding, besides those that are listed or known.
const ALTERNATIVES: usize = 16;

impl<A: Architecture> Extractor<A> {
    /// Fills in what the graph's rules say of `findings`, which are all of one pair.
    pub(super) fn apply_rules(&self, findings: &mut [Finding]) {
        let graph = self.graph();
        let ends = findings.first().and_then(|first| graph.entity(&first.head).zip(graph.entity(&first.tail)));
        let implied = ends.map(|(head, tail)| self.logic().implied(head, tail)).unwrap_or_default();
        for finding in findings {
            finding.inverse = self.schema().inverse(&finding.relation).map(String::from);
            finding.implied_by = implied.iter().find(|implied| implied.relation == finding.relation).map(|implied| {
                let fact = graph.fact(implied.by);
                let [head_name, relation_name, tail_name] =
                    [&fact.head, &fact.relation, &fact.tail].map(|id| graph.readable(id).to_owned());
                Implication { fact, head_name, relation_name, tail_name, through: implied.through }
            });
        }
    }
}

/// The facts of one list.
pub(super) type Listed = HashSet<([EntityId; 2], usize)>;

impl<A: Architecture> Wanted<'_, A> {
    /// The most pieces of evidence to gather for a fact. A new sentence may be the lightest of all.
    pub fn evidence(&self) -> usize {
        if self.query.new > 0 && self.query.evidence > 0 { usize::MAX } else { self.query.evidence }
    }

    /// Marks a finding's new sentences, which stay whatever they weigh, and cuts the rest of its evidence to the query's limit.
    pub fn mark_new(&self, finding: &mut Finding, candidate: Candidate, bag: Bag) {
        let is_read = |hop: &_| bag.sentences.contains(hop) || bag.denials.contains(hop);
        let new = Vec::from_iter(self.new_sentences(candidate.ends).filter(is_read).map(|hop| Step::new(bag, hop)));
        for step in
            finding.evidence.iter_mut().filter(|piece| piece.path_kind.is_none()).flat_map(|piece| &mut piece.hops)
        {
            step.new = new.contains(step);
        }
        let best = finding.best_sentence().cloned();
        let mut ranks = 0..;
        finding
            .evidence
            .retain(|piece| ranks.next() < Some(self.query.evidence) || piece.is_new() || best.as_ref() == Some(piece));
    }

    /// Gives a finding the other relations of its pair, which is the `index`-th of `predictions`.
    pub fn add_alternatives(
        &self,
        finding: &mut Finding,
        candidate: Candidate,
        listed: &Listed,
        predictions: &Predictions,
        index: usize,
    ) {
        let (extractor, [head, tail], relations) = (self.extractor, candidate.ends, predictions.relations);
        let (signatures, implied, scores) =
            (extractor.signatures(), extractor.logic().implied(head, tail), predictions.of(index));
        let is_known = |column: usize| {
            signatures.holds(head, column, tail) || implied.iter().any(|implied| implied.relation == relations[column])
        };
        let is_listed = |column: usize| {
            listed.contains(&([head, tail], column))
                || self.mirror(column).is_some_and(|mirror| listed.contains(&([tail, head], mirror)))
        };
        let fits = |&column: &usize| is_known(column) || signatures.admits(head, column, tail);
        let mut columns =
            Vec::from_iter((0..relations.len()).filter(|&column| column != candidate.column).filter(fits));
        columns.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for (rank, column) in columns.into_iter().enumerate() {
            let (relation, is_present) = (&relations[column], is_known(column) || is_listed(column));
            if rank < ALTERNATIVES || is_present {
                let conflicts = extractor.logic().conflict(&finding.relation, relation);
                finding.conflicts_with.extend((conflicts && is_present).then(|| relation.clone()));
                finding.alternatives.push(Alternative {
                    relation: relation.clone(),
                    relation_name: extractor.graph().readable(relation).into(),
                    inverse: extractor.schema().inverse(relation).map(String::from),
                    score: scores[column],
                    stated: predictions.stated.get(index * relations.len() + column).copied(),
                    known: is_known(column),
                    conflicts,
                });
            }
        }
    }
}
