//! The best facts so far, among those that a query and the graph allow.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use rayon::prelude::*;

use super::{Finding, Query};
use crate::Extractor;
use crate::bag::{Stored, fact_key};
use crate::data::Pair;
use crate::graph::{EntityId, Graph, Signatures};
use crate::model::Architecture;
use crate::{Error, Result};

/// The fewest pairs that a transformer reads before the list is looked at again.
const ROUND: usize = 128;

/// A scored fact: its ends, and its relation's place among the model's.
#[derive(Clone, Copy)]
struct Candidate {
    score: f64,
    ends: [EntityId; 2],
    column: usize,
}

/// The best candidates so far that a query allows.
pub(super) struct Shortlist<'a, A: Architecture> {
    extractor: &'a Extractor<A>,
    query: &'a Query,
    signatures: &'a Signatures,
    columns: Vec<usize>,
    judged: HashSet<u64>,
    /// The graph of a new text, if only what that states is wanted. Facts that the model's graph has are then kept.
    text: Option<&'a Graph>,
    stored: Stored,
    best: Vec<Candidate>,
}

impl<'a, A: Architecture> Shortlist<'a, A> {
    pub fn new(extractor: &'a Extractor<A>, query: &'a Query, text: Option<&'a Graph>, stored: Stored) -> Result<Self> {
        Error::unless_within("the lowest score", query.min_score, 0.0..=1.0)?;
        let relations = extractor.relations();
        let named = query.relations.iter().map(|name| extractor.resolve_relation(name)).collect::<Result<Vec<_>>>()?;
        let columns = (0..relations.len()).filter(|column| named.is_empty() || named.contains(column));
        let judged = query.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let judged = judged.chain(extractor.trained().seen.judged.iter().copied()).collect();
        let signatures = extractor.signatures();
        Ok(Self { extractor, query, signatures, columns: columns.collect(), judged, text, stored, best: Vec::new() })
    }

    /// Whether the pair could give a fact that the query wants.
    fn admits_any(&self, [head, tail]: [EntityId; 2]) -> bool {
        let (graph, signatures) = (self.extractor.graph(), self.signatures);
        let fits = |&column: &usize| {
            signatures.admits(head, column, tail) || (self.text.is_some() && signatures.holds(head, column, tail))
        };
        self.query.shard.contains(graph.entity_id(head), graph.entity_id(tail)) && self.columns.iter().any(fits)
    }

    /// Scores each of `pairs` in each order that could give a fact, a block at a time, and gives the best facts.
    pub fn search(mut self, pairs: impl Iterator<Item = [EntityId; 2]>) -> Result<Vec<Finding>> {
        if self.extractor.transformer().is_none() {
            self.in_blocks(pairs, Self::consider)?;
            return self.findings();
        }
        // A transformer is slow, so it reads pairs in the order of their ceilings, until no other could be listed.
        let mut hopes = Vec::new();
        self.in_blocks(pairs, |list, ends| list.hopes(ends).map(|more| hopes.extend(more)))?;
        hopes.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut done = 0;
        while done < hopes.len() && hopes[done].0 >= self.floor() {
            let (round, floor) = (&hopes[done..hopes.len().min(done + ROUND.max(done / 4))], self.floor());
            self.in_blocks(round.iter().filter(|(hope, _)| *hope >= floor).map(|&(_, pair)| pair), Self::consider)?;
            done += round.len();
        }
        self.findings()
    }

    /// Hands `take` the orders of `pairs` that could give a fact, a block at a time.
    fn in_blocks(
        &mut self,
        pairs: impl Iterator<Item = [EntityId; 2]>,
        mut take: impl FnMut(&mut Self, &[[EntityId; 2]]) -> Result<()>,
    ) -> Result<()> {
        let mut ends = Vec::new();
        for [a, b] in pairs {
            ends.extend([[a, b], [b, a]].into_iter().filter(|&ends| self.admits_any(ends)));
            if ends.len() + 2 > self.extractor.block() {
                take(self, &std::mem::take(&mut ends))?;
            }
        }
        take(self, &ends)
    }

    /// Each pair once, with a score that none of its candidates in either order can exceed.
    fn hopes(&self, ends: &[[EntityId; 2]]) -> Result<Vec<(f64, [EntityId; 2])>> {
        let pairs = Vec::from_iter(ends.iter().map(|&ends| self.pair(ends)));
        let (ceilings, relations) = (self.extractor.ceilings(&pairs, self.text, self.stored)?, self.extractor.relations());
        let hope = |(&[head, tail], row): (&[EntityId; 2], &[f64])| {
            let open = |&&column: &&usize| self.text.is_some() || !self.signatures.holds(head, column, tail);
            (self.columns.iter().filter(open).map(|&column| row[column]).fold(-1.0, f64::max), [head, tail])
        };
        let hopes = Vec::from_iter(ends.iter().zip(ceilings.chunks(relations.len())).map(hope));
        let orders = hopes.chunk_by(|(_, [head, tail]), (_, other)| *other == [*tail, *head]);
        Ok(orders.map(|both| (both[0].0.max(both[both.len() - 1].0), both[0].1)).collect())
    }

    /// The score that a candidate needs to be listed.
    fn floor(&self) -> f64 {
        let full = self.best.last().filter(|_| self.best.len() == self.query.top);
        full.map_or(self.query.min_score, |worst| worst.score)
    }

    fn pair(&self, [head, tail]: [EntityId; 2]) -> Pair {
        Pair::new(self.extractor.graph().entity_id(head), self.extractor.graph().entity_id(tail))
    }

    /// A pair's two orders are next to each other in `ends`.
    fn consider(&mut self, ends: &[[EntityId; 2]]) -> Result<()> {
        let pairs = &Vec::from_iter(ends.iter().map(|&ends| self.pair(ends)));
        let (predictions, signatures) = (self.extractor.predict_in(pairs, self.text, self.stored)?, self.signatures);
        // What a new text is read to state is listed even if the graph has it the other way round.
        let is_read = self.text.is_some() && self.extractor.reads();
        let floor = self.floor();
        for (index, (&[head, tail], pair)) in ends.iter().zip(pairs).enumerate() {
            let support = predictions.support[index];
            let reverse =
                [index.wrapping_sub(1), index + 1].into_iter().find(|&other| ends.get(other) == Some(&[tail, head]));
            for &column in self.columns.iter().filter(|_| support.sentences + support.paths > support.denials) {
                let score = predictions.of(index)[column];
                let likelier_reversed = || {
                    reverse.is_some_and(|other| {
                        signatures.admits(tail, column, head) && predictions.of(other)[column] > score
                    })
                };
                let reversed = || {
                    signatures.is_one_way(head, column, tail)
                        && (!is_read && signatures.holds(tail, column, head) || likelier_reversed())
                };
                let judged = || self.judged.contains(&fact_key(&pair.head, &predictions.relations[column], &pair.tail));
                let wanted = || match signatures.holds(head, column, tail) {
                    true => self.text.is_some(),
                    false => signatures.admits(head, column, tail) && !reversed() && !judged(),
                };
                let stated = predictions.stated.get(index * predictions.relations.len() + column);
                if score >= floor && (self.text.is_none() || stated.is_none_or(|&stated| stated >= 0.5)) && wanted() {
                    self.best.push(Candidate { score, ends: [head, tail], column });
                }
            }
        }
        self.best
            .par_sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then((a.ends, a.column).cmp(&(b.ends, b.column))));
        self.best.truncate(self.query.top);
        Ok(())
    }

    fn findings(self) -> Result<Vec<Finding>> {
        let mut by_pair = BTreeMap::<[EntityId; 2], Vec<usize>>::new();
        self.best
            .iter()
            .enumerate()
            .for_each(|(rank, candidate)| by_pair.entry(candidate.ends).or_default().push(rank));
        let (pairs, ranks): (Vec<Pair>, Vec<Vec<usize>>) =
            by_pair.into_iter().map(|(ends, ranks)| (self.pair(ends), ranks)).unzip();
        let bags = self.extractor.retriever().bags(&pairs, self.text, self.stored)?;
        let explain = |(index, ranks): (usize, &Vec<usize>)| {
            let columns: Vec<usize> = ranks.iter().map(|&rank| self.best[rank].column).collect();
            self.extractor.findings(&bags, index, &pairs[index], &columns, self.query.evidence, self.stored)
        };
        let found: Vec<Vec<Finding>> = ranks.par_iter().enumerate().map(explain).collect::<Result<_>>()?;
        let mut ranked: Vec<(&usize, Finding)> = ranks.iter().flatten().zip(found.into_iter().flatten()).collect();
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, finding)| finding).collect())
    }
}
