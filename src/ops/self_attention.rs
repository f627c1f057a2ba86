//! Multi-head attention within each of many sequences, which are packed with no padding.

use std::ops::Range;
use std::sync::Arc;

use burn::prelude::*;
use burn::tensor::activation::softmax;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};

/// Scaled dot-product attention of each query over the tokens of its own sequence.
///
/// # Shapes
/// - queries, output: `[queries, width]`
/// - tokens: `[tokens, 2 * width]`, each token's key and then its value
pub fn self_attention(queries: Tensor<2>, tokens: Tensor<2>, attention: &SelfAttention) -> Tensor<2> {
    apply(attention.clone(), [queries, tokens])
}

/// Which queries attend to which tokens, and with how many heads.
#[derive(Clone, Debug)]
pub struct SelfAttention {
    /// Each sequence's rows among the queries, and among the tokens.
    pub(super) sequences: Arc<[[Range<usize>; 2]]>,
    pub(super) heads: usize,
}

impl SelfAttention {
    /// `sizes` has each sequence's number of queries and of tokens. Neither may be zero.
    pub fn new(sizes: impl IntoIterator<Item = [usize; 2]>, heads: usize) -> Self {
        let mut ends = [0; 2];
        let rows = |sizes: [usize; 2]| {
            assert!(!sizes.contains(&0), "a sequence has a query and a token");
            [0, 1].map(|side| {
                ends[side] += sizes[side];
                ends[side] - sizes[side]..ends[side]
            })
        };
        Self { sequences: sizes.into_iter().map(rows).collect(), heads }
    }

    /// What scores are multiplied by, where all heads together have this width.
    pub(super) fn scale(&self, width: usize) -> f32 {
        ((width / self.heads) as f32).sqrt().recip()
    }
}

impl Operation<2> for SelfAttention {
    const KERNELS: &[Launcher<Self, 2>] = &[on_cpu, on_gpu];

    fn shape(&self, [queries, tokens]: [[usize; 2]; 2]) -> [usize; 2] {
        let rows = self.sequences.last().map_or([0; 2], |[queries, tokens]| [queries.end, tokens.end]);
        assert!(
            rows == [queries[0], tokens[0]] && tokens[1] == 2 * queries[1] && queries[1].is_multiple_of(self.heads),
            "queries {queries:?} and tokens {tokens:?}, for {rows:?} rows and {} heads",
            self.heads
        );
        queries
    }

    fn plain(&self, [queries, tokens]: [Tensor<2>; 2]) -> Tensor<2> {
        let width = queries.dims()[1];
        let by_head = |matrix: &Tensor<2>, rows: &Range<usize>, first: usize| {
            let own = matrix.clone().narrow(0, rows.start, rows.len()).narrow(1, first, width);
            own.reshape([rows.len(), self.heads, width / self.heads]).swap_dims(0, 1)
        };
        let attend = |[asking, rows]: &[Range<usize>; 2]| {
            let scores = by_head(&queries, asking, 0).matmul(by_head(&tokens, rows, 0).swap_dims(1, 2));
            let mixed = softmax(scores * self.scale(width), 2).matmul(by_head(&tokens, rows, width));
            mixed.swap_dims(0, 1).reshape([asking.len(), width])
        };
        Tensor::cat(self.sequences.iter().map(attend).collect(), 0)
    }
}
