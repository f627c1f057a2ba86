//! The encoder's backward kernels.
//!
//! Gradients go through the winning places only. Each word gathers its own from the places where it
//! occurs, and each distance from tallies over parts of the batch. Products take both back to the inputs.

use cubecl::prelude::*;

use super::buffer::{cell, launch};
use super::conv_forward::{Block, ConvPlan, SPAN, blocks};
use super::indices::{read, read_two};
use super::product::Factor::Rows;
use super::product::{column_sums, product, tall_product};
use super::team::{TEAM, team_sum};
use super::{Buffer, Pass};
use crate::bag::Sequences;
use crate::data::Ragged;
use crate::ops::Activation;
use crate::ops::conv_max::ConvMax;

/// The most parts that a batch is tallied in, and the fewest maxima in each.
const PARTS: usize = 64;

/// An occurrence is one word: its sequence, then this many bits of its place.
fn place_bits(sequences: &Sequences) -> u32 {
    sequences.longest.next_power_of_two().ilog2()
}

pub(super) fn occurrences_fit(sequences: &Sequences) -> bool {
    (sequences.len() as u64) << place_bits(sequences) <= 1 << 32
}

/// Where each of `words` words occurs.
pub(super) fn occurrences(sequences: &Sequences, words: usize) -> Ragged<u32> {
    let bits = place_bits(sequences);
    let occurrences = (0u32..).zip(&sequences.spans).flat_map(|(sequence, span)| {
        let tokens = (0u32..).zip(&sequences.padded[span.start..][..span.len]);
        tokens.map(move |(at, &token)| (token as usize - 1, sequence << bits | at))
    });
    Ragged::grouped(words, occurrences)
}

pub(super) fn backward(conv: &ConvMax, pass: &Pass<4, ConvPlan>, gradient: &Buffer) -> [Buffer; 4] {
    let (inputs @ [words, from_start, from_end, weight], plan) = (&pass.inputs, pass.plan);
    let (lists, bits, pieces) = (plan.occurrences, place_bits(&conv.sequences), conv.pieces);
    let parts = (gradient.rows() * pieces).div_ceil(PARTS).min(PARTS);
    let [d_start, d_end, d_weight] = [from_start, from_end, weight].map(|input| input.fresh(input.shape()));
    let mut d_words = None;
    for filters in blocks(weight.width(), (parts * plan.distances()).max(lists.tasks * plan.window)) {
        let block = || plan.block(inputs, &filters);
        let read = || [pass.winners(), gradient, pass.indices()].map(Buffer::arg);

        let d_projected = lists.sums(pass.indices(), plan.window * filters.len(), |sums| {
            let [winners, gradient, indices] = read();
            launch!(
                word_wins(
                    sums,
                    winners,
                    gradient,
                    indices,
                    block(),
                    lists.bounds,
                    lists.entries,
                    bits,
                    pieces,
                    plan.window
                ),
                lists.tasks * filters.len()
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

/// For each stretch of a word's occurrences, tap and filter, the gradients of the winning windows that have the word at that tap.
#[cube(launch)]
fn word_wins(
    out: &mut Tensor<f32>,
    winners: &Tensor<u32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    block: &Block,
    bounds: usize,
    entries: usize,
    place_bits: u32,
    #[comptime] pieces: usize,
    #[comptime] window: usize,
) {
    let (task, filter) = cell(block.count);
    if task < out.shape(0) {
        let filters = gradient.shape(1) / pieces;
        let (first, end) = read_two(indices, bounds + 2 * task);
        let mut sums = Array::<f32>::new(window);
        #[unroll]
        for tap in 0..window {
            sums[tap] = 0.0f32;
        }
        for entry in first..end {
            let occurrence = indices[entries + entry];
            let sequence = (occurrence >> place_bits) as usize;
            // The centre of the window that has this occurrence at its first tap.
            let centre = (occurrence & ((1u32 << place_bits) - 1)) as usize + comptime!(window / 2);
            #[unroll]
            for piece in 0..pieces {
                let at = (sequence * pieces + piece) * filters + block.first + filter;
                let won = read(winners, at);
                if won <= centre && centre < won + window {
                    let share = gradient[at];
                    #[unroll]
                    for tap in 0..window {
                        sums[tap] += select(won + tap == centre, share, 0.0f32);
                    }
                }
            }
        }
        #[unroll]
        for tap in 0..window {
            out[(task * window + tap) * block.count + filter] = sums[tap];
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
