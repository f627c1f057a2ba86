//! Devices by name, and the graphics adapters among them.

#[cfg(feature = "wgpu")]
mod wgpu;

use std::fmt::{self, Display};

use burn::module::{ModuleVisitor, Param};
use burn::prelude::*;
use serde::Serialize;
#[cfg(feature = "wgpu")]
pub(crate) use wgpu::as_wgpu;

use crate::{Error, Result};

/// The device called `name`: `cpu` (flex, or ndarray in a build without it), `ndarray`, `wgpu:N` for
/// one of the [`adapters`], or `wgpu` for the first of them.
///
/// Unlike Burn's constructors, it gives an error for one that is not built in or not present.
pub fn device(name: &str) -> Result<Device> {
    match name {
        #[cfg(feature = "flex")]
        "cpu" | "flex" => Ok(Device::flex()),
        #[cfg(feature = "ndarray")]
        #[allow(deprecated, unreachable_patterns, reason = "ndarray is supported for as long as Burn has it")]
        "cpu" | "ndarray" => Ok(Device::ndarray()),
        _ if ["cpu", "flex", "ndarray"].contains(&name) => Err(not_built(if name == "cpu" { "flex" } else { name })),
        "wgpu" => adapter(0),
        _ => adapter(name.strip_prefix("wgpu:").and_then(|index| index.parse().ok()).ok_or_else(|| {
            Error::Config(format!("{name:?} is not a device; the devices are cpu, ndarray, wgpu and wgpu:N"))
        })?),
    }
}

fn not_built(feature: &str) -> Error {
    Error::Device(format!("this build has no {feature} device; build it with the Cargo feature {feature}"))
}

/// What drives an [`Adapter`], the most capable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares the processor's memory.
    Integrated,
    /// A virtual machine's GPU.
    Virtual,
    /// One whose driver does not say.
    Unknown,
    /// No GPU: the processor imitates one, far more slowly than the `cpu` device computes.
    Software,
}

impl AdapterKind {
    /// The kind of `device`, if it is a wgpu adapter.
    pub fn of(device: &Device) -> Option<Self> {
        wgpu::kind(device)
    }
}

impl Display for AdapterKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Discrete => "discrete GPU",
            Self::Integrated => "integrated GPU",
            Self::Virtual => "virtual GPU",
            Self::Unknown => "adapter of unknown kind",
            Self::Software => "software adapter",
        })
    }
}

/// A GPU, or an imitation of one, that wgpu can compute on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Adapter {
    /// The name that [`device`] takes for it: `wgpu:N`.
    pub device: String,
    /// What drives it.
    pub kind: AdapterKind,
    /// What its driver calls it, or why it cannot be opened.
    pub description: String,
}

/// This machine's adapters, the most capable first; none in a build without the `wgpu` feature. It opens each.
pub fn adapters() -> Vec<Adapter> {
    let describe = |(index, (kind, device)): (usize, &(AdapterKind, Device))| Adapter {
        device: format!("wgpu:{index}"),
        kind: *kind,
        description: wgpu::open(device).unwrap_or_else(|error| error.to_string()),
    };
    wgpu::enumerate().iter().enumerate().map(describe).collect()
}

fn adapter(index: usize) -> Result<Device> {
    let found = wgpu::enumerate();
    match found.get(index) {
        Some((_, device)) => wgpu::open(device).map(|_| device.clone()),
        None if !cfg!(feature = "wgpu") => Err(not_built("wgpu")),
        None if found.is_empty() => Err(Error::Device(
            "wgpu found no adapter; install a Vulkan, Metal or DirectX 12 driver, or use the cpu device".into(),
        )),
        None => Err(Error::Device(format!("there is no wgpu:{index}; the last adapter is wgpu:{}", found.len() - 1))),
    }
}

/// The most floats in a matrix on `device`, if there is a limit. A little is kept back for the kernels' partial sums.
pub(crate) fn room(device: &Device) -> Option<usize> {
    wgpu::buffer_limit(device).map(|bytes| (bytes.min(u32::MAX.into()) as usize) / size_of::<f32>() / 64 * 63)
}

/// Refuses `what`, which takes this many floats, where there is less room.
pub(crate) fn require_fit(what: &str, floats: usize, room: Option<usize>) -> Result<()> {
    let Some(room) = room.filter(|&room| floats > room) else { return Ok(()) };
    let (needed, held) = (floats.div_ceil(1 << 18), room >> 18);
    Err(Error::Device(format!(
        "{what} takes {needed} MiB, but a buffer on this adapter holds at most {held}; use the cpu device"
    )))
}

/// Refuses a model with a parameter that no buffer of `device` can hold, before any is allocated.
pub(crate) fn require_room<M: Module>(model: M, device: &Device) -> Result<M> {
    struct Largest(usize);
    impl ModuleVisitor for Largest {
        fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
            self.0 = self.0.max(param.lazy_shape().num_elements());
        }
    }
    let mut largest = Largest(0);
    model.visit(&mut largest);
    require_fit("the model's largest table", largest.0, room(device)).map(|()| model)
}

/// A build without wgpu has no adapters.
#[cfg(not(feature = "wgpu"))]
mod wgpu {
    use super::{AdapterKind, Device, Result, not_built};

    pub fn enumerate() -> &'static [(AdapterKind, Device)] {
        &[]
    }

    pub fn kind(_: &Device) -> Option<AdapterKind> {
        None
    }

    pub fn buffer_limit(_: &Device) -> Option<u64> {
        None
    }

    pub fn open(_: &Device) -> Result<String> {
        Err(not_built("wgpu"))
    }
}
