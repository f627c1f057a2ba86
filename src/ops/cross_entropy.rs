//! The losses of a softmax and of sigmoids. Their kernels take one launch where Burn's operations take several; the
//! bench `stock` times the two.

use std::sync::Arc;

use burn::prelude::*;
use burn::tensor::activation::{log_sigmoid, log_softmax};

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};
use super::plain::{indices, matrix};
use crate::data::{Ragged, all_below};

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
    apply(LogLoss { labels: Arc::new(labels.clone()), columns: logits.dims()[1] }, [logits])
}

#[derive(Clone, Debug)]
pub(super) struct CrossEntropy {
    pub scale: f32,
    pub classes: Arc<[u32]>,
}

impl Operation<1> for CrossEntropy {
    const KERNELS: &[Launcher<Self, 1>] = &[on_cpu, on_gpu];

    fn shape(&self, [[rows, width]]: [[usize; 2]; 1]) -> [usize; 2] {
        assert!(rows == self.classes.len() && all_below(&self.classes, width), "a class for each row");
        [rows, 1]
    }

    fn plain(&self, [logits]: [Tensor<2>; 1]) -> Tensor<2> {
        let classes = indices(self.classes.iter().map(|&class| class as usize), &logits.device());
        -log_softmax(logits * self.scale, 1).gather(1, classes.unsqueeze_dim(1))
    }
}

#[derive(Clone, Debug)]
pub(super) struct LogLoss {
    pub labels: Arc<Ragged<u32>>,
    columns: usize,
}

impl LogLoss {
    /// For each column of a row, 1 where it holds and −1 where it does not.
    pub fn signs(&self, row: usize) -> Vec<f32> {
        let mut signs = vec![-1.0; self.columns];
        self.labels[row].iter().for_each(|&label| signs[label as usize] = 1.0);
        signs
    }
}

impl Operation<1> for LogLoss {
    const KERNELS: &[Launcher<Self, 1>] = &[on_cpu, on_gpu];

    fn shape(&self, [[rows, width]]: [[usize; 2]; 1]) -> [usize; 2] {
        assert!(rows == self.labels.len() && all_below(self.labels.values(), width), "labels for each row");
        [rows, 1]
    }

    fn plain(&self, [logits]: [Tensor<2>; 1]) -> Tensor<2> {
        let signs = (0..self.labels.len()).flat_map(|row| self.signs(row)).collect();
        let signs = matrix(signs, logits.dims(), &logits.device());
        -log_sigmoid(logits * signs).sum_dim(1)
    }
}
