//! The layouts that the encoder's forward and backward kernels share.

use std::ops::Range;

use cubecl::prelude::*;

use super::buffer::{cell, launch};
use super::{Buffer, SCRATCH};

/// The filters that a unit takes at once.
pub(super) const LANES: usize = 4;

/// The words of a record of a sequence: its start among the tokens, its length and its two ends.
pub(super) const SPAN: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(in crate::ops) struct ConvPlan {
    pub window: usize,
    /// Distances run from `-reach` to `reach`. Further ones do not occur, or have the same share as these.
    pub reach: usize,
    pub spans: usize,
    pub tokens: usize,
}

impl ConvPlan {
    /// The rows of a table with one for each end and distance.
    pub fn distances(&self) -> usize {
        2 * (2 * self.reach + 1)
    }

    pub fn block(&self, [words, from_start, _, weight]: &[Buffer; 4], filters: &Range<usize>) -> BlockLaunch {
        let (token_width, start_column) = (weight.rows() / self.window, words.width());
        let end_column = start_column + from_start.width();
        BlockLaunch::new(filters.start, filters.len(), self.window, self.reach, token_width, start_column, end_column)
    }

    /// The words' weights for `filters`, with the taps side by side: `[word width, window * filters]`.
    pub fn word_weights(&self, inputs: &[Buffer; 4], filters: &Range<usize>) -> Buffer {
        let [words, .., weight] = inputs;
        let taps = words.fresh([words.width(), self.window * filters.len()]);
        launch!(taps_side_by_side(taps, weight.arg(), self.block(inputs, filters)));
        taps
    }
}

/// `filters` in blocks, for temporaries that take `floats` for each filter.
pub(super) fn blocks(filters: usize, floats: usize) -> impl Iterator<Item = Range<usize>> {
    let size = (SCRATCH / floats / LANES).max(1) * LANES;
    (0..filters).step_by(size).map(move |first| first..filters.min(first + size))
}

/// Some filters, and the layout of the weight.
#[derive(CubeLaunch, CubeType)]
pub(in crate::ops) struct Block {
    pub first: usize,
    pub count: usize,
    pub window: usize,
    pub reach: usize,
    pub token_width: usize,
    /// Where, in a token's input, each position vector starts.
    pub start_column: usize,
    pub end_column: usize,
}

#[cube]
impl Block {
    /// The weight's element for a tap, a column of a token's input and a filter of this block. The last filter pads the block.
    pub fn weight(&self, weight: &Tensor<f32>, tap: usize, input: usize, filter: usize) -> f32 {
        weight[(tap * self.token_width + input) * weight.shape(1) + min(self.first + filter, weight.shape(1) - 1)]
    }

    /// The distances from one end.
    pub fn distances(&self) -> usize {
        2 * self.reach + 1
    }

    /// Which of those lies between the place `at` and the place `end`.
    pub fn distance(&self, at: usize, end: usize) -> usize {
        min(max(at + self.reach, end) - end, 2 * self.reach)
    }

    /// Where the row starts that `tap` reads of a position table when the window's centre is at `distance`.
    pub fn position(&self, table: &Tensor<f32>, distance: usize, tap: usize) -> usize {
        let below = self.reach + self.window / 2;
        min(max(distance + tap + table.shape(0) / 2, below) - below, table.shape(0) - 1) * table.shape(1)
    }
}

#[cube(launch)]
fn taps_side_by_side(taps: &mut Tensor<f32>, weight: &Tensor<f32>, block: &Block) {
    let (input, column) = cell(taps.shape(1));
    if input < taps.shape(0) {
        taps[ABSOLUTE_POS] = block.weight(weight, column / block.count, input, column % block.count);
    }
}
