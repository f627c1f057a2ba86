//! Where attention goes, by kind and length of path: the paper's Figure 3.

use serde::{Deserialize, Serialize};

use crate::Extractor;
use crate::Result;
use crate::data::{Pair, PathKind};
use crate::model::Architecture;

/// Pairs whose attention is held at a time.
const BLOCK: usize = 1 << 14;
/// Lengths fall into this many ranges of [`RANGE_TOKENS`], of which the last has no end.
const RANGES: usize = 7;
const RANGE_TOKENS: usize = 20;

/// The attention that one group of paths gets, summed over bags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttentionShare {
    /// A kind of path, or a range of lengths in tokens.
    pub group: String,
    /// The number of paths.
    pub paths: usize,
    /// The sum of their weights.
    pub weight: f64,
    /// What that sum would be if each bag's paths had equal weights.
    pub even_weight: f64,
}

impl AttentionShare {
    /// A path's mean weight, as Figure 3 has it. It is also high for paths that come in small bags.
    pub fn mean(&self) -> Option<f64> {
        (self.paths > 0).then(|| self.weight / self.paths as f64)
    }

    /// The weight as a multiple of an even share: above 1 where the model favours the group.
    pub fn preference(&self) -> Option<f64> {
        (self.paths > 0).then(|| self.weight / self.even_weight)
    }

    /// The shares of each kind of path, and of each range of lengths.
    pub(super) fn measure<A: Architecture>(extractor: &Extractor<A>, pairs: &[Pair]) -> Result<[Vec<Self>; 2]> {
        let named = |group: String| Self { group, ..Self::default() };
        let range = |index: usize| match index * RANGE_TOKENS {
            start if index + 1 == RANGES => format!("{start}+"),
            start => format!("{start}–{}", start + RANGE_TOKENS - 1),
        };
        let mut by_kind =
            PathKind::ALL.map(|kind| named(if kind == PathKind::Kg { "KG".into() } else { format!("{kind:?}") }));
        let mut by_length: Vec<Self> = (0..RANGES).map(range).map(named).collect();
        for pairs in pairs.chunks(BLOCK) {
            let bags = extractor.bags(pairs)?;
            for attention in extractor.attention(&bags) {
                for (path, weight) in &attention.paths {
                    let range = (bags.path_tokens(path) / RANGE_TOKENS).min(RANGES - 1);
                    for share in [&mut by_kind[path.kind() as usize], &mut by_length[range]] {
                        share.paths += 1;
                        share.weight += f64::from(*weight);
                        share.even_weight += 1.0 / attention.paths.len() as f64;
                    }
                }
            }
        }
        Ok([by_kind.into(), by_length])
    }
}
