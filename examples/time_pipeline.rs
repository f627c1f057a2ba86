//! Times the pipeline stage by stage, with peak memory, on a folder that holds `kg.tsv`, `corpus.jsonl`, `train.tsv`,
//! `valid.tsv` and `test.tsv`.
//!
//! ```text
//! cargo run --release --example time_pipeline -- FOLDER VARIANT [sgd|adam] [cpu|ndarray|wgpu]
//! ```
//!
//! Each stage of the variant's curriculum runs one epoch. `RAYON_NUM_THREADS` sets the number of threads.

use std::error::Error;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use ugre::Extractor;
use ugre::bag::Dataset;
use ugre::burn::prelude::Device;
use ugre::formats::{Inputs, read_labelled_pairs};
use ugre::graph::GraphBuilder;
use ugre::infer::Overlap;
use ugre::pipeline::Recipe;
use ugre::train::{Event, Optimizer};

const USAGE: &str = "usage: time_pipeline FOLDER VARIANT [sgd|adam] [cpu|ndarray|wgpu]";

/// Prints a row for each stage as it ends.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self, stage: &str, paths: Option<usize>) {
        let seconds = self.0.elapsed().as_secs_f64();
        let peak = peak_kibibytes().map_or("-".into(), |peak| (peak / 1024).to_string());
        let speed = paths.map(|paths| format!("{:.0}", paths as f64 / seconds)).unwrap_or_default();
        println!("{stage:<24}{seconds:>10.3}{peak:>10}{speed:>10}");
        self.0 = Instant::now();
    }
}

/// The most memory that the process has held so far, where Linux tells it.
fn peak_kibibytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}

fn train(data: &Path, recipe: &Recipe, model: &Path, device: &Device, watch: &mut Stopwatch) -> ugre::Result<()> {
    let pairs = |name| read_labelled_pairs(&data.join(name));
    let (train, valid, mut builder) = (pairs("train.tsv")?, pairs("valid.tsv")?, GraphBuilder::default());
    let mut inputs = Inputs::new(data.join("kg.tsv"), data.join("corpus.jsonl"));
    inputs.names.extend(Some(data.join("names.tsv")).filter(|names| names.exists()));
    inputs.read(&mut builder)?;
    watch.lap("read", None);
    let dataset = Dataset::new(builder.build()?, train, valid).with_search(recipe.search());
    watch.lap("graph", None);

    let mut has_started = false;
    let mut observer = |event: Event| {
        match event {
            Event::Note(note) => eprintln!("{note}"),
            Event::Step { .. } if !std::mem::replace(&mut has_started, true) => watch.lap("up to the first step", None),
            Event::Epoch(epoch) => watch.lap(&format!("epoch ({})", epoch.stage), Some(epoch.paths)),
            _ => {}
        }
        ControlFlow::Continue(())
    };
    let curriculum = recipe.curriculum().with_checkpoints(Some(model.into()));
    curriculum.train(&recipe.architecture(), &dataset, device, &mut observer)?.save(model)?;
    watch.lap("save", None);
    Ok(())
}

fn ask(data: &Path, model: &Path, device: &Device, watch: &mut Stopwatch) -> ugre::Result<()> {
    let test = read_labelled_pairs(&data.join("test.tsv"))?;
    watch.lap("read the test pairs", None);
    let extractor: Extractor = Extractor::load(model, device)?;
    watch.lap("load", None);
    extractor.predict(&test[..1])?;
    watch.lap("one pair", None);
    let evaluation = extractor.evaluate(&test, Overlap::Keep)?;
    watch.lap("eval", Some(evaluation.paths));
    eprintln!("test AUC {:.2} on {} pairs", 100.0 * evaluation.ranking.auc(), evaluation.pairs);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (data, variant) = arguments.next().zip(arguments.next()).ok_or(USAGE)?;
    let optimizer = match arguments.next().as_deref() {
        None => None,
        Some("sgd") => Some(Optimizer::Sgd),
        Some("adam") => Some(Optimizer::Adam),
        Some(_) => return Err(USAGE.into()),
    };
    let recipe = Recipe::new(variant.parse()?).with_optimizer(optimizer).with_epochs(Some(1));
    let (device, model) = (ugre::device(arguments.next().as_deref().unwrap_or("cpu"))?, tempfile::tempdir()?);

    println!("{:<24}{:>10}{:>10}{:>10}", "stage", "seconds", "peak MiB", "paths/s");
    let mut watch = Stopwatch(Instant::now());
    train(data.as_ref(), &recipe, model.path(), &device, &mut watch)?;
    Ok(ask(data.as_ref(), model.path(), &device, &mut watch)?)
}
