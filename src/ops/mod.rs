//! Fused tensor operations over ragged data.
//!
//! Each has a definition in plain Burn operations, which runs on any backend, and two kernels with
//! their own backward passes, chosen by the device: one serves flex and ndarray, the other wgpu. The
//! CPU kernels pick SIMD instructions at run time and split their work by the data alone, so the
//! number of threads never changes a result.

mod activation;
mod attention;
#[cfg_attr(not(any(feature = "flex", feature = "ndarray")), allow(unused, reason = "no backend may have kernels"))]
mod autodiff;
mod conv_max;
#[cfg_attr(
    not(any(feature = "flex", feature = "ndarray")),
    allow(dead_code, unused_imports, reason = "no backend calls the kernels")
)]
mod cpu;
mod cross_entropy;
mod distances;
mod dropout;
#[cfg(feature = "wgpu")]
mod gpu;
mod linear;
mod max_over_hops;
#[cfg_attr(not(any(feature = "flex", feature = "ndarray")), allow(unused, reason = "no backend has CPU kernels"))]
mod operation;
mod plain;
mod rows;
mod sparse_sums;
#[cfg(test)]
mod tests;

pub use activation::Activation;
pub use attention::{Groups, attention_weights, weighted_sums};
pub use conv_max::{Pooling, conv_max};
pub use cross_entropy::{cross_entropy, log_loss};
pub use distances::distances;
pub use dropout::dropout;
pub use linear::linear;
pub use max_over_hops::max_over_hops;
pub use operation::plainly;
pub(crate) use plain::{floats, matrix};
pub(crate) use rows::{Gradient, Rule, gather_rows, update};
pub use sparse_sums::sparse_sums;
