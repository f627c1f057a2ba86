//! A module's parameters as double-precision numbers, by name.

use std::collections::BTreeMap;

use ugre::burn::module::{ModuleMapper, Param};
use ugre::burn::prelude::*;
use ugre::burn::tensor::Gradients;
use ugre::data::Seed;

pub type Matrix = Vec<Vec<f64>>;
pub type Weights = BTreeMap<String, Matrix>;

pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f64> {
    if tensor.shape().num_elements() == 0 {
        return Vec::new();
    }
    tensor.into_data().iter::<f32>().map(f64::from).collect()
}

pub fn tensor(matrix: &Matrix, device: &Device) -> Tensor<2> {
    let values: Vec<f32> = matrix.concat().into_iter().map(|value| value as f32).collect();
    Tensor::from_data(TensorData::new(values, [matrix.len(), matrix[0].len()]), device)
}

/// Numbers from −1 to 1 that single precision holds exactly.
pub fn random([rows, width]: [usize; 2], seed: Seed) -> Matrix {
    let draw = |at: usize| (seed.at(at as u64).0 >> 44) as f64 / f64::from(1 << 19) - 1.0;
    (0..rows).map(|row| (row * width..(row + 1) * width).map(draw).collect()).collect()
}

/// Replaces each parameter by what `change` returns for its dotted name and its value.
fn map<M: Module>(module: M, change: impl FnMut(String, Tensor<2>) -> Tensor<2>) -> M {
    struct Mapper<F>(Vec<String>, F);

    impl<F: FnMut(String, Tensor<2>) -> Tensor<2>> ModuleMapper for Mapper<F> {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.0.push(name.into());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.0.pop();
        }

        fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            param.map(|value| {
                let matrix = (&value as &dyn std::any::Any).downcast_ref::<Tensor<2>>().expect("a matrix");
                let changed = self.1(self.0.join("."), matrix.clone());
                (&changed as &dyn std::any::Any).downcast_ref::<Tensor<D>>().expect("a matrix").clone()
            })
        }
    }

    module.map(&mut Mapper(Vec::new(), change))
}

fn collect(module: &impl Module, read: impl Fn(Tensor<2>) -> Tensor<2>) -> Weights {
    let mut all = Weights::new();
    map(module.clone(), |name, value| {
        all.insert(name, values(read(value.clone())).chunks(value.dims()[1]).map(Vec::from).collect());
        value
    });
    all
}

pub fn weights(module: &impl Module) -> Weights {
    collect(module, |value| value)
}

/// Zero for a parameter that has no gradient.
pub fn gradients(module: &impl Module, gradients: &Gradients) -> Weights {
    collect(module, |value| value.grad(gradients).unwrap_or_else(|| value.zeros_like()))
}

/// A module on an autodiff device, with these weights.
pub fn with_weights<M: Module>(module: M, weights: &Weights) -> M {
    map(module, |name, value| tensor(&weights[&name], &value.device()).require_grad())
}

/// `weights`, with the parameter called `name` moved by `step` times `direction`.
pub fn moved(weights: &Weights, name: &str, direction: &Matrix, step: f64) -> Weights {
    let mut weights = weights.clone();
    let values = weights.get_mut(name).unwrap().iter_mut().flatten();
    values.zip(direction.concat()).for_each(|(value, direction)| *value += step * direction);
    weights
}
