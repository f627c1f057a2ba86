//! Held-out evaluation.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::Extractor;
use crate::data::Pair;
use crate::metrics::{Ranking, calibration_error};
use crate::model::Architecture;
use crate::{Error, Result};

/// What to do with test pairs that the model was trained on, as examples or as facts of its graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overlap {
    /// Leave them out, and count them.
    #[default]
    Exclude,
    /// Score them too, as published NYT10 figures do.
    Keep,
}

/// The labels of some pairs, as places in their matrix of scores.
pub(crate) struct Gold {
    /// Ascending.
    pub right: Vec<usize>,
    /// Facts of each relation that the model does not predict.
    pub unseen: BTreeMap<String, usize>,
}

impl Gold {
    pub fn new(pairs: &[Pair], relations: &[String]) -> Self {
        let columns: HashMap<&String, usize> = relations.iter().zip(0..).collect();
        let mut gold = Self { right: Vec::new(), unseen: BTreeMap::new() };
        for (row, pair) in pairs.iter().enumerate() {
            for relation in &pair.relations {
                match columns.get(relation) {
                    Some(column) => gold.right.push(row * relations.len() + column),
                    None => *gold.unseen.entry(relation.clone()).or_default() += 1,
                }
            }
        }
        gold.right.sort_unstable();
        gold.right.dedup();
        gold
    }

    /// Each score above `floor`, with whether its fact is right.
    pub fn judged(&self, scores: &[f64], floor: f64) -> impl Iterator<Item = (f64, bool)> {
        let above = scores.iter().enumerate().filter(move |(_, score)| **score > floor);
        above.map(|(index, &score)| (score, self.right.binary_search(&index).is_ok()))
    }
}

/// How well a model ranks the facts of held-out pairs. It serialises as one flat object of percentages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// Every pair with every relation other than NA. This is the protocol to report.
    pub ranking: Ranking,
    /// The authors' protocol: a bag for each pair and gold relation, each with that one label, so a
    /// pair with two relations is ranked twice and each of its facts is once right and once wrong.
    pub authors_ranking: Ranking,
    /// Each relation's own ranking.
    pub by_relation: BTreeMap<String, Ranking>,
    /// The expected calibration error among candidates scored above 0.1.
    pub calibration_error: Option<f64>,
    /// The number of pairs scored.
    pub pairs: usize,
    /// The number of paths that they had.
    pub paths: usize,
    /// The number of pairs that the model was trained on.
    pub overlapping: usize,
    /// Whether those were scored.
    pub overlap: Overlap,
    /// Relations that training never saw, with their facts, which count as missed.
    pub unseen_relations: BTreeMap<String, usize>,
}

impl Evaluation {
    /// The ranks at which precision is reported.
    pub const RANKS: [usize; 7] = [100, 200, 300, 500, 1000, 1500, 2000];

    /// Each measure's name and its value as a percentage.
    pub fn measures(&self) -> Vec<(String, f64)> {
        let ranking = &self.ranking;
        let mut all = shares(ranking);
        all.push(("auc_opennre".into(), ranking.trapezoid_auc()));
        all.push(("auc_authors".into(), self.authors_ranking.auc()));
        all.extend(self.calibration_error.map(|error| ("calibration_error".into(), error)));
        percentages(all)
    }

    /// AUC, max F1 and P@N of [`authors_ranking`](Self::authors_ranking), as percentages.
    pub(crate) fn authors_measures(&self) -> Vec<(String, f64)> {
        percentages(shares(&self.authors_ranking))
    }
}

fn shares(ranking: &Ranking) -> Vec<(String, f64)> {
    let mut all = vec![("auc".to_owned(), ranking.auc()), ("max_f1".to_owned(), ranking.max_f1())];
    all.extend(Evaluation::RANKS.iter().filter_map(|&n| Some((format!("p@{n}"), ranking.precision_at(n)?))));
    all
}

fn percentages(shares: Vec<(String, f64)>) -> Vec<(String, f64)> {
    shares.into_iter().map(|(name, share)| (name, (share * 1e4).round() / 100.0)).collect()
}

impl Serialize for Evaluation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.measures().iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        let left_out = if self.overlap == Overlap::Exclude { self.overlapping } else { 0 };
        let counts = [
            ("pairs", self.pairs),
            ("facts", self.ranking.facts()),
            ("paths", self.paths),
            ("overlapping", self.overlapping),
            ("left_out", left_out),
        ];
        counts.iter().try_for_each(|(name, count)| map.serialize_entry(name, count))?;
        map.serialize_entry("unseen_relations", &self.unseen_relations)?;
        map.end()
    }
}

impl<A: Architecture> Extractor<A> {
    /// Ranks the facts of labelled `pairs`, each of which is listed once.
    pub fn evaluate(&self, pairs: &[Pair], overlap: Overlap) -> Result<Evaluation> {
        let is_new = |pair: &&Pair| !self.was_trained_on(&pair.head, &pair.tail);
        let overlapping = pairs.len() - pairs.iter().filter(is_new).count();
        let pairs: Cow<[Pair]> = match overlap {
            Overlap::Exclude if overlapping > 0 => pairs.iter().filter(is_new).cloned().collect(),
            _ => pairs.into(),
        };
        if pairs.iter().all(|pair| pair.relations.is_empty()) {
            let left_out = format!(
                " once the {overlapping} that the model was trained on are left out (`keep_overlap` keeps them)"
            );
            let cause = if overlapping > 0 && overlap == Overlap::Exclude { &left_out } else { "" };
            return Err(Error::Data(format!("there is nothing to find: no pair has a relation other than NA{cause}")));
        }
        let (predictions, gold) = (self.predict(&pairs)?, Gold::new(&pairs, self.relations()));
        let (scores, width, missed) = (&predictions.scores, self.relations().len(), gold.unseen.values().sum());
        let ranking = Ranking::new(scores, &gold.right, missed);
        let by_relation = self.relations().iter().enumerate().map(|(column, relation)| {
            let right: Vec<usize> = gold.right.iter().filter(|&at| at % width == column).map(|at| at / width).collect();
            let scores: Vec<f64> = scores.iter().skip(column).step_by(width).copied().collect();
            (relation.clone(), Ranking::new(&scores, &right, 0))
        });
        let several = pairs.iter().enumerate().filter(|(_, pair)| pair.relations.len() > 1);
        let copies = several.flat_map(|(row, pair)| std::iter::repeat_n(predictions.of(row), pair.relations.len() - 1));
        let with_copies: Vec<f64> = std::iter::once(&scores[..]).chain(copies).collect::<Vec<_>>().concat();
        Ok(Evaluation {
            authors_ranking: Ranking::new(&with_copies, &gold.right, missed),
            by_relation: by_relation.collect(),
            calibration_error: calibration_error(gold.judged(scores, 0.1)),
            pairs: pairs.len(),
            paths: predictions.support.iter().map(|support| support.paths).sum(),
            unseen_relations: gold.unseen.clone(),
            ranking,
            overlapping,
            overlap,
        })
    }
}
