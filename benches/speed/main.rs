//! Throughput of the modules and of the pipeline's stages, in one binary because each binary links Burn.
//!
//! `cargo bench -- encoder/forward/flex` runs those whose names match.

mod modules;
mod pipeline;
mod stock;
mod transformer;

use criterion::Criterion;
use ugre::burn::prelude::Device;

/// Each backend that is built in and present, with its name.
fn devices() -> impl Iterator<Item = (&'static str, Device)> {
    ["flex", "ndarray", "wgpu"].into_iter().filter_map(|name| Some((name, ugre::device(name).ok()?)))
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let benches = [
        modules::encoder,
        modules::attention,
        transformer::transformer,
        pipeline::training_step,
        pipeline::path_search,
        pipeline::loading,
        stock::dense,
        stock::losses,
    ];
    benches.into_iter().for_each(|bench| bench(&mut criterion));
    criterion.final_summary();
}
