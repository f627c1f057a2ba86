//! Fits a [`Calibration`] to held-out scores, each in the form in which such scores are later made.

use crate::data::Seed;
use crate::extractor::{Calibration, Caveat, Line, log_odds, sigmoid};
use crate::infer::{Gold, Opinions};

/// Of the wrong candidates that both opinions put below these log-odds, one in `THINNING` is kept, with that weight.
/// They are most of all candidates, and hardly move a line.
const HOPELESS: f64 = -7.0;
const THINNING: u64 = 16;
/// The pulls of the two slopes and of the shift towards where they start, which decide where there are few examples:
/// in the step that moves all relations together, and in the one that moves each alone.
const PULLS: [[f64; 3]; 2] = [[4.0, 4.0, 1.0], [60.0, 60.0, 6.0]];
/// The least slopes of the graph's opinion and the reader's: for new pairs, for where their fit starts, and for the pairs
/// that training labelled. Among those, the labels alone would hardly heed the reader, since a KG that lists one fact of
/// a document tends to list its neighbours whatever they say. But the facts to be found are those that such labels miss.
const LEAST: [[f64; 2]; 3] = [[0.05, 0.15], [0.05, 0.33], [0.05, 0.6]];
/// For new pairs, candidates that score under the first count only the second as much. They are so many that they would
/// bend the line away from the scores that people read.
const FAINT: (f64, f64) = (0.02, 0.1);
/// With fewer held-out facts, an AUC has an error of over ten points.
const FEWEST_FACTS: usize = 40;

#[derive(Clone, Copy)]
struct Example {
    /// The log-odds of the graph's model and of the reader.
    opinions: [f64; 2],
    is_right: bool,
    weight: f64,
}

/// Held-out candidates, by relation.
#[derive(Clone)]
pub(super) struct Examples(Vec<Vec<Example>>);

impl Examples {
    pub fn new(relations: usize) -> Self {
        Self(vec![Vec::new(); relations])
    }

    /// Adds the candidates of the pairs that have a `weight`, which is how many pairs each stands for.
    pub fn add(&mut self, opinions: &Opinions, gold: &Gold, weight: impl Fn(usize) -> Option<f64>) {
        let (relations, mut right) = (self.0.len(), gold.right.iter().peekable());
        for (first, row) in (0..).step_by(relations).zip(opinions.probabilities.chunks(relations)) {
            let Some(weight) = weight(first / relations) else {
                while right.next_if(|&&at| at < first + relations).is_some() {}
                continue;
            };
            for ((at, &probability), examples) in (first..).zip(row).zip(&mut self.0) {
                let reading = opinions.text.get(at).copied();
                let (opinions, is_right) =
                    ([log_odds(probability), reading.unwrap_or(0.0)], right.next_if_eq(&&at).is_some());
                if is_right || opinions[0].max(reading.unwrap_or(HOPELESS)) > HOPELESS {
                    examples.push(Example { opinions, is_right, weight });
                } else if Seed(0).at(at as u64).0.is_multiple_of(THINNING) {
                    examples.push(Example { opinions, is_right, weight: weight * THINNING as f64 });
                }
            }
        }
    }

    fn map(mut self, change: impl Fn(usize, &mut Example)) -> Self {
        for (relation, all) in self.0.iter_mut().enumerate() {
            all.iter_mut().for_each(|example| change(relation, example));
        }
        self
    }

    /// Moves all of `lines` together to fit, and then each alone.
    fn fit(&self, mut lines: Vec<Line>, least: [f64; 2]) -> Vec<Line> {
        shift_together(&mut lines, &self.0, PULLS[0], least);
        lines
            .chunks_mut(1)
            .zip(self.0.chunks(1))
            .for_each(|(line, examples)| shift_together(line, examples, PULLS[1], least));
        lines
    }

    /// The average precision and the best F1 of the ranking by `score` of a relation and opinions. Ties go to the wrong.
    fn measure(&self, score: impl Fn(usize, [f64; 2]) -> f64) -> [f64; 2] {
        let all =
            self.0.iter().enumerate().flat_map(|(relation, all)| all.iter().map(move |example| (relation, example)));
        let mut ranked =
            Vec::from_iter(all.map(|(relation, it)| (score(relation, it.opinions), it.is_right, it.weight)));
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)).then(a.2.total_cmp(&b.2)));
        let facts: f64 = ranked.iter().map(|&(_, is_right, weight)| f64::from(is_right) * weight).sum();
        let [mut hits, mut rank, mut area, mut best] = [0.0f64; 4];
        for (_, is_right, weight) in ranked {
            rank += weight;
            if is_right {
                hits += weight;
                (area, best) = (area + weight * hits / rank / facts, best.max(2.0 * hits / (rank + facts)));
            }
        }
        [area, best]
    }

    /// `line` for each relation, raised by as much as thinning its facts has lowered their odds.
    fn unthinned(&self, line: Line) -> Vec<Line> {
        let of_relation = |all: &Vec<Example>| {
            let right = all.iter().filter(|example| example.is_right);
            let weight = right.clone().map(|example| example.weight).sum::<f64>() / right.count().max(1) as f64;
            Line { shift: line.shift + weight.max(1.0).ln(), ..line }
        };
        self.0.iter().map(of_relation).collect()
    }

    fn facts(&self) -> usize {
        self.0.iter().flatten().filter(|example| example.is_right).count()
    }

    /// The average precision of guessing by how common each relation is.
    fn chance(&self) -> f64 {
        let totals = |all: &Vec<Example>| {
            all.iter().fold([0.0; 2], |[right, all], it| [right + f64::from(it.is_right) * it.weight, all + it.weight])
        };
        let mut totals = Vec::from_iter(self.0.iter().map(totals).filter(|[right, _]| *right > 0.0));
        totals.sort_by(|a, b| (b[0] / b[1]).total_cmp(&(a[0] / a[1])));
        let [mut hits, mut rank, mut area] = [0.0; 3];
        for [right, all] in totals {
            area += right * (hits + right / 2.0) / (rank + all / 2.0);
            (hits, rank) = (hits + right, rank + all);
        }
        area / hits
    }
}

/// `held_out` has the training pairs as scored by the member that held each out, and `valid` the validation pairs as
/// scored by all. Either may be empty. The second fit starts from the first, and so stays near it where there are few.
///
/// A transformer has held out no training pair, so it has no part in `held_out`. For a model that has one, `by_one` has
/// the validation pairs as scored by it and one member, and each line is moved on to fit validation pairs.
///
/// `across` has the pairs of both sorts that share no sentence, if they are fitted apart.
pub(super) fn calibrate(
    held_out: Examples,
    valid: Examples,
    by_one: Option<Examples>,
    across: Option<Examples>,
    reads: bool,
) -> (Option<Calibration>, Option<Caveat>) {
    let (overall, relations) = (Line::plain(reads), valid.0.len());
    let [start, one] = [LEAST[1], LEAST[2]].map(|least| {
        [&held_out]
            .into_iter()
            .chain(&by_one)
            .fold(held_out.unthinned(overall), |lines, examples| examples.fit(lines, least))
    });
    let across = across.map(|across| across.fit(across.unthinned(overall), LEAST[0])).unwrap_or_default();
    let rough = valid.fit(start.clone(), LEAST[0]);
    let focus = |relation: usize, example: &mut Example| {
        example.weight *= if sigmoid(rough[relation].at(example.opinions)) < FAINT.0 { FAINT.1 } else { 1.0 };
    };
    let mean = valid.clone().map(focus).fit(start, LEAST[0]);
    let reread = by_one.filter(|_| valid.facts() >= FEWEST_FACTS).map(|_| valid.clone());
    let all =
        Examples(held_out.0.into_iter().zip(valid.0).map(|(held_out, valid)| [held_out, valid].concat()).collect());
    let (facts, [auc, _], chance) = (all.facts(), all.measure(|_, opinions| overall.at(opinions)), all.chance());
    // Within a tenth of the way from chance to perfect, and a fifth of chance itself, luck could account for the gain.
    let is_chance = auc < chance + (0.1 * (1.0 - chance)).min(0.2 * chance + 2.0 / facts as f64);
    let caveat = if facts < FEWEST_FACTS { Some(Caveat::FewFacts(facts)) } else { is_chance.then_some(Caveat::Chance) };
    let of_text = |examples: Examples, start: Vec<Line>| {
        let examples = examples.map(|_, example| example.opinions[0] = 0.0);
        (examples.fit(start, LEAST[0]), examples)
    };
    let start = all.unthinned(Line { reading: 1.0, ..overall });
    let first = of_text(all, start);
    let (text, all) = reread.into_iter().fold(first, |(lines, _), reread| of_text(reread, lines));
    // For calibrated scores, the cut that gives the best F1 lies at half of that F1.
    let stated_at = log_odds(all.measure(|relation, opinions| text[relation].at(opinions))[1] / 2.0);
    let relations = (0..relations).map(|relation| [one[relation], mean[relation], text[relation]]).collect();
    ((facts > 0).then_some(Calibration { overall, relations, across, stated_at }), caveat)
}

/// Adds to all of `lines` the one change that best fits their `examples`, by Newton's method.
fn shift_together(lines: &mut [Line], examples: &[Vec<Example>], pulls: [f64; 3], least: [f64; 2]) {
    let mut change = [0.0; 3];
    for _ in 0..60 {
        let mut gradient: [f64; 3] = std::array::from_fn(|at| pulls[at] * change[at]);
        let mut curvature: [[f64; 3]; 3] =
            std::array::from_fn(|row| std::array::from_fn(|at| f64::from(row == at) * pulls[at]));
        for (line, example) in
            lines.iter().zip(examples).flat_map(|(line, all)| all.iter().map(move |example| (line, example)))
        {
            let (fitted, x) = (sigmoid(line.at(example.opinions)), [example.opinions[0], example.opinions[1], 1.0]);
            for row in 0..3 {
                gradient[row] += example.weight * (fitted - f64::from(example.is_right)) * x[row];
                (0..3).for_each(|at| curvature[row][at] += example.weight * fitted * (1.0 - fitted) * x[row] * x[at]);
            }
        }
        // A slope that presses against its bound stays there, and the others make up for it.
        for at in 0..2 {
            let is_bound = |slope: f64| if gradient[at] > 0.0 { slope <= least[at] } else { slope >= Line::STEEPEST };
            if lines.iter().all(|line| is_bound([line.slope, line.reading][at])) {
                curvature[at][at] = 1e30;
            }
        }
        let step = solve(curvature, gradient);
        // Short steps, since a full one can overshoot far from the answer.
        let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
        let step = step.map(|part| -part / (longest / 0.3).max(1.0));
        for line in lines.iter_mut() {
            let moved = [line.slope + step[0], line.reading + step[1]];
            let [slope, reading] = [0, 1].map(|at| moved[at].clamp(least[at], Line::STEEPEST));
            *line = Line { slope, reading, shift: line.shift + step[2] };
        }
        change = std::array::from_fn(|at| change[at] + step[at]);
        if longest < 1e-4 {
            break;
        }
    }
}

/// The `x` for which `matrix · x = target`, where the matrix is positive definite.
fn solve(mut matrix: [[f64; 3]; 3], mut target: [f64; 3]) -> [f64; 3] {
    for (pivot, row) in (0..3).flat_map(|pivot| (0..3).map(move |row| (pivot, row))).filter(|(pivot, row)| pivot != row)
    {
        let factor = matrix[row][pivot] / matrix[pivot][pivot];
        matrix[row] = std::array::from_fn(|at| matrix[row][at] - factor * matrix[pivot][at]);
        target[row] -= factor * target[pivot];
    }
    std::array::from_fn(|at| target[at] / matrix[at][at])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extractor::Form;

    /// For each `(probability, reading, tenths that are right)`, ten thousand candidates of one relation.
    fn examples(kinds: &[(f64, f64, usize)]) -> Examples {
        let example = |index: usize, &(probability, reading, tenths): &(f64, f64, usize)| Example {
            opinions: [log_odds(probability), reading],
            is_right: index % 10 < tenths,
            weight: 1.0,
        };
        Examples(vec![(0..10_000).flat_map(|index| kinds.iter().map(move |kind| example(index, kind))).collect()])
    }

    #[test]
    fn each_form_is_brought_to_its_own_hit_rate() {
        let held_out = examples(&[(0.99, 0.0, 8), (0.5, 0.0, 3), (0.5, 2.0, 6)]);
        let (calibration, caveat) =
            calibrate(held_out, examples(&[(0.99, 0.0, 9), (0.5, 0.0, 2), (0.5, 2.0, 7)]), None, None, true);
        let score = |form, probability, reading| calibration.as_ref().unwrap().score(form, 0, probability, reading);
        for (form, rates) in [(Form::HeldOut, [0.8, 0.3, 0.6]), (Form::Mean, [0.9, 0.2, 0.7])] {
            let got = [score(form, 0.99, 0.0), score(form, 0.5, 0.0), score(form, 0.5, 2.0)];
            assert!(got.iter().zip(rates).all(|(got, rate)| (got - rate).abs() < 0.005), "{got:?}");
        }
        assert_eq!(caveat, None);
    }

    #[test]
    fn pairs_with_no_sentence_get_their_own_hit_rate_but_never_a_top_score() {
        let (within, across) = (examples(&[(0.5, 0.0, 7)]), examples(&[(0.5, 0.0, 2), (0.99, 0.0, 9)]));
        let calibration = calibrate(within.clone(), within, None, Some(across), true).0.unwrap();
        let got = [0.5, 0.99].map(|probability| calibration.score(Form::Across, 0, probability, 0.0));
        assert!((got[0] - 0.2).abs() < 0.005 && (got[1] - 0.7).abs() < 0.005, "{got:?}");
    }

    #[test]
    fn the_map_rises_even_when_the_examples_fall() {
        let (calibration, caveat) =
            calibrate(Examples::new(1), examples(&[(0.9, 0.0, 0), (0.1, 0.0, 10)]), None, None, false);
        let mapped = [1e-9, 0.1, 0.5, 0.9, 1.0 - 1e-9]
            .map(|score| calibration.as_ref().unwrap().score(Form::Mean, 0, score, 0.0));
        assert!(mapped.is_sorted_by(|a, b| a < b), "{mapped:?}");
        assert_eq!(caveat, Some(Caveat::Chance));
    }
}
