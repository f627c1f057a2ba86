//! The figures that Dai et al. (2021) publish, as percentages: AUC, then precision at each of some ranks.

use crate::pipeline::{Preset, Variant};

/// The ranks of NYT10's columns.
pub(super) const NYT10_RANKS: [usize; 6] = [100, 200, 300, 500, 1000, 2000];
const BIOMEDICAL_RANKS: [usize; 4] = [500, 1000, 1500, 2000];

/// Table 3's earlier systems, on NYT10.
pub(super) const EARLIER: [(&str, [f64; 7]); 5] = [
    ("Mintz", [10.7, 52.3, 50.2, 45.0, 39.7, 33.6, 23.4]),
    ("PCNN+ATT", [34.1, 73.0, 68.0, 67.3, 63.6, 53.3, 40.0]),
    ("RESIDE", [41.5, 81.8, 75.4, 74.3, 69.7, 59.3, 45.0]),
    ("PCNN+HATT", [42.0, 81.0, 79.5, 75.7, 68.0, 58.6, 42.1]),
    ("DISTRE", [42.2, 68.0, 67.0, 65.3, 65.0, 60.2, 47.9]),
];

/// Table 2, in the order of [`Variant::PAPER`].
pub(super) const NYT10: [[f64; 7]; 6] = [
    [36.6, 81.0, 73.5, 68.3, 62.0, 53.8, 40.2],
    [50.2, 80.0, 82.0, 81.3, 77.2, 67.9, 50.3],
    [48.4, 74.0, 76.0, 74.7, 74.0, 66.7, 50.3],
    [52.7, 83.0, 82.0, 80.3, 78.6, 70.4, 52.6],
    [52.1, 77.0, 80.0, 79.3, 77.4, 70.3, 54.4],
    [55.0, 86.0, 84.0, 83.3, 80.4, 71.9, 54.5],
];
const BIOMEDICAL: [[f64; 5]; 6] = [
    [9.6, 30.0, 20.8, 18.7, 16.3],
    [62.6, 91.4, 86.1, 74.2, 58.5],
    [61.0, 87.6, 83.4, 73.8, 58.5],
    [70.1, 95.4, 89.7, 76.3, 60.4],
    [74.2, 95.2, 92.2, 81.1, 62.2],
    [77.5, 95.4, 93.1, 83.9, 64.4],
];

/// The ranks of a dataset's columns.
pub(super) fn ranks(paper: Preset) -> &'static [usize] {
    if paper == Preset::Nyt10 { &NYT10_RANKS } else { &BIOMEDICAL_RANKS }
}

/// Every system with figures for a dataset.
pub(super) fn systems(paper: Preset) -> Vec<(String, Vec<f64>)> {
    let variants = Variant::PAPER.iter().map(Variant::to_string);
    if paper != Preset::Nyt10 {
        return variants.zip(BIOMEDICAL.map(Vec::from)).collect();
    }
    let earlier = EARLIER.into_iter().map(|(name, figures)| (name.into(), figures.into()));
    earlier.chain(variants.zip(NYT10.map(Vec::from))).collect()
}
