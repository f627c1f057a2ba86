//! The kernels on an adapter, against the plain definitions on the CPU. With no adapter, they fail.

mod kernels;
mod training;

use burn::prelude::*;

fn adapter() -> Device {
    crate::device("wgpu").expect("these tests need an adapter, such as Mesa's software one")
}

fn cpu() -> Device {
    crate::device("cpu").expect("these tests need a CPU backend")
}

#[test]
fn adapters_are_opened_by_their_listed_names() {
    let adapters = crate::adapters();
    assert_eq!(crate::device(&adapters[0].device).unwrap(), adapter());
    assert_eq!(crate::AdapterKind::of(&adapter()), Some(adapters[0].kind));
    assert_eq!(crate::AdapterKind::of(&cpu()), None);
    let error = |name: &str| crate::device(name).unwrap_err().to_string();
    assert!(error(&format!("wgpu:{}", adapters.len())).contains("the last adapter is"));
    assert!(error("wgpu:first").contains("is not a device"));
}

#[test]
fn a_table_too_large_for_a_buffer_is_refused() {
    let table = crate::model::normal([1 << 32, 50], 0.1, crate::data::Seed(0), &adapter());
    let error = crate::device::require_room(table, &adapter()).unwrap_err();
    assert!(error.to_string().contains("a buffer on this adapter holds at most"), "{error}");
}

/// Whether the test called `name` has this process to itself. If not, it is run and must pass in one with `environment`.
fn is_alone(name: &str, environment: &[(&str, &str)]) -> bool {
    const MARK: &str = "UGRE_TEST_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.arg(name).env(MARK, "").envs(environment.iter().copied()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
    false
}

#[test]
#[cfg(target_os = "linux")]
fn no_adapter_is_an_error() {
    let drivers = ["VK_ICD_FILENAMES", "VK_DRIVER_FILES", "__EGL_VENDOR_LIBRARY_FILENAMES"];
    if is_alone("gpu::tests::no_adapter_is_an_error", &drivers.map(|name| (name, "/no/such/driver.json"))) {
        assert_eq!(crate::adapters(), []);
        assert!(crate::device("wgpu").unwrap_err().to_string().contains("found no adapter"));
    }
}
