//! The losses of a softmax and of sigmoids.

use std::sync::Arc;

use burn::prelude::*;
use burn::tensor::activation::{log_sigmoid, log_softmax};

use super::operation::{Operation, apply, indices, matrix};
use crate::data::Ragged;

/// For each row, minus the log of the probability that a softmax of `scale * logits` gives its class.
///
/// # Shapes
/// - logits: `[rows, classes]`
/// - output: `[rows, 1]`
pub fn cross_entropy(logits: Tensor<2>, scale: f32, classes: &[u32]) -> Tensor<2> {
    apply(CrossEntropy { scale, classes: classes.into() }, [logits])
}

/// For each row, the summed binary cross-entropy of a sigmoid on each logit, where `labels` has the columns that hold.
///
/// # Shapes
/// - logits: `[rows, columns]`
/// - output: `[rows, 1]`
pub fn log_loss(logits: Tensor<2>, labels: &Ragged<u32>) -> Tensor<2> {
    let shape @ [rows, columns] = logits.dims();
    let mut signs = vec![-1.0; rows * columns];
    for (signs, labels) in signs.chunks_mut(columns).zip(labels.iter()) {
        labels.iter().for_each(|&label| signs[label as usize] = 1.0);
    }
    let signs = matrix(signs, shape, &logits.device());
    -log_sigmoid(logits * signs).sum_dim(1)
}

#[derive(Clone, Debug)]
pub(super) struct CrossEntropy {
    pub scale: f32,
    pub classes: Arc<[u32]>,
}

impl Operation<1> for CrossEntropy {
    fn shape(&self, [[rows, width]]: [[usize; 2]; 1]) -> [usize; 2] {
        assert!(
            rows == self.classes.len() && self.classes.iter().all(|&class| (class as usize) < width),
            "a class for each row"
        );
        [rows, 1]
    }

    fn plain(&self, [logits]: [Tensor<2>; 1]) -> Tensor<2> {
        let classes = indices(self.classes.iter().map(|&class| class as usize), &logits.device());
        -log_softmax(logits * self.scale, 1).gather(1, classes.unsqueeze_dim(1))
    }
}
