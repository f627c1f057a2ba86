//! The state of one forward pass: its randomness, and the table rows that it read.

use std::sync::{Arc, Mutex, PoisonError};

use burn::module::{Param, ParamId};
use burn::prelude::*;
use burn::tensor::Gradients;

use crate::bag::Features;
use crate::data::Seed;
use crate::ops::{self, SparseRows, pool::Origin};

/// What a model needs to know of the step that it is in.
#[derive(Debug)]
pub struct Pass {
    /// `None` outside training.
    seed: Option<Seed>,
    /// `None` where tables are read as any other parameter is.
    lookups: Option<Mutex<Vec<Lookup>>>,
}

/// Rows of a table that were read into a leaf tensor.
#[derive(Debug)]
pub(crate) struct Lookup {
    table: ParamId,
    rows: Vec<u32>,
    leaf: Tensor<2>,
    /// Where the leaf holds not the rows but sums of them, the terms of those sums.
    sums: Option<Arc<SparseRows>>,
}

impl Lookup {
    /// The table, the rows and their gradient, if `all` has one.
    pub fn gradient(self, all: &mut Gradients) -> Option<(ParamId, Vec<u32>, Tensor<2>)> {
        let mut gradient = self.leaf.grad_remove(all)?;
        if let Some(sums) = self.sums {
            gradient = ops::sparse_sums(gradient, &Arc::new(sums.transposed(self.rows.len()).into()));
        }
        Some((self.table, self.rows, gradient))
    }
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
        if self.records(&values) && !rows.is_empty() {
            return self.record(table, rows, None, ops::gather_rows(values.without_autodiff(), rows, origin));
        }
        ops::gather_rows(values, rows, origin)
    }

    /// For each vector of `features`, the sum of each entry's value times its row of `table`.
    pub(super) fn sums(&self, table: &Param<Tensor<2>>, Features { rows, entries }: &Features) -> Tensor<2> {
        let values = table.val();
        let sums = match self.records(&values) {
            true => ops::sums_in_table(&values.without_autodiff(), rows, entries)
                .map(|sums| self.record(table, rows, Some(entries.clone()), sums)),
            false => ops::sums_in_table(&values, rows, entries),
        };
        sums.unwrap_or_else(|| ops::sparse_sums(self.rows_at(table, rows, entries.origin.as_ref()), entries))
    }

    fn records(&self, table: &Tensor<2>) -> bool {
        self.lookups.is_some() && table.is_require_grad()
    }

    /// Makes a leaf of what was `read` from `table`.
    fn record(
        &self,
        table: &Param<Tensor<2>>,
        rows: &[u32],
        sums: Option<Arc<SparseRows>>,
        read: Tensor<2>,
    ) -> Tensor<2> {
        let leaf = read.autodiff().require_grad();
        let lookup = Lookup { table: table.id, rows: rows.into(), leaf: leaf.clone(), sums };
        if let Some(lookups) = &self.lookups {
            lookups.lock().unwrap_or_else(PoisonError::into_inner).push(lookup);
        }
        leaf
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
