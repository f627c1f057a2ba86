//! Kernels for attention within sequences.
//!
//! They go through matrices of weights, with a row for each query and head, and a column for each place in the longest
//! sequence. The indices begin with where each query's tokens start and end.

use std::ops::Range;

use cubecl::prelude::*;

use super::buffer::{cell, launch, read, read_two};
use super::{Buffer, Indices, Kernel, Pass};
use crate::ops::self_attention::SelfAttention;

impl SelfAttention {
    /// Each head of each row of `left`, times that head of its tokens' columns from `offset` on, times `scale`.
    fn dots(&self, pass: &Pass<2, usize>, left: &Buffer, offset: usize, scale: f32) -> Buffer {
        let longest = self.sequences.iter().map(|[_, tokens]| tokens.len()).max().unwrap_or(1);
        let dots = left.fresh([left.rows() * self.heads, longest]);
        launch!(head_dots(dots, left.arg(), pass.inputs[1].arg(), pass.indices().arg(), offset, self.heads, scale));
        dots
    }

    fn weights(&self, pass: &Pass<2, usize>) -> Buffer {
        let weights = self.dots(pass, &pass.inputs[0], 0, self.scale(pass.inputs[0].width()));
        launch!(head_softmax(weights, pass.indices().arg(), self.heads), weights.rows());
        weights
    }

    /// For each query, the sums under `weights` of its tokens' columns from `offset` on.
    fn mix(&self, pass: &Pass<2, usize>, weights: &Buffer, offset: usize) -> Buffer {
        let mixed = weights.fresh(pass.inputs[0].shape());
        launch!(head_sums(mixed, weights.arg(), pass.inputs[1].arg(), pass.indices().arg(), offset, self.heads));
        mixed
    }
}

impl Kernel<2> for SelfAttention {
    /// Where the tokens' entries lie: each one's first query, the one past its last, and its place in its sequence.
    type Plan = usize;

    fn plan(&self, _: [[usize; 2]; 2], tracked: bool, indices: &mut Indices) -> usize {
        let of_queries = |[queries, tokens]: &[Range<usize>; 2]| vec![[tokens.start, tokens.end]; queries.len()];
        indices.push(self.sequences.iter().flat_map(of_queries).flatten());
        let of_tokens =
            self.sequences.iter().filter(|_| tracked).flat_map(|[queries, tokens]| {
                (0..tokens.len()).flat_map(move |place| [queries.start, queries.end, place])
            });
        indices.push(of_tokens)
    }

    fn forward(&self, pass: &Pass<2, usize>, shape: [usize; 2]) -> Buffer {
        self.mix(pass, &self.weights(pass), shape[1])
    }

    fn backward(&self, pass: &Pass<2, usize>, _: &Buffer, gradient: &Buffer) -> [Buffer; 2] {
        let ([queries, tokens], width) = (&pass.inputs, gradient.width());
        let (weights, d_scores) = (self.weights(pass), self.dots(pass, gradient, width, self.scale(width)));
        launch!(score_gradients(d_scores, weights.arg(), pass.indices().arg(), self.heads), weights.rows());
        let d_tokens = tokens.fresh(tokens.shape());
        let [scores, weights, queries, gradient, indices] =
            [&d_scores, &weights, queries, gradient, pass.indices()].map(Buffer::arg);
        launch!(token_gradients(d_tokens, scores, weights, queries, gradient, indices, pass.plan, self.heads));
        [self.mix(pass, &d_scores, 0), d_tokens]
    }
}

#[cube(launch)]
fn head_dots(
    dots: &mut Tensor<f32>,
    left: &Tensor<f32>,
    tokens: &Tensor<f32>,
    indices: &Tensor<u32>,
    offset: usize,
    heads: usize,
    scale: f32,
) {
    let (row, place) = cell(dots.shape(1));
    if row < dots.shape(0) {
        let (first, end) = read_two(indices, row / heads * 2);
        if first + place < end {
            let width = left.shape(1) / heads;
            let other = (first + place) * tokens.shape(1) + offset + row % heads * width;
            let mut sum = 0.0f32;
            for column in 0..width {
                sum += left[row * width + column] * tokens[other + column];
            }
            dots[ABSOLUTE_POS] = sum * scale;
        }
    }
}

/// The elements of this unit's row of `weights` that have a token; none if it has no row.
#[cube]
fn own_weights(rows: usize, longest: usize, indices: &Tensor<u32>, heads: usize) -> (usize, usize) {
    let (first, end) = read_two(indices, min(ABSOLUTE_POS, rows - 1) / heads * 2);
    let start = ABSOLUTE_POS * longest;
    (start, select(ABSOLUTE_POS < rows, start + end - first, start))
}

#[cube(launch)]
fn head_softmax(weights: &mut Tensor<f32>, indices: &Tensor<u32>, heads: usize) {
    let (start, end) = own_weights(weights.shape(0), weights.shape(1), indices, heads);
    let mut peak = f32::min_value();
    for at in start..end {
        peak = max(peak, weights[at]);
    }
    let mut total = 0.0f32;
    for at in start..end {
        total += f32::exp(weights[at] - peak);
    }
    for at in start..end {
        weights[at] = f32::exp(weights[at] - peak) / total;
    }
}

/// Turns the gradients of the weights into those of the scores.
#[cube(launch)]
fn score_gradients(gradients: &mut Tensor<f32>, weights: &Tensor<f32>, indices: &Tensor<u32>, heads: usize) {
    let (start, end) = own_weights(weights.shape(0), weights.shape(1), indices, heads);
    let mut mean = 0.0f32;
    for at in start..end {
        mean += gradients[at] * weights[at];
    }
    for at in start..end {
        gradients[at] = weights[at] * (gradients[at] - mean);
    }
}

#[cube(launch)]
fn head_sums(
    sums: &mut Tensor<f32>,
    weights: &Tensor<f32>,
    tokens: &Tensor<f32>,
    indices: &Tensor<u32>,
    offset: usize,
    heads: usize,
) {
    let (query, column) = cell(sums.shape(1));
    if query < sums.shape(0) {
        let (first, end) = read_two(indices, query * 2);
        let own = (query * heads + column / (sums.shape(1) / heads)) * weights.shape(1);
        let mut sum = 0.0f32;
        for token in first..end {
            sum += weights[own + token - first] * tokens[token * tokens.shape(1) + offset + column];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

#[cube(launch)]
fn token_gradients(
    d_tokens: &mut Tensor<f32>,
    d_scores: &Tensor<f32>,
    weights: &Tensor<f32>,
    queries: &Tensor<f32>,
    gradient: &Tensor<f32>,
    indices: &Tensor<u32>,
    entries: usize,
    heads: usize,
) {
    let (token, either) = cell(d_tokens.shape(1));
    if token < d_tokens.shape(0) {
        let width = queries.shape(1);
        let column = either % width;
        let (first, end) = read_two(indices, entries + 3 * token);
        let place = read(indices, entries + 3 * token + 2);
        let mut sum = 0.0f32;
        for query in first..end {
            let at = (query * heads + column / (width / heads)) * weights.shape(1) + place;
            if either < width {
                sum += d_scores[at] * queries[query * width + column];
            } else {
                sum += weights[at] * gradient[query * width + column];
            }
        }
        d_tokens[ABSOLUTE_POS] = sum;
    }
}
