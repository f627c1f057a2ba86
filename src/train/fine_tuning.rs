//! The settings for fine-tuning a pretrained encoder.

use serde::Serialize;

use crate::data::builders;
use crate::pretrained::Pretrained;
use crate::{Error, Result};

/// A pretrained encoder that is fine-tuned once, after the members, and then reads beside their readers.
///
/// Its time grows with `epochs` times `pairs`, and not with the corpus.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FineTuning {
    /// The encoder to start from.
    pub encoder: Pretrained,
    /// The epochs. By default there are 3, and more on a small dataset.
    pub epochs: Option<usize>,
    /// The most pairs in an epoch. Each epoch draws its own, and half or more are related if there are enough. Default: 10,000.
    pub pairs: usize,
    /// The highest learning rate. By default it is 2e-4 for six layers of width 384, and falls with the encoder's
    /// depth and width, to 5e-5 for BERT's base size.
    pub rate: f32,
}

impl FineTuning {
    /// The settings that suit `encoder`.
    pub fn new(encoder: Pretrained) -> Self {
        let size = encoder.config().width * encoder.config().layers;
        Self { epochs: None, pairs: 10_000, rate: (2e-4 * (6 * 384) as f32 / size as f32).min(2e-3), encoder }
    }

    builders! { with_epochs: epochs: Option<usize>, with_pairs: pairs: usize, with_rate: rate: f32 }

    pub(super) fn check(&self) -> Result<()> {
        Error::unless_within("the encoder's epochs", self.epochs.unwrap_or(1), 1..=1 << 20)?;
        Error::unless_within("the encoder's pairs in an epoch", self.pairs, 2..=1 << 30)?;
        Error::unless_within("the encoder's learning rate", self.rate, 0.0..=1.0)
    }
}
