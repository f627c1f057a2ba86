//! A kernel's backward pass as a step in Burn's graph.

use std::fmt::Debug;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Backend, DispatchKindConversion, DispatchTensor};
use burn::prelude::*;

/// A kernel's forward pass, kept for its backward one.
pub(super) trait Reverse<const N: usize>: Clone + Debug + Send + 'static {
    /// The gradients of the inputs, from that of the output.
    fn backward(self, gradient: Tensor<2>) -> [Tensor<2>; N];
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
pub(super) fn record<B: Backend, const N: usize, R: Reverse<N>>(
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
