//! Kernels as operations in Burn's fusion queue, which runs them in order on a thread of its own.

use burn::backend::Cube;
use burn::backend::fusion::custom::{CustomOpIr, HandleContainer, OperationFn, OperationIr, StreamId, TensorIr};
use burn::backend::tensor::FloatTensor;
use burn::prelude::*;
use burn::tensor::DType;
use burn_cubecl::CubeBackend;

use super::Buffer;
use crate::ops::plain::upload_words;

/// A [`Buffer`] that the queue may not have filled yet.
///
/// The queue knows all of them as floats, also those that hold indices: only a kernel gives bits a meaning.
#[derive(Clone, Debug)]
pub(super) struct Queued(FloatTensor<Cube>);

impl Queued {
    /// Copies `words` to the device that this is on.
    pub fn upload(&self, words: Vec<u32>) -> Self {
        upload_words(words, &Tensor::<2>::from(self.clone()).device()).into()
    }
}

impl From<Tensor<2>> for Queued {
    fn from(tensor: Tensor<2>) -> Self {
        Self(tensor.try_into_primitive::<Cube>().expect("routed to this backend"))
    }
}

impl From<Queued> for Tensor<2> {
    fn from(queued: Queued) -> Self {
        Self::from_primitive::<Cube>(queued.0)
    }
}

/// Queues `work`, which turns `inputs` into outputs of `shapes`, and returns without waiting for it.
pub(super) fn defer(
    name: &'static str,
    inputs: Vec<Queued>,
    shapes: impl IntoIterator<Item = [usize; 2]>,
    work: impl Fn(Vec<Buffer>) -> Vec<Buffer> + Send + Sync + 'static,
) -> Vec<Queued> {
    let client = inputs[0].0.client.clone();
    let inputs: Vec<TensorIr> = inputs.into_iter().map(|input| input.0.into_ir()).collect();
    let output = |shape: [usize; 2]| TensorIr::uninit(client.create_empty_handle(), shape.into(), DType::F32);
    let outputs: Vec<TensorIr> = shapes.into_iter().map(output).collect();
    let description = OperationIr::Custom(CustomOpIr::new(name, &inputs, &outputs));
    let operation = OperationFn(move |handles: &mut HandleContainer<_>| {
        let buffers = inputs.iter().map(|input| handles.get_float_tensor::<CubeBackend>(input).into()).collect();
        for (output, buffer) in outputs.iter().zip(work(buffers)) {
            handles.register_float_tensor::<CubeBackend>(&output.id, buffer.into());
        }
        Ok(())
    });
    client.register(StreamId::current(), description, operation).into_iter().map(Queued).collect()
}

pub(super) fn array<T, const N: usize>(items: Vec<T>) -> [T; N] {
    items.try_into().ok().expect("one for each operand")
}
