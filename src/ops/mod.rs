//! Fused tensor operations over ragged data.
//!
//! Each has a definition in plain Burn operations, which runs on any backend, and may have kernels with
//! their own backward passes, chosen by the device: one serves flex and ndarray, another wgpu. The
//! CPU kernels pick SIMD instructions at run time and split their work by the data alone, so the
//! number of threads never changes a result.

mod activation;
mod attention;
#[cfg_attr(not(any(feature = "flex", feature = "ndarray")), allow(unused, reason = "no backend may have kernels"))]
mod autodiff;
mod conv_max;
#[cfg_attr(
    not(any(feature = "flex", feature = "ndarray")),
    allow(unused, unreachable_code, reason = "no backend calls the kernels")
)]
mod cpu;
mod cross_entropy;
mod distances;
mod dropout;
mod gelu;
#[cfg(feature = "wgpu")]
mod gpu;
mod gradient;
mod linear;
mod max_over_hops;
mod norm;
mod operation;
mod plain;
#[cfg_attr(not(feature = "wgpu"), allow(dead_code, reason = "only the GPU kernels read a pool"))]
pub(crate) mod pool;
#[cfg_attr(not(any(feature = "flex", feature = "ndarray")), allow(unused, reason = "no backend has CPU kernels"))]
mod route;
mod rows;
mod self_attention;
mod sequences;
mod sparse_sums;
#[cfg(test)]
mod tests;

pub use activation::Activation;
pub use attention::{Groups, attention_weights, weighted_sums};
pub use conv_max::{Pooling, conv_max};
pub use cross_entropy::{cross_entropy, log_loss};
pub(crate) use distances::distances;
pub use dropout::dropout;
pub(crate) use gelu::gelu;
pub(crate) use gradient::{Gradient, Rule};
pub(crate) use linear::linear;
pub(crate) use max_over_hops::max_over_hops;
pub(crate) use norm::add_norm;
pub(crate) use plain::{floats, matrix};
pub use route::plainly;
pub(crate) use rows::{gather_rows, update};
pub(crate) use self_attention::{SelfAttention, self_attention};
pub use sequences::Sequences;
pub use sparse_sums::SparseRows;
pub(crate) use sparse_sums::{pick_rows, sparse_sums, sums_in_table};
