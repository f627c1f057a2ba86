//! Judges an entity that has no type and no fact by the entities that are spelt or used like it.

use hashbrown::HashMap;

use super::{EntityId, Graph};
use crate::data::{Ragged, Seed, beginning, ending};

/// The mentions of an entity whose neighbouring words are read.
const MENTIONS: u8 = 16;
/// Of the entities that have a fact or a type, about this many at most serve as examples.
const EXAMPLES: usize = 1 << 17;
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
    /// Takes one pass over the corpus's mentions. An entity for which `is_known` holds is left out unless it is drawn as an example.
    pub fn new(graph: &Graph, is_known: impl Fn(EntityId) -> bool) -> Self {
        let (corpus, entities) = (&graph.corpus, graph.entity_count());
        let known = Vec::from_iter(graph.entities().filter(|&entity| is_known(entity)));
        let (mut numbers, mut read) = (HashMap::<u64, u32>::new(), vec![0; entities]);
        let one_in = known.len().div_ceil(EXAMPLES);
        known.iter().enumerate().filter(|(at, _)| at % one_in > 0).for_each(|(_, it)| read[it.index()] = MENTIONS);
        let mut held: [Vec<(u32, u32)>; 3] = Default::default();
        for (sentence, mentions) in corpus.mentions.iter().enumerate() {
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
                // The five tokens around it. All entities count as one word, and the end of the sentence as another.
                let places = 2..corpus.token_range(sentence).len() + 2;
                let mut words: [u64; 5] = std::array::from_fn(|step| places.contains(&(at + step)).into());
                corpus.words(sentence, at.saturating_sub(2)..at + 3, |place, word| {
                    words[place + 2 - at] = Seed(0).named(word).0
                });
                for (side, near, far) in [("before", words[1], words[0]), ("after", words[3], words[4])] {
                    let nearest = Seed(6).named(side).at(near);
                    note(2, nearest);
                    note(2, nearest.at(far));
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
        let evidence = |own: u32, &[no, yes]: &[u32; 2]| {
            let ratio = |yes| (f64::from(yes) / fit_share + PRIOR) / (f64::from(no) / misfit_share + PRIOR);
            yes.checked_sub(own).filter(|&yes| no + yes > 0).map(|yes| ratio(yes).ln())
        };
        let evidence = [0, 1].map(|own| Vec::from_iter(counts.iter().map(|count| evidence(own, count))));
        let score = |entity: usize| -> f64 {
            let evidence = &evidence[usize::from(fits[entity].is_some())];
            let of_group = |group: &Ragged<u32>| {
                let all = group[entity].iter().filter_map(|&at| evidence[at as usize]);
                let (sum, size) = all.fold((0.0, 0.0), |(sum, size), evidence| (sum + evidence, size + 1.0));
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
