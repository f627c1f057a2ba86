//! The encoder's forward kernel.
//!
//! The convolution is linear, so each distinct word is projected once and the position tables are
//! summed over the window beforehand. A token then costs `window + 2` additions and a comparison.
//! A task takes one vector of filters through every sequence, which keeps its tables near the core.

use std::sync::Arc;

use pulp::Simd;
use rayon::prelude::*;

use super::product::tile_of_rows;
use super::vector::{Aligned, for_each, lanes, load, map, rows_per_task, store};
use super::{Kernel, Matrix, Pass, conv_backward};
use crate::ops::conv_max::{ConvMax, position_row, window};

impl Kernel<4> for ConvMax {
    /// For each element of the output, the place in its sequence that won it.
    type Saved = Arc<Vec<u16>>;

    fn has_kernel(&self, shapes: [[usize; 2]; 4]) -> bool {
        matches!(window(shapes), 3 | 5)
    }

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, inputs: [Matrix; 4], output: &mut [f32], tracked: bool) -> Self::Saved {
        // As many words at a time as there are registers to sum them in.
        Arc::new(match (window(inputs.map(|input| input.shape())), S::REGISTER_COUNT >= 32) {
            (3, true) => forward::<S, 3, 8>(simd, self, inputs, output, tracked),
            (3, false) => forward::<S, 3, 4>(simd, self, inputs, output, tracked),
            _ => forward::<S, 5, 4>(simd, self, inputs, output, tracked),
        })
    }

    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<4, Self::Saved>, results: [&mut [f32]; 4]) {
        match window(pass.inputs.map(|input| input.shape())) {
            3 => conv_backward::backward::<S, 3>(simd, self, &pass, results),
            _ => conv_backward::backward::<S, 5>(simd, self, &pass, results),
        }
    }
}

fn forward<S: Simd, const K: usize, const R: usize>(
    simd: S,
    conv: &ConvMax,
    inputs: [Matrix; 4],
    output: &mut [f32],
    tracked: bool,
) -> Vec<u16> {
    let filters = inputs[3].width;
    let blocks = map(
        simd,
        filters.div_ceil(S::F32_LANES),
        #[inline(always)]
        |block| scan::<S, K>(simd, conv, &Tables::new::<R>(simd, inputs, block, conv.sequences.longest)),
    );
    // With no backward pass to come, each task gets one winner's room and writes nothing.
    let rows = rows_per_task(filters);
    let mut winners = vec![0; if tracked { output.len() } else { output.len().div_ceil(rows * filters) }];
    for_each(
        simd,
        output
            .par_chunks_mut(rows * filters)
            .zip(winners.par_chunks_mut(if tracked { rows * filters } else { 1 }))
            .enumerate(),
        #[inline(always)]
        |(task, (output, winners))| {
            // Last block first: it spills into the next row, which the first block then overwrites.
            for (block, maxima) in blocks.iter().enumerate().rev() {
                for (row, Aligned((best, won))) in maxima[task * rows..][..output.len() / filters].iter().enumerate() {
                    let at = row * filters + block * S::F32_LANES;
                    store(simd, output, at, *best);
                    let won: &[u32] = lanes(won);
                    match winners.get_mut(at..).filter(|_| tracked) {
                        Some(winners) if winners.len() >= won.len() => narrow(&mut winners[..won.len()], won),
                        Some(winners) => narrow(winners, won),
                        None => {}
                    }
                }
            }
        },
    );
    winners
}

#[inline(always)]
fn narrow(winners: &mut [u16], won: &[u32]) {
    for (winner, &won) in winners.iter_mut().zip(won) {
        *winner = won as u16;
    }
}

/// What each word and each distance adds to the responses of one vector of filters.
struct Tables<S: Simd, const K: usize> {
    /// For padding, then for each word, its share at each tap of the window.
    words: Vec<Aligned<[S::f32s; K]>>,
    /// For each end, the whole window's share at each distance of its centre, from `-longest` on.
    positions: [Vec<Aligned<S::f32s>>; 2],
}

impl<S: Simd, const K: usize> Tables<S, K> {
    #[inline(always)]
    fn new<const R: usize>(
        simd: S,
        [words, from_start, from_end, weight]: [Matrix; 4],
        block: usize,
        longest: usize,
    ) -> Self {
        let (zero, width) = (simd.splat_f32s(0.0), weight.rows / K);
        let mut taps = vec![Aligned([zero; K]); width];
        for (input, taps) in taps.iter_mut().enumerate() {
            for (tap, vector) in taps.0.iter_mut().enumerate() {
                *vector = load(simd, weight.row(tap * width + input), (block * S::F32_LANES) as isize);
            }
        }
        let (word_taps, position_taps) = taps.split_at(words.width);
        let (start_taps, end_taps) = position_taps.split_at(from_start.width);
        let mut positions = [Vec::with_capacity(2 * longest), Vec::with_capacity(2 * longest)];
        for (summed, (table, taps)) in positions.iter_mut().zip([(from_start, start_taps), (from_end, end_taps)]) {
            let projected = project::<S, K, R>(simd, table, taps);
            for distance in -(longest as isize)..longest as isize {
                let mut sum = zero;
                #[allow(clippy::needless_range_loop, reason = "each tap reads another row")]
                for tap in 0..K {
                    let row = position_row(distance + tap as isize - K as isize / 2, table.rows);
                    sum = simd.add_f32s(sum, projected[1 + row].0[tap]);
                }
                summed.push(Aligned(sum));
            }
        }
        Self { words: project::<S, K, R>(simd, words, word_taps), positions }
    }
}

/// A row of zeros, then each row of `table` times the weights of each tap.
#[inline(always)]
fn project<S: Simd, const K: usize, const R: usize>(
    simd: S,
    table: Matrix,
    taps: &[Aligned<[S::f32s; K]>],
) -> Vec<Aligned<[S::f32s; K]>> {
    let mut projected = Vec::with_capacity(1 + table.rows + R);
    projected.push(Aligned([simd.splat_f32s(0.0); K]));
    for first in (0..table.rows).step_by(R) {
        for row in tile_of_rows::<S, R, K>(simd, table, first, taps) {
            projected.push(Aligned(row));
        }
    }
    projected.truncate(1 + table.rows);
    projected
}

/// The largest response in each piece of each sequence, and the first place that has it.
#[inline(always)]
fn scan<S: Simd, const K: usize>(simd: S, conv: &ConvMax, tables: &Tables<S, K>) -> Vec<Aligned<(S::f32s, S::u32s)>> {
    let (sequences, words) = (&conv.sequences, &tables.words[..]);
    let mut maxima = Vec::with_capacity(sequences.len() * conv.pieces);
    for span in &sequences.spans {
        for piece in 0..conv.pieces {
            let places = span.piece(piece, conv.pieces);
            let tokens = &sequences.padded[span.start + places.start - K / 2..][..places.len() + K - 1];
            let from_start = &tables.positions[0][sequences.longest + places.start - span.ends[0]..];
            let from_end = &tables.positions[1][sequences.longest + places.start - span.ends[1]..];
            // `open[j]` is the sum so far of the window that has had its tap `j`.
            let mut open = [simd.splat_f32s(0.0); K];
            for &token in &tokens[..K - 1] {
                slide(simd, &mut open, &words[token as usize].0);
            }
            let mut place = simd.splat_u32s(places.start as u32);
            let (mut best, mut won) = (simd.splat_f32s(f32::NEG_INFINITY), place);
            for ((&token, &from_start), &from_end) in tokens[K - 1..].iter().zip(from_start).zip(from_end) {
                slide(simd, &mut open, &words[token as usize].0);
                let response = simd.add_f32s(open[K - 1], simd.add_f32s(from_start.0, from_end.0));
                won = simd.select_u32s(simd.greater_than_f32s(response, best), place, won);
                best = simd.max_f32s(best, response);
                place = simd.add_u32s(place, simd.splat_u32s(1));
            }
            maxima.push(Aligned((best, won)));
        }
    }
    maxima
}

/// Moves every open window on by one word.
#[inline(always)]
fn slide<S: Simd, const K: usize>(simd: S, open: &mut [S::f32s; K], word: &[S::f32s; K]) {
    for tap in (1..K).rev() {
        open[tap] = simd.add_f32s(open[tap - 1], word[tap]);
    }
    open[0] = word[0];
}
