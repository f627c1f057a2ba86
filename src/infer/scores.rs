//! Scores of bags, from the members that may give them.

use rayon::prelude::*;

use crate::bag::Batcher;
use crate::model::{Pass, RelationModel};
use crate::ops::floats;

/// Sentences and paths in one batch. A hop is encoded once for each batch that uses it; larger
/// batches would encode fewer, but their tables would no longer stay in cache.
const BATCH_ITEMS: usize = 6000;

/// `[bags, relations]`. A bag is scored by the member that `judge` names, or by the mean logits of all.
pub(crate) fn probabilities<M: RelationModel>(
    batcher: &Batcher,
    members: &[M],
    judge: impl Fn(usize) -> Option<usize>,
) -> Vec<f64> {
    let (bags, relations) = (batcher.bags, batcher.retriever.relations);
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
            + bags.get(index).paths_of(&batcher.retriever.needs.kinds).count();
    }
    let score = |(judge, indices): &(Option<usize>, Vec<usize>)| {
        let members = judge.map_or(members, |judge| &members[judge..=judge]);
        batcher
            .fitting(indices, |&index| index)
            .into_iter()
            .flat_map(|indices| of_batch(batcher, members, indices))
            .collect()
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

fn of_batch<M: RelationModel>(batcher: &Batcher, members: &[M], indices: &[usize]) -> Vec<f64> {
    let (batch, relations) = (batcher.batch(indices), batcher.retriever.relations);
    let each: Vec<Vec<f32>> =
        members.par_iter().map(|member| floats(member.logits(&batch, &Pass::inference()))).collect();
    let mean = |at: usize| each.iter().map(|logits| logits[at]).sum::<f32>() / members.len() as f32;
    let logits: Vec<f32> = (0..each[0].len()).map(mean).collect();
    let mut probabilities = vec![0.0; indices.len() * relations];
    for (logits, row) in logits.chunks(logits.len() / indices.len()).zip(probabilities.chunks_mut(relations)) {
        members[0].probabilities(logits, row);
    }
    probabilities
}
