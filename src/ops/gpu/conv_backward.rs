//! The encoder's backward kernels.
//!
//! Gradients go through the winning places only. They are added up for each word, and tallied for
//! each distance over parts of the batch. Products take both back to the inputs.

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::conv_plan::{Block, ConvPlan, SPAN, blocks};
use super::product::Factor::Rows;
use super::product::{column_sums, product, tall_product};
use super::team::{TEAM, team_sum};
use super::totals::{Totals, totals};
use super::{Buffer, Pass};
use crate::ops::Activation;
use crate::ops::conv_max::ConvMax;

/// The most parts that a batch is tallied in, and the fewest maxima in each.
const PARTS: usize = 64;

pub(super) fn backward(conv: &ConvMax, pass: &Pass<4, ConvPlan>, gradient: &Buffer) -> [Buffer; 4] {
    let (inputs @ [words, from_start, from_end, weight], plan) = (&pass.inputs, pass.plan);
    let pieces = conv.pieces;
    let parts = (gradient.rows() * pieces).div_ceil(PARTS).min(PARTS);
    let [d_start, d_end, d_weight] = [from_start, from_end, weight].map(|input| input.fresh(input.shape()));
    let mut d_words = None;
    for filters in blocks(weight.width(), (parts * plan.distances()).max(words.rows() * plan.window)) {
        let block = || plan.block(inputs, &filters);
        let read = || [pass.winners(), gradient, pass.indices()].map(Buffer::arg);

        let (shape, maxima) = ([words.rows(), plan.window * filters.len()], gradient.rows() * pieces);
        let d_projected = totals(shape, gradient, maxima as f32, |totals| {
            let ([winners, gradient, indices], data) = (read(), pass.data().arg());
            launch!(
                beside words,
                word_wins(totals, winners, gradient, indices, data, block(), plan.spans, plan.tokens, pieces),
                maxima * filters.len()
            );
        });
        let taps = plan.word_weights(inputs, &filters);
        d_words = Some(product(Rows(&d_projected), Rows(&taps), d_words.as_ref(), Activation::Identity));
        let d_taps = tall_product(words, &d_projected);

        let (tallies, [winners, gradient, indices]) = (words.fresh([parts, plan.distances() * filters.len()]), read());
        launch!(
            distance_wins(tallies, winners, gradient, indices, block(), plan.spans, pieces),
            parts * 2 * filters.len()
        );
        let d_shares = column_sums(tallies);
        for (end, d_table) in [&d_start, &d_end].into_iter().enumerate() {
            launch!(position_gradients(d_table, d_shares.arg(), weight.arg(), block(), end), d_table.cells() * TEAM);
        }
        launch!(
            weight_gradients(d_weight, d_taps.arg(), d_shares.arg(), from_start.arg(), from_end.arg(), block()),
            weight.rows() * filters.len()
        );
    }
    [d_words.expect("there is a filter"), d_start, d_end, d_weight]
}

/// Adds the gradient of each maximum to each word of the window that won it, at that word's tap.
#[cube(launch)]
fn word_wins(
    totals: &mut Totals,
    winners: &Tensor<u32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    data: &Tensor<u32>,
    block: &Block,
    spans: usize,
    tokens: usize,
    pieces: usize,
) {
    let (row, filter) = cell(block.count);
    if row < gradient.shape(0) * pieces {
        let at = row * (gradient.shape(1) / pieces) + block.first + filter;
        let (start, len) = read_two(indices, spans + SPAN * (row / pieces));
        let (won, half, term) = (read(winners, at), block.window / 2, gradient[at]);
        if term != 0.0f32 {
            for tap in max(won, half) - won..min(block.window, len + half - won) {
                let word = read(data, tokens + start + won + tap - half);
                totals.add((word * block.window + tap) * block.count + filter, term);
            }
        }
    }
}

/// For each part of the maxima, end, distance and filter, the gradients of the windows that won at that distance.
#[cube(launch)]
fn distance_wins(
    tallies: &mut Tensor<f32>,
    winners: &Tensor<u32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    block: &Block,
    spans: usize,
    pieces: usize,
) {
    let (tally, filter) = cell(block.count);
    let (part, end, parts) = (tally / 2, tally % 2, tallies.shape(0));
    if part < parts {
        let (own, filters) = (tally * block.distances() * block.count + filter, gradient.shape(1) / pieces);
        for distance in 0..block.distances() {
            tallies[own + distance * block.count] = 0.0f32;
        }
        for row in range_stepped(part, gradient.shape(0) * pieces, parts) {
            let at = row * filters + block.first + filter;
            let distance = block.distance(read(winners, at), read(indices, spans + SPAN * (row / pieces) + 2 + end));
            tallies[own + distance * block.count] += gradient[at];
        }
    }
}

/// Adds this block's part of a position table's gradient. A team takes one element.
#[cube(launch)]
fn position_gradients(
    d_table: &mut Tensor<f32>,
    d_shares: &Tensor<f32>,
    weight: &Tensor<f32>,
    block: &Block,
    end: usize,
) {
    let (element, lane) = cell(TEAM);
    let (rows, width) = (d_table.shape(0), d_table.shape(1));
    let (row, input) = (element / width, select(end == 0, block.start_column, block.end_column) + element % width);
    let mut own = 0.0f32;
    if row < rows {
        for tap in 0..block.window {
            // The distances that `Block::position` gives this row: at most one, but for the outermost rows.
            let (above, below) = (row + block.reach + block.window / 2, tap + rows / 2);
            let first = select(row == 0, 0usize, max(above, below) - below);
            let last = select(row + 1 == rows, block.distances(), max(above + 1, below) - below);
            for distance in first..min(last, block.distances()) {
                let shares = (end * block.distances() + distance) * block.count;
                for filter in range_stepped(lane, block.count, TEAM) {
                    own += d_shares[shares + filter] * block.weight(weight, tap, input, filter);
                }
            }
        }
    }
    let sum = team_sum(own);
    if row < rows && lane == 0 {
        d_table[element] = sum + select(block.first > 0, d_table[element], 0.0f32);
    }
}

/// The gradient of the weight at `tap` for `column` of a position table, whose shares for the filter start at `shares`.
#[cube]
fn position_weight(
    table: &Tensor<f32>,
    d_shares: &Tensor<f32>,
    block: &Block,
    shares: usize,
    tap: usize,
    column: usize,
) -> f32 {
    let mut sum = 0.0f32;
    for distance in 0..block.distances() {
        sum += d_shares[shares + distance * block.count] * table[block.position(table, distance, tap) + column];
    }
    sum
}

/// Fills this block's columns of the weight's gradient.
#[cube(launch)]
fn weight_gradients(
    d_weight: &mut Tensor<f32>,
    d_taps: &Tensor<f32>,
    d_shares: &Tensor<f32>,
    from_start: &Tensor<f32>,
    from_end: &Tensor<f32>,
    block: &Block,
) {
    let (row, filter) = cell(block.count);
    if row < d_weight.shape(0) {
        let (tap, input) = (row / block.token_width, row % block.token_width);
        let at = row * d_weight.shape(1) + block.first + filter;
        if input < block.start_column {
            d_weight[at] = d_taps[(input * block.window + tap) * block.count + filter];
        } else if input < block.end_column {
            d_weight[at] = position_weight(from_start, d_shares, block, filter, tap, input - block.start_column);
        } else {
            let shares = block.distances() * block.count + filter;
            d_weight[at] = position_weight(from_end, d_shares, block, shares, tap, input - block.end_column);
        }
    }
}
