//! The facts that the knowledge graph lacks.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;
use rayon::prelude::*;

use super::{Finding, Shard};
use crate::bag::{Stored, fact_key};
use crate::data::{Fact, Linker, Pair, builders};
use crate::graph::{EntityId, Graph, Signatures};
use crate::model::Architecture;
use crate::store::Extractor;
use crate::{Error, Result};

/// The most entities with which a named one is paired by paths alone.
const PATH_ONLY: usize = 5000;

/// Which facts to look for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// The most facts to return (100).
    pub top: usize,
    /// The lowest score to return (0).
    pub min_score: f64,
    /// Only these relations; empty for all.
    pub relations: Vec<String>,
    /// Only facts about one of these entities, by id or name; empty for all. They are also paired
    /// with entities that share no sentence with them but lie two hops away.
    pub entities: Vec<String>,
    /// Facts that have been accepted or rejected, and so are not returned.
    pub judged: Vec<Fact>,
    /// The share of the pairs to look through (all).
    pub shard: Shard,
    /// The most pieces of evidence for a fact, besides its best sentence (10).
    pub evidence: usize,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            top: 100,
            min_score: 0.0,
            relations: Vec::new(),
            entities: Vec::new(),
            judged: Vec::new(),
            shard: Shard::default(),
            evidence: 10,
        }
    }
}

impl Query {
    builders! {
        with_top: top: usize,
        with_min_score: min_score: f64,
        with_relations: relations: Vec<String>,
        with_entities: entities: Vec<String>,
        with_judged: judged: Vec<Fact>,
        with_shard: shard: Shard,
        with_evidence: evidence: usize,
    }
}

/// A scored fact: its ends, and its relation's place among the model's.
#[derive(Clone, Copy)]
struct Candidate {
    score: f64,
    ends: [EntityId; 2],
    column: usize,
}

/// The best candidates so far that a query allows.
struct Shortlist<'a, A: Architecture> {
    extractor: &'a Extractor<A>,
    query: &'a Query,
    signatures: &'a Signatures,
    columns: Vec<usize>,
    judged: HashSet<u64>,
    /// Whether facts that the graph has are left out.
    new_only: bool,
    best: Vec<Candidate>,
}

impl<'a, A: Architecture> Shortlist<'a, A> {
    fn new(extractor: &'a Extractor<A>, query: &'a Query, new_only: bool) -> Result<Self> {
        Error::unless_within("the lowest score", query.min_score, 0.0..=1.0)?;
        let relations = extractor.relations();
        let named = query.relations.iter().map(|name| extractor.resolve_relation(name)).collect::<Result<Vec<_>>>()?;
        let columns = (0..relations.len()).filter(|column| named.is_empty() || named.contains(column));
        let judged = query.judged.iter().map(|fact| fact_key(&fact.head, &fact.relation, &fact.tail));
        let judged = judged.chain(extractor.parts.seen.judged.iter().copied()).collect();
        let signatures = extractor.parts.signatures.get_or_init(|| Signatures::new(extractor.graph(), relations));
        Ok(Self { extractor, query, signatures, columns: columns.collect(), judged, new_only, best: Vec::new() })
    }

    /// Whether the pair could give a fact that the query wants.
    fn admits_any(&self, [head, tail]: [EntityId; 2]) -> bool {
        let (graph, signatures) = (self.extractor.graph(), self.signatures);
        let fits = |&column: &usize| {
            signatures.admits(head, column, tail) || (!self.new_only && signatures.holds(head, column, tail))
        };
        self.query.shard.contains(graph.entity_id(head), graph.entity_id(tail)) && self.columns.iter().any(fits)
    }

    /// Scores `pairs`, whose entities are `ends`. A pair's two orders are next to each other.
    fn consider(&mut self, ends: &[[EntityId; 2]], pairs: &[Pair], stored: Stored) -> Result<()> {
        let (predictions, signatures) = (self.extractor.predict_with(pairs, stored)?, self.signatures);
        let full = self.best.last().filter(|_| self.best.len() == self.query.top);
        let floor = full.map_or(self.query.min_score, |worst| worst.score);
        for (index, (&[head, tail], pair)) in ends.iter().zip(pairs).enumerate() {
            let support = predictions.support[index];
            let reverse =
                [index.wrapping_sub(1), index + 1].into_iter().find(|&other| ends.get(other) == Some(&[tail, head]));
            for &column in self.columns.iter().filter(|_| support.sentences + support.paths > 0) {
                let score = predictions.of(index)[column];
                let likelier_reversed = || {
                    reverse.is_some_and(|other| {
                        signatures.admits(tail, column, head) && predictions.of(other)[column] > score
                    })
                };
                let reversed =
                    || signatures.is_one_way(column) && (signatures.holds(tail, column, head) || likelier_reversed());
                let judged = || self.judged.contains(&fact_key(&pair.head, &predictions.relations[column], &pair.tail));
                let wanted = || match signatures.holds(head, column, tail) {
                    true => !self.new_only,
                    false => signatures.admits(head, column, tail) && !reversed() && !judged(),
                };
                if score >= floor && wanted() {
                    self.best.push(Candidate { score, ends: [head, tail], column });
                }
            }
        }
        self.best
            .par_sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then((a.ends, a.column).cmp(&(b.ends, b.column))));
        self.best.truncate(self.query.top);
        Ok(())
    }

    fn findings(self, pair: impl Fn([EntityId; 2]) -> Pair, stored: Stored) -> Result<Vec<Finding>> {
        let mut by_pair = BTreeMap::<[EntityId; 2], Vec<usize>>::new();
        self.best
            .iter()
            .enumerate()
            .for_each(|(rank, candidate)| by_pair.entry(candidate.ends).or_default().push(rank));
        let (pairs, ranks): (Vec<Pair>, Vec<Vec<usize>>) =
            by_pair.into_iter().map(|(ends, ranks)| (pair(ends), ranks)).unzip();
        let bags = self.extractor.parts.bags(&pairs, stored)?;
        let explain = |(index, ranks): (usize, &Vec<usize>)| {
            let columns: Vec<usize> = ranks.iter().map(|&rank| self.best[rank].column).collect();
            self.extractor.findings(&bags, index, &pairs[index], &columns, self.query.evidence)
        };
        let found: Vec<Vec<Finding>> = ranks.par_iter().enumerate().map(explain).collect::<Result<_>>()?;
        let mut ranked: Vec<(&usize, Finding)> = ranks.iter().flatten().zip(found.into_iter().flatten()).collect();
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(ranked.into_iter().map(|(_, finding)| finding).collect())
    }
}

impl<A: Architecture> Extractor<A> {
    /// The likeliest facts that the knowledge graph lacks, among pairs that share a sentence, best first.
    ///
    /// None has entity types that its relation never takes, and none reverses a fact of a one-way
    /// relation. Facts judged before training are left out, as are the query's.
    pub fn discover(&self, query: &Query) -> Result<Vec<Finding>> {
        let (graph, mut shortlist) = (self.graph(), Shortlist::new(self, query, true)?);
        let pair = |[head, tail]: [EntityId; 2]| Pair::new(graph.entity_id(head), graph.entity_id(tail));
        let unordered: Box<dyn Iterator<Item = [EntityId; 2]>> = if query.entities.is_empty() {
            Box::new(graph.entities().flat_map(|a| {
                graph.links(a).filter(move |(b, link)| a < *b && !link.sentences.is_empty()).map(move |(b, _)| [a, b])
            }))
        } else {
            let named = query.entities.iter().map(|name| graph.resolve(name)).collect::<Result<Vec<_>>>()?;
            let pairs =
                named.into_iter().flat_map(|a| partners(graph, a).into_iter().map(move |b| [a.min(b), a.max(b)]));
            Box::new(pairs.collect::<BTreeSet<_>>().into_iter())
        };
        let mut unordered = unordered.peekable();
        while unordered.peek().is_some() {
            let admitted =
                |[a, b]: [EntityId; 2]| [[a, b], [b, a]].into_iter().filter(|&ends| shortlist.admits_any(ends));
            let mut ends = Vec::new();
            while ends.len() + 2 <= self.block()
                && let Some(next) = unordered.next()
            {
                ends.extend(admitted(next));
            }
            shortlist.consider(&ends, &ends.iter().copied().map(pair).collect::<Vec<_>>(), Stored::Everything)?;
        }
        shortlist.findings(pair, Stored::Everything)
    }

    /// Links a new text by the model's saved names, and returns the facts between entities that share
    /// one of its sentences, best first. Those that the graph has are returned too, marked as known.
    ///
    /// `stored` says which of the model's evidence joins the text's.
    pub fn extract(&self, text: &str, source: Option<&str>, stored: Stored, query: &Query) -> Result<Vec<Finding>> {
        let (graph, mut shortlist) = (self.graph(), Shortlist::new(self, query, false)?);
        let linker = match self.parts.linker.get() {
            Some(linker) => linker,
            None => Linker::new(graph.linking_names()).map(|linker| self.parts.linker.get_or_init(|| linker))?,
        };
        let linked = Graph::new([], linker.link(text, source)?)?;
        let named = query.entities.iter().map(|name| graph.resolve(name)).collect::<Result<Vec<_>>>()?;
        let known = |entity: EntityId| graph.entity(linked.entity_id(entity));
        let (mut ends, mut pairs) = (Vec::new(), Vec::new());
        for (a, (b, link)) in
            linked.entities().flat_map(|a| linked.links(a).map(move |link| (a, link))).filter(|(a, (b, _))| a < b)
        {
            let wanted = |(a, b): &(EntityId, EntityId)| named.is_empty() || named.contains(a) || named.contains(b);
            let Some((a, b)) = known(a).zip(known(b)).filter(wanted) else { continue };
            for [head, tail] in [[a, b], [b, a]].into_iter().filter(|&ends| shortlist.admits_any(ends)) {
                let sentences = link.sentences.iter().filter_map(|&hop| linked.hop_sentence(hop)).collect();
                ends.push([head, tail]);
                pairs.push(Pair { sentences, ..Pair::new(graph.entity_id(head), graph.entity_id(tail)) });
            }
        }
        shortlist.consider(&ends, &pairs, stored)?;
        let pairs: BTreeMap<_, _> = ends.into_iter().zip(pairs).collect();
        shortlist.findings(|ends| pairs[&ends].clone(), stored)
    }
}

/// An entity's neighbours, and the best connected of those two hops away. A route through a hub counts for little.
fn partners(graph: &Graph, entity: EntityId) -> Vec<EntityId> {
    let (near, mut reach) = (graph.neighbours(entity), vec![0.0f32; graph.entity_count()]);
    for far in near.iter().map(|&middle| graph.neighbours(middle)) {
        far.iter().for_each(|other| reach[other.index()] += 1.0 / far.len() as f32);
    }
    near.iter().for_each(|other| reach[other.index()] = 0.0);
    let mut far: Vec<EntityId> =
        graph.entities().filter(|&other| other != entity && reach[other.index()] > 0.0).collect();
    far.sort_by(|a, b| reach[b.index()].total_cmp(&reach[a.index()]));
    near.iter().copied().chain(far.into_iter().take(PATH_ONLY)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hubs_neighbours_do_not_crowd_out_the_entities_beyond_them() {
        let spokes = (0..=PATH_ONLY).flat_map(|n| {
            let spoke = |n: usize| format!("spoke{}", n % (PATH_ONLY + 1));
            [Fact::new("hub", "r", spoke(n)), Fact::new(spoke(n), "r", spoke(n + 1))]
        });
        let graph = Graph::new(spokes.chain([Fact::new("spoke0", "r", "beyond")]), Vec::new()).unwrap();
        assert!(partners(&graph, graph.entity("hub").unwrap()).contains(&graph.entity("beyond").unwrap()));
    }
}
