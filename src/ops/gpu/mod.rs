//! The wgpu kernels, written in CubeCL.
//!
//! A unit owns the floats that it writes and sums them in a fixed order, or else adds integers to
//! [`totals`], so no kernel needs float atomics and results repeat. Neighbouring units take neighbouring
//! columns, which coalesces their reads. Sizes are arguments, so a new shape compiles nothing.

mod activation;
mod attention;
mod buffer;
mod conv_backward;
mod conv_forward;
mod conv_plan;
mod cross_entropy;
mod dense;
mod distances;
mod fetch;
mod gelu;
mod indices;
mod max_over_hops;
mod norm;
mod product;
mod queue;
mod rows;
mod self_attention;
mod sparse_sums;
mod team;
#[cfg(test)]
mod tests;
mod totals;

use std::fmt::Debug;

use buffer::Buffer;
use burn::prelude::*;
use indices::Indices;
use queue::{Queued, array};
pub(super) use rows::{gather_rows, update};

use super::autodiff::{Reverse, record};
use super::route::admits_kernels;

/// The most floats in a temporary: wgpu's default limit on a binding, 128 MiB. Tests reach a smaller one.
pub(super) const SCRATCH: usize = if cfg!(test) { 1 << 18 } else { 1 << 25 };

/// Whether these kernels serve `tensor`.
pub(super) fn serves(tensor: &Tensor<2>) -> bool {
    admits_kernels(tensor) && crate::device::as_wgpu(&tensor.device()).is_some()
}

/// An operation's forward and backward passes on the device.
pub(super) trait Kernel<const N: usize>: Clone + Debug + Send + Sync + 'static {
    /// Where the operation's arrays lie among the uploaded indices.
    type Plan: Copy + Debug + Send + Sync + 'static;

    /// Whether the forward pass records, for each element of its output, what won a maximum.
    const HAS_WINNERS: bool = false;

    /// Lists what both passes read of the host's data. Unless `tracked`, no backward pass follows.
    fn plan(&self, shapes: [[usize; 2]; N], tracked: bool, indices: &mut Indices) -> Self::Plan;

    /// The output, of `shape`.
    fn forward(&self, pass: &Pass<N, Self::Plan>, shape: [usize; 2]) -> Buffer;

    /// The gradients of the inputs.
    fn backward(&self, pass: &Pass<N, Self::Plan>, output: &Buffer, gradient: &Buffer) -> [Buffer; N];
}

/// What both passes of an operation work from.
pub(super) struct Pass<const N: usize, Plan> {
    inputs: [Buffer; N],
    plan: Plan,
    /// The indices if there are any, then any data from a pool.
    uploaded: Vec<Buffer>,
    winners: Option<Buffer>,
}

impl<const N: usize, Plan> Pass<N, Plan> {
    fn new(mut buffers: Vec<Buffer>, winners: Option<Buffer>, plan: Plan) -> Self {
        Self { uploaded: buffers.split_off(N), inputs: array(buffers), winners, plan }
    }

    fn indices(&self) -> &Buffer {
        &self.uploaded[0]
    }

    /// What holds the words given to [`Indices::data`].
    fn data(&self) -> &Buffer {
        &self.uploaded[self.uploaded.len() - 1]
    }

    /// Of the output's shape, or a single element where no backward pass follows.
    fn winners(&self) -> &Buffer {
        self.winners.as_ref().expect("the kernel has winners")
    }
}

/// What the backward pass needs of a forward one.
#[derive(Clone, Debug)]
pub(super) struct Recorded<const N: usize, K: Kernel<N>> {
    kernel: K,
    plan: K::Plan,
    shapes: [[usize; 2]; N],
    /// Those of the [`Pass`], then the output.
    operands: Vec<Queued>,
}

/// Runs `kernel` if the inputs are on a wgpu device.
pub(super) fn launch<K: Kernel<N>, const N: usize>(
    kernel: &K,
    inputs: &[Tensor<2>; N],
    shape: [usize; 2],
) -> Option<Tensor<2>> {
    let run = |inputs, tracked| forward(kernel.clone(), inputs, shape, tracked);
    inputs.iter().all(serves).then(|| record::<burn::backend::Cube, N, _>(inputs.clone(), run))
}

pub(super) fn forward<const N: usize, K: Kernel<N>>(
    kernel: K,
    inputs: [Tensor<2>; N],
    shape: [usize; 2],
    tracked: bool,
) -> (Tensor<2>, Recorded<N, K>) {
    let (shapes, mut indices) = (inputs.each_ref().map(Tensor::dims), Indices::default());
    let plan = kernel.plan(shapes, tracked, &mut indices);
    let mut operands = Vec::from(inputs.map(Queued::from));
    operands.extend(indices.upload(&operands[0]));
    let winners = K::HAS_WINNERS.then_some(if tracked { shape } else { [1, 1] });
    let (name, deferred) = (std::any::type_name::<K>(), kernel.clone());
    let mut outputs = queue::defer(name, operands.clone(), winners.into_iter().chain([shape]), move |buffers| {
        let winners = winners.map(|shape| buffers[0].fresh(shape));
        winners.clone().into_iter().chain([deferred.forward(&Pass::new(buffers, winners, plan), shape)]).collect()
    });
    let output = outputs[outputs.len() - 1].clone().into();
    operands.append(&mut outputs);
    (output, Recorded { kernel, plan, shapes, operands })
}

impl<const N: usize, K: Kernel<N>> Reverse<N> for Recorded<N, K> {
    fn backward(self, gradient: Tensor<2>) -> [Tensor<2>; N] {
        let Self { kernel, plan, shapes, mut operands } = self;
        operands.push(gradient.into());
        let gradients = queue::defer(std::any::type_name::<Self>(), operands, shapes, move |mut buffers| {
            let [output, gradient] = array(buffers.split_off(buffers.len() - 2));
            let winners = buffers.pop_if(|_| K::HAS_WINNERS);
            kernel.backward(&Pass::new(buffers, winners, plan), &output, &gradient).into()
        });
        array(gradients).map(Queued::into)
    }
}
