//! Judges an entity that has no type and no fact by the entities that are spelt or used like it.

use hashbrown::HashMap;

use super::{EntityId, Graph};
use crate::data::{Ragged, Seed, beginning, ending};

/// The mentions of an entity whose neighbouring words are read.
const MENTIONS: u8 = 16;
/// A trait's share of fitting entities is smoothed as if this many more had it, at the overall share.
const PRIOR: f64 = 2.0;
/// An entity is ruled out only if its traits lower its log-odds of fitting by more than this.
const MARGIN: f64 = 2.0;
/// The bar is also low enough to rule out at most one in this many of the entities that are known to fit.
const LOST_ONE_IN: usize = 200;
/// A trait vouches for an entity if this many fitting entities have it, and this many for each misfit that has it.
const VOUCHERS: u32 = 20;

/// The traits of each mentioned entity, numbered from zero.
#[derive(Debug)]
pub(super) struct Likeness {
    /// A row for each entity in each of three groups: its id's namespace, its name's ends, and the words beside it.
    groups: [Ragged<u32>; 3],
    traits: usize,
}

impl Likeness {
    /// Takes one pass over the corpus's mentions.
    pub fn new(graph: &Graph) -> Self {
        let (corpus, entities) = (&graph.corpus, graph.entity_count());
        let (mut numbers, mut read) = (HashMap::<u64, u32>::new(), vec![0; entities]);
        let mut held: [Vec<(u32, u32)>; 3] = Default::default();
        for (sentence, mentions) in corpus.mentions.iter().enumerate() {
            let tokens = &corpus.tokens[sentence];
            for mention in mentions {
                let (entity, at) = (mention.entity, mention.token as usize);
                if read[entity.index()] == MENTIONS {
                    continue;
                }
                let mut note = |group: usize, key: Seed| {
                    let next = numbers.len() as u32;
                    held[group].push((entity.0, *numbers.entry(key.0).or_insert(next)));
                };
                if read[entity.index()] == 0 {
                    let (id, name) = (graph.entity_id(entity), graph.readable(graph.entity_id(entity)).to_lowercase());
                    id.rsplit_once([':', '/', '#']).inspect(|(namespace, _)| note(0, Seed(0).named(namespace)));
                    note(1, Seed(1).named(beginning(&name, 3)));
                    (2..=5).for_each(|length| note(1, Seed(length as u64).named(ending(&name, length))));
                }
                read[entity.index()] += 1;
                // All entities count as one word, and the end of the sentence as another.
                let word = |step: isize| match tokens.get(at.wrapping_add_signed(step)) {
                    Some(&token) if token as usize >= entities => 2 + u64::from(token),
                    other => other.is_some().into(),
                };
                for (side, step) in [("before", -1), ("after", 1)] {
                    let nearest = Seed(6).named(side).at(word(step));
                    note(2, nearest);
                    note(2, nearest.at(word(2 * step)));
                }
            }
        }
        let groups = held.map(|mut held| {
            held.sort_unstable();
            held.dedup();
            Ragged::grouped(entities, held.iter().map(|&(entity, number)| (entity as usize, number)))
        });
        Self { groups, traits: numbers.len() }
    }

    /// Given whether each entity fits some role, where that is known, the others that clearly do not, in order.
    ///
    /// This is naive Bayes over the traits. Those of one group overlap, so a group's sum is divided by the root of its size.
    pub fn misfits(&self, fits: &[Option<bool>]) -> Vec<EntityId> {
        let traits = |entity: usize| self.groups.iter().flat_map(move |group| &group[entity]).map(|&at| at as usize);
        let mentioned = || (0..fits.len()).filter(|&entity| traits(entity).next().is_some());
        let (mut counts, mut totals) = (vec![[0u32; 2]; self.traits], [0.5; 2]);
        for (entity, class) in mentioned().filter_map(|entity| Some((entity, usize::from(fits[entity]?)))) {
            totals[class] += 1.0;
            traits(entity).for_each(|at| counts[at][class] += 1);
        }
        let [misfit_share, fit_share] = totals.map(|total: f64| total / (totals[0] + totals[1]));
        // An entity that is known to fit is scored as if it had not been counted.
        let score = |entity: usize| -> f64 {
            let own = u32::from(fits[entity].is_some());
            let of_group = |group: &Ragged<u32>| {
                let others = group[entity].iter().map(|&at| counts[at as usize]).map(|[no, yes]| [no, yes - own]);
                let (sum, size) = others.filter(|&count| count != [0, 0]).fold((0.0, 0.0), |(sum, size), [no, yes]| {
                    let ratio = (f64::from(yes) / fit_share + PRIOR) / (f64::from(no) / misfit_share + PRIOR);
                    (sum + ratio.ln(), size + 1.0)
                });
                sum / f64::max(size, 1.0).sqrt()
            };
            self.groups.iter().map(of_group).sum()
        };
        let mut known = Vec::from_iter(mentioned().filter(|&entity| fits[entity] == Some(true)).map(score));
        if known.is_empty() {
            return Vec::new();
        }
        let place = known.len() / LOST_ONE_IN;
        let bar = known.select_nth_unstable_by(place, f64::total_cmp).1.min(-MARGIN);
        let vouches = |at: usize| counts[at][1] / VOUCHERS >= counts[at][0].max(1);
        let is_misfit = |&entity: &usize| fits[entity].is_none() && score(entity) < bar && !traits(entity).any(vouches);
        mentioned().filter(is_misfit).map(|entity| EntityId(entity as u32)).collect()
    }
}
