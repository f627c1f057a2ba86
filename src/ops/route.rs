//! Which tensors the kernels serve.

use std::cell::Cell;

use burn::backend::DispatchDevice;
use burn::prelude::*;
use burn::tensor::DType;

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
