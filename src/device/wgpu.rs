//! What wgpu knows of its adapters.

use std::sync::{LazyLock, Mutex, PoisonError};

use burn::backend::DispatchDevice;
use burn::prelude::*;
use burn::tensor::DeviceType;
use cubecl::wgpu::{AutoGraphicsApi, RuntimeOptions, WgpuDevice, WgpuDeviceKind, WgpuInitError, try_init_setup};

use super::AdapterKind;
use crate::{Error, Result};

pub(crate) fn as_wgpu(device: &Device) -> Option<WgpuDevice> {
    match device.clone().without_autodiff().as_dispatch() {
        DispatchDevice::Cube(cubecl::Device::Wgpu(device)) => Some(device.clone()),
        #[allow(unreachable_patterns, reason = "which backends exist depends on features")]
        _ => None,
    }
}

pub(super) fn kind(device: &Device) -> Option<AdapterKind> {
    Some(match as_wgpu(device)?.kind {
        WgpuDeviceKind::DiscreteGpu(_) => AdapterKind::Discrete,
        WgpuDeviceKind::IntegratedGpu(_) => AdapterKind::Integrated,
        WgpuDeviceKind::VirtualGpu(_) => AdapterKind::Virtual,
        WgpuDeviceKind::Cpu => AdapterKind::Software,
        _ => AdapterKind::Unknown,
    })
}

/// The adapters, the most capable first.
pub(super) fn enumerate() -> &'static [(AdapterKind, Device)] {
    // Asking loads every driver.
    static FOUND: LazyLock<Vec<(AdapterKind, Device)>> = LazyLock::new(|| {
        let devices = Device::enumerate(DeviceType::Wgpu).into_vec();
        let mut found: Vec<_> = devices.into_iter().filter_map(|device| Some((kind(&device)?, device))).collect();
        found.sort_by_key(|&(kind, _)| kind);
        found
    });
    &FOUND
}

/// Starts an adapter, and returns its driver's name for it. Left to its first use, a failure would be a panic.
pub(super) fn open(device: &Device) -> Result<String> {
    static OPEN: Mutex<Vec<WgpuDevice>> = Mutex::new(Vec::new());
    let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(adapter) = as_wgpu(device).filter(|adapter| !open.contains(adapter)) {
        match RuntimeOptions::try_default().and_then(|options| try_init_setup::<AutoGraphicsApi>(&adapter, options)) {
            // It cannot be registered twice, and the caller may have used it through Burn already.
            Ok(_) | Err(WgpuInitError::Registration { .. }) => open.push(adapter),
            Err(cause) => return Err(Error::Device(format!("the adapter cannot be opened: {cause}"))),
        }
    }
    Ok(device.identity().map(|identity| identity.name).unwrap_or_default())
}

/// The most bytes in one buffer of `device`, if it is an adapter.
pub(super) fn buffer_limit(device: &Device) -> Option<u64> {
    as_wgpu(device).map(|adapter| cubecl::Device::Wgpu(adapter).client().properties().memory.max_page_size)
}
