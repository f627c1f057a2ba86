//! Held-out measures of a ranking of candidate facts.

use rayon::prelude::*;

/// Where the right facts stand when candidates are sorted by score, best first.
///
/// Among tied scores the wrong facts come first, so a model gains nothing by ties.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ranking {
    /// The rank of each right candidate, from 1, ascending.
    ranks: Vec<usize>,
    candidates: usize,
    facts: usize,
}

impl Ranking {
    /// Ranks `scores`, of which those at the distinct indices `right` are facts. `missed` counts
    /// further facts that are not among the candidates.
    pub fn new(scores: &[f64], right: &[usize], missed: usize) -> Self {
        let mut bounds: Vec<f64> = right.iter().map(|&index| scores[index]).collect();
        bounds.sort_unstable_by(|a, b| b.total_cmp(a));
        // Only the right scores are sorted: every other is counted at the first of them that it reaches.
        let place = |score: f64| bounds.partition_point(|&bound| bound > score);
        let count = |scores: &[f64]| {
            let mut counts = vec![0; bounds.len() + 1];
            scores.iter().for_each(|&score| counts[place(score)] += 1);
            counts
        };
        let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let mut wrong =
            scores.par_chunks(bounds.len().max(1 << 18)).map(count).reduce(|| vec![0; bounds.len() + 1], add);
        bounds.iter().for_each(|&score| wrong[place(score)] -= 1);
        let ranks = wrong[..bounds.len()].iter().scan(0, |rank, wrong| {
            *rank += wrong + 1;
            Some(*rank)
        });
        Self { ranks: ranks.collect(), candidates: scores.len(), facts: right.len() + missed }
    }

    /// The number of candidates.
    pub fn candidates(&self) -> usize {
        self.candidates
    }

    /// The number of facts to be found, the missed ones included.
    pub fn facts(&self) -> usize {
        self.facts
    }

    /// `(hits so far, rank)` at each right candidate.
    fn hits(&self) -> impl Iterator<Item = (f64, f64)> {
        self.ranks.iter().enumerate().map(|(before, &rank)| ((before + 1) as f64, rank as f64))
    }

    /// `[recall, precision]` at each right candidate.
    pub fn curve(&self) -> impl Iterator<Item = [f64; 2]> {
        self.hits().map(|(hits, rank)| [hits / self.facts as f64, hits / rank])
    }

    /// The area under the precision-recall curve as average precision, from 0 to 1.
    pub fn auc(&self) -> f64 {
        self.curve().fold(0.0, |sum, [_, precision]| sum + precision) / self.facts.max(1) as f64
    }

    /// The same area by the trapezoid rule over every rank, as OpenNRE takes it.
    pub fn trapezoid_auc(&self) -> f64 {
        let heights = self
            .hits()
            .filter(|&(_, rank)| rank > 1.0)
            .map(|(hits, rank)| (hits / rank).midpoint((hits - 1.0) / (rank - 1.0)));
        heights.fold(0.0, |sum, height| sum + height) / self.facts.max(1) as f64
    }

    /// The best F1 of any cut-off.
    pub fn max_f1(&self) -> f64 {
        self.hits().map(|(hits, rank)| 2.0 * hits / (rank + self.facts as f64)).fold(0.0, f64::max)
    }

    /// The share of the top `n` that is right; `None` where there are fewer candidates.
    pub fn precision_at(&self, n: usize) -> Option<f64> {
        (1..=self.candidates).contains(&n).then(|| self.ranks.partition_point(|&rank| rank <= n) as f64 / n as f64)
    }
}

/// The expected calibration error of `(score, is right)` candidates: the gap between mean score
/// and hit rate in each tenth of the scale, weighted by its share of them.
pub fn calibration_error(candidates: impl IntoIterator<Item = (f64, bool)>) -> Option<f64> {
    let (mut gaps, mut count) = ([0.0; 10], 0);
    for (score, right) in candidates {
        gaps[((score * 10.0) as usize).min(9)] += score - f64::from(right);
        count += 1;
    }
    (count > 0).then(|| gaps.iter().map(|gap| gap.abs()).sum::<f64>() / f64::from(count))
}
