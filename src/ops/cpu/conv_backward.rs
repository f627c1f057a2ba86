//! The encoder's backward kernel.
//!
//! Only the window that won a maximum has a gradient. A task takes one vector of input columns
//! through half of the sequences. It lays a few sequences' inputs out in the first-level cache,
//! and holds a filter's weights and their gradient in registers while it visits that filter's winners.

use pulp::Simd;

use super::vector::{for_rows, lanes, load, map, store};
use super::{Kernel, Matrix, Pass};
use crate::ops::conv_max::{ConvMax, position_row};
use crate::ops::sequences::Span;

/// Tokens laid out at a time.
const TILE_TOKENS: usize = 192;
/// From this many sequences on, they are split into two halves, for more threads than there are vectors of columns.
const SPLIT_FROM: usize = 2048;

/// The values and gradients of one vector of input columns, in every table.
struct Columns<V, const K: usize> {
    /// For padding, then for each word.
    words: Vec<Cell<V>>,
    /// For each end, by row of its table; empty where the columns hold no position.
    positions: [Vec<Cell<V>>; 2],
    /// For each filter and tap.
    weights: Vec<Cell<[V; K]>>,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Cell<V> {
    value: V,
    gradient: V,
}

type ConvPass<'a> = Pass<'a, 4, <ConvMax as Kernel<4>>::Saved>;

pub(super) fn backward<S: Simd, const K: usize>(simd: S, conv: &ConvMax, pass: &ConvPass, results: [&mut [f32]; 4]) {
    let [words, from_start, from_end, weight] = pass.inputs;
    let (width, sequences) = (weight.rows / K, conv.sequences.len());
    let parts = if sequences >= SPLIT_FROM { 2 } else { 1 };
    let tasks = map(
        simd,
        width.div_ceil(S::F32_LANES) * parts,
        #[inline(always)]
        |task| {
            let mut columns = Columns::<S::f32s, K>::new(simd, pass.inputs, task / parts * S::F32_LANES);
            columns.gather(simd, conv, pass, task % parts * sequences / parts..(task % parts + 1) * sequences / parts);
            columns
        },
    );
    let [d_words, d_from_start, d_from_end, d_weight] = results;
    for_rows(
        simd,
        d_words,
        words.width,
        words.width,
        #[inline(always)]
        |word, row| {
            for (vector, parts) in tasks.chunks_exact(parts).enumerate() {
                let mut sum = simd.splat_f32s(0.0);
                for part in parts {
                    sum = simd.add_f32s(sum, part.words[1 + word].gradient);
                }
                store(simd, row, vector * S::F32_LANES, sum);
            }
        },
    );
    let mut d_positions =
        [(d_from_start, words.width, from_start.width), (d_from_end, width - from_end.width, from_end.width)];
    for (task, columns) in tasks.iter().enumerate() {
        let first = task / parts * S::F32_LANES;
        for ((d_table, offset, table_width), cells) in d_positions.iter_mut().zip(&columns.positions) {
            for (row, cell) in d_table.chunks_exact_mut(*table_width).zip(cells) {
                let shared = first.max(*offset)..(first + S::F32_LANES).min(*offset + *table_width);
                shared.for_each(|column| row[column - *offset] += lanes::<_, f32>(&cell.gradient)[column - first]);
            }
        }
        for tap in 0..K {
            for column in first..width.min(first + S::F32_LANES) {
                for (sum, cell) in d_weight[(tap * width + column) * weight.width..].iter_mut().zip(&columns.weights) {
                    *sum += lanes::<_, f32>(&cell.gradient[tap])[column - first];
                }
            }
        }
    }
}

impl<V: bytemuck::Pod, const K: usize> Columns<V, K> {
    /// The columns from `first` on.
    #[inline(always)]
    fn new<S: Simd<f32s = V>>(simd: S, [words, from_start, from_end, weight]: [Matrix; 4], first: usize) -> Self {
        let (zero, width) = (simd.splat_f32s(0.0), weight.rows / K);
        let mut tables = [Vec::with_capacity(1 + words.rows), Vec::new(), Vec::new()];
        tables[0].push(Cell { value: zero, gradient: zero });
        let sources = [(words, 0), (from_start, words.width), (from_end, width - from_end.width)];
        for (cells, (table, offset)) in tables.iter_mut().zip(sources) {
            for row in 0..if offset == 0 || first + S::F32_LANES > words.width { table.rows } else { 0 } {
                cells
                    .push(Cell { value: load(simd, table.row(row), first as isize - offset as isize), gradient: zero });
            }
        }
        let mut weights = vec![Cell { value: [zero; K], gradient: [zero; K] }; weight.width];
        for tap in 0..K {
            for column in first..width.min(first + S::F32_LANES) {
                for (cell, &value) in weights.iter_mut().zip(weight.row(tap * width + column)) {
                    bytemuck::cast_slice_mut(&mut cell.value[tap..=tap])[column - first] = value;
                }
            }
        }
        let [words, from_start, from_end] = tables;
        Self { words, positions: [from_start, from_end], weights }
    }

    /// Adds the gradients that `sequences` send back.
    #[inline(always)]
    fn gather<S: Simd<f32s = V>>(
        &mut self,
        simd: S,
        conv: &ConvMax,
        pass: &ConvPass,
        sequences: std::ops::Range<usize>,
    ) {
        let (spans, filters, zero) = (&conv.sequences.spans, self.weights.len(), simd.splat_f32s(0.0));
        let tokens = |span: &Span| &conv.sequences.padded[span.start - K / 2..][..span.len + K - 1];
        let distance = |span: &Span, end: usize, at: usize| at as isize - (K / 2 + span.ends[end]) as isize;
        let (mut tile, mut rows, mut next) = (Vec::new(), Vec::new(), sequences.start);
        while next < sequences.end {
            let first = next;
            tile.clear();
            rows.clear();
            while next < sequences.end && (next == first || tile.len() + spans[next].len <= TILE_TOKENS) {
                let (span, start) = (&spans[next], tile.len());
                tile.extend(
                    tokens(span).iter().map(|&token| Cell { value: self.words[token as usize].value, gradient: zero }),
                );
                for (end, table) in self.positions.iter().enumerate().filter(|(_, table)| !table.is_empty()) {
                    for (at, cell) in tile[start..].iter_mut().enumerate() {
                        cell.value =
                            simd.add_f32s(cell.value, table[position_row(distance(span, end, at), table.len())].value);
                    }
                }
                rows.extend(std::iter::repeat_n(start, conv.pieces));
                next += 1;
            }
            let outputs = first * conv.pieces * filters..next * conv.pieces * filters;
            let (winners, gradients) = (&pass.saved[outputs.clone()], &pass.gradient.values[outputs]);
            for (filter, weights) in self.weights.iter_mut().enumerate() {
                let (Cell { value, gradient: mut sums }, mut output) = (*weights, filter);
                for start in &rows {
                    let gradient = simd.splat_f32s(gradients[output]);
                    let window = &mut tile[start + usize::from(winners[output])..][..K];
                    for tap in 0..K {
                        sums[tap] = simd.mul_add_e_f32s(gradient, window[tap].value, sums[tap]);
                        window[tap].gradient = simd.mul_add_e_f32s(gradient, value[tap], window[tap].gradient);
                    }
                    output += filters;
                }
                weights.gradient = sums;
            }
            for (span, &start) in spans[first..next].iter().zip(rows.iter().step_by(conv.pieces)) {
                let cells = &tile[start..][..span.len + K - 1];
                for (&token, cell) in tokens(span).iter().zip(cells) {
                    let sum = &mut self.words[token as usize].gradient;
                    *sum = simd.add_f32s(*sum, cell.gradient);
                }
                for (end, table) in self.positions.iter_mut().enumerate().filter(|(_, table)| !table.is_empty()) {
                    let rows = table.len();
                    for (at, cell) in cells.iter().enumerate() {
                        let sum = &mut table[position_row(distance(span, end, at), rows)].gradient;
                        *sum = simd.add_f32s(*sum, cell.gradient);
                    }
                }
            }
        }
    }
}
