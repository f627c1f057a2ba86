//! The kernel of attention within sequences. A task is one sequence, whose heads it takes in turn.

use std::ops::Range;

use pulp::Simd;
use rayon::prelude::*;

use super::product::Factor::{Plain, Transposed};
use super::product::small_product;
use super::vector::{dot, for_each, softmax};
use super::{Kernel, Matrix, Pass};
use crate::ops::self_attention::SelfAttention;

/// One head's part of a sequence's matrix, or a matrix of its weights.
struct Block {
    values: Vec<f32>,
    width: usize,
}

impl Block {
    fn new(rows: usize, width: usize) -> Self {
        Self { values: vec![0.0; rows * width], width }
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix { values: &self.values, rows: self.values.len() / self.width, width: self.width }
    }

    /// Copies the `part`-th set of columns of these `rows` of `whole`, times `scale`.
    #[inline(always)]
    fn read(&mut self, whole: Matrix, rows: &Range<usize>, part: usize, scale: f32) {
        for (own, row) in self.values.chunks_mut(self.width).zip(rows.clone()) {
            for (own, value) in own.iter_mut().zip(&whole.row(row)[part * self.width..]) {
                *own = value * scale;
            }
        }
    }

    /// Copies itself to the `part`-th of `parts` sets of columns of `rows`, times `scale`.
    #[inline(always)]
    fn write(&self, rows: &mut [f32], [part, parts]: [usize; 2], scale: f32) {
        for (own, row) in self.values.chunks(self.width).zip(rows.chunks_mut(parts * self.width)) {
            for (own, value) in own.iter().zip(&mut row[part * self.width..]) {
                *value = own * scale;
            }
        }
    }
}

/// One head of one sequence. The queries are already scaled.
struct Head {
    queries: Block,
    keys: Block,
    values: Block,
    weights: Block,
}

impl Head {
    fn new([queries, tokens]: &[Range<usize>; 2], width: usize) -> Self {
        let [keys, values] = [(); 2].map(|()| Block::new(tokens.len(), width));
        Self {
            queries: Block::new(queries.len(), width),
            keys,
            values,
            weights: Block::new(queries.len(), tokens.len()),
        }
    }

    #[inline(always)]
    fn attend<S: Simd>(
        &mut self,
        simd: S,
        attention: &SelfAttention,
        [queries, tokens]: [Matrix; 2],
        rows: &[Range<usize>; 2],
        head: usize,
    ) {
        self.queries.read(queries, &rows[0], head, attention.scale(queries.width));
        self.keys.read(tokens, &rows[1], head, 1.0);
        self.values.read(tokens, &rows[1], attention.heads + head, 1.0);
        small_product(simd, Plain(self.queries.matrix()), Transposed(self.keys.matrix()), &mut self.weights.values);
        for weights in self.weights.values.chunks_mut(self.weights.width) {
            softmax(simd, weights);
        }
    }
}

impl SelfAttention {
    /// Each sequence's rows of a matrix of queries (`side` 0) or of tokens (`side` 1).
    fn split<'a>(&self, mut values: &'a mut [f32], side: usize, width: usize) -> Vec<&'a mut [f32]> {
        let own = |rows: &[Range<usize>; 2]| values.split_off_mut(..rows[side].len() * width).unwrap_or_default();
        self.sequences.iter().map(own).collect()
    }
}

impl Kernel<2> for SelfAttention {
    type Saved = ();

    #[inline(always)]
    fn forward<S: Simd>(&self, simd: S, inputs: [Matrix; 2], output: &mut [f32], _: bool) {
        let width = inputs[0].width / self.heads;
        for_each(
            simd,
            self.sequences.par_iter().zip(self.split(output, 0, inputs[0].width)),
            #[inline(always)]
            |(rows, output)| {
                let (mut own, mut mixed) = (Head::new(rows, width), Block::new(rows[0].len(), width));
                for head in 0..self.heads {
                    own.attend(simd, self, inputs, rows, head);
                    small_product(simd, Plain(own.weights.matrix()), Plain(own.values.matrix()), &mut mixed.values);
                    mixed.write(output, [head, self.heads], 1.0);
                }
            },
        );
    }

    /// The weights are computed again, which costs less than keeping them.
    #[inline(always)]
    fn backward<S: Simd>(&self, simd: S, pass: Pass<2, ()>, [d_queries, d_tokens]: [&mut [f32]; 2]) {
        let (whole, heads) = (pass.gradient.width, self.heads);
        let (d_queries, d_tokens) = (self.split(d_queries, 0, whole), self.split(d_tokens, 1, 2 * whole));
        for_each(
            simd,
            self.sequences.par_iter().zip(d_queries).zip(d_tokens),
            #[inline(always)]
            |((rows, d_queries), d_tokens)| {
                let (mut own, mut d) = (Head::new(rows, whole / heads), Head::new(rows, whole / heads));
                let mut d_mixed = Block::new(rows[0].len(), whole / heads);
                for head in 0..heads {
                    own.attend(simd, self, pass.inputs, rows, head);
                    d_mixed.read(pass.gradient, &rows[0], head, 1.0);
                    let (weights, d_mixed) = (own.weights.matrix(), d_mixed.matrix());
                    small_product(simd, Transposed(weights), Plain(d_mixed), &mut d.values.values);
                    small_product(simd, Plain(d_mixed), Transposed(own.values.matrix()), &mut d.weights.values);
                    for (row, d_weights) in d.weights.values.chunks_mut(weights.width).enumerate() {
                        let mean = dot(simd, d_weights, weights.row(row));
                        for (d_weight, weight) in d_weights.iter_mut().zip(weights.row(row)) {
                            *d_weight = weight * (*d_weight - mean);
                        }
                    }
                    let d_scores = d.weights.matrix();
                    small_product(simd, Plain(d_scores), Plain(own.keys.matrix()), &mut d.queries.values);
                    small_product(simd, Transposed(d_scores), Plain(own.queries.matrix()), &mut d.keys.values);
                    d.queries.write(d_queries, [head, heads], self.scale(whole));
                    d.keys.write(d_tokens, [head, 2 * heads], 1.0);
                    d.values.write(d_tokens, [heads + head, 2 * heads], 1.0);
                }
            },
        );
    }
}
