//! Devices by name.

use burn::prelude::*;

use crate::{Error, Result};

/// The device called `name`: `cpu` (flex, or ndarray in a build without it), `ndarray` or `wgpu`.
///
/// Unlike Burn's constructors, it gives an error for one that is not built in or not present.
pub fn device(name: &str) -> Result<Device> {
    match name {
        #[cfg(feature = "flex")]
        "cpu" | "flex" => Ok(Device::flex()),
        #[cfg(feature = "ndarray")]
        #[allow(deprecated, unreachable_patterns, reason = "ndarray is supported for as long as Burn has it")]
        "cpu" | "ndarray" => Ok(Device::ndarray()),
        #[cfg(feature = "wgpu")]
        "wgpu" => Device::enumerate(burn::tensor::DeviceType::Wgpu)
            .into_vec()
            .into_iter()
            .next()
            .ok_or_else(|| Error::Device("wgpu found no adapter".into())),
        _ if ["cpu", "flex", "ndarray", "wgpu"].contains(&name) => {
            let feature = if name == "cpu" { "flex" } else { name };
            Err(Error::Device(format!("this build has no {name} device; build it with `--features {feature}`")))
        }
        _ => Err(Error::Config(format!("{name:?} is not a device; the devices are cpu, ndarray and wgpu"))),
    }
}
