//! The encoder of sentences and paths: equations 10 and 11.

use std::sync::Arc;

use burn::module::Param;
use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::{normal, weight};
use super::tables::DEVIATION;
use super::{Pass, Tables};
use crate::bag::Evidence;
use crate::data::{Seed, builders};
use crate::ops::{self, Activation, Pooling, Sequences};

/// Turns sentences or paths into vectors, in two steps so that a hop is encoded once however many items use it.
pub trait HopEncoder: Module {
    /// The width of the vectors.
    fn width(&self) -> usize;

    /// A vector for each distinct hop: `[hops, width]`.
    fn encode(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2>;

    /// A vector for each sentence or path, from those of its hops: `[items, width]`.
    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2>;
}

/// The settings of [`CnnMax`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CnnMaxConfig {
    /// The width of a token's input: [`TablesConfig::token_width`](super::TablesConfig::token_width).
    pub token_width: usize,
    /// The number of filters.
    pub filters: usize,
    /// The convolution's window, an odd number of tokens. An even one is widened by one. Default: 3.
    pub window: usize,
    /// The places in a path that get a learned vector, so that the order of hops counts. Default: none, as suits sentences.
    pub places: usize,
    /// The function after the maximum. Default: tanh.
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
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*};
/// # let device = ugre::device("cpu").unwrap();
/// let cnn = CnnMaxConfig::new(60, 230).init(Seed(0), &device);
/// let tokens = Tensor::ones([2, 9, 60], &device); // two sentences, padded to nine tokens
/// assert_eq!(cnn.forward(tokens, &[9, 4]).dims(), [2, 230]);
/// ```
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

impl CnnMax {
    /// A vector for each sequence of token vectors. Places past a sequence's length are not read.
    ///
    /// # Shapes
    /// - tokens: `[sequences, longest, token width]`
    /// - output: `[sequences, width]`
    ///
    /// # Panics
    /// Unless `lengths` has a number from 1 to `longest` for each sequence.
    pub fn forward(&self, tokens: Tensor<3>, lengths: &[usize]) -> Tensor<2> {
        let ([count, longest, width], [taps, filters], device) = (tokens.dims(), self.weight.dims(), tokens.device());
        assert_eq!(lengths.len(), count, "a length for each sequence");
        // The kernel adds two position vectors to each token. Here they are zeros, and so are their weights.
        let weight = self.weight.val().reshape([taps / width, width, filters]);
        let weight = Tensor::cat(vec![weight, Tensor::zeros([taps / width, 2, filters], &device)], 1).flatten(0, 1);
        let (positions, sequences) =
            ([(); 2].map(|()| Tensor::zeros([1, 1], &device)), Sequences::strided(lengths, longest));
        self.finish(ops::conv_max(tokens.flatten(0, 1), positions, weight, &Arc::new(sequences), self.pooling))
    }

    /// A vector for each sequence of token ids. This is the quicker form, since it projects each word only once.
    /// A token's input is its row of `words` and of both position tables, as [`ops::conv_max`] describes.
    ///
    /// # Shapes
    /// - words: `[words, word width]`
    /// - positions: each `[2 * reach + 1, position width]`
    /// - output: `[sequences, width]`
    pub fn forward_ids(&self, words: Tensor<2>, positions: [Tensor<2>; 2], sequences: &Arc<Sequences>) -> Tensor<2> {
        self.finish(ops::conv_max(words, positions, self.weight.val(), sequences, self.pooling))
    }

    /// Treats each row of `maxima` as an item of one hop.
    fn finish(&self, maxima: Tensor<2>) -> Tensor<2> {
        let items = Arc::new((0..maxima.dims()[0] as u32).map(|hop| [hop]).collect());
        ops::max_over_hops(maxima, self.offsets(), &items, self.activation)
    }

    fn offsets(&self) -> Tensor<2> {
        self.places.as_ref().map_or_else(|| self.bias.val(), |places| places.val() + self.bias.val())
    }
}

impl HopEncoder for CnnMax {
    fn width(&self) -> usize {
        self.bias.lazy_shape().num_elements()
    }

    fn encode(&self, tables: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2> {
        let words = pass.rows_at(&tables.tokens, &evidence.rows, evidence.hops.origin.as_ref());
        let positions = [tables.from_start.val(), tables.from_end.val()];
        ops::conv_max(words, positions, self.weight.val(), &evidence.hops, self.pooling)
    }

    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2> {
        ops::max_over_hops(hops, self.offsets(), &evidence.items, self.activation)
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
