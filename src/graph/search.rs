//! The search for paths between two entities.
//!
//! Walks start from the end with fewer neighbours, and their last step is looked up among the other
//! end's neighbours, since blind walks seldom arrive. Every draw is made as if the two ends were not
//! neighbours, so a fact between them cannot show in their paths.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{EntityId, Graph, Hop, Link, MAX_HOPS, Path};
use crate::data::{PathKind, Seed};
use crate::{Error, Result};

/// The most neighbours of one entity that a step looks through, which bounds the time for a pair.
const SCAN_LIMIT: usize = 4096;
/// The most neighbours that are worth marking in a table rather than looking up one by one.
const MARK_LIMIT: usize = 8 * SCAN_LIMIT;
/// The most routes that one walk yields.
const ROUTES_PER_WALK: usize = 8;

/// How much evidence is drawn from the graph for a pair.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PathSearch {
    /// The most paths of each kind (10).
    pub paths_per_kind: usize,
    /// The most hops in a path, from 2 to [`MAX_HOPS`] (3).
    pub max_hops: usize,
    /// The most sentences (50).
    pub max_sentences: usize,
    /// The most tokens in a hop (120).
    pub max_tokens: usize,
}

impl Default for PathSearch {
    fn default() -> Self {
        Self { paths_per_kind: 10, max_hops: 3, max_sentences: 50, max_tokens: 120 }
    }
}

impl PathSearch {
    crate::data::builders! { with_paths_per_kind: paths_per_kind: usize, with_max_hops: max_hops: usize, with_max_sentences: max_sentences: usize, with_max_tokens: max_tokens: usize }

    pub(crate) fn check(&self) -> Result<()> {
        Error::unless_within("paths per kind", self.paths_per_kind, 0..=1000)?;
        Error::unless_within("hops in a path", self.max_hops, 2..=MAX_HOPS)?;
        Error::unless_within("sentences in a bag", self.max_sentences, 1..=1_000_000)?;
        Error::unless_within("tokens in a hop", self.max_tokens, 2..=10_000)
    }

    /// Simple paths from `head` to `tail`, fixed by the seed and the two ids. None has a hop between the two.
    pub fn find(&self, graph: &Graph, head: EntityId, tail: EntityId, seed: Seed) -> Result<Vec<Path>> {
        self.check()?;
        let mut paths = Vec::new();
        Searcher::new(graph, self).find(head, tail, seed, &mut paths);
        Ok(paths)
    }
}

/// The entities along a walk, and the place of each after the first among the neighbours of the one before.
#[derive(Clone, Copy)]
struct Route {
    entities: [EntityId; MAX_HOPS],
    places: [u32; MAX_HOPS],
    steps: usize,
}

impl Route {
    fn last(&self) -> EntityId {
        self.entities[self.steps]
    }

    fn then(mut self, entity: EntityId, place: usize) -> Self {
        self.places[self.steps] = place as u32;
        self.steps += 1;
        self.entities[self.steps] = entity;
        self
    }

    fn visits(&self, entity: EntityId) -> bool {
        self.entities[..=self.steps].contains(&entity)
    }
}

/// One thread's search, with buffers that it reuses from pair to pair.
pub(crate) struct Searcher<'a> {
    graph: &'a Graph,
    config: &'a PathSearch,
    /// A bit for each neighbour of the far end.
    marks: Vec<u64>,
    hits: Vec<u32>,
    routes: Vec<Route>,
}

impl<'a> Searcher<'a> {
    pub fn new(graph: &'a Graph, config: &'a PathSearch) -> Self {
        Self { graph, config, marks: vec![0; graph.entity_count().div_ceil(64)], hits: Vec::new(), routes: Vec::new() }
    }

    /// Appends the pair's paths to `paths`, shortest first.
    pub fn find(&mut self, head: EntityId, tail: EntityId, seed: Seed, paths: &mut Vec<Path>) {
        let (graph, limit) = (self.graph, self.config.paths_per_kind);
        if head == tail || limit == 0 {
            return;
        }
        let mut seed = seed.named(graph.entity_id(head)).named(graph.entity_id(tail));
        // A link between the two adds one to both counts, so it cannot tip this.
        let flipped = graph.neighbours(head).len() > graph.neighbours(tail).len();
        let (start, end) = if flipped { (tail, head) } else { (head, tail) };
        let marked = Some(graph.neighbours(end)).filter(|near| near.len() <= MARK_LIMIT).unwrap_or_default();
        marked.iter().for_each(|near| self.marks[near.index() / 64] |= 1 << (near.0 % 64));

        let mut found = Found { paths, counts: [0; 3], limit };
        for hops in 2..=self.config.max_hops {
            let mut routes = std::mem::take(&mut self.routes);
            routes.clear();
            self.walk(start, end, hops, &mut seed, &mut routes);
            seed.keep(&mut routes, if hops == 2 { 2 * limit } else { 8 * limit });
            for route in &routes {
                if found.counts == [limit; 3] {
                    break;
                }
                let mut links = [Link::default(); MAX_HOPS];
                (0..route.steps)
                    .for_each(|step| links[step] = graph.link_at(route.entities[step], route.places[step] as usize));
                // Looked up from the far end, whose lists are in cache.
                links[route.steps] = graph.link(end, route.last());
                found.draw(&links[..hops], flipped, &mut seed);
            }
            self.routes = routes;
        }
        marked.iter().for_each(|near| self.marks[near.index() / 64] = 0);
    }

    /// Routes from `start` that lack one step of `hops` and stop at a neighbour of `end`.
    fn walk(&mut self, start: EntityId, end: EntityId, hops: usize, seed: &mut Seed, routes: &mut Vec<Route>) {
        let origin = Route { entities: [start; MAX_HOPS], places: [0; MAX_HOPS], steps: 0 };
        let near = self.graph.neighbours(start);
        let own_link = near.binary_search(&end).ok();
        let count = near.len() - usize::from(own_link.is_some());
        let place = |index: usize| index + usize::from(own_link.is_some_and(|own| index >= own));
        if hops == 2 {
            let span = stretch(count, seed);
            let span = if span.is_empty() { 0..0 } else { place(span.start)..place(span.end - 1) + 1 };
            return self.arrive(origin, span, end, 2 * self.config.paths_per_kind, seed, routes);
        }
        for first in seed.sample(count, 32.max(3 * self.config.paths_per_kind)).into_iter().map(place) {
            let route = (3..hops).try_fold(origin.then(near[first], first), |route, _| {
                let near = self.graph.neighbours(route.last());
                let place = seed.below(near.len());
                (near[place] != end && !route.visits(near[place])).then(|| route.then(near[place], place))
            });
            if let Some(route) = route {
                let span = stretch(self.graph.neighbours(route.last()).len(), seed);
                self.arrive(route, span, end, ROUTES_PER_WALK, seed, routes);
            }
        }
    }

    /// Extends `route` by at most `limit` of the neighbours in `span` that also neighbour `end`.
    fn arrive(
        &mut self,
        route: Route,
        span: Range<usize>,
        end: EntityId,
        limit: usize,
        seed: &mut Seed,
        routes: &mut Vec<Route>,
    ) {
        let all = self.graph.neighbours(route.last());
        let (near, goal) = (&all[span.clone()], self.graph.neighbours(end));
        self.hits.clear();
        if 16 * goal.len() < near.len() {
            self.hits.extend(goal.iter().filter_map(|entity| near.binary_search(entity).ok()).map(|at| at as u32));
        } else if goal.len() <= MARK_LIMIT {
            // No branch on the outcome, which no predictor could learn.
            self.hits.resize(near.len(), 0);
            let mut count = 0;
            for (at, entity) in (0..).zip(near) {
                self.hits[count] = at;
                count += (self.marks[entity.index() / 64] >> (entity.0 % 64) & 1) as usize;
            }
            self.hits.truncate(count);
        } else {
            self.hits
                .extend((0..).zip(near).filter(|(_, entity)| goal.binary_search(entity).is_ok()).map(|(at, _)| at));
        }
        self.hits.retain(|&at| !route.visits(near[at as usize]));
        seed.keep(&mut self.hits, limit);
        routes.extend(self.hits.iter().map(|&at| route.then(near[at as usize], span.start + at as usize)));
    }
}

/// All of `0..count`, or a random stretch of it where it is too long to look through.
fn stretch(count: usize, seed: &mut Seed) -> Range<usize> {
    let start = if count > SCAN_LIMIT { seed.below(count - SCAN_LIMIT + 1) } else { 0 };
    start..count.min(start + SCAN_LIMIT)
}

/// Where a pair's paths go, and how many of each kind it has so far.
struct Found<'a> {
    paths: &'a mut Vec<Path>,
    counts: [usize; 3],
    limit: usize,
}

impl Found<'_> {
    /// Draws along one route a path of facts, one of sentences and one of either. The last link points backwards.
    fn draw(&mut self, links: &[Link], flipped: bool, seed: &mut Seed) {
        let first_of_route = self.paths.len();
        for wanted in [PathKind::Kg, PathKind::Textual, PathKind::Hybrid] {
            let allowed = |link: &Link| match wanted {
                PathKind::Kg => (link.facts.len(), 0),
                PathKind::Textual => (0, link.sentences.len()),
                PathKind::Hybrid => (link.facts.len(), link.sentences.len()),
            };
            if self.counts[wanted as usize] == self.limit || links.iter().any(|link| allowed(link) == (0, 0)) {
                continue;
            }
            let (mut hops, mut along_facts) = ([Hop(0); MAX_HOPS], 0);
            let hops = &mut hops[..links.len()];
            for (hop, link) in hops.iter_mut().zip(links) {
                let (facts, sentences) = allowed(link);
                let choice = seed.below(facts + sentences);
                along_facts += usize::from(choice < facts);
                *hop = if choice < facts { link.facts[choice] } else { link.sentences[choice - facts] };
            }
            hops[links.len() - 1] = hops[links.len() - 1].reversed();
            if flipped {
                hops.reverse();
                hops.iter_mut().for_each(|hop| *hop = hop.reversed());
            }
            let kind = match along_facts {
                0 => PathKind::Textual,
                count if count == links.len() => PathKind::Kg,
                _ => PathKind::Hybrid,
            };
            let path = Path::new(kind, hops.iter().copied());
            if self.counts[kind as usize] < self.limit && !self.paths[first_of_route..].contains(&path) {
                self.counts[kind as usize] += 1;
                self.paths.push(path);
            }
        }
    }
}
