//! Euclidean distances between two sets of vectors.

use burn::prelude::*;

use super::operation::{Launcher, Operation, apply, on_cpu, on_gpu};

/// Added under the root, which keeps the gradient finite where two vectors meet.
pub(super) const EPSILON: f32 = 1e-12;

/// The Euclidean distance from each point to each centre.
///
/// # Shapes
/// - points: `[points, width]`
/// - centres: `[centres, width]`
/// - output: `[points, centres]`
pub fn distances(points: Tensor<2>, centres: Tensor<2>) -> Tensor<2> {
    apply(Distances, [points, centres])
}

#[derive(Clone, Debug)]
pub(super) struct Distances;

impl Operation<2> for Distances {
    const KERNELS: &[Launcher<Self, 2>] = &[on_cpu, on_gpu];

    fn shape(&self, [points, centres]: [[usize; 2]; 2]) -> [usize; 2] {
        assert_eq!(points[1], centres[1], "the widths of points and centres");
        [points[0], centres[0]]
    }

    fn plain(&self, [points, centres]: [Tensor<2>; 2]) -> Tensor<2> {
        let norms = |vectors: &Tensor<2>| vectors.clone().square().sum_dim(1);
        let squares = norms(&points) + norms(&centres).transpose() - points.matmul(centres.transpose()) * 2.0;
        (squares.clamp_min(0.0) + EPSILON).sqrt()
    }
}
