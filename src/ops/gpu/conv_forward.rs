//! The encoder's forward kernels.
//!
//! As on the CPU, each distinct word is projected once and the position tables are summed over the
//! window beforehand. A unit then takes four filters through one piece of one sequence. Filters go in
//! blocks where the projections of all would pass the limit on a buffer.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::conv_plan::{Block, ConvPlan, LANES, SPAN, blocks};
use super::product::Factor::{Columns, Rows};
use super::product::product;
use super::{Buffer, Indices, Kernel, Pass, conv_backward};
use crate::ops::Activation;
use crate::ops::conv_max::{ConvMax, window};

type Lanes<T> = Vector<T, Const<LANES>>;

impl Kernel<4> for ConvMax {
    type Plan = ConvPlan;
    const HAS_WINNERS: bool = true;

    fn plan(&self, shapes @ [_, from_start, from_end, _]: [[usize; 2]; 4], _: bool, indices: &mut Indices) -> ConvPlan {
        let (sequences, window) = (&self.sequences, window(shapes));
        ConvPlan {
            window,
            reach: sequences.longest.min(from_start[0].max(from_end[0]) / 2 + window / 2),
            spans: indices
                .push(sequences.spans.iter().flat_map(|span| [span.start, span.len, span.ends[0], span.ends[1]])),
            tokens: indices
                .data(sequences.origin.as_ref(), sequences.padded.iter().map(|token| token.saturating_sub(1))),
        }
    }

    fn forward(&self, pass: &Pass<4, ConvPlan>, shape: [usize; 2]) -> Buffer {
        let (inputs @ [words, from_start, from_end, weight], plan) = (&pass.inputs, pass.plan);
        let output = words.fresh(shape);
        for filters in blocks(weight.width(), plan.distances().max(words.rows() * plan.window)) {
            let filters = filters.start..filters.end.next_multiple_of(LANES);
            let projected =
                product(Rows(words), Columns(&plan.word_weights(inputs, &filters)), None, Activation::Identity);
            let shares = words.fresh([plan.distances(), filters.len()]);
            launch!(position_shares(
                shares,
                from_start.arg(),
                from_end.arg(),
                weight.arg(),
                plan.block(inputs, &filters)
            ));
            let [winners, projected, shares, indices, data] =
                [pass.winners(), &projected, &shares, pass.indices(), pass.data()].map(Buffer::arg);
            let block = plan.block(inputs, &filters);
            launch!(
                scan(
                    output,
                    winners,
                    projected,
                    shares,
                    indices,
                    data,
                    block,
                    plan.spans,
                    plan.tokens,
                    self.pieces,
                    plan.window
                ),
                shape[0] * self.pieces * filters.len() / LANES
            );
        }
        output
    }

    fn backward(&self, pass: &Pass<4, ConvPlan>, _: &Buffer, gradient: &Buffer) -> [Buffer; 4] {
        conv_backward::backward(self, pass, gradient)
    }
}

/// What one position table, whose vectors start at `column` of a token's input, adds to a window's response.
#[cube]
fn share(
    table: &Tensor<f32>,
    weight: &Tensor<f32>,
    block: &Block,
    column: usize,
    distance: usize,
    filter: usize,
) -> f32 {
    let mut sum = 0.0f32;
    for tap in 0..block.window {
        let row = block.position(table, distance, tap);
        for at in 0..table.shape(1) {
            sum += table[row + at] * block.weight(weight, tap, column + at, filter);
        }
    }
    sum
}

#[cube(launch)]
fn position_shares(
    shares: &mut Tensor<f32>,
    from_start: &Tensor<f32>,
    from_end: &Tensor<f32>,
    weight: &Tensor<f32>,
    block: &Block,
) {
    let (row, filter) = cell(block.count);
    if row < block.distances() {
        shares[ABSOLUTE_POS] = share(from_start, weight, block, block.start_column, row, filter);
    } else if row < shares.shape(0) {
        shares[ABSOLUTE_POS] = share(from_end, weight, block, block.end_column, row - block.distances(), filter);
    }
}

/// The largest response in each piece of each sequence, and the first place that has it.
#[cube(launch)]
fn scan(
    output: &mut Tensor<f32>,
    winners: &mut Tensor<u32>,
    projected: &Tensor<Lanes<f32>>,
    shares: &Tensor<Lanes<f32>>,
    indices: &Tensor<u32>,
    data: &Tensor<u32>,
    block: &Block,
    spans: usize,
    tokens: usize,
    pieces: usize,
    #[comptime] window: usize,
) {
    let vectors = block.count / LANES;
    let (row, vector) = cell(vectors);
    let (sequence, piece) = (row / pieces, row % pieces);
    if sequence < output.shape(0) {
        let (start, len) = read_two(indices, spans + SPAN * sequence);
        let (head, tail) = read_two(indices, spans + SPAN * sequence + 2);
        // The places of `Span::piece`.
        let first = select(piece == 0, 0usize, select(piece == 1, min(head, tail), max(head, tail)));
        let last = select(piece + 1 == pieces, len - 1, select(piece == 0, min(head, tail), max(head, tail)));
        let half = comptime!(window / 2);
        let mut best = Vector::<f32, Const<LANES>>::min_value();
        let mut won = Vector::<u32, Const<LANES>>::new(first as u32);
        for at in first..last + 1 {
            let mut response = shares[block.distance(at, head) * vectors + vector]
                + shares[(block.distances() + block.distance(at, tail)) * vectors + vector];
            #[unroll]
            for tap in 0..window {
                if at + tap >= half && at + tap < len + half {
                    let word = read(data, tokens + start + at + tap - half);
                    response += projected[(word * window + tap) * vectors + vector];
                }
            }
            won = select_many(response.greater_than(&best), Vector::new(at as u32), won);
            best = max(best, response);
        }
        let filters = output.shape(1) / pieces;
        #[unroll]
        for lane in 0..LANES {
            let filter = block.first + vector * LANES + lane;
            if filter < filters {
                output[row * filters + filter] = best.extract(lane);
                if row * filters + filter < winners.len() {
                    winners[row * filters + filter] = won.extract(lane);
                }
            }
        }
    }
}
