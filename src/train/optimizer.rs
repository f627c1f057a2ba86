//! SGD and Adam, both of which touch only the table rows that a step read.

use std::collections::BTreeMap;

use burn::module::{Param, ParamId};
use burn::prelude::*;
use burn::tensor::Gradients;
use serde::Serialize;

use super::Rates;
use crate::model::Pass;
use crate::ops::{self, Gradient, Rule};
use crate::store::{VisitParameter, map_parameters};

/// How gradients become steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    /// Plain stochastic gradient descent, as in the paper.
    Sgd,
    /// Adam. A table row's moments move only in the steps that read it.
    Adam,
}

impl Optimizer {
    /// The learning rates that suit it.
    pub fn rates(self) -> Rates {
        match self {
            Self::Sgd => Rates::uniform(0.05),
            Self::Adam => Rates::uniform(2e-3).with_tables(5e-3),
        }
    }
}

/// Adam's moments, by parameter name.
pub(super) type Moments = BTreeMap<String, [Tensor<2>; 2]>;

/// The shape of a parameter as the matrix that is updated.
pub(super) fn flat(shape: &[usize]) -> [usize; 2] {
    shape.split_last().map_or([1, 1], |(&width, rows)| [rows.iter().product(), width])
}

/// One step's update of every parameter.
pub(super) struct Update<'a> {
    pub optimizer: Optimizer,
    pub rates: Rates,
    pub weight_decay: f32,
    /// Counted from 1.
    pub step: u64,
    pub moments: &'a mut Moments,
}

impl Update<'_> {
    pub fn apply<M: Module>(self, model: M, mut gradients: Gradients, pass: Pass) -> M {
        let lookups = pass
            .into_lookups()
            .into_iter()
            .filter_map(|lookup| Some((lookup.table, lookup.rows, lookup.leaf.grad_remove(&mut gradients)?)));
        let lookups = lookups.collect();
        map_parameters(model, "", &mut Visit { update: self, gradients, lookups })
    }

    fn rule(&self, rate: f32) -> Rule {
        let [first, second] = Rule::BETAS.map(|beta| 1.0 - f64::from(beta).powf(self.step as f64));
        let correction = if self.optimizer == Optimizer::Adam { (second.sqrt() / first) as f32 } else { 1.0 };
        Rule { rate: rate * correction, keep: 1.0 - rate * self.weight_decay }
    }
}

struct Visit<'a> {
    update: Update<'a>,
    gradients: Gradients,
    lookups: Vec<(ParamId, Vec<u32>, Tensor<2>)>,
}

impl VisitParameter for Visit<'_> {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let shape = param.lazy_shape();
        let flat = flat(&shape.dims::<D>());
        let dense =
            Some(param.val()).filter(Tensor::is_require_grad).and_then(|value| value.grad_remove(&mut self.gradients));
        let dense = dense.map(|gradient| gradient.reshape(flat));
        let own = self.lookups.extract_if(.., |(table, ..)| *table == param.id);
        let mut lookups: Vec<_> = own.map(|(_, rows, gradient)| (rows, gradient)).collect();
        let (gradient, rate) = match dense {
            None if lookups.is_empty() => return param,
            Some(dense) if lookups.is_empty() => (Gradient::Dense(dense), self.update.rates.dense),
            _ => {
                lookups.extend(dense.map(|dense| ((0..flat[0] as u32).collect(), dense)));
                (Gradient::Rows(lookups), self.update.rates.tables)
            }
        };
        param.map(|value| {
            let value = value.without_autodiff().reshape(flat);
            let moments = (self.update.optimizer == Optimizer::Adam)
                .then(|| self.update.moments.remove(&name).unwrap_or_else(|| [value.zeros_like(), value.zeros_like()]));
            let (value, moments) = ops::update(value, moments, gradient, self.update.rule(rate));
            self.update.moments.extend(moments.map(|moments| (name, moments)));
            value.reshape(shape).autodiff().require_grad()
        })
    }
}
