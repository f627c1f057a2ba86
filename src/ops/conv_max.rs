//! Convolution over token sequences, and the maximum over their places.

use std::sync::Arc;

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::{indices, plain_maxima};
use super::sequences::Sequences;

/// Which places a maximum runs over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// The whole sequence.
    #[default]
    Whole,
    /// Three pieces: up to the first end, between the ends, and from the second. An end belongs to both of its pieces.
    Piecewise,
}

impl Pooling {
    /// The number of maxima that each filter gives.
    pub fn pieces(self) -> usize {
        match self {
            Self::Whole => 1,
            Self::Piecewise => 3,
        }
    }
}

/// For each sequence and filter, the largest response of a convolution, with no bias or activation.
///
/// A token's input is its word vector, then its position vectors for the distances from the hop's
/// start and end. Distance zero is the middle row of a position table, and a distance beyond the
/// table takes the outermost row. Where a window hangs over a sequence's edge, the word vector is
/// zero and the positions run on. Windows of 3 and 5 have kernels.
///
/// # Shapes
/// - words: `[rows, word width]`
/// - positions: each `[2 * reach + 1, position width]`
/// - weight: `[window * (word width + 2 * position width), filters]`, with an odd window
/// - output: `[sequences, pieces * filters]`
pub fn conv_max(
    words: Tensor<2>,
    positions: [Tensor<2>; 2],
    weight: Tensor<2>,
    sequences: &Arc<Sequences>,
    pooling: Pooling,
) -> Tensor<2> {
    let [from_start, from_end] = positions;
    apply(ConvMax { sequences: sequences.clone(), pieces: pooling.pieces() }, [words, from_start, from_end, weight])
}

#[derive(Clone, Debug)]
pub(super) struct ConvMax {
    pub sequences: Arc<Sequences>,
    pub pieces: usize,
}

/// The window that the shapes of the four inputs imply.
pub(super) fn window([words, from_start, from_end, weight]: [[usize; 2]; 4]) -> usize {
    weight[0] / (words[1] + from_start[1] + from_end[1])
}

/// The row for a distance in a position table of `rows` rows.
#[inline]
pub(super) fn position_row(distance: isize, rows: usize) -> usize {
    (distance + rows as isize / 2).clamp(0, rows as isize - 1) as usize
}

impl Operation<4> for ConvMax {
    const KERNELS: &[Launcher<Self, 4>] = &[on_cpu, on_gpu];

    fn shape(&self, inputs @ [words, from_start, from_end, weight]: [[usize; 2]; 4]) -> [usize; 2] {
        let (window, width) = (window(inputs), words[1] + from_start[1] + from_end[1]);
        assert!(window % 2 == 1 && window * width == weight[0], "a weight of {weight:?} for inputs of width {width}");
        [self.sequences.len(), self.pieces * weight[1]]
    }

    fn plain(&self, inputs: [Tensor<2>; 4]) -> Tensor<2> {
        /// Sequences at a time, which bounds the padded tensors.
        const CHUNK: usize = 256;
        let half = window(inputs.each_ref().map(Tensor::dims)) as isize / 2;
        let [words, from_start, from_end, weight] = inputs;
        let device = words.device();
        let words = Tensor::cat(vec![Tensor::zeros([1, words.dims()[1]], &device), words], 0);
        let chunks = self.sequences.spans.chunks(CHUNK).map(|spans| {
            let places = spans.iter().flat_map(|span| (0..span.len as isize).map(move |at| (span, at)));
            let taps = places.flat_map(|(span, at)| (-half..=half).map(move |tap| (span, at + tap)));
            let tokens = taps.clone().map(|(span, at)| {
                let inside = (0..span.len as isize).contains(&at);
                if inside { self.sequences.padded[span.start + at as usize] as usize } else { 0 }
            });
            let mut parts = vec![words.clone().select(0, indices(tokens, &device))];
            for (end, table) in [&from_start, &from_end].into_iter().enumerate() {
                let rows = table.dims()[0];
                let rows = taps.clone().map(|(span, at)| position_row(at - span.ends[end] as isize, rows));
                parts.push(table.clone().select(0, indices(rows, &device)));
            }
            let responses = Tensor::cat(parts, 1).reshape([-1, weight.dims()[0] as i64]).matmul(weight.clone());
            let (mut ranges, mut first) = (Vec::new(), 0);
            for span in spans {
                let pieces = (0..self.pieces).map(|piece| span.piece(piece, self.pieces));
                ranges.extend(pieces.map(|piece| first + piece.start..first + piece.end));
                first += span.len;
            }
            plain_maxima(responses, &ranges).reshape([spans.len() as i64, -1])
        });
        Tensor::cat(chunks.collect(), 0)
    }
}
