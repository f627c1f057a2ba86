//! The map from a model's probabilities to the share of such facts that are right.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Platt's scaling: a line in log-odds. Its slope is positive, so it keeps every ranking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    slope: f64,
    shift: f64,
}

fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON);
    (probability / (1.0 - probability)).ln()
}

impl Calibration {
    const NONE: Self = Self { slope: 1.0, shift: 0.0 };
    /// Candidates below this are too many, and of no interest: fitting them would bend the line away from the rest.
    const FLOOR: f64 = 0.02;
    /// The pull towards no change, which decides where there are few examples.
    const PRIOR: f64 = 4.0;

    const SLOPES: RangeInclusive<f64> = 0.05..=2.0;

    pub fn is_sound(self) -> bool {
        Self::SLOPES.contains(&self.slope)
    }

    /// Fits `(probability, is right)` examples by Newton's method.
    pub fn fit(examples: impl Iterator<Item = (f64, bool)>) -> Self {
        let examples: Vec<_> =
            examples.filter(|&(score, _)| score > Self::FLOOR).map(|(score, right)| (log_odds(score), right)).collect();
        let mut line = Self::NONE;
        for _ in 0..50 {
            let mut gradient = [Self::PRIOR * (line.slope - 1.0), Self::PRIOR * line.shift];
            let [mut xx, mut x1, mut ones] = [Self::PRIOR, 0.0, Self::PRIOR];
            for &(x, right) in &examples {
                let fitted = line.of_log_odds(x);
                let (error, curvature) = (fitted - f64::from(right), fitted * (1.0 - fitted));
                gradient = [gradient[0] + error * x, gradient[1] + error];
                (xx, x1, ones) = (xx + curvature * x * x, x1 + curvature * x, ones + curvature);
            }
            // Short steps, since a full one can overshoot far from the answer.
            let step = |numerator: f64| (numerator / (xx * ones - x1 * x1)).clamp(-0.2, 0.2);
            line.slope = (line.slope - step(ones * gradient[0] - x1 * gradient[1]))
                .clamp(*Self::SLOPES.start(), *Self::SLOPES.end());
            line.shift -= step(xx * gradient[1] - x1 * gradient[0]);
        }
        line
    }

    fn of_log_odds(self, log_odds: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * log_odds - self.shift).exp())
    }

    pub fn apply(self, probability: f64) -> f64 {
        self.of_log_odds(log_odds(probability))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overconfident_scores_are_brought_to_their_hit_rate() {
        // Scores of 0.99 are right 80% of the time, and scores of 0.5 are right 30% of the time.
        let examples = (0..10_000).flat_map(|index| [(0.99, index % 10 < 8), (0.5, index % 10 < 3)]);
        let calibration = Calibration::fit(examples);
        assert!((calibration.apply(0.99) - 0.8).abs() < 0.005);
        assert!((calibration.apply(0.5) - 0.3).abs() < 0.005);
    }

    #[test]
    fn the_map_rises_even_when_the_examples_fall() {
        let calibration = Calibration::fit((0..1000).flat_map(|_| [(0.9, false), (0.1, true)]));
        let mapped = [1e-9, 0.1, 0.5, 0.9, 1.0 - 1e-9].map(|score| calibration.apply(score));
        assert!(mapped.is_sorted_by(|a, b| a < b), "{mapped:?}");
    }
}
