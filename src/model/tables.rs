//! The embedding tables of equation 10, which the encoders share.

use burn::module::Param;
use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::dense::{normal, normal_with};
use super::{Blueprint, Pass};
use crate::bag::Vocabulary;
use crate::data::{Seed, builders};
use crate::{Error, Result};

/// The standard deviation that tables start at.
pub(super) const DEVIATION: f32 = 0.1;

/// The settings of [`Tables`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TablesConfig {
    /// The width of a word's or an entity's vector. Default: 50.
    pub width: usize,
    /// The width of a position's vector. Default: 5.
    pub position_width: usize,
    /// Whether the knowledge graph's encoder has entity vectors apart from the text encoder's. Default: false.
    pub separate_entities: bool,
}

impl Default for TablesConfig {
    fn default() -> Self {
        Self { width: 50, position_width: 5, separate_entities: false }
    }
}

impl TablesConfig {
    builders! { with_width: width: usize, with_position_width: position_width: usize, with_separate_entities: separate_entities: bool }

    /// The width of a token's input to an encoder: its vector and two positions.
    pub fn token_width(&self) -> usize {
        self.width + 2 * self.position_width
    }

    /// Builds the tables. Unknown tokens start at zero, and pretrained words at their vectors.
    pub fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<Tables> {
        let (width, pretrained) = (self.width, blueprint.pretrained.clone());
        Error::unless_within("the width of word vectors", width, 1..=4096)?;
        Error::unless_within("the width of position vectors", self.position_width, 1..=4096)?;
        if let Some((_, vector)) = pretrained.iter().find(|(_, vector)| vector.len() != width) {
            return Err(Error::Config(format!(
                "the word vectors have width {}, but the model's have {width}",
                vector.len()
            )));
        }
        let table = |label: &str| {
            let pretrained = pretrained.clone();
            normal_with([blueprint.rows, width], DEVIATION, seed.named(label), device, move |values| {
                values.iter_mut().take(Vocabulary::UNKNOWN_ROWS * width).for_each(|value| *value = 0.0);
                pretrained
                    .iter()
                    .for_each(|(row, vector)| values[*row as usize * width..][..width].copy_from_slice(vector));
            })
        };
        let positions =
            |label| normal([2 * blueprint.max_tokens + 1, self.position_width], DEVIATION, seed.named(label), device);
        Ok(Tables {
            tokens: table("tokens"),
            entities: self.separate_entities.then(|| table("entities")),
            from_start: positions("from start"),
            from_end: positions("from end"),
        })
    }
}

/// Vectors for words, entities and positions. They belong to the model, which lends them to
/// [`CnnMax`](super::CnnMax) and [`TransE`](super::TransE).
#[derive(Module, Debug)]
pub struct Tables {
    /// Words and entities: `[rows, width]`.
    pub tokens: Param<Tensor<2>>,
    /// The entity vectors of the knowledge graph's encoder, where they are separate: `[rows, width]`.
    pub entities: Option<Param<Tensor<2>>>,
    /// By distance from a hop's start, with zero in the middle: `[2 * max tokens + 1, position width]`.
    pub from_start: Param<Tensor<2>>,
    /// By distance from a hop's end.
    pub from_end: Param<Tensor<2>>,
}

impl Tables {
    /// The entity vectors that the knowledge graph's encoder sees: `[rows.len(), width]`.
    pub fn entities(&self, rows: &[u32], pass: &Pass) -> Tensor<2> {
        pass.rows(self.entities.as_ref().unwrap_or(&self.tokens), rows)
    }
}
