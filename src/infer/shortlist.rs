//! The best facts so far, among those that a query and the graph allow.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::wanted::{Candidate, Wanted};
use super::{Discoveries, Finding, Query};
use crate::bag::Stored;
use crate::data::Pair;
use crate::graph::{EntityId, Graph};
use crate::model::Architecture;
use crate::{Extractor, Result};

/// The fewest pairs that are scored in full before the list is looked at again.
const ROUND: usize = 128;
/// A look by one member pays for itself if there are this many edges for each fact that is asked for.
const EDGES_EACH: usize = 100;

/// The best candidates so far that a query allows.
pub(super) struct Shortlist<'a, A: Architecture> {
    extractor: &'a Extractor<A>,
    query: &'a Query,
    wanted: Wanted<'a, A>,
    /// The graph of a new text, if only what that states is wanted.
    text: Option<&'a Graph>,
    stored: Stored,
    best: Vec<Candidate>,
    /// The implied facts that would be among the best.
    left_out: Vec<Candidate>,
}

impl<'a, A: Architecture> Shortlist<'a, A> {
    pub fn new(extractor: &'a Extractor<A>, query: &'a Query, text: Option<&'a Graph>, stored: Stored) -> Result<Self> {
        let wanted = Wanted::new(extractor, query, text.is_some())?;
        Ok(Self { extractor, query, wanted, text, stored, best: Vec::new(), left_out: Vec::new() })
    }

    /// Scores each of `pairs` in each order that could give a fact, a block at a time, and gives the best facts.
    pub fn search(mut self, pairs: impl Iterator<Item = [EntityId; 2]>) -> Result<Discoveries> {
        let edges = self.text.unwrap_or(self.extractor.graph()).corpus.edges.len();
        let is_choosy = self.query.top <= edges / EDGES_EACH || self.query.min_score >= 0.5;
        if self.extractor.transformer().is_some() || is_choosy && self.extractor.has_ceilings() {
            self.consider_hopeful(pairs)?;
        } else {
            self.in_blocks(pairs, Self::consider)?;
        }
        Ok(Discoveries { implied: self.left_out.len(), findings: self.findings()? })
    }

    /// Scores pairs in full in the order of their ceilings, until no other could be listed.
    fn consider_hopeful(&mut self, pairs: impl Iterator<Item = [EntityId; 2]>) -> Result<()> {
        let mut hopes = Vec::new();
        self.in_blocks(pairs, |list, ends| list.hopes(ends).map(|more| hopes.extend(more)))?;
        hopes.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut done = 0;
        while done < hopes.len() && hopes[done].0 >= self.floor() {
            let (round, floor) = (&hopes[done..hopes.len().min(done + ROUND.max(done / 4))], self.floor());
            self.in_blocks(round.iter().filter(|(hope, _)| *hope >= floor).map(|&(_, pair)| pair), Self::consider)?;
            done += round.len();
        }
        Ok(())
    }

    /// Hands `take` the orders of `pairs` that could give a fact, a block at a time.
    fn in_blocks(
        &mut self,
        mut pairs: impl Iterator<Item = [EntityId; 2]>,
        mut take: impl FnMut(&mut Self, &[[EntityId; 2]]) -> Result<()>,
    ) -> Result<()> {
        let (mut ends, block) = (Vec::new(), self.extractor.block());
        while let some @ [_, ..] = &Vec::from_iter(pairs.by_ref().take(block.div_ceil(4)))[..] {
            let orders = some.par_iter().with_min_len(64).flat_map_iter(|&[a, b]| [[a, b], [b, a]]);
            ends.par_extend(orders.filter(|&ends| self.wanted.admits_any(ends)));
            if ends.len() > block / 2 {
                take(self, &std::mem::take(&mut ends))?;
            }
        }
        take(self, &ends)
    }

    /// Each pair once, with a score that none of its candidates in either order can exceed.
    fn hopes(&self, ends: &[[EntityId; 2]]) -> Result<Vec<(f64, [EntityId; 2])>> {
        let pairs = Vec::from_iter(ends.iter().map(|&ends| self.pair(ends)));
        let (ceilings, relations) =
            (self.extractor.ceilings(&pairs, self.text, self.stored)?, self.extractor.relations());
        let hope = |(&ends, row): (&[EntityId; 2], &[f64])| {
            let higher = |best: f64, (column, &score)| {
                if score > best && self.wanted.is_open(ends, column) { score } else { best }
            };
            (row.iter().enumerate().fold(-1.0, higher), ends)
        };
        let hopes: Vec<_> =
            ends.par_iter().zip(ceilings.par_chunks(relations.len())).with_min_len(64).map(hope).collect();
        let orders = hopes.chunk_by(|(_, [head, tail]), (_, other)| *other == [*tail, *head]);
        Ok(orders.map(|both| (both[0].0.max(both[both.len() - 1].0), both[0].1)).collect())
    }

    fn pair(&self, [head, tail]: [EntityId; 2]) -> Pair {
        Pair::new(self.extractor.graph().entity_id(head), self.extractor.graph().entity_id(tail))
    }

    /// A pair's two orders are next to each other in `ends`.
    fn consider(&mut self, ends: &[[EntityId; 2]]) -> Result<()> {
        let pairs = &Vec::from_iter(ends.iter().map(|&ends| self.pair(ends)));
        let predictions =
            self.extractor.predict_in(&self.extractor.retriever().sparing(), pairs, self.text, self.stored)?;
        for candidate in self.wanted.among(ends, &predictions, self.floor()) {
            if candidate.is_left_out { &mut self.left_out } else { &mut self.best }.push(candidate);
        }
        self.best
            .par_sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then((a.ends, a.column).cmp(&(b.ends, b.column))));
        self.best.truncate(self.query.top);
        let floor = self.floor();
        self.left_out.retain(|candidate| candidate.score >= floor);
        Ok(())
    }

    /// The score that a fact needs to get on the list.
    fn floor(&self) -> f64 {
        let full = self.best.last().filter(|_| self.best.len() == self.query.top);
        full.map_or(self.query.min_score, |worst| worst.score)
    }

    fn findings(self) -> Result<Vec<Finding>> {
        let mut by_pair = BTreeMap::<[EntityId; 2], Vec<usize>>::new();
        self.best
            .iter()
            .enumerate()
            .for_each(|(rank, candidate)| by_pair.entry(candidate.ends).or_default().push(rank));
        let (pairs, ranks): (Vec<Pair>, Vec<Vec<usize>>) =
            by_pair.into_iter().map(|(ends, ranks)| (self.pair(ends), ranks)).unzip();
        let (whole, sparing) = (self.extractor.retriever(), &self.extractor.retriever().sparing());
        let retriever = if self.query.paths && self.query.evidence > 0 { whole } else { sparing };
        let bags = retriever.bags(&pairs, self.text, self.stored)?;
        let predictions = self.extractor.predict_in(sparing, &pairs, self.text, self.stored)?;
        let listed = self.best.iter().map(|candidate| (candidate.ends, candidate.column)).collect();
        let explain = |(index, ranks): (usize, &Vec<usize>)| {
            let columns: Vec<usize> = ranks.iter().map(|&rank| self.best[rank].column).collect();
            let (extractor, wanted) = (self.extractor, &self.wanted);
            let mut findings =
                extractor.findings(&bags, index, &pairs[index], &columns, wanted.evidence(), self.stored)?;
            extractor.apply_rules(&mut findings);
            for (finding, &rank) in findings.iter_mut().zip(ranks) {
                wanted.mark_new(finding, self.best[rank], bags.get(index));
                wanted.add_alternatives(finding, self.best[rank], &listed, &predictions, index);
            }
            Ok(findings)
        };
        let found: Vec<Vec<Finding>> = ranks.par_iter().enumerate().map(explain).collect::<Result<_>>()?;
        let mut ranked: Vec<(&usize, Finding)> = ranks.iter().flatten().zip(found.into_iter().flatten()).collect();
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, finding)| finding).collect())
    }
}
