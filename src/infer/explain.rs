//! A pair's scores with the evidence behind them.

use rayon::prelude::*;

use super::scores::of_text;
use super::{Finding, Piece, Stance, Step, Support};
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

    fn attention_of(batcher: &Batcher, indices: &[usize], members: &[A::Model]) -> Vec<Attention> {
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

    /// The findings of the `index`-th bag for the relations at `columns`, each with at most `limit` pieces.
    ///
    /// Attention says where a model looks, not what moves its score, and counted features bypass it.
    /// So each piece is weighed by scoring the pair again without it.
    pub(super) fn findings(
        &self,
        bags: &Bags,
        index: usize,
        pair: &Pair,
        columns: &[usize],
        limit: usize,
        stored: Stored,
    ) -> Result<Vec<Finding>> {
        let members = self.judge(pair).map_or(self.members(), |judge| &self.members()[judge..=judge]);
        let attention = (limit > 0).then(|| Self::attention_of(&self.batcher(bags), &[index], members).pop());
        let attention = attention.flatten().unwrap_or_default();
        let bag = bags.get(index);
        let attended = |path: &Path| attention.paths.iter().find(|(other, _)| other == path).map(|&(_, weight)| weight);
        let attention_at = |at: usize| attention.sentences.get(at).map(|&(_, weight)| weight);
        let sentences =
            bag.sentences.iter().chain(bag.denials).enumerate().map(|(at, &hop)| (None, vec![hop], attention_at(at)));
        let paths = bag
            .paths_of(self.retriever().path_kinds())
            .map(|path| (Some(path.kind()), path.hops().to_vec(), attended(path)));
        let pieces: Vec<_> = sentences.chain(paths).filter(|_| limit > 0).collect();
        let hidden: Vec<Vec<Hop>> =
            std::iter::once(Vec::new()).chain(pieces.iter().map(|(_, hops, _)| hops.clone())).collect();
        let featurizer = self.retriever().featurizer.as_deref();
        let without = self.opinions(&bags.without(index, &hidden, featurizer), |_| pair)?.probabilities;
        // A sentence's reading depends on that sentence alone, so each is read once.
        let whole = self.reads().then(|| bags.without(index, &hidden[..1], featurizer).with_wording());
        let read =
            whole.as_ref().map(|whole| self.opinions(whole, |_| pair).map(|opinions| (whole, opinions))).transpose()?;
        let (graph, width, form) = (self.graph(), self.relations().len(), self.form(pair, stored));
        let (priors, name) = (self.trained().description.blueprint.priors(), |id| bag.readable(id).to_owned());
        let given = |piece: usize| pieces[piece].1.iter().all(|&hop| bag.is_own(hop));
        let readings = read.as_ref().map(|(whole, opinions)| Vec::from_iter(opinions.of_sentences(whole, 0)));
        let text_without = |hidden: &Vec<Hop>| {
            let shown = bag.sentences.iter().zip(readings.as_ref()?).filter(|(hop, _)| !hop.shares_edge_with(hidden));
            let denials = bag.denials.iter().filter(|hop| !hop.shares_edge_with(hidden)).count();
            Some(of_text(shown.map(|(_, &readings)| readings), denials, &priors))
        };
        let texts = Vec::from_iter(hidden.iter().map(text_without));
        let finding = |&column: &usize| {
            let text = |copy: usize| texts[copy].as_ref().map(|text| text[column]);
            let score = |copy: usize| self.score(form, column, without[copy * width + column], text(copy));
            let scores = Vec::from_iter((0..hidden.len()).map(score));
            let weight = |piece: usize| scores[0] - scores[piece + 1];
            let stance = |piece: usize| match readings.as_ref().filter(|_| pieces[piece].0.is_none())?.get(piece) {
                Some(readings) if self.stated_by(readings)[column] >= 0.5 => Some(Stance::States),
                Some(_) => Some(Stance::Mentions),
                None => Some(Stance::Denies),
            };
            let mut order = Vec::from_iter(0..pieces.len());
            order.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
            // The pair's best sentence is what a curator reads first, so it is never cut.
            let sentence = order
                .iter()
                .copied()
                .filter(|&piece| pieces[piece].0.is_none())
                .min_by_key(|&piece| (!given(piece), stance(piece) != Some(Stance::States)));
            let kept = order.iter().enumerate().filter(|&(rank, &piece)| rank < limit || Some(piece) == sentence);
            let evidence = kept.map(|(_, &piece)| {
                let (path_kind, hops, attention) = &pieces[piece];
                let hops = hops.iter().map(|&hop| Step::new(bag, hop)).collect();
                let kind = if path_kind.is_some() { "path" } else { "sentence" };
                Piece {
                    kind,
                    path_kind: *path_kind,
                    stance: stance(piece),
                    weight: weight(piece),
                    attention: *attention,
                    given: given(piece),
                    hops,
                }
            });
            let relation = &self.relations()[column];
            Finding {
                head: pair.head.clone(),
                relation: relation.clone(),
                tail: pair.tail.clone(),
                score: scores[0],
                head_name: name(&pair.head),
                relation_name: graph.readable(relation).into(),
                tail_name: name(&pair.tail),
                known: graph.has_fact(&pair.head, relation, &pair.tail),
                stated: read
                    .as_ref()
                    .and_then(|(whole, opinions)| self.stated(whole, opinions, 0).get(column).copied()),
                evidence: evidence.collect(),
            }
        };
        Ok(columns.iter().map(finding).collect())
    }
}
