//! The encoder of BERT (Devlin et al., 2019) and of the models that share its layout.

use burn::module::Param;
use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::{normal, normal_with};
use super::{Dense, HopEncoder, Pass, Tables};
use crate::bag::Evidence;
use crate::data::{Seed, builders};
use crate::ops::{self, Activation, SelfAttention, Sequences};
use crate::{Error, Result};

/// The settings of [`Transformer`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TransformerConfig {
    /// The number of distinct tokens.
    pub vocabulary: usize,
    /// The width of a token's state.
    pub width: usize,
    /// The number of layers.
    pub layers: usize,
    /// The number of attention heads, which divides the width.
    pub heads: usize,
    /// The width inside a feed-forward block. Default: four times `width`.
    pub inner: usize,
    /// The most tokens in a sequence. Default: 512.
    pub places: usize,
    /// What layer normalisation adds to a variance. Default: 1e-12.
    pub epsilon: f32,
}

impl TransformerConfig {
    /// BERT's settings for these sizes.
    pub fn new(vocabulary: usize, width: usize, layers: usize, heads: usize) -> Self {
        Self { vocabulary, width, layers, heads, inner: width.saturating_mul(4), places: 512, epsilon: 1e-12 }
    }

    builders! { with_inner: inner: usize, with_places: places: usize, with_epsilon: epsilon: f32 }

    /// Builds the module with random weights. [`Pretrained`](crate::pretrained::Pretrained) builds one with trained weights.
    pub fn init(&self, seed: Seed, device: &Device) -> Result<Transformer> {
        self.check()?;
        let Self { width, inner, epsilon, .. } = *self;
        let norm = || Norm {
            gain: normal_with([1, width], 0.0, seed, device, |values| values.fill(1.0)),
            bias: normal([1, width], 0.0, seed, device),
            epsilon,
        };
        let layer = |index: usize| {
            let dense = |inputs, outputs, label| {
                Dense::new(inputs, outputs, Activation::Identity, seed.at(index as u64).named(label), device)
            };
            Layer {
                query: dense(width, width, "query"),
                key_value: dense(width, 2 * width, "key and value"),
                merge: dense(width, width, "merge"),
                attention_norm: norm(),
                expand: dense(width, inner, "expand"),
                contract: dense(inner, width, "contract"),
                output_norm: norm(),
            }
        };
        Ok(Transformer {
            words: normal([self.vocabulary, width], 0.02, seed.named("words"), device),
            places: normal([self.places, width], 0.02, seed.named("places"), device),
            input_norm: norm(),
            layers: (0..self.layers).map(layer).collect(),
            config: self.clone(),
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        Error::unless_within("a transformer's vocabulary", self.vocabulary, 1..=1 << 22)?;
        Error::unless_within("a transformer's width", self.width, 1..=8192)?;
        Error::unless_within("a transformer's layers", self.layers, 1..=128)?;
        Error::unless_within("a transformer's inner width", self.inner, 1..=32_768)?;
        Error::unless_within("a transformer's places", self.places, 1..=65_535)?;
        Error::unless_within("a transformer's epsilon", self.epsilon, 0.0..=1.0)?;
        match self.width.is_multiple_of(self.heads) {
            true => Ok(()),
            false => Err(Error::Config(format!("{} heads do not divide a width of {}", self.heads, self.width))),
        }
    }
}

/// A stack of self-attention layers over sequences of tokens, which are packed with no padding. It has no dropout.
/// On the CPU, a sequence's states do not depend on the other sequences, to the last bit.
///
/// [`encode_ends`](Self::encode_ends) gives a vector for each sentence, as [`CnnMax`](super::CnnMax) does.
///
/// ```
/// # use ugre::{burn::prelude::*, data::Seed, model::*, ops::Sequences};
/// # let device = ugre::device("cpu").unwrap();
/// let encoder = TransformerConfig::new(1000, 32, 2, 4).init(Seed(0), &device)?;
/// let mut sentences = Sequences::default();
/// sentences.push(&[1, 57, 908, 33, 2], [1, 3]); // the head is token 1, and the tail is token 3
/// sentences.push(&[1, 33, 57, 2], [2, 1]);
/// assert_eq!(encoder.forward(&sentences, &Pass::inference()).dims(), [9, 32]);
///
/// let vectors = encoder.encode_ends(&sentences, &Pass::inference());
/// let attention = BagAttentionConfig::new(encoder.width(), 8).init(Seed(1), &device);
/// let bag = attention.forward(vectors, Tensor::ones([1, 8], &device), &[2]).vectors;
/// let classifier = RelationClassifierConfig::new(encoder.width(), 53).init(Seed(2), &device);
/// assert_eq!(classifier.forward(vec![bag], None).dims(), [1, 53]);
/// # Ok::<(), ugre::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct Transformer {
    words: Param<Tensor<2>>,
    places: Param<Tensor<2>>,
    input_norm: Norm,
    layers: Vec<Layer>,
    #[module(skip)]
    config: TransformerConfig,
}

#[derive(Module, Debug)]
struct Layer {
    query: Dense,
    key_value: Dense,
    merge: Dense,
    attention_norm: Norm,
    expand: Dense,
    contract: Dense,
    output_norm: Norm,
}

#[derive(Module, Debug)]
struct Norm {
    gain: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
    #[module(skip)]
    epsilon: f32,
}

impl Norm {
    fn of_sum(&self, a: Tensor<2>, b: Tensor<2>) -> Tensor<2> {
        ops::add_norm([a, b], self.gain.val(), self.bias.val(), self.epsilon)
    }
}

impl Layer {
    /// The next states of the tokens that are `asking`, which are some or all of the `tokens`.
    fn forward(&self, asking: Tensor<2>, tokens: Tensor<2>, attention: &SelfAttention) -> Tensor<2> {
        let mixed = ops::self_attention(self.query.forward(asking.clone()), self.key_value.forward(tokens), attention);
        let states = self.attention_norm.of_sum(asking, self.merge.forward(mixed));
        self.output_norm.of_sum(states.clone(), self.contract.forward(ops::gelu(self.expand.forward(states))))
    }
}

impl Transformer {
    /// The tokens whose states make a sequence's vector: the first, the head and the tail.
    const READ: usize = 3;

    /// Its sizes.
    pub fn config(&self) -> &TransformerConfig {
        &self.config
    }

    /// The last layer's state of every token, sequence after sequence.
    ///
    /// # Shapes
    /// - output: `[tokens, width]`
    ///
    /// # Panics
    /// If a token is outside the vocabulary, or a sequence has more tokens than there are places.
    pub fn forward(&self, sequences: &Sequences, pass: &Pass) -> Tensor<2> {
        self.states(sequences, |token| token, &self.layers, pass)
    }

    /// For each sequence, the states of its first token and of its two ends, side by side. The last layer computes no others.
    ///
    /// # Shapes
    /// - output: `[sequences, 3 * width]`
    ///
    /// # Panics
    /// As [`forward`](Self::forward) does.
    pub fn encode_ends(&self, sequences: &Sequences, pass: &Pass) -> Tensor<2> {
        self.ends(sequences, |token| token, pass)
    }

    fn ends(&self, sequences: &Sequences, row: impl Fn(u32) -> u32, pass: &Pass) -> Tensor<2> {
        let (last, lower) = self.layers.split_last().expect("there is a layer");
        let (states, mut first) = (self.states(sequences, row, lower, pass), 0);
        let read = sequences.spans.iter().flat_map(|span| {
            first += span.len;
            [0, span.ends[0], span.ends[1]].map(|place| (first - span.len + place) as u32)
        });
        let attention =
            SelfAttention::new(sequences.spans.iter().map(|span| [Self::READ, span.len]), self.config.heads);
        let states = last.forward(ops::pick_rows(states.clone(), read), states, &attention);
        if sequences.is_empty() {
            return Tensor::zeros([0, self.width()], &states.device());
        }
        states.reshape([sequences.len(), self.width()])
    }

    /// The states after these `layers`. `row` gives a token's row among the words.
    fn states(&self, sequences: &Sequences, row: impl Fn(u32) -> u32, layers: &[Layer], pass: &Pass) -> Tensor<2> {
        let rows = Vec::from_iter((0..sequences.len()).flat_map(|at| sequences.tokens(at)).map(row));
        let TransformerConfig { vocabulary, places, heads, .. } = self.config;
        assert!(rows.iter().all(|&row| (row as usize) < vocabulary), "a token outside a vocabulary of {vocabulary}");
        assert!(sequences.longest <= places, "a sequence of {} tokens, with {places} places", sequences.longest);
        let places = Vec::from_iter(sequences.spans.iter().flat_map(|span| 0..span.len as u32));
        let states = self.input_norm.of_sum(pass.rows(&self.words, &rows), pass.rows(&self.places, &places));
        let attention = SelfAttention::new(sequences.spans.iter().map(|span| [span.len; 2]), heads);
        layers.iter().fold(states, |states, layer| layer.forward(states.clone(), states, &attention))
    }
}

/// It has its own vectors for words, so the tables are not read. An architecture gives it its tokens by
/// [`tokenizer`](super::Architecture::tokenizer).
impl HopEncoder for Transformer {
    fn width(&self) -> usize {
        Self::READ * self.config.width
    }

    fn encode(&self, _: &Tables, evidence: &Evidence, pass: &Pass) -> Tensor<2> {
        self.ends(&evidence.hops, |token| evidence.rows[token as usize], pass)
    }

    fn pool(&self, hops: Tensor<2>, evidence: &Evidence) -> Tensor<2> {
        let places = Tensor::zeros([1, self.width()], &hops.device());
        ops::max_over_hops(hops, places, &evidence.items, Activation::Identity)
    }
}
