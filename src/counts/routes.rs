//! Counts from the graph around a pair.
//!
//! The factors bring each measure to a range of about 1 to 100, over which its logarithm has knots to bend at. What is
//! added to a divisor keeps the share of an entity with one or two edges from looking certain.

use std::cell::Cell;

use super::CountsConfig;
use super::key::Key;
use super::labels::{Edges, Entry, Label, View};
use super::tally::Tally;
use crate::data::Seed;
use crate::graph::{EntityId, Goal, Others};

/// These bound the time for a pair: the first steps that three-hop routes take, the neighbours
/// that a step looks through, and the two-hop routes counted. Samples are scaled up to the whole.
const FIRST_STEPS: usize = 96;
const SCAN_LIMIT: usize = 2048;
const TWO_HOP_LIMIT: usize = 128;

/// For each label of an end's edges, how like the other end those neighbours are: the sums and then the most, each by
/// any edges and by edges of the same relation.
type Likeness = Vec<[f32; 4]>;
/// The identity of some labels, and the start and the end of a walk through them.
type WalkKey = (u64, [EntityId; 2]);

thread_local! {
    /// The latest three-hop walk. A pair's two orders take the same one, and a search asks for them in turn.
    static LATEST: Cell<Option<(WalkKey, [Likeness; 2])>> = const { Cell::new(None) };
}

/// Each end's type, and its edges by label but for those to its partner.
pub(super) fn profiles<K: Key>(
    view: &View,
    ends: [Option<EntityId>; 2],
    partners: [Option<EntityId>; 2],
    tally: &mut Tally<K>,
) {
    let graph = &view.labels.graph;
    for (side, entity) in ends.into_iter().enumerate() {
        let Some(entity) = entity else { continue };
        let key = |name| K::of(name).side(side);
        let (edges, own) = (view.edges(entity), Others::new(graph, entity, partners[side]).skipped);
        let (own_sizes, own_labels) =
            own.map_or(([0; 3], &[][..]), |own| (edges.entries[own].sizes(), &edges.labels[own]));
        let sizes @ [in_text, _, in_facts] = [0, 1, 2].map(|size| (edges.sizes[size] - own_sizes[size]) as f32);
        (0..).zip(sizes).for_each(|(size, value)| {
            tally.add_common(key("size").one_of(size, &["entities in text", "sentences", "entities in facts"]), value)
        });
        graph.entity_kind(entity).into_iter().for_each(|kind| tally.add(key("type").word(kind), 4.0));
        for &(label, [all, with_text]) in &edges.totals {
            let own = u32::from(own_labels.contains(&label));
            let (all, with_text) = ((all - own) as f32, (with_text - own * own_sizes[0]) as f32);
            if all > 0.0 && label.is_fact() {
                tally.add_by(key("edges"), label, all);
                tally.add_by(key("share of facts"), label, 10.0 * all / (in_facts + 1.0));
                tally.add_for(key("edges in text"), label, with_text);
            }
            if with_text > 0.0 {
                tally.add_by(key("share of text"), label, 20.0 * with_text / (in_text + 2.0));
            }
        }
    }
}

/// The routes of two and three hops between the two ends.
pub(super) fn between<K: Key>(view: &View, [head, tail]: [EntityId; 2], config: &CountsConfig, tally: &mut Tally<K>) {
    let graph = &view.labels.graph;
    // A link between the two adds one to both counts, so it cannot tip this.
    let flipped = graph.neighbours(head).len() > graph.neighbours(tail).len();
    let ends @ [start, end] = if flipped { [tail, head] } else { [head, tail] };
    let mut walk = Walk {
        view,
        edges: ends.map(|entity| view.edges(entity)),
        near: [Others::new(graph, start, Some(end)), Others::new(graph, end, Some(start))],
        goal: Goal::new(graph, end),
        seed: Seed(0).unordered(graph.entity_id(head), graph.entity_id(tail)),
        flipped,
    };
    if config.two_hops {
        walk.two_hops(tally);
    }
    if config.three_hops {
        let key = view.identity().map(|labels| (labels, ends));
        let known = LATEST.take().filter(|(latest, _)| key == Some(*latest));
        let likeness = known.map_or_else(|| walk.three_hops(), |(_, likeness)| likeness);
        likeness.iter().enumerate().for_each(|(side, sums)| walk.add_likeness(side, sums, tally));
        LATEST.set(key.zip(Some(likeness)));
    }
}

/// A walk from the end with fewer neighbours. Arrays of two hold that end, then the other.
struct Walk<'a> {
    view: &'a View<'a>,
    edges: [&'a Edges; 2],
    near: [Others<'a>; 2],
    goal: Goal<'a>,
    seed: Seed,
    /// Whether it starts from the tail.
    flipped: bool,
}

impl Walk<'_> {
    /// Fills `hits` with the places, in `near` and among the far end's neighbours, of the entities in both. Returns how many each stands for.
    fn meet(&mut self, near: Others, limit: usize, hits: &mut Vec<[u32; 2]>) -> f32 {
        let span = near.stretch(limit, &mut self.seed);
        self.goal.meet(&near.all[span.clone()], hits);
        hits.iter_mut().filter(|_| span.start > 0).for_each(|hit| hit[0] += span.start as u32);
        (near.len() as f32 / limit as f32).max(1.0)
    }

    fn two_hops<K: Key>(&mut self, tally: &mut Tally<K>) {
        let mut hits = Vec::new();
        let scale =
            self.meet(self.near[0], 8 * SCAN_LIMIT, &mut hits) * (hits.len() as f32 / TWO_HOP_LIMIT as f32).max(1.0);
        for hit in self.seed.sample(hits.len(), TWO_HOP_LIMIT).into_iter().map(|index| hits[index]) {
            let mut labels = [0, 1].map(|side| &self.edges[side].labels[hit[side] as usize]);
            if labels.iter().any(|labels| labels.is_empty()) {
                continue;
            }
            labels.rotate_left(self.flipped.into());
            let weight = 8.0 * scale * self.edges[0].entries[hit[0] as usize].weight;
            tally.add_common(K::of("two hops"), scale);
            tally.add_common(K::of("two hops, weighted"), weight);
            for (first, second) in
                labels[0].iter().flat_map(|&first| labels[1].iter().map(move |&second| (first, second)))
            {
                let route = |name| self.view.labels.add_to(self.view.labels.add_to(K::of(name), first), second);
                tally.add(route("route"), scale);
                tally.add(route("route, weighted"), weight);
                for (side, own, other) in [(0, first, second), (1, second, first)] {
                    let kind = [Label::TEXT, own, own.reversed()].iter().position(|&label| label == other).unwrap_or(3);
                    let name = format_args!(
                        "{} from the {}",
                        ["a sentence", "itself", "its inverse", "another"][kind],
                        ["tail", "head"][side]
                    );
                    tally.add_for(K::of("route with").and((4 * side + kind) as u64, name), own, weight);
                }
            }
        }
    }

    /// A route `head, a, b, tail` is a sign that `b` is like the head, since both touch `a`; and that `a` is like the tail.
    fn three_hops(&mut self) -> [Likeness; 2] {
        let (view, graph) = (self.view, &self.view.labels.graph);
        let near = self.near[0];
        let firsts = self.seed.sample(near.len(), FIRST_STEPS);
        let scale = (self.near[0].len() as f32 / FIRST_STEPS as f32).max(1.0);
        let start = self.near[1].skipped.map(|place| place as u32);
        // For the neighbours of each end, their likeness to the other end: by any edges, and by edges of the same relation.
        let mut near_start = Vec::with_capacity(firsts.len());
        let (mut near_end, mut hits) = (hashbrown::HashMap::<u32, [f32; 2]>::new(), Vec::new());
        let mut dense = vec![[0.0f32; 2]; self.near[1].all.len().min(1 << 15)];
        for first in firsts.into_iter().map(|index| near.place(index)) {
            let (a, entry) = (self.near[0].all[first], self.edges[0].entries[first]);
            let (middles, back) = (&view.edges(a).entries, entry.reversed_mask());
            let each = self.meet(Others::new(graph, a, None), SCAN_LIMIT, &mut hits);
            let mut likeness = [0.0; 2];
            for &[middle, last] in hits.iter().filter(|hit| Some(hit[1]) != start && entry.mask != 0) {
                let (middle, to_end) = (middles[middle as usize], self.edges[1].entries[last as usize]);
                let weight = f32::from(middle.mask != 0 && to_end.mask != 0) * each * entry.weight * to_end.weight;
                let same = |a: u64, b: u64| f32::from(a & b & Entry::FACTS != 0) * weight;
                likeness = [likeness[0] + weight, likeness[1] + same(middle.mask, to_end.mask)];
                let sums = match dense.get_mut(last as usize) {
                    Some(sums) => sums,
                    None => near_end.entry(last).or_default(),
                };
                *sums = [sums[0] + scale * weight, sums[1] + scale * same(middle.mask, back)];
            }
            near_start.push((first, likeness));
        }
        let mut sparse: Vec<_> = near_end.into_iter().map(|(place, sums)| (place as usize, sums)).collect();
        sparse.sort_unstable_by_key(|&(place, _)| place);
        [
            self.by_label(0, scale, near_start.into_iter()),
            self.by_label(1, 1.0, dense.into_iter().enumerate().chain(sparse)),
        ]
    }

    /// Sums the `likeness` of one end's neighbours by the labels of its edges to them.
    fn by_label(&self, side: usize, scale: f32, likeness: impl Iterator<Item = (usize, [f32; 2])>) -> Likeness {
        let edges = self.edges[side];
        let mut sums = vec![[0.0f32; 4]; edges.totals.len()];
        for (place, [any, same]) in likeness.filter(|(_, likeness)| likeness[0] > 0.0) {
            for label in &edges.labels[place] {
                let sum = &mut sums[edges.totals.partition_point(|(other, _)| other < label)];
                *sum = [sum[0] + scale * any, sum[1] + scale * same, sum[2].max(any), sum[3].max(same)];
            }
        }
        sums
    }

    fn add_likeness<K: Key>(&self, side: usize, sums: &Likeness, tally: &mut Tally<K>) {
        let (edges, other_size) = (self.edges[side], (self.near[1 - side].len().max(1) as f32).sqrt());
        let key = |name| K::of(name).side(usize::from(self.flipped) ^ side);
        let own = self.near[side].skipped.map_or(&[][..], |own| &edges.labels[own]);
        let total: f32 = sums.iter().map(|sum| sum[0]).sum();
        for (&(label, [count, _]), &[any, same, best, best_same]) in
            edges.totals.iter().zip(sums).filter(|(_, sum)| sum[0] > 0.0)
        {
            let count = (count - u32::from(own.contains(&label))) as f32;
            tally.add_by(key("likeness"), label, 30.0 * any / other_size);
            tally.add_by(key("mean likeness"), label, 300.0 * any / other_size / (count + 1.0));
            tally.add_for(key("share of likeness"), label, 10.0 * any / total);
            tally.add_for(key("agreement"), label, 100.0 * same / other_size);
            tally.add_for(key("mean agreement"), label, 1000.0 * same / other_size / (count + 1.0));
            tally.raise_for(key("best likeness"), label, 100.0 * best / other_size);
            tally.raise_for(key("best agreement"), label, 300.0 * best_same / other_size);
        }
    }
}
