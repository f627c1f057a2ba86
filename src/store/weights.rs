//! A module's parameters by name.

use std::any::Any;
use std::collections::BTreeMap;

use burn::module::{ModuleMapper, Param};
use burn::prelude::*;
use safetensors::Dtype;

use crate::data::{Array, Blob, Columns, Entry, Opened};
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
///
/// Burn's records would do the same work, but they are keyed by ids that are drawn at random, so the same model would
/// not save the same bytes, and their files are not safetensors, which other tools read.
#[derive(Debug, Default)]
pub(crate) struct Weights(BTreeMap<String, (Vec<usize>, Array<f32>)>, Layout);

/// Some layers save a parameter in another layout than they hold it in, as a `Linear` of column layout does.
#[derive(Debug, Default, PartialEq)]
enum Layout {
    #[default]
    Saved,
    /// Format 1 has this one.
    Held,
}

impl VisitParameter for Weights {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.insert(name, param.transform_for_save().val());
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
        self.insert_values(name, tensor.dims().into(), floats(tensor));
    }

    pub fn insert_values(&mut self, name: String, shape: Vec<usize>, values: Vec<f32>) {
        self.0.insert(name, (shape, values.into()));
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

    pub fn read(file: &Opened, format: u64) -> Result<Self> {
        let tensor = |name: String| {
            let (info, mapped) = file.find(&name).filter(|(info, _)| info.dtype == Dtype::F32)?;
            let values = Array::map(&name, &|_| Some(mapped.clone()))?;
            Some((name, (info.shape.clone(), values)))
        };
        file.names()
            .into_iter()
            .map(tensor)
            .collect::<Option<_>>()
            .map(|tensors| Self(tensors, if format == 1 { Layout::Held } else { Layout::Saved }))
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

    /// Leaves out each parameter under `prefix` that equals its namesake under `first`, as a frozen one does.
    pub fn share(&mut self, prefix: &str, first: &str) {
        let is_shared = |name: &&str| {
            self.0
                .get(&format!("{first}{name}"))
                .is_some_and(|(_, values)| **values == *self.0[&format!("{prefix}{name}")].1)
        };
        let shared: Vec<String> =
            self.names_after(prefix).filter(is_shared).map(|name| format!("{prefix}{name}")).collect();
        shared.iter().for_each(|name| drop(self.0.remove(name)));
    }

    /// Gives `module` the values stored under `prefix` or, where there are none, those in `shared`, which gets any
    /// that it lacks. The error names a parameter that they do not fit.
    pub fn fill<M: Module>(&self, prefix: &str, module: M, shared: &mut Shared) -> Result<M, String> {
        let mut fill = Fill { weights: self, prefix, shared, used: Vec::new(), misfit: None };
        let module = map_parameters(module, "", &mut fill);
        let spare =
            self.names_after(prefix).find(|name| name.starts_with('.') && !fill.used.iter().any(|used| used == name));
        let spare = spare.map(|name| format!("has weights for {prefix}{name}, which the model lacks"));
        fill.misfit.or(spare).map_or(Ok(module), Err)
    }
}

/// Parameters that several models hold in the same memory, by name.
#[derive(Default)]
pub(crate) struct Shared(BTreeMap<String, Box<dyn Any + Send>>);

impl Shared {
    /// The first parameter that was offered under this name.
    pub fn first<const D: usize>(&mut self, name: &str, offer: Option<Param<Tensor<D>>>) -> Option<Param<Tensor<D>>> {
        if let Some(offer) = offer {
            self.0.entry(name.into()).or_insert(Box::new(offer));
        }
        self.0.get(name)?.downcast_ref().cloned()
    }
}

struct Fill<'a> {
    weights: &'a Weights,
    prefix: &'a str,
    shared: &'a mut Shared,
    used: Vec<String>,
    misfit: Option<String>,
}

impl VisitParameter for Fill<'_> {
    fn visit<const D: usize>(&mut self, name: String, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let full = format!("{}{name}", self.prefix);
        let load = |stored: Tensor<D>| {
            let loaded = param.clone().transform_for_load(stored.clone(), param.id);
            // A layer's lazy shape may be the one that it saves or the one that it holds.
            let fits = [stored.shape(), loaded.shape()].contains(&param.lazy_shape());
            let as_held = |loaded: Tensor<D>| stored.set_require_grad(loaded.is_require_grad());
            fits.then(|| if self.weights.1 == Layout::Held { loaded.map(as_held) } else { loaded })
        };
        let found = match self.weights.shape(&full) {
            Some(_) => self.weights.tensor(&full, &param.lazy_device()).and_then(load),
            None => self.shared.first(&name, None),
        };
        self.shared.first(&name, found.clone());
        self.misfit =
            self.misfit.take().or(found.is_none().then(|| format!("has no weights of the right shape for {full}")));
        self.used.push(name);
        found.unwrap_or(param)
    }
}
