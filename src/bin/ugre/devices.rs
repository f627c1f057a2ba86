//! `ugre devices`, and the choice of one.

use serde_json::json;
use ugre::AdapterKind;
use ugre::burn::prelude::Device;

use crate::output::{Failure, Output, note};

const PROCESSORS: [(&str, &str); 2] = [("cpu", "Burn's flex backend"), ("ndarray", "Burn's ndarray backend")];

/// The device that `--device` names.
pub fn open(name: &str) -> Result<Device, Failure> {
    let device = ugre::device(name)?;
    if AdapterKind::of(&device) == Some(AdapterKind::Software) {
        note(format_args!("{name} is a software adapter, not a GPU; --device cpu is much faster"));
    }
    Ok(device)
}

pub fn list(out: &mut Output) -> Result<(), Failure> {
    for (device, description) in PROCESSORS {
        row(out, json!({ "device": device, "kind": "processor", "description": description }), "processor")?;
    }
    let adapters = ugre::adapters();
    if adapters.is_empty() {
        ugre::device("wgpu").err().into_iter().for_each(note);
    }
    adapters.iter().try_for_each(|adapter| row(out, json!(adapter), &adapter.kind.to_string()))
}

fn row(out: &mut Output, record: serde_json::Value, kind: &str) -> Result<(), Failure> {
    if out.json {
        return out.json_line(&record);
    }
    let [device, description] = ["device", "description"].map(|field| record[field].as_str().unwrap_or_default());
    out.line(format_args!("{device:<9}{kind:<18} {description}"))
}
