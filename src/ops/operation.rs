//! What an operation consists of, and how one reaches a kernel.

use std::fmt::Debug;

use burn::prelude::*;

pub(super) use super::cpu::launch as on_cpu;
#[cfg(feature = "wgpu")]
pub(super) use super::gpu::launch as on_gpu;

/// Runs an operation, whose output has this shape, or gives `None` for inputs that it does not serve.
pub(super) type Launcher<O, const N: usize> = fn(&O, &[Tensor<2>; N], [usize; 2]) -> Option<Tensor<2>>;

/// A differentiable function of `N` matrices.
pub(super) trait Operation<const N: usize>: Clone + Debug + Send + 'static {
    /// The kernels that it has. On any other backend, [`plain`](Self::plain) runs.
    const KERNELS: &[Launcher<Self, N>];

    /// The output's shape. This is also where shapes that do not fit are refused.
    fn shape(&self, inputs: [[usize; 2]; N]) -> [usize; 2];

    /// The definition. No input is empty.
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;
}

#[cfg(not(feature = "wgpu"))]
pub(super) fn on_gpu<O, const N: usize>(_: &O, _: &[Tensor<2>; N], _: [usize; 2]) -> Option<Tensor<2>> {
    None
}

pub(super) fn apply<const N: usize, O: Operation<N>>(operation: O, inputs: [Tensor<2>; N]) -> Tensor<2> {
    let shapes = inputs.each_ref().map(Tensor::dims);
    let shape = operation.shape(shapes);
    if shapes.as_flattened().iter().chain(&shape).any(|&size| size == 0) {
        return Tensor::zeros(shape, &inputs[0].device());
    }
    O::KERNELS.iter().find_map(|launch| launch(&operation, &inputs, shape)).unwrap_or_else(|| operation.plain(inputs))
}
