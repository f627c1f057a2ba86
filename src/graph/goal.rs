//! Finding which of many entities neighbour one given entity.

use std::cell::RefCell;

use super::{EntityId, Graph};

/// The most neighbours that are worth marking in a table rather than looking up one by one.
const MARK_LIMIT: usize = 1 << 15;

thread_local! {
    /// For each entity, one more than its place among the goal's neighbours; all zero while there is no goal.
    static PLACES: RefCell<Vec<u16>> = const { RefCell::new(Vec::new()) };
}

/// The neighbours of the entity where walks should end.
pub(crate) struct Goal<'a> {
    neighbours: &'a [EntityId],
    places: Vec<u16>,
}

impl<'a> Goal<'a> {
    pub fn new(graph: &'a Graph, entity: EntityId) -> Self {
        let mut goal = Self { neighbours: graph.neighbours(entity), places: PLACES.take() };
        goal.places.resize(goal.places.len().max(graph.entity_count()), 0);
        (1..).zip(goal.marked()).for_each(|(place, near)| goal.places[near.index()] = place);
        goal
    }

    fn marked(&self) -> &'a [EntityId] {
        if self.neighbours.len() <= MARK_LIMIT { self.neighbours } else { &[] }
    }

    /// Fills `hits` with the place in `near`, which is sorted, and the place among the goal's neighbours of each entity in both.
    pub fn meet(&self, near: &[EntityId], hits: &mut Vec<[u32; 2]>) {
        let goal = self.neighbours;
        hits.clear();
        if 16 * goal.len() < near.len() {
            hits.extend(
                (0..).zip(goal).filter_map(|(place, entity)| Some([near.binary_search(entity).ok()? as u32, place])),
            );
        } else if goal.len() <= MARK_LIMIT {
            // No branch on the outcome, which no predictor could learn.
            hits.resize(near.len().min(goal.len()) + 1, [0; 2]);
            let mut count = 0;
            for (at, entity) in (0..).zip(near) {
                let place = self.places[entity.index()];
                hits[count] = [at, u32::from(place).wrapping_sub(1)];
                count += usize::from(place > 0);
            }
            hits.truncate(count);
        } else {
            hits.extend((0..).zip(near).filter_map(|(at, entity)| Some([at, goal.binary_search(entity).ok()? as u32])));
        }
    }
}

impl Drop for Goal<'_> {
    fn drop(&mut self) {
        self.marked().iter().for_each(|near| self.places[near.index()] = 0);
        PLACES.set(std::mem::take(&mut self.places));
    }
}

/// An entity's neighbours but for one, so that a draw from them is the same whether or not that one is a neighbour.
#[derive(Clone, Copy)]
pub(crate) struct Others<'a> {
    pub all: &'a [EntityId],
    /// The place of the one left out.
    pub skipped: Option<usize>,
}

impl<'a> Others<'a> {
    pub fn new(graph: &'a Graph, entity: EntityId, skip: Option<EntityId>) -> Self {
        let all = graph.neighbours(entity);
        Self { all, skipped: skip.and_then(|skip| all.binary_search(&skip).ok()) }
    }

    pub fn len(self) -> usize {
        self.all.len() - usize::from(self.skipped.is_some())
    }

    /// The place in `all` of the `index`-th of them.
    pub fn place(self, index: usize) -> usize {
        index + usize::from(self.skipped.is_some_and(|skipped| index >= skipped))
    }

    /// Places in `all` that span at most `limit` of them, from a random one on where there are more.
    pub fn stretch(self, limit: usize, seed: &mut crate::data::Seed) -> std::ops::Range<usize> {
        let count = self.len();
        let start = if count > limit { seed.below(count - limit + 1) } else { 0 };
        if count == 0 { 0..0 } else { self.place(start)..self.place(count.min(start + limit) - 1) + 1 }
    }
}
