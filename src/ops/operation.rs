//! What an operation consists of, and how one is routed to a kernel.

use std::cell::Cell;
use std::fmt::Debug;

use burn::backend::DispatchDevice;
use burn::prelude::*;
use burn::tensor::DType;

use super::autodiff::{Reverse, record};
use super::cpu::{self, Kernel};
#[cfg(feature = "wgpu")]
use super::gpu::{self, Kernel as GpuKernel};

/// A build without wgpu asks for no kernel for it.
#[cfg(not(feature = "wgpu"))]
pub(super) trait GpuKernel<const N: usize> {}
#[cfg(not(feature = "wgpu"))]
impl<const N: usize, O> GpuKernel<N> for O {}

/// A differentiable function of `N` matrices.
pub(super) trait Operation<const N: usize>: Kernel<N> + GpuKernel<N> + Clone + Debug + Send + 'static {
    /// The output's shape. This is also where shapes that do not fit are refused.
    fn shape(&self, inputs: [[usize; 2]; N]) -> [usize; 2];

    /// The definition. No input is empty.
    fn plain(&self, inputs: [Tensor<2>; N]) -> Tensor<2>;
}

thread_local! {
    static PLAINLY: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` with the operations that this thread calls computed by their plain definitions, for
/// comparing a kernel's results or speed with them.
pub fn plainly<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            PLAINLY.set(self.0);
        }
    }
    let _restore = Restore(PLAINLY.replace(true));
    work()
}

/// Whether `tensor` may go to a kernel, if its backend has one.
pub(super) fn admits_kernels(tensor: &Tensor<2>) -> bool {
    let checkpointed = tensor.gradient_checkpointing_strategy().is_some_and(|strategy| strategy != Default::default());
    !PLAINLY.get() && !checkpointed && tensor.dtype() == DType::F32
}

/// The backends that the CPU kernels serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    #[cfg(feature = "flex")]
    Flex,
    #[cfg(feature = "ndarray")]
    NdArray,
}

impl Route {
    /// `None` where the CPU kernels cannot serve.
    pub fn of(tensor: &Tensor<2>) -> Option<Self> {
        if !admits_kernels(tensor) {
            return None;
        }
        #[allow(deprecated, unreachable_patterns, reason = "which backends exist depends on features")]
        match tensor.device().without_autodiff().as_dispatch() {
            #[cfg(feature = "flex")]
            DispatchDevice::Flex(_) => Some(Self::Flex),
            #[cfg(feature = "ndarray")]
            DispatchDevice::NdArray(_) => Some(Self::NdArray),
            _ => None,
        }
    }
}

pub(super) fn apply<const N: usize, O: Operation<N>>(operation: O, inputs: [Tensor<2>; N]) -> Tensor<2> {
    let shapes = inputs.each_ref().map(Tensor::dims);
    let shape = operation.shape(shapes);
    if shapes.as_flattened().iter().chain(&shape).any(|&size| size == 0) {
        return Tensor::zeros(shape, &inputs[0].device());
    }
    #[cfg(feature = "wgpu")]
    if inputs.iter().all(gpu::serves) {
        let forward = |values, tracked| gpu::forward(operation, values, shape, tracked);
        return record::<burn::backend::Cube, N, _>(inputs, forward);
    }
    let routes = inputs.each_ref().map(Route::of);
    match routes[0].filter(|_| !routes.contains(&None) && operation.has_kernel(shapes)) {
        None => operation.plain(inputs),
        #[cfg(feature = "flex")]
        Some(Route::Flex) => record::<burn::backend::Flex, N, _>(inputs, on_cpu(operation, shape)),
        #[cfg(feature = "ndarray")]
        #[allow(deprecated, reason = "ndarray is supported for as long as Burn has it")]
        Some(Route::NdArray) => record::<burn::backend::NdArray, N, _>(inputs, on_cpu(operation, shape)),
    }
}

/// What the backward pass on the CPU needs of a forward one.
#[derive(Clone, Debug)]
pub(super) struct Recorded<const N: usize, O: Kernel<N>> {
    pub operation: O,
    pub inputs: [Tensor<2>; N],
    pub output: Tensor<2>,
    pub saved: O::Saved,
}

impl<const N: usize, O: Operation<N>> Reverse<N> for Recorded<N, O> {
    fn backward(self, gradient: Tensor<2>) -> [Tensor<2>; N] {
        cpu::backward(&self, gradient)
    }
}

/// The CPU kernel, as [`record`] takes it.
fn on_cpu<const N: usize, O: Operation<N>>(
    operation: O,
    shape: [usize; 2],
) -> impl FnOnce([Tensor<2>; N], bool) -> (Tensor<2>, Recorded<N, O>) {
    move |inputs, tracked| {
        let (output, saved) = cpu::forward(&operation, &inputs, shape, tracked);
        (output.clone(), Recorded { operation, inputs, output, saved })
    }
}
