//! Coverage-guided fuzzing of whatever `TARGET` names: a reader, the model loader or the checkpoint loader.

#![no_main]

#[path = "../../suite/forgery.rs"]
mod forgery;
mod readers;

use std::sync::LazyLock;

use tempfile::TempDir;

static SETUP: LazyLock<(String, TempDir)> = LazyLock::new(|| {
    // On one thread, an input's coverage repeats.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    (std::env::var("TARGET").expect("TARGET names what to fuzz"), TempDir::new().unwrap())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (target, folder) = &*SETUP;
    match &**target {
        "model" => drop(forgery::ask_forged_model(bytes, folder.path())),
        "checkpoint" => drop(forgery::resume_forged_checkpoint(bytes, folder.path())),
        reader => readers::read(reader, bytes, folder.path()),
    }
});
