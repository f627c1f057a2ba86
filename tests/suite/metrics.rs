//! Measures of a ranking, against scikit-learn and hand arithmetic.

use ugre::metrics::{Ranking, calibration_error};

use crate::fixtures::assert_close;

/// Distinct scores, of which the higher are more often right. In NumPy, with `i = arange(count)` and
/// `k = i * 104729 % 1000003`, the scores are `k / 1000003` and the labels `i * 31 % 100 < k * 60 // 1000003`.
fn candidates(count: usize) -> (Vec<f64>, Vec<usize>) {
    let key = |index: usize| index as u64 * 104_729 % 1_000_003;
    let right = (0..count).filter(|&index| (index as u64 * 31 % 100) < key(index) * 60 / 1_000_003);
    ((0..count).map(|index| key(index) as f64 / 1_000_003.0).collect(), right.collect())
}

fn measures(ranking: &Ranking) -> [f64; 5] {
    let [a, b, c] = [100, 300, 1000].map(|n| ranking.precision_at(n).unwrap());
    [ranking.auc(), ranking.max_f1(), a, b, c]
}

/// From `average_precision_score`, `precision_recall_curve`, `precision_score`, and `auc` over every rank.
#[test]
fn untied_scores_give_scikit_learns_values() {
    for (count, expected, trapezoid) in [
        (2000, [0.4984519064204164, 0.5604863221884498, 0.55, 0.55, 0.444], 0.49675877090220666),
        (600_000, [0.4954704649896811, 0.5601186063750926, 0.61, 0.59, 0.573], 0.4954567886856356),
    ] {
        let (scores, right) = candidates(count);
        let ranking = Ranking::new(&scores, &right, 0);
        assert_close(&measures(&ranking), &expected, 1e-10, "the measures");
        assert_close(&[ranking.trapezoid_auc()], &[trapezoid], 1e-10, "the trapezoid area");
    }
}

/// From a Python scorer that sorts every candidate by score, wrong before right, and prints two decimals of a percentage.
#[test]
fn wrong_facts_come_first_among_ties_and_missed_facts_lower_recall() {
    let (scores, right) = candidates(2000);
    let tied: Vec<f64> = scores.iter().map(|score| (score * 10.0).floor() / 10.0).collect();
    assert_close(&measures(&Ranking::new(&tied, &right, 0)), &[0.4184, 0.5581, 0.1, 0.3933, 0.444], 5e-5, "with ties");
    assert_close(
        &measures(&Ranking::new(&tied, &right, 100)),
        &[0.358, 0.5283, 0.1, 0.3933, 0.444],
        5e-5,
        "with misses",
    );
}

#[test]
fn the_curve_has_a_point_for_each_right_fact() {
    let ranking = Ranking::new(&[0.5, 0.9, 0.5, 0.1], &[0, 1], 2);
    assert_eq!(ranking.curve().collect::<Vec<_>>(), [[0.25, 1.0], [0.5, 2.0 / 3.0]]);
    assert_eq!([0, 4, 5].map(|n| ranking.precision_at(n)), [None, Some(0.5), None]);
}

#[test]
fn nothing_to_find_scores_zero() {
    for ranking in [Ranking::new(&[], &[], 0), Ranking::new(&[0.3], &[], 0), Ranking::new(&[], &[], 2)] {
        assert_eq!([ranking.auc(), ranking.trapezoid_auc(), ranking.max_f1()], [0.0; 3]);
    }
}

#[test]
fn calibration_error_weighs_each_tenths_gap_by_its_share() {
    // The top tenth has a mean of 0.95 and a hit rate of 0.5; the other has 0.25 and 1.
    let error = calibration_error([(1.0, true), (0.9, false), (0.25, true)]).unwrap();
    assert_close(&[error], &[(2.0 * 0.45 + 0.75) / 3.0], 1e-12, "the error");
    assert_eq!(calibration_error([]), None);
}
