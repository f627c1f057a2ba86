//! A pair's scores with the evidence behind them.

use rayon::prelude::*;

use super::{Finding, Support};
use crate::Extractor;
use crate::bag::{Bags, Batcher, Stored};
use crate::data::Pair;
use crate::graph::{Hop, Path};
use crate::model::{Architecture, Pass, RelationModel};
use crate::ops::floats;
use crate::{Error, Result};

/// All that a model says of one pair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// One for each relation, the likeliest first.
    pub findings: Vec<Finding>,
    /// How much evidence there was, and which entities were unknown.
    pub support: Support,
}

/// How a model spreads its attention over one bag.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Attention {
    /// Each sentence with its weight.
    pub sentences: Vec<(Hop, f32)>,
    /// Each path that the model reads, with its weight.
    pub paths: Vec<(Path, f32)>,
}

impl<A: Architecture> Extractor<A> {
    /// Scores a pair for every relation, and weighs each piece of its evidence.
    pub fn explain(&self, pair: &Pair) -> Result<Explanation> {
        self.explain_with(pair, self.trained().description.settings.stored)
    }

    /// [`explain`](Self::explain), with a choice of how much of the model's graph is used as evidence.
    pub fn explain_with(&self, pair: &Pair, stored: Stored) -> Result<Explanation> {
        let bags = self.retriever().bags(std::slice::from_ref(pair), None, stored)?;
        let mut findings =
            self.findings(&bags, 0, pair, &Vec::from_iter(0..self.relations().len()), usize::MAX, stored)?;
        self.apply_rules(&mut findings);
        findings.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Explanation { findings, support: self.support(&bags).next().expect("one pair has one bag") })
    }

    /// The place among [`relations`](Self::relations) of the one with this code or, failing that, this readable name.
    pub fn resolve_relation(&self, code_or_name: &str) -> Result<usize> {
        let relations = self.relations();
        let by_name = || relations.iter().position(|code| self.graph().readable(code) == code_or_name);
        relations.iter().position(|code| code == code_or_name).or_else(by_name).ok_or_else(|| {
            Error::Data(format!("the model does not predict {code_or_name:?}; it predicts {}", relations.join(", ")))
        })
    }

    /// The attention over each of `bags`, which come from [`bags`](Self::bags), as the mean of the members'.
    /// It is empty for a model that has no attention.
    pub fn attention(&self, bags: &Bags) -> Vec<Attention> {
        let (indices, batcher) = (Vec::from_iter(0..bags.len()), self.batcher(bags));
        let batches = indices.par_chunks(256).flat_map_iter(|indices| batcher.fitting(indices, |&index| index));
        batches.flat_map_iter(|indices| Self::attention_of(&batcher, indices, self.members())).collect()
    }

    pub(super) fn attention_of(batcher: &Batcher, indices: &[usize], members: &[A::Model]) -> Vec<Attention> {
        let bags = batcher.bags;
        if !batcher.retriever.needs.tokens {
            return vec![Attention::default(); indices.len()];
        }
        let batch = batcher.batch(indices);
        let mut means = [&batch.sentences, &batch.paths].map(|evidence| vec![0.0; evidence.items.len()]);
        for member in members {
            let scores = member.forward(&batch, &Pass::inference());
            if scores.sentence_weights.dims()[1] == 0 {
                return vec![Attention::default(); indices.len()];
            }
            for (means, weights) in means.iter_mut().zip([scores.sentence_weights, scores.path_weights]) {
                let groups = weights.dims()[1].max(1);
                means
                    .iter_mut()
                    .zip(floats(weights).into_iter().step_by(groups))
                    .for_each(|(mean, weight)| *mean += weight / members.len() as f32);
            }
        }
        let [mut sentences, mut paths] = means.map(Vec::into_iter);
        let of_bag = |&index: &usize| Attention {
            sentences: bags.get(index).sentences.iter().copied().zip(&mut sentences).collect(),
            paths: bags.get(index).paths_of(&batcher.retriever.needs.kinds).copied().zip(&mut paths).collect(),
        };
        indices.iter().map(of_bag).collect()
    }
}
