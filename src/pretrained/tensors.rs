//! The tensors of a safetensors file or of a PyTorch one.

use std::collections::BTreeMap;
use std::path::Path;

use half::{bf16, f16};
use pytorch_reader::{DType, PytorchReader};
use safetensors::{Dtype, SafeTensors};

use crate::{Error, Result};

/// Each tensor's shape and values, by name.
pub(super) type Tensors = BTreeMap<String, (Vec<usize>, Vec<f32>)>;

/// Reads the tensors of floats to which `rename` gives a name.
pub(super) fn read_tensors(path: &Path, rename: impl Fn(&str) -> Option<String>) -> Result<Tensors> {
    let damaged = |cause: &dyn std::fmt::Display| Error::store(path, format!("cannot be read as weights ({cause})"));
    let mut all = Tensors::new();
    let mut add = |name: &str, shape: &[usize], dtype: Dtype, bytes: &[u8]| {
        let values = rename(name).and_then(|name| Some((name, floats(dtype, bytes)?)));
        all.extend(values.map(|(name, values)| (name, (shape.to_vec(), values))));
    };
    if path.extension().is_some_and(|extension| extension == "safetensors") {
        let bytes = std::fs::read(path).map_err(Error::io(path))?;
        let file = SafeTensors::deserialize(&bytes).map_err(|cause| damaged(&cause))?;
        file.iter().for_each(|(name, tensor)| add(name, tensor.shape(), tensor.dtype(), tensor.data()));
    } else {
        for (name, tensor) in PytorchReader::new(path).map_err(|cause| damaged(&cause))?.tensors() {
            let dtype = match tensor.dtype() {
                DType::F32 => Dtype::F32,
                DType::F16 => Dtype::F16,
                DType::BF16 => Dtype::BF16,
                _ => continue,
            };
            add(name, tensor.shape(), dtype, &tensor.read().map_err(|cause| damaged(&cause))?);
        }
    }
    Ok(all)
}

fn floats(dtype: Dtype, bytes: &[u8]) -> Option<Vec<f32>> {
    let halves = bytes.as_chunks().0.iter();
    match dtype {
        Dtype::F32 => Some(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()),
        Dtype::F16 => Some(halves.map(|&bytes| f16::from_le_bytes(bytes).into()).collect()),
        Dtype::BF16 => Some(halves.map(|&bytes| bf16::from_le_bytes(bytes).into()).collect()),
        _ => None,
    }
}
