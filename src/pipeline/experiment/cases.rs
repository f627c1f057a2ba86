//! Paths whose attention the two strategies raise: the paper's Table 4.

use serde::{Deserialize, Serialize};

use crate::Extractor;
use crate::Result;
use crate::data::{Pair, PathKind};
use crate::infer::Step;

const SHOWN: usize = 5;

/// How the paper's full model differs from `sent+ug` on the test pairs that have a relation, with one seed.
///
/// A model is right about a pair if its likeliest class, NA included, is one of the pair's relations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseStudy {
    /// The pairs that only the full model gets right.
    pub gained: usize,
    /// The pairs that only `sent+ug` gets right.
    pub lost: usize,
    /// Of the pairs gained, those where one path's attention rises most.
    pub cases: Vec<Case>,
}

/// A fact that only the full model finds, with the path whose attention rises most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Case {
    /// The readable names of the head, the relation and the tail.
    pub fact: [String; 3],
    /// The fact's score from `sent+ug`, then from the full model.
    pub scores: [f64; 2],
    /// The path's weight among all of the bag's paths, in the same order.
    pub attention: [f32; 2],
    /// What the path's hops are made from.
    pub kind: PathKind,
    /// The hops, from head to tail.
    pub hops: Vec<Step>,
}

impl CaseStudy {
    /// The two models have the same relations, graph, search and seed, and so the same bags.
    pub(super) fn new(base: &Extractor, full: &Extractor, test: &[Pair]) -> Result<Self> {
        let is_fair = |pair: &&Pair| !pair.relations.is_empty() && !full.was_trained_on(&pair.head, &pair.tail);
        let pairs: Vec<Pair> = test.iter().filter(is_fair).cloned().collect();
        let (predictions, bags) = ([base.predict(&pairs)?, full.predict(&pairs)?], full.bags(&pairs)?);
        let (before, after, graph) = (base.attention(&bags), full.attention(&bags), full.graph());
        let mut study = Self::default();
        for (index, pair) in pairs.iter().enumerate() {
            let scores = predictions.each_ref().map(|predictions| predictions.of(index));
            let right = |scores| likeliest(scores).filter(|&column| pair.relations.contains(&full.relations()[column]));
            let verdicts = scores.map(right);
            study.lost += usize::from(matches!(verdicts, [Some(_), None]));
            let [None, Some(column)] = verdicts else { continue };
            study.gained += 1;
            let paths = before[index].paths.iter().zip(&after[index].paths);
            let raised = paths.map(|(&(path, from), &(_, to))| (path, [from, to])).filter(|(_, both)| rise(both) > 0.0);
            study.cases.extend(raised.max_by(|a, b| rise(&a.1).total_cmp(&rise(&b.1))).map(|(path, attention)| {
                Case {
                    fact: [
                        bags.get(index).readable(&pair.head),
                        graph.readable(&full.relations()[column]),
                        bags.get(index).readable(&pair.tail),
                    ]
                    .map(Into::into),
                    scores: scores.map(|scores| scores[column]),
                    attention,
                    kind: path.kind(),
                    hops: path.hops().iter().map(|&hop| Step::new(bags.get(index), hop)).collect(),
                }
            }));
        }
        study.cases.sort_by(|a, b| rise(&b.attention).total_cmp(&rise(&a.attention)));
        study.cases.truncate(SHOWN);
        Ok(study)
    }
}

fn rise([from, to]: &[f32; 2]) -> f32 {
    to - from
}

/// The relation with the highest probability, unless NA's is higher.
fn likeliest(scores: &[f64]) -> Option<usize> {
    let (column, best) = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
    (*best > 1.0 - scores.iter().sum::<f64>()).then_some(column)
}
