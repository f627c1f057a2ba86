//! A module's parameters by name.

use std::collections::BTreeMap;

use burn::module::{ModuleMapper, Param};
use burn::prelude::*;
use safetensors::Dtype;

use super::blob::{Blob, Entry, Opened};
use crate::data::{Array, Columns};
use crate::ops::floats;
use crate::{Error, Result};

/// Replaces each float parameter of `module` by what `visit` returns for it and its dotted name.
pub(crate) fn map_parameters<M: Module>(module: M, prefix: &str, visit: &mut impl VisitParameter) -> M {
    struct Mapper<'a, V>(Vec<String>, &'a mut V);
    impl<V: VisitParameter> ModuleMapper for Mapper<'_, V> {
        fn enter_module(&mut self, name: &str, _: &str) {
            self.0.push(name.into());
        }

        fn exit_module(&mut self, _: &str, _: &str) {
            self.0.pop();
        }

        fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
            self.1.visit(self.0.join("."), param)
        }
    }
    module.map(&mut Mapper(vec![prefix.into()], visit))
}

/// What [`map_parameters`] does to each parameter.
pub(crate) trait VisitParameter {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>>;
}

/// Tensors by name, in host memory.
#[derive(Debug, Default)]
pub(crate) struct Weights(BTreeMap<String, (Vec<usize>, Array<f32>)>);

impl VisitParameter for Weights {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.insert(name, param.val());
        param
    }
}

impl Weights {
    /// The parameters of `module`, with their names under `prefix`.
    pub fn of(prefix: &str, module: &impl Module) -> Self {
        let mut weights = Self::default();
        weights.insert_module(prefix, module);
        weights
    }

    pub fn insert<const D: usize>(&mut self, name: String, tensor: Tensor<D>) {
        self.0.insert(name, (tensor.dims().into(), floats(tensor).into()));
    }

    /// Adds each parameter of `module`, with its name under `prefix`.
    pub fn insert_module(&mut self, prefix: &str, module: &impl Module) {
        map_parameters(module.clone(), prefix, self);
    }

    pub fn are_finite(&self) -> bool {
        self.0.values().all(|(_, values)| values.iter().fold(true, |all, value| all & value.is_finite()))
    }

    pub fn blob(&self) -> Blob<'_> {
        let entries = self.0.iter().map(|(name, (shape, values))| Entry {
            name: name.clone(),
            dtype: Dtype::F32,
            shape: shape.clone(),
            bytes: bytemuck::cast_slice(values),
        });
        Blob(entries.collect())
    }

    pub fn read(file: &Opened) -> Result<Self> {
        let tensor = |name: String| {
            let (info, mapped) = file.find(&name).filter(|(info, _)| info.dtype == Dtype::F32)?;
            let values = Array::map(&name, &|_| Some(mapped.clone()))?;
            Some((name, (info.shape.clone(), values)))
        };
        file.names()
            .into_iter()
            .map(tensor)
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| Error::store(&file.path, "holds a tensor that is not of floats"))
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.0.get(name).map(|(shape, _)| &shape[..])
    }

    pub fn tensor<const D: usize>(&self, name: &str, device: &Device) -> Option<Tensor<D>> {
        let (shape, values) = self.0.get(name).filter(|(shape, _)| shape.len() == D)?;
        Some(Tensor::from_data(TensorData::new(values.to_vec(), shape.clone()), device))
    }

    /// The names that begin with `prefix`, without it.
    pub fn names_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter_map(move |name| name.strip_prefix(prefix))
    }

    /// Gives `module` the values stored under `prefix`. The error names a parameter that they do not fit.
    pub fn fill<M: Module>(&self, prefix: &str, module: M) -> Result<M, String> {
        struct Fill<'a>(&'a Weights, Vec<String>, Option<String>);
        impl VisitParameter for Fill<'_> {
            fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
                let fits = self.0.shape(&name) == Some(&param.lazy_shape().dims::<D>());
                let Some(tensor) = fits.then(|| self.0.tensor::<D>(&name, &param.lazy_device())).flatten() else {
                    self.2 = Some(format!("has no weights of the right shape for {name}"));
                    return param;
                };
                self.1.push(name);
                let id = param.id;
                param.transform_for_load(tensor, id)
            }
        }
        let mut fill = Fill(self, Vec::new(), None);
        let module = map_parameters(module, prefix, &mut fill);
        let spare = self.0.keys().find(|name| name.starts_with(&format!("{prefix}.")) && !fill.1.contains(name));
        fill.2.or(spare.map(|name| format!("has weights for {name}, which the model lacks"))).map_or(Ok(module), Err)
    }
}
