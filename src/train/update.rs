//! From a step's gradients to new weights.
//!
//! Burn's optimisers move every row of a table in every step, so tables get an update of our own. Dense weights use
//! it too unless the curriculum names another, since the same kernel serves them: it is as quick as Burn's Adam on
//! the CPU, by the bench `training step`, and one launch on a GPU.

use std::collections::BTreeMap;

use burn::module::{Param, ParamId};
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::prelude::*;
use burn::tensor::Gradients;

use super::{Curriculum, Optimizer, Rates};
use crate::model::Pass;
use crate::ops::{self, Gradient, Rule};
use crate::store::{VisitParameter, map_parameters};

/// What the optimisers remember.
pub(super) struct Memory {
    /// Adam's moments, by parameter name.
    pub moments: BTreeMap<String, [Tensor<2>; 2]>,
    pub dense: Option<ModuleOptimizer>,
}

/// The shape of a parameter as the matrix that is updated.
pub(super) fn flat(shape: &[usize]) -> [usize; 2] {
    shape.split_last().map_or([1, 1], |(&width, rows)| [rows.iter().product(), width])
}

impl Memory {
    pub fn new(curriculum: &Curriculum) -> Self {
        Self { moments: BTreeMap::new(), dense: curriculum.dense_optimizer.clone().map(|labelled| labelled.1) }
    }

    /// Takes the `step`-th step, counted from 1, down `loss`, which was computed in `pass`.
    pub fn update<M: Module>(
        &mut self,
        model: M,
        loss: &Tensor<1>,
        pass: Pass,
        curriculum: &Curriculum,
        rates: Rates,
        step: u64,
    ) -> M {
        let mut all = loss.backward();
        let lookups = pass.into_lookups().into_iter().filter_map(|read| read.gradient(&mut all)).collect();
        let mut collect = Collect { all, lookups, gradients: BTreeMap::new() };
        let (model, mut gradients) = (map_parameters(model, "", &mut collect), collect.gradients);
        if let Some(clip) = curriculum.clip
            && let Some(squares) = gradients.values().map(Gradient::squared_norm).reduce(|total, more| total + more)
        {
            let factor = (squares.sqrt().clamp_min(clip).recip() * clip).reshape([1, 1]);
            gradients = gradients.into_iter().map(|(name, gradient)| (name, gradient.scaled(&factor))).collect();
        }
        let mut apply = Apply { memory: self, curriculum, rates, step, gradients, for_burn: BTreeMap::new() };
        let (model, for_burn) = (map_parameters(model, "", &mut apply), apply.for_burn);
        let Some(optimizer) = &mut self.dense else { return model };
        for_burn
            .into_iter()
            .fold(model, |model, (rate, all)| optimizer.step(f64::from(f32::from_bits(rate)), model, all))
    }
}

/// Finds each parameter's gradient.
struct Collect {
    all: Gradients,
    lookups: Vec<(ParamId, Vec<u32>, Tensor<2>)>,
    gradients: BTreeMap<String, Gradient>,
}

impl VisitParameter for Collect {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let (value, own) = (param.val(), self.lookups.extract_if(.., |(table, ..)| *table == param.id));
        let (flat, mut lookups) =
            (flat(&value.dims()), Vec::from_iter(own.map(|(_, rows, gradient)| (rows, gradient))));
        let dense = Some(value).filter(Tensor::is_require_grad).and_then(|value| value.grad_remove(&mut self.all));
        let dense = dense.map(|gradient| gradient.reshape(flat));
        if lookups.is_empty() {
            self.gradients.extend(dense.map(|dense| (name, Gradient::Dense(dense))));
        } else {
            lookups.extend(dense.map(|dense| ((0..flat[0] as u32).collect(), dense)));
            self.gradients.insert(name, Gradient::Rows(lookups));
        }
        param
    }
}

struct Apply<'a> {
    memory: &'a mut Memory,
    curriculum: &'a Curriculum,
    rates: Rates,
    step: u64,
    gradients: BTreeMap<String, Gradient>,
    /// The gradients that are left to Burn's optimiser, by the bits of their rate.
    for_burn: BTreeMap<u32, GradientsParams>,
}

impl VisitParameter for Apply<'_> {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some(gradient) = self.gradients.remove(&name) else { return param };
        let (shape, is_adam) = (param.dims(), self.curriculum.optimizer == Optimizer::Adam);
        let rate = if matches!(gradient, Gradient::Dense(_)) { self.rates.dense } else { self.rates.tables };
        let rate = rate * self.curriculum.factor_of(&name);
        if let (Gradient::Dense(gradient), Some(_)) = (&gradient, &self.memory.dense) {
            self.for_burn.entry(rate.to_bits()).or_default().register(param.id, gradient.clone().reshape(shape));
            return param;
        }
        let [first, second] = Rule::BETAS.map(|beta| 1.0 - f64::from(beta).powf(self.step as f64));
        let correction = if is_adam { (second.sqrt() / first) as f32 } else { 1.0 };
        let rule = Rule { rate: rate * correction, keep: 1.0 - rate * self.curriculum.weight_decay };
        param.map(|value| {
            let (value, all) = (value.without_autodiff().reshape(flat(&shape)), &mut self.memory.moments);
            let moments =
                is_adam.then(|| all.remove(&name).unwrap_or_else(|| [value.zeros_like(), value.zeros_like()]));
            let (value, moments) = ops::update(value, moments, gradient, rule);
            all.extend(moments.map(|moments| (name, moments)));
            value.reshape(shape).autodiff().require_grad()
        })
    }
}
