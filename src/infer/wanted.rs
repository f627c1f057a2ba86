//! Which facts a query and the graph allow to be listed, whatever their rank.

use std::cell::LazyCell;

use hashbrown::HashSet;

use super::{Predictions, Query, Stance};
use crate::bag::fact_key;
use crate::graph::{Edge, EntityId, Graph, Hop, Signatures};
use crate::model::Architecture;
use crate::{Error, Extractor, Result};

/// A scored fact: its ends, and its relation's place among the model's.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub score: f64,
    pub ends: [EntityId; 2],
    pub column: usize,
    /// Whether it is only to be counted, since the graph implies it.
    pub is_left_out: bool,
}

pub(super) struct Wanted<'a, A: Architecture> {
    pub extractor: &'a Extractor<A>,
    pub query: &'a Query,
    graph: &'a Graph,
    signatures: &'a Signatures,
    /// The relations that are asked for, sorted.
    columns: Vec<usize>,
    /// For each of the model's relations, its inverse, with that one's column if it has one.
    inverses: Vec<Option<(&'a str, Option<usize>)>>,
    judged: HashSet<u64>,
    /// Whether only what a new text states is wanted. Facts that the graph has or implies are then kept.
    of_text: bool,
    /// The first of the graph's new sentences, if only the pairs that have one are wanted.
    first_new: Option<usize>,
}

impl<'a, A: Architecture> Wanted<'a, A> {
    pub fn new(extractor: &'a Extractor<A>, query: &'a Query, of_text: bool) -> Result<Self> {
        Error::unless_within("the lowest score", query.min_score, 0.0..=1.0)?;
        let (graph, relations) = (extractor.graph(), extractor.relations());
        let named = query.relations.iter().map(|name| extractor.resolve_relation(name)).collect::<Result<Vec<_>>>()?;
        let columns = (0..relations.len()).filter(|column| named.is_empty() || named.contains(column)).collect();
        let judged = query.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let judged = judged.chain(extractor.trained().seen.judged.iter().copied()).collect();
        let inverses = relations.iter().map(|relation| {
            extractor.schema().inverse(relation).map(|name| (name, relations.iter().position(|other| other == name)))
        });
        let additions = graph.additions();
        let Some(older) = additions.len().checked_sub(query.new) else {
            return Err(Error::Data(match additions.len() {
                0 => "`new` asks about added documents, and none have been added to this model's corpus".into(),
                count => format!("`new` asks about {} additions, and this model's corpus has had {count}", query.new),
            }));
        };
        let (first_new, signatures) = (additions.get(older).map(|&first| first as usize), extractor.signatures());
        Ok(Self {
            extractor,
            query,
            graph,
            signatures,
            columns,
            inverses: inverses.collect(),
            judged,
            of_text,
            first_new,
        })
    }

    /// Whether the pair could give a fact in this column, whatever its scores.
    pub fn is_open(&self, [head, tail]: [EntityId; 2], column: usize) -> bool {
        self.columns.binary_search(&column).is_ok()
            && match self.signatures.holds(head, column, tail) {
                true => self.of_text,
                false => self.signatures.admits(head, column, tail),
            }
    }

    /// Whether the pair is to be scored. One that the graph has may decide against its reverse.
    pub fn admits_any(&self, [head, tail]: [EntityId; 2]) -> bool {
        let Self { graph, signatures, .. } = self;
        let fits = |&column: &usize| {
            signatures.admits(head, column, tail) || (self.of_text && signatures.holds(head, column, tail))
        };
        self.query.shard.contains(graph.entity_id(head), graph.entity_id(tail))
            && (self.first_new.is_none() || self.new_sentences([head, tail]).next().is_some())
            && self.columns.iter().any(fits)
    }

    /// The hops along the pair's sentences that the query counts as new.
    pub fn new_sentences(&self, [head, tail]: [EntityId; 2]) -> impl Iterator<Item = Hop> {
        let is_new = |hop: &Hop| matches!((self.graph.edge(*hop), self.first_new), (Edge::Text { sentence, .. }, Some(first)) if sentence >= first);
        self.graph.link(head, tail).sentences.iter().rev().copied().take_while(is_new)
    }

    /// The column of the relation that says the same as this one from tail to head.
    pub fn mirror(&self, column: usize) -> Option<usize> {
        self.inverses[column]?.1
    }

    /// The facts to list or to count among the `predictions` for `ends`, from a score of `floor` up. A pair's two orders
    /// are next to each other in `ends`.
    pub fn among(&self, ends: &[[EntityId; 2]], predictions: &Predictions, floor: f64) -> Vec<Candidate> {
        let (signatures, mut found) = (self.signatures, Vec::new());
        for (index, &[head, tail]) in ends.iter().enumerate() {
            let reverse =
                [index.wrapping_sub(1), index + 1].into_iter().find(|&other| ends.get(other) == Some(&[tail, head]));
            let implied = LazyCell::new(|| self.extractor.logic().implied(head, tail));
            let offered = |index: usize, reverse: Option<usize>, column: usize| {
                self.is_offered(ends[index], (index, reverse), column, predictions)
            };
            // Of a fact and its mirror, the one in the graph stands for both, or else the likelier.
            let rank = |index: usize, column: usize| {
                let [head, tail] = ends[index];
                (signatures.holds(head, column, tail), predictions.of(index)[column], tail)
            };
            for &column in &self.columns {
                let score = predictions.of(index)[column];
                let gives_way = |(other, mirror): (usize, usize)| {
                    self.columns.binary_search(&mirror).is_ok()
                        && offered(other, Some(index), mirror)
                        && rank(other, mirror) > rank(index, column)
                };
                if score >= floor
                    && offered(index, reverse, column)
                    && !reverse.zip(self.mirror(column)).is_some_and(gives_way)
                {
                    let is_left_out = !(self.of_text || self.query.implied)
                        && implied.iter().any(|implied| implied.relation == predictions.relations[column]);
                    found.push(Candidate { score, ends: [head, tail], column, is_left_out });
                }
            }
        }
        found
    }

    /// Whether a fact is wanted for its own sake. `places` are those of its pair and of the reverse among `predictions`.
    fn is_offered(
        &self,
        [head, tail]: [EntityId; 2],
        places: (usize, Option<usize>),
        column: usize,
        predictions: &Predictions,
    ) -> bool {
        let (signatures, (index, reverse)) = (self.signatures, places);
        let (support, stated) =
            (predictions.support[index], predictions.stated.get(index * predictions.relations.len() + column));
        if support.sentences + support.paths <= support.denials
            || self.of_text && stated.is_some_and(|&it| it < Stance::STATED_FROM)
        {
            return false;
        }
        if signatures.holds(head, column, tail) {
            return self.of_text;
        }
        let likelier_reversed = |other: usize| {
            signatures.admits(tail, column, head) && predictions.of(other)[column] > predictions.of(index)[column]
        };
        // What a new text is read to state is listed even if the graph has it the other way round.
        let is_read = self.of_text && self.extractor.reads();
        let reversed = || {
            self.mirror(column) != Some(column)
                && signatures.is_one_way(head, column, tail)
                && (!is_read && signatures.holds(tail, column, head) || reverse.is_some_and(likelier_reversed))
        };
        let [from, to] = [head, tail].map(|entity| self.graph.entity_id(entity));
        let judged = || {
            self.judged.contains(&fact_key(from, &predictions.relations[column], to))
                || self.inverses[column].is_some_and(|(inverse, _)| self.judged.contains(&fact_key(to, inverse, from)))
        };
        signatures.admits(head, column, tail) && !reversed() && !judged()
    }
}
