//! Scores of bags, from the members that may give them.

use rayon::prelude::*;

use crate::Result;
use crate::bag::{Bags, Batcher, Needs, Selection, Stored, pair_key};
use crate::data::{Pair, PathKind};
use crate::device::require_fit;
use crate::model::{Architecture, Pass, RelationModel};
use crate::ops::floats;
use crate::store::Parts;

/// Sentences and paths in one batch. A hop is encoded once for each batch that uses it; larger
/// batches would encode fewer, but their tables would no longer stay in cache.
const BATCH_ITEMS: usize = 6000;

impl<A: Architecture> Parts<A> {
    /// The evidence and the features of `pairs`.
    pub fn bags(&self, pairs: &[Pair], stored: Stored) -> Result<Bags> {
        let description = &self.description;
        let search = description.architecture.needs().search(&description.search, self.featurizer.is_some());
        let bags = Bags::new(&self.graph, pairs, &search, stored, description.seed)?;
        self.require_fit(bags.with_features(self.featurizer.as_deref()), pairs)
    }

    /// Refuses the bags of `pairs` if one of them alone is too large for the device.
    pub fn require_fit(&self, bags: Bags, pairs: &[Pair]) -> Result<Bags> {
        let (needs, relations) = (self.description.architecture.needs(), self.description.relations.len());
        let sizes = self.room.iter().flat_map(|_| 0..bags.len()).map(|at| (needs.floats(&bags, at, relations), at));
        if let Some((floats, index)) = sizes.max() {
            let Pair { head, tail, .. } = &pairs[index];
            require_fit(&format!("the evidence of ({head:?}, {tail:?})"), floats, self.room)?;
        }
        Ok(bags)
    }

    /// The kinds of path that bear on a score.
    pub fn evidence_kinds(&self) -> Vec<PathKind> {
        self.description.architecture.needs().evidence(self.featurizer.is_some()).to_vec()
    }

    pub fn scorer<'a>(&'a self, bags: &'a Bags) -> Scorer<'a> {
        Scorer {
            batcher: Batcher::new(
                bags,
                &self.vocabulary,
                &self.token_rows,
                &self.feature_rows,
                self.description.relations.len(),
            ),
            needs: self.description.architecture.needs(),
            room: self.room,
        }
    }

    /// The one member that did not train on a pair, where the others did.
    pub fn judge(&self, pair: &Pair) -> Option<usize> {
        let key = pair_key(&pair.head, &pair.tail);
        self.description.fold(key).filter(|_| self.seen.examples.binary_search(&key).is_ok())
    }
}

/// Scores some bags.
pub(crate) struct Scorer<'a> {
    pub batcher: Batcher<'a>,
    pub needs: Needs,
    room: Option<usize>,
}

impl Scorer<'_> {
    pub fn selection(&self) -> Selection<'_> {
        Selection { kinds: &self.needs.kinds, complexity: self.needs.complexity, tokens: self.needs.tokens }
    }

    /// `items` in as few runs as give batches that fit the device. `bag` gives each one's bag.
    pub fn fitting<'i, T>(&self, items: &'i [T], bag: impl Fn(&T) -> usize) -> Vec<&'i [T]> {
        let Some(room) = self.room else { return vec![items] };
        let (mut runs, mut start, mut total) = (Vec::new(), 0, 0);
        for (at, item) in items.iter().enumerate() {
            let floats = self.needs.floats(self.batcher.bags, bag(item), self.batcher.relations);
            if total + floats > room && at > start {
                runs.push(&items[start..at]);
                (start, total) = (at, 0);
            }
            total += floats;
        }
        runs.push(&items[start..]);
        runs
    }

    /// `[bags, relations]`. A bag is scored by the member that `judge` names, or by the mean logits of all.
    pub fn probabilities<M: RelationModel>(&self, members: &[M], judge: impl Fn(usize) -> Option<usize>) -> Vec<f64> {
        let Batcher { bags, relations, .. } = self.batcher;
        let mut order: Vec<(Option<usize>, usize)> = (0..bags.len()).map(|index| (judge(index), index)).collect();
        // Pairs with the same head share many hops.
        order.sort_unstable_by_key(|&(judge, index)| (judge, bags.ends[index]));
        let mut batches: Vec<(Option<usize>, Vec<usize>)> = Vec::new();
        let mut items = 0;
        for (judge, index) in order {
            if items > BATCH_ITEMS || batches.last().is_none_or(|(other, _)| *other != judge) {
                batches.push((judge, Vec::new()));
                items = 0;
            }
            batches.last_mut().into_iter().for_each(|(_, indices)| indices.push(index));
            items += 4
                + relations / 8
                + bags.features(index).len() / 32
                + bags.get(index).sentences.len()
                + bags.get(index).paths_of(&self.needs.kinds).count();
        }
        let score = |(judge, indices): &(Option<usize>, Vec<usize>)| {
            let members = judge.map_or(members, |judge| &members[judge..=judge]);
            self.fitting(indices, |&index| index).into_iter().flat_map(|indices| self.batch(members, indices)).collect()
        };
        let mut probabilities = vec![0.0; bags.len() * relations];
        for batches in batches.chunks(32 * rayon::current_num_threads()) {
            let scored: Vec<Vec<f64>> = batches.par_iter().with_max_len(1).map(score).collect();
            let indices = batches.iter().flat_map(|(_, indices)| indices);
            for (index, row) in indices.zip(scored.iter().flat_map(|rows| rows.chunks(relations))) {
                probabilities[index * relations..][..relations].copy_from_slice(row);
            }
        }
        probabilities
    }

    fn batch<M: RelationModel>(&self, members: &[M], indices: &[usize]) -> Vec<f64> {
        let (batch, relations) = (self.batcher.batch(indices, self.selection()), self.batcher.relations);
        let each: Vec<Vec<f32>> =
            members.par_iter().map(|member| floats(member.forward(&batch, &Pass::inference()).logits)).collect();
        let mean = |at: usize| each.iter().map(|logits| logits[at]).sum::<f32>() / members.len() as f32;
        let logits: Vec<f32> = (0..each[0].len()).map(mean).collect();
        let mut probabilities = vec![0.0; indices.len() * relations];
        for (logits, row) in logits.chunks(logits.len() / indices.len()).zip(probabilities.chunks_mut(relations)) {
            members[0].probabilities(logits, row);
        }
        probabilities
    }
}
