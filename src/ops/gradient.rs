//! Gradients of whole parameters or of some rows, and the rule that turns them into a step.

use std::sync::Arc;

use burn::prelude::*;

use super::sparse_sums;
use crate::data::{Feature, Ragged};

/// The gradient of a parameter.
#[allow(clippy::large_enum_variant, reason = "one is made for each parameter and used at once")]
pub(crate) enum Gradient {
    Dense(Tensor<2>),
    /// A row may occur any number of times.
    Rows(Vec<Lookup>),
}

/// Some rows of a table, and their gradients.
type Lookup = (Vec<u32>, Tensor<2>);

/// One step of an optimiser: Adam where there are moments, else SGD.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    /// The learning rate; for Adam, with its bias corrections folded in.
    pub rate: f32,
    /// What a value is multiplied by first, for decoupled weight decay.
    pub keep: f32,
}

impl Rule {
    pub const BETAS: [f32; 2] = [0.9, 0.999];
    pub const EPSILON: f32 = 1e-8;
}

/// Adam's running means of the gradient and of its square.
pub(super) type Moments = Option<[Tensor<2>; 2]>;

/// The distinct rows of some lookups, with the places of each among all of the lookups' rows.
pub(super) struct Occurrences {
    pub rows: Vec<u32>,
    pub places: Ragged<u32>,
}

impl Occurrences {
    pub fn new(lookups: &[Lookup]) -> Self {
        let rows = lookups.iter().flat_map(|(rows, _)| rows);
        let mut order: Vec<u64> = rows.zip(0..).map(|(&row, at)| u64::from(row) << 32 | at).collect();
        order.sort_unstable();
        let runs = order.chunk_by(|a, b| a >> 32 == b >> 32);
        let rows = runs.clone().map(|run| (run[0] >> 32) as u32).collect();
        Self { rows, places: runs.map(|run| run.iter().map(|&key| key as u32)).collect() }
    }
}

/// The total gradient of each distinct row, given its `places`.
pub(super) fn summed(lookups: Vec<Lookup>, places: &Ragged<u32>) -> Tensor<2> {
    let mut end = 0;
    let sums = lookups.into_iter().map(|(rows, gradient)| {
        let start = end;
        end += rows.len() as u32;
        let own = move |&at: &u32| (start..end).contains(&at).then(|| Feature::new(at - start, 1.0));
        sparse_sums(gradient, &Arc::new(places.iter().map(|places| places.iter().filter_map(own)).collect()))
    });
    sums.reduce(|total, sums| total + sums).expect("a table with a gradient was read")
}

impl Gradient {
    /// The sum of its squares.
    pub fn squared_norm(&self) -> Tensor<1> {
        match self {
            Self::Dense(gradient) => gradient.clone(),
            Self::Rows(lookups) => summed(lookups.clone(), &Occurrences::new(lookups).places),
        }
        .square()
        .sum()
    }

    pub fn scaled(self, factor: &Tensor<2>) -> Self {
        match self {
            Self::Dense(gradient) => Self::Dense(gradient * factor.clone()),
            Self::Rows(all) => Self::Rows(all.into_iter().map(|(rows, part)| (rows, part * factor.clone())).collect()),
        }
    }
}
