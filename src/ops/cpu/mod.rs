//! The CPU kernels, which read flex's and ndarray's tensors in place.

#![allow(deprecated, reason = "ndarray is supported for as long as Burn has it")]

mod attention;
mod conv_backward;
mod conv_forward;
mod dense;
mod gelu;
mod max_over_hops;
mod norm;
mod product;
mod rows;
mod self_attention;
mod sparse_sums;
mod vector;

use std::fmt::Debug;

use burn::prelude::*;
use pulp::{Arch, Simd, WithSimd};
pub(super) use rows::{gather_rows, update};
pub(super) use sparse_sums::sums_in_table;

use super::autodiff::{Reverse, record};
use super::plain::{floats, matrix};
use super::route::Route;

/// A row-major matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Matrix<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub width: usize,
}

impl<'a> Matrix<'a> {
    #[inline(always)]
    fn row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.width..][..self.width]
    }

    fn shape(&self) -> [usize; 2] {
        [self.rows, self.width]
    }
}

/// An operation's forward and backward passes, written once for every instruction set.
pub(super) trait Kernel<const N: usize>: Clone + Debug + Send + Sync + 'static {
    /// What the forward pass leaves for the backward one.
    type Saved: Clone + Debug + Send + Sync + 'static;

    /// Whether the kernel covers inputs of these shapes.
    fn has_kernel(&self, _shapes: [[usize; 2]; N]) -> bool {
        true
    }

    /// Fills `output`, which starts at zero. Unless `tracked`, no backward pass follows.
    fn forward<S: Simd>(&self, simd: S, inputs: [Matrix; N], output: &mut [f32], tracked: bool) -> Self::Saved;

    /// Fills `results`, the gradients of the inputs, which start at zero.
    fn backward<S: Simd>(&self, simd: S, pass: Pass<N, Self::Saved>, results: [&mut [f32]; N]);
}

/// A forward pass, and the gradient of its output.
pub(super) struct Pass<'a, const N: usize, Saved> {
    pub inputs: [Matrix<'a>; N],
    pub output: Matrix<'a>,
    pub saved: &'a Saved,
    pub gradient: Matrix<'a>,
}

/// A tensor's values, kept alive for reading. They are copied only if they are not contiguous.
struct Host {
    storage: Storage,
    shape: [usize; 2],
}

enum Storage {
    #[cfg(feature = "flex")]
    Flex(burn::backend::flex::FlexTensor),
    #[cfg(feature = "ndarray")]
    NdArray(burn::backend::ndarray::NdArrayTensor),
    Copied(Vec<f32>),
}

impl Storage {
    fn values(&self) -> Option<&[f32]> {
        match self {
            #[cfg(feature = "flex")]
            Self::Flex(tensor) => tensor.as_slice(),
            #[cfg(feature = "ndarray")]
            Self::NdArray(tensor) => match tensor {
                burn::backend::ndarray::NdArrayTensor::F32(storage) => storage.view().to_slice(),
                _ => None,
            },
            Self::Copied(values) => Some(values),
        }
    }
}

impl Host {
    fn new(tensor: &Tensor<2>) -> Self {
        let shared = Route::of(tensor).and_then(|route| match route {
            #[cfg(feature = "flex")]
            Route::Flex => tensor.clone().try_into_primitive::<burn::backend::Flex>().ok().map(Storage::Flex),
            #[cfg(feature = "ndarray")]
            Route::NdArray => tensor.clone().try_into_primitive::<burn::backend::NdArray>().ok().map(Storage::NdArray),
        });
        let shared = shared.filter(|storage: &Storage| storage.values().is_some());
        Self { storage: shared.unwrap_or_else(|| Storage::Copied(floats(tensor.clone()))), shape: tensor.dims() }
    }

    fn matrix(&self) -> Matrix<'_> {
        Matrix { values: self.storage.values().unwrap_or_default(), rows: self.shape[0], width: self.shape[1] }
    }
}

#[cfg(test)]
thread_local! {
    /// The instruction set that tests on this thread force.
    pub(super) static FORCED: std::cell::Cell<Option<Arch>> = const { std::cell::Cell::new(None) };
}

/// Keeps glibc from handing each step's temporaries back to the system, to fault them in again at the next.
/// Its threshold for that follows the largest block yet freed, up to 32 MiB. The block is never touched.
fn keep_freed_memory() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20))));
}

/// The widest instruction set that this processor has.
fn arch() -> Arch {
    #[cfg(test)]
    if let Some(arch) = FORCED.get() {
        return arch;
    }
    Arch::new()
}

/// Runs `kernel` if the inputs are on flex or ndarray and it covers their shapes.
pub(super) fn launch<K: Kernel<N>, const N: usize>(
    kernel: &K,
    inputs: &[Tensor<2>; N],
    shape: [usize; 2],
) -> Option<Tensor<2>> {
    let serves = inputs.iter().all(|input| Route::of(input).is_some());
    let route = Route::of(&inputs[0]).filter(|_| serves && kernel.has_kernel(inputs.each_ref().map(Tensor::dims)))?;
    let run = |inputs, tracked| {
        let (output, saved) = forward(kernel, &inputs, shape, tracked);
        (output.clone(), Recorded { kernel: kernel.clone(), inputs, output, saved })
    };
    match route {
        #[cfg(feature = "flex")]
        Route::Flex => Some(record::<burn::backend::Flex, N, _>(inputs.clone(), run)),
        #[cfg(feature = "ndarray")]
        Route::NdArray => Some(record::<burn::backend::NdArray, N, _>(inputs.clone(), run)),
    }
}

/// What the backward pass needs of a forward one.
#[derive(Clone, Debug)]
struct Recorded<const N: usize, K: Kernel<N>> {
    kernel: K,
    inputs: [Tensor<2>; N],
    output: Tensor<2>,
    saved: K::Saved,
}

fn forward<const N: usize, K: Kernel<N>>(
    kernel: &K,
    inputs: &[Tensor<2>; N],
    shape: [usize; 2],
    tracked: bool,
) -> (Tensor<2>, K::Saved) {
    struct Call<'a, const N: usize, K>(&'a K, [Matrix<'a>; N], &'a mut [f32], bool);
    impl<const N: usize, K: Kernel<N>> WithSimd for Call<'_, N, K> {
        type Output = K::Saved;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> K::Saved {
            self.0.forward(simd, self.1, self.2, self.3)
        }
    }
    keep_freed_memory();
    let hosts = inputs.each_ref().map(Host::new);
    let mut output = vec![0.0; shape[0] * shape[1]];
    let saved = arch().dispatch(Call(kernel, hosts.each_ref().map(Host::matrix), &mut output, tracked));
    (matrix(output, shape, &inputs[0].device()), saved)
}

impl<const N: usize, K: Kernel<N>> Reverse<N> for Recorded<N, K> {
    fn backward(self, gradient: Tensor<2>) -> [Tensor<2>; N] {
        struct Call<'a, const N: usize, K: Kernel<N>>(&'a K, Pass<'a, N, K::Saved>, [&'a mut [f32]; N]);
        impl<const N: usize, K: Kernel<N>> WithSimd for Call<'_, N, K> {
            type Output = ();

            #[inline(always)]
            fn with_simd<S: Simd>(self, simd: S) {
                self.0.backward(simd, self.1, self.2);
            }
        }
        let (hosts, output, upstream) =
            (self.inputs.each_ref().map(Host::new), Host::new(&self.output), Host::new(&gradient));
        let inputs = hosts.each_ref().map(Host::matrix);
        let mut results = inputs.map(|input| (vec![0.0; input.values.len()], input.shape()));
        let pass = Pass { inputs, output: output.matrix(), saved: &self.saved, gradient: upstream.matrix() };
        arch().dispatch(Call(&self.kernel, pass, results.each_mut().map(|(values, _)| &mut values[..])));
        results.map(|(values, shape)| matrix(values, shape, &gradient.device()))
    }
}
