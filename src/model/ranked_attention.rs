//! Complexity Ranking Guided Attention: equation 8.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Attended, BagAttention};
use crate::bag::Evidence;
use crate::data::builders;
use crate::ops::Groups;

/// The settings of [`ComplexityRankedAttention`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ComplexityRankedAttentionConfig {
    /// The paper's `j`: the number of paths in the complex group, and in the simple one. Default: 5.
    pub top: usize,
    /// The weights of a path's number of tokens and of distinct tokens in its complexity. Default: 0.7 and 0.3.
    pub weights: [f64; 2],
}

impl Default for ComplexityRankedAttentionConfig {
    fn default() -> Self {
        Self { top: 5, weights: [0.7, 0.3] }
    }
}

impl ComplexityRankedAttentionConfig {
    builders! { with_top: top: usize, with_weights: weights: [f64; 2] }

    /// Builds the module.
    pub fn init(&self) -> ComplexityRankedAttention {
        ComplexityRankedAttention { config: self.clone() }
    }
}

/// Attends three times over a bag of paths: over all, over the `j` most complex and over the `j` simplest.
///
/// It has no weights of its own: equation 8 uses the `W` of the [`BagAttention`] that is passed in.
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*};
/// # let device = ugre::device("cpu").unwrap();
/// let attention = BagAttentionConfig::new(230, 50).init(Seed(0), &device);
/// let ranking = ComplexityRankedAttentionConfig::default().with_top(1).init();
/// let (paths, queries) = (Tensor::ones([3, 230], &device), Tensor::ones([1, 50], &device));
/// let attended = ranking.forward_by(&attention, paths, queries, &[3], &[40.0, 12.0, 25.0]);
/// assert_eq!(attended.vectors.dims(), [1, 3 * 230]);
/// ```
#[derive(Module, Debug)]
pub struct ComplexityRankedAttention {
    #[module(skip)]
    config: ComplexityRankedAttentionConfig,
}

impl ComplexityRankedAttention {
    /// The number of groups: all, complex, simple.
    pub(super) const GROUPS: usize = 3;

    /// Gives `[p_all; p_complex; p_simple]`, ranking paths by their tokens.
    ///
    /// # Shapes
    /// - paths: `[paths, width]`
    /// - queries: `[bags, query width]`
    pub fn forward(
        &self,
        attention: &BagAttention,
        paths: Tensor<2>,
        queries: Tensor<2>,
        evidence: &Evidence,
    ) -> Attended {
        let [per_token, per_distinct] = self.config.weights;
        let complexity =
            |&[tokens, distinct]: &[u32; 2]| per_token * f64::from(tokens) + per_distinct * f64::from(distinct);
        let complexity: Vec<f64> = evidence.complexity.iter().map(complexity).collect();
        self.forward_by(attention, paths, queries, &evidence.sizes, &complexity)
    }

    /// The same for bags of these `sizes`, ranking paths by a `complexity` of your own, such as their lengths.
    pub fn forward_by(
        &self,
        attention: &BagAttention,
        paths: Tensor<2>,
        queries: Tensor<2>,
        sizes: &[usize],
        complexity: &[f64],
    ) -> Attended {
        attention.forward_groups(paths, queries, &self.groups(sizes, complexity))
    }

    /// The three groups for a measure of complexity of your own, one value for each path. Of equal
    /// paths the earlier counts as simpler. A path past the end of `complexity` is in neither ranked group.
    pub fn groups(&self, sizes: &[usize], complexity: &[f64]) -> Groups {
        let (mut members, mut order, mut first) = (vec![1; sizes.iter().sum()], Vec::new(), 0);
        for &size in sizes {
            order.clear();
            order.extend(first..complexity.len().min(first + size));
            order.sort_by(|&a, &b| complexity[a].total_cmp(&complexity[b]));
            order.iter().rev().take(self.config.top).for_each(|&path| members[path] |= 0b010);
            order.iter().take(self.config.top).for_each(|&path| members[path] |= 0b100);
            first += size;
        }
        Groups::new(sizes, Self::GROUPS, members)
    }
}
