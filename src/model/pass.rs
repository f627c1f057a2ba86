//! The state of one forward pass: its randomness, and the table rows that it read.

use std::sync::{Mutex, PoisonError};

use burn::module::{Param, ParamId};
use burn::prelude::*;

use crate::data::Seed;
use crate::ops::{self, pool::Origin};

/// What a model needs to know of the step that it is in.
#[derive(Debug)]
pub struct Pass {
    /// `None` outside training.
    seed: Option<Seed>,
    /// `None` where tables are read as any other parameter is.
    lookups: Option<Mutex<Vec<Lookup>>>,
}

/// Rows of a table, copied into a leaf tensor.
#[derive(Debug)]
pub(crate) struct Lookup {
    pub table: ParamId,
    pub rows: Vec<u32>,
    pub leaf: Tensor<2>,
}

impl Pass {
    /// A pass with no dropout.
    pub fn inference() -> Self {
        Self { seed: None, lookups: None }
    }

    /// A training pass for a loop of your own. Tables get dense gradients, which Burn's optimisers take.
    pub fn training(seed: Seed) -> Self {
        Self { seed: Some(seed), lookups: None }
    }

    /// A training pass that records which rows it reads, so that only those are updated.
    pub(crate) fn sparse(seed: Seed) -> Self {
        Self { seed: Some(seed), lookups: Some(Mutex::default()) }
    }

    /// This step's seed, in training.
    pub fn seed(&self) -> Option<Seed> {
        self.seed
    }

    /// Rows of a table. Under [`Curriculum`](crate::Curriculum), a step then costs nothing for the rows not read.
    ///
    /// # Shapes
    /// - table: `[table rows, width]`
    /// - output: `[rows.len(), width]`
    pub fn rows(&self, table: &Param<Tensor<2>>, rows: &[u32]) -> Tensor<2> {
        self.rows_at(table, rows, None)
    }

    /// The same for rows that the device may already have, at `origin`.
    pub(super) fn rows_at(&self, table: &Param<Tensor<2>>, rows: &[u32], origin: Option<&Origin>) -> Tensor<2> {
        let values = table.val();
        let learns = values.is_require_grad() && !rows.is_empty();
        match &self.lookups {
            Some(lookups) if learns => {
                let leaf = ops::gather_rows(values.without_autodiff(), rows, origin).autodiff().require_grad();
                let lookup = Lookup { table: table.id, rows: rows.into(), leaf: leaf.clone() };
                lookups.lock().unwrap_or_else(PoisonError::into_inner).push(lookup);
                leaf
            }
            _ => ops::gather_rows(values, rows, origin),
        }
    }

    /// Dropout in training, and nothing otherwise. Each use in a model needs a `label` of its own.
    pub fn dropout(&self, input: Tensor<2>, rate: f32, label: &str) -> Tensor<2> {
        ops::dropout(input, rate, self.seed.map(|seed| seed.named(label)))
    }

    pub(crate) fn into_lookups(self) -> Vec<Lookup> {
        self.lookups.map(|lookups| lookups.into_inner().unwrap_or_else(PoisonError::into_inner)).unwrap_or_default()
    }
}

impl From<&Pass> for Option<Seed> {
    fn from(pass: &Pass) -> Self {
        pass.seed
    }
}
