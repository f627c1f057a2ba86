//! The search for paths between two entities.
//!
//! Walks start from the end with fewer neighbours, and their last step is looked up among the other
//! end's neighbours, since blind walks seldom arrive. Every draw is made as if the two ends were not
//! neighbours, so a fact between them cannot show in their paths.

use serde::{Deserialize, Serialize};

use super::{EntityId, Goal, Graph, Hop, Link, MAX_HOPS, Others, Path};
use crate::data::{PathKind, Seed};
use crate::{Error, Result};

/// The most neighbours of one entity that a step looks through, which bounds the time for a pair.
const SCAN_LIMIT: usize = 4096;
/// The most routes that one walk yields.
const ROUTES_PER_WALK: usize = 8;

/// How much evidence is drawn from the graph for a pair.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PathSearch {
    /// The most paths of each kind. Default: 10.
    pub paths_per_kind: usize,
    /// The most hops in a path, from 2 to [`MAX_HOPS`]. Default: 3.
    pub max_hops: usize,
    /// The most sentences. Default: 50.
    pub max_sentences: usize,
    /// The most tokens in a hop. Default: 120.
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
    hits: Vec<[u32; 2]>,
    /// Each lacks its last step, whose place among the far end's neighbours follows its own places.
    routes: Vec<Route>,
}

impl<'a> Searcher<'a> {
    pub fn new(graph: &'a Graph, config: &'a PathSearch) -> Self {
        Self { graph, config, hits: Vec::new(), routes: Vec::new() }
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
        let (goal, mut found) = (Goal::new(graph, end), Found { paths, counts: [0; 3], limit });
        for hops in 2..=self.config.max_hops {
            self.routes.clear();
            self.walk([start, end], &goal, hops, &mut seed);
            seed.keep(&mut self.routes, if hops == 2 { 2 * limit } else { 8 * limit });
            for route in &self.routes {
                if found.counts == [limit; 3] {
                    return;
                }
                let mut links = [Link::default(); MAX_HOPS];
                for (step, link) in links[..hops].iter_mut().enumerate() {
                    *link = graph.link_at(
                        if step < route.steps { route.entities[step] } else { end },
                        route.places[step] as usize,
                    );
                }
                found.draw(&links[..hops], flipped, &mut seed);
            }
        }
    }

    /// Adds routes from `start` that lack one step of `hops` and stop at a neighbour of `end`.
    fn walk(&mut self, [start, end]: [EntityId; 2], goal: &Goal, hops: usize, seed: &mut Seed) {
        let origin = Route { entities: [start; MAX_HOPS], places: [0; MAX_HOPS], steps: 0 };
        let (near, per_kind) = (Others::new(self.graph, start, Some(end)), self.config.paths_per_kind);
        if hops == 2 {
            return self.arrive(origin, near, goal, 2 * per_kind, seed);
        }
        for first in seed.sample(near.len(), 32.max(3 * per_kind)).into_iter().map(|index| near.place(index)) {
            let route = (3..hops).try_fold(origin.then(near.all[first], first), |route, _| {
                let near = self.graph.neighbours(route.last());
                let place = seed.below(near.len());
                (near[place] != end && !route.visits(near[place])).then(|| route.then(near[place], place))
            });
            if let Some(route) = route {
                self.arrive(route, Others::new(self.graph, route.last(), None), goal, ROUTES_PER_WALK, seed);
            }
        }
    }

    /// Extends `route` by at most `limit` of the entities of `near` that neighbour the goal.
    fn arrive(&mut self, route: Route, near: Others, goal: &Goal, limit: usize, seed: &mut Seed) {
        let span = near.stretch(SCAN_LIMIT, seed);
        let near = &near.all[span.clone()];
        goal.meet(near, &mut self.hits);
        self.hits.retain(|&[at, _]| !route.visits(near[at as usize]));
        seed.keep(&mut self.hits, limit);
        self.routes.extend(self.hits.iter().map(|&[at, last]| {
            let mut route = route.then(near[at as usize], span.start + at as usize);
            route.places[route.steps] = last;
            route
        }));
    }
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
