//! The encoder of sentences and paths: equations 10 and 11.

use burn::module::Param;
use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::{normal, weight};
use super::tables::DEVIATION;
use super::{Pass, Tables};
use crate::bag::Evidence;
use crate::data::{Seed, builders};
use crate::ops::{self, Activation, Pooling};

/// Turns sentences or paths into vectors, in two steps so that a hop is encoded once however many items use it.
pub trait HopEncoder: Module {
    /// The width of the vectors.
    fn width(&self) -> usize;

    /// A vector for each distinct hop: `[hops, width]`.
    fn encode(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2>;

    /// A vector for each sentence or path, from those of its hops: `[items, width]`.
    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2>;

    /// Encodes and pools.
    fn forward(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2> {
        self.pool(self.encode(tables, evidence, pass), evidence)
    }
}

/// The settings of [`CnnMax`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CnnMaxConfig {
    /// The width of a token's input: [`TablesConfig::token_width`](super::TablesConfig::token_width).
    pub token_width: usize,
    /// The number of filters.
    pub filters: usize,
    /// The convolution's window, an odd number of tokens (3). An even one is widened by one.
    pub window: usize,
    /// The places in a path that get a learned vector, so that the order of hops counts (none, as suits sentences).
    pub places: usize,
    /// The function after the maximum (tanh).
    pub activation: Activation,
}

impl CnnMaxConfig {
    /// The paper's settings for these sizes.
    pub fn new(token_width: usize, filters: usize) -> Self {
        Self { token_width, filters, window: 3, places: 0, activation: Activation::Tanh }
    }

    builders! { with_window: window: usize, with_places: places: usize, with_activation: activation: Activation }

    /// Builds the module.
    pub fn init(&self, seed: Seed, device: &Device) -> CnnMax {
        self.build(Pooling::Whole, seed, device)
    }

    /// Builds a [`PiecewiseCnn`] of these sizes.
    pub fn init_piecewise(&self, seed: Seed, device: &Device) -> PiecewiseCnn {
        PiecewiseCnn { cnn: self.build(Pooling::Piecewise, seed, device) }
    }

    fn build(&self, pooling: Pooling, seed: Seed, device: &Device) -> CnnMax {
        let width = pooling.pieces() * self.filters;
        CnnMax {
            weight: weight((self.window | 1) * self.token_width, self.filters, seed.named("weight"), device),
            bias: normal([1, width], 0.0, seed, device),
            places: (self.places > 0).then(|| normal([self.places, width], DEVIATION, seed.named("places"), device)),
            activation: self.activation,
            pooling,
        }
    }
}

/// A convolution, the maximum over places, and tanh.
///
/// No window spans two hops, so a path's vector is the element-wise maximum of its hops' vectors,
/// each with the vector of its place added. Since tanh never decreases, it is applied last.
#[derive(Module, Debug)]
pub struct CnnMax {
    /// `[window * token width, filters]`.
    pub weight: Param<Tensor<2>>,
    /// `[1, width]`.
    pub bias: Param<Tensor<2>>,
    /// `[places, width]`.
    pub places: Option<Param<Tensor<2>>>,
    #[module(skip)]
    activation: Activation,
    #[module(skip)]
    pooling: Pooling,
}

impl HopEncoder for CnnMax {
    fn width(&self) -> usize {
        self.bias.lazy_shape().num_elements()
    }

    fn encode(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2> {
        let (words, positions) =
            (pass.rows(&tables.tokens, &evidence.rows), [tables.from_start.val(), tables.from_end.val()]);
        ops::conv_max(words, positions, self.weight.val(), &evidence.hops, self.pooling)
    }

    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2> {
        let offsets = self.places.as_ref().map_or_else(|| self.bias.val(), |places| places.val() + self.bias.val());
        ops::max_over_hops(hops, offsets, &evidence.items, self.activation)
    }
}

/// The piecewise CNN of Zeng et al. (2015): [`CnnMax`] with three maxima for each filter, taken
/// before, between and after a hop's two ends. [`CnnMaxConfig::init_piecewise`] builds it.
#[derive(Module, Debug)]
pub struct PiecewiseCnn {
    /// The weights. Its width is three times its filters.
    pub cnn: CnnMax,
}

impl HopEncoder for PiecewiseCnn {
    fn width(&self) -> usize {
        self.cnn.width()
    }

    fn encode(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2> {
        self.cnn.encode(tables, evidence, pass)
    }

    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2> {
        self.cnn.pool(hops, evidence)
    }
}
