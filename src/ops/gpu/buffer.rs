//! Matrices in device memory, and the launch of a kernel over them.

use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::ops::numeric::empty_device_contiguous_dtype;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::*;

/// The units in a cube: wgpu's default limit.
pub(super) const UNITS: usize = 256;

/// A row-major matrix of 32-bit words.
#[derive(Clone)]
pub(in crate::ops) struct Buffer(CubeTensor);

impl Buffer {
    /// An unfilled matrix on the same device.
    pub fn fresh(&self, shape: [usize; 2]) -> Self {
        Self(empty_device_contiguous_dtype(self.0.client.clone(), self.0.device.clone(), shape.into(), self.0.dtype))
    }

    pub fn shape(&self) -> [usize; 2] {
        self.0.meta.shape().dims()
    }

    pub fn rows(&self) -> usize {
        self.shape()[0]
    }

    pub fn width(&self) -> usize {
        self.shape()[1]
    }

    pub fn cells(&self) -> usize {
        self.rows() * self.width()
    }

    /// As many of the first elements as fill `shape`, in the same memory.
    pub fn view(self, shape: [usize; 2]) -> Self {
        let rest = (self.cells() - shape[0] * shape[1]) * size_of::<f32>();
        let CubeTensor { client, device, handle, dtype, .. } = self.0;
        Self(CubeTensor::new_contiguous(client, device, shape.into(), handle.offset_end(rest as u64), dtype))
    }

    /// These values in memory that nothing else reads, which takes a copy only if something does.
    pub fn into_unshared(self) -> Self {
        if self.0.can_mut() { self } else { Self(self.0.copy()) }
    }

    pub fn client(&self) -> &Client {
        &self.0.client
    }

    pub fn arg(&self) -> TensorArg {
        self.0.clone().into_tensor_arg()
    }
}

impl From<CubeTensor> for Buffer {
    fn from(tensor: CubeTensor) -> Self {
        Self(into_contiguous(tensor))
    }
}

impl From<Buffer> for CubeTensor {
    fn from(buffer: Buffer) -> Self {
        buffer.0
    }
}

/// Launches a kernel whose first argument is the buffer `$out`, with a unit for each of its elements
/// or on at least `$units` units; or any kernel, on the device of the buffer `$neighbour`. Cubes beyond
/// the limit of one dimension spill into the next.
macro_rules! launch {
    (beside $neighbour:expr, $kernel:ident($($arg:expr),*), $units:expr) => {{
        let (client, cube) = ($neighbour.client(), CubeDim::new_1d($crate::ops::gpu::buffer::UNITS as u32));
        $kernel::launch(client, cubecl::calculate_cube_count_elemwise(client, $units, cube), cube $(, $arg)*)
    }};
    ($kernel:ident($out:expr $(, $arg:expr)* $(,)?)) => {
        launch!($kernel($out $(, $arg)*), $out.cells())
    };
    ($kernel:ident($out:expr $(, $arg:expr)* $(,)?), $units:expr) => {
        launch!(beside $out, $kernel($out.arg() $(, $arg)*), $units)
    };
}
pub(super) use launch;

/// This unit's row and column, where there is a unit for each element of rows of `width`.
#[cube]
pub(super) fn cell(width: usize) -> (usize, usize) {
    (ABSOLUTE_POS / width, ABSOLUTE_POS % width)
}

/// The word at `at`.
#[cube]
pub(super) fn read(indices: &Tensor<u32>, at: usize) -> usize {
    indices[at] as usize
}

/// The words at `at` and after it.
#[cube]
pub(super) fn read_two(indices: &Tensor<u32>, at: usize) -> (usize, usize) {
    (read(indices, at), read(indices, at + 1))
}
