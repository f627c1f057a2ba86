//! What an operation consists of, and how one is routed to a kernel and recorded for autodiff.

use std::cell::Cell;
use std::fmt::Debug;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Backend, DispatchDevice, DispatchKindConversion, DispatchTensor};
use burn::prelude::*;
use burn::tensor::DType;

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
    if inputs.iter().all(gpu::serves) && operation.covers(shapes) {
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

/// A kernel's forward pass, kept for its backward one.
pub(super) trait Reverse<const N: usize>: Clone + Debug + Send + 'static {
    /// The gradients of the inputs, from that of the output.
    fn backward(self, gradient: Tensor<2>) -> [Tensor<2>; N];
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

#[derive(Debug)]
struct Step<R>(std::marker::PhantomData<R>);

impl<B: Backend, const N: usize, R: Reverse<N>> Backward<B, N> for Step<R>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    type State = R;

    fn backward(self, ops: Ops<R, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let gradient = Tensor::from_primitive::<B>(gradients.consume::<B>(&ops.node));
        for (parent, gradient) in ops.parents.into_iter().zip(ops.state.backward(gradient)) {
            if let Some(parent) = parent {
                gradients.register::<B>(parent.id, gradient.try_into_primitive::<B>().expect("made on this backend"));
            }
        }
    }
}

/// Runs a kernel, telling it whether autodiff is on, and if so adds its backward pass to the graph.
fn record<B: Backend, const N: usize, R: Reverse<N>>(
    inputs: [Tensor<2>; N],
    forward: impl FnOnce([Tensor<2>; N], bool) -> (Tensor<2>, R),
) -> Tensor<2>
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let tracked = inputs.iter().any(Tensor::is_autodiff);
    let (output, reverse) = forward(inputs.clone().map(Tensor::without_autodiff), tracked);
    if !tracked {
        return output;
    }
    let nodes =
        inputs.map(|input| input.autodiff().try_into_primitive::<Autodiff<B>>().expect("inputs share a device").node());
    let primitive = output.try_into_primitive::<B>().expect("made on this backend");
    let step = Backward::<B, N>::prepare::<NoCheckpointing>(Step::<R>(std::marker::PhantomData), nodes);
    Tensor::from_primitive::<Autodiff<B>>(match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish(reverse, primitive),
        OpsKind::UnTracked(step) => step.finish(primitive),
    })
}

/// A matrix of row-major `values`.
pub(crate) fn matrix(values: Vec<f32>, shape: [usize; 2], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor's values, row-major.
pub(crate) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    if tensor.shape().num_elements() == 0 {
        return Vec::new();
    }
    tensor.into_data().try_into_vec_as().expect("a float tensor converts to f32")
}

/// A vector of indices.
pub(super) fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// The maximum of `values`' rows over each of `ranges`, none of which is empty.
pub(super) fn plain_maxima(values: Tensor<2>, ranges: &[std::ops::Range<usize>]) -> Tensor<2> {
    // A short range is padded by repeating its last row.
    let longest = ranges.iter().map(ExactSizeIterator::len).max().unwrap_or(1);
    let rows = ranges.iter().flat_map(|range| (0..longest).map(|at| (range.start + at).min(range.end - 1)));
    let (rows, width) = (indices(rows, &values.device()), values.dims()[1]);
    values.select(0, rows).reshape([ranges.len(), longest, width]).max_dim(1).reshape([ranges.len(), width])
}

/// Adds each row of `values` to the row of a zero matrix that `targets` names.
pub(super) fn plain_sums(values: Tensor<2>, targets: impl IntoIterator<Item = usize>, rows: usize) -> Tensor<2> {
    let device = values.device();
    let zeros = Tensor::zeros([rows, values.dims()[1]], &device);
    zeros.select_assign(0, indices(targets, &device), values, burn::tensor::IndexingUpdateOp::Add)
}
