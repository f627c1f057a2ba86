//! Measures training on a wgpu adapter: a step with the kernels and with plain operations, then whole
//! epochs and the test AUC beside the CPU's.
//!
//! ```sh
//! cargo run --release --features wgpu --example gpu_timing -- FOLDER
//! ```

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use clap::Parser;
use ugre::bag::Dataset;
use ugre::burn::backend::fusion::custom::OperationIr;
use ugre::burn::backend::fusion::observer::{BlockOperations, FusionObservation, FusionObserver};
use ugre::burn::cubecl::launched::LaunchedKernels;
use ugre::burn::cubecl::logging::{LaunchObservation, LaunchObserver, TimingMethod, TimingRequest};
use ugre::burn::prelude::Device;
use ugre::data::Pair;
use ugre::formats::{Inputs, read_labelled_pairs};
use ugre::infer::Overlap;
use ugre::pipeline::{Job, Preset, Recipe, Variant};
use ugre::train::Event;
use ugre::{Error, Result};

#[derive(Parser)]
struct Args {
    /// Holds kg.tsv, corpus.jsonl, train.tsv, valid.tsv and test.tsv
    folder: PathBuf,
    /// The adapter
    #[arg(long, default_value = "wgpu")]
    device: String,
    /// The model
    #[arg(long, default_value = "sent+ug+ranking")]
    variant: Variant,
    /// The paper's settings for a dataset
    #[arg(long)]
    preset: Option<Preset>,
    /// Filters in an encoder
    #[arg(long)]
    filters: Option<usize>,
    /// Bags in a step
    #[arg(long)]
    batch: Option<usize>,
    /// Use no more than this many pairs of each file, evenly spaced
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    pairs: Option<u32>,
    /// Steps to time, after as many to warm up; 0 for none
    #[arg(long, default_value_t = 20)]
    steps: usize,
    /// Leave out the steps with plain operations
    #[arg(long)]
    no_plain: bool,
    /// Also time each kernel of a step by itself, which slows the step
    #[arg(long)]
    by_kernel: bool,
    /// The most epochs to train for; 0 for none
    #[arg(long, default_value_t = 5)]
    epochs: usize,
}

/// What reaches the device, as Burn and CubeCL report it.
#[derive(Default)]
struct Traffic {
    launches: AtomicUsize,
    uploads: AtomicUsize,
    bytes: AtomicUsize,
    timing: TimingRequest,
    /// Each kernel's launches and their time, if they are timed.
    kernels: Mutex<BTreeMap<&'static str, (usize, Duration)>>,
}

impl LaunchObserver for Traffic {
    fn launched(&self, _: &'static str) {
        self.launches.fetch_add(1, Relaxed);
    }

    fn timing(&self) -> TimingRequest {
        self.timing
    }

    fn timed(&self, kernel: &'static str, duration: Duration, _: TimingMethod) {
        let mut kernels = self.kernels.lock().unwrap();
        let (launches, time) = kernels.entry(kernel).or_default();
        (*launches, *time) = (*launches + 1, *time + duration);
    }
}

impl FusionObserver for Traffic {
    fn registered(&self, operation: &OperationIr) {
        if let OperationIr::Init(upload) = operation {
            self.uploads.fetch_add(1, Relaxed);
            self.bytes.fetch_add(upload.out.shape.num_elements() * upload.out.dtype.size(), Relaxed);
        }
    }

    fn block_starts(&self, _: BlockOperations) {}

    fn block_ran(&self) {}
}

/// Prints what a step of the last stage costs, over some steps that follow as many others.
fn time_steps(label: &str, recipe: &Recipe, dataset: &Dataset, device: &Device, args: &Args) -> Result<()> {
    let steps = args.steps;
    let mut curriculum = recipe.curriculum().with_patience(None);
    curriculum.stages.drain(..curriculum.stages.len() - 1);
    curriculum.stages[0].epochs = 2 * steps + 1;
    let mut dataset = dataset.clone();
    dataset.valid.clear();

    let timing = if args.by_kernel { TimingRequest::Resolved } else { TimingRequest::None };
    let traffic = Arc::new(Traffic { timing, ..Traffic::default() });
    let _observing = (LaunchObservation::new(traffic.clone()), FusionObservation::new(traffic.clone()));
    let (mut done, mut launched, mut marks) = (0, LaunchedKernels::new(), Vec::new());
    let mut observer = |event: Event| {
        if let Event::Step { .. } = event {
            if done == steps || done == 2 * steps {
                device.sync().expect("the device finishes its work");
                let counts = [&traffic.launches, &traffic.uploads, &traffic.bytes].map(|count| count.swap(0, Relaxed));
                if done == steps {
                    traffic.kernels.lock().unwrap().clear();
                }
                marks.push((Instant::now(), counts, std::mem::replace(&mut launched, LaunchedKernels::new()).finish()));
            }
            done += 1;
        }
        if marks.len() == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    match curriculum.train(&recipe.architecture(), &dataset, device, &mut observer) {
        Ok(_) | Err(Error::Stopped) => {}
        Err(error) => return Err(error),
    }
    let ((start, _, known), (end, counts, used)) = (&marks[0], &marks[1]);
    let [launches, uploads, bytes] = counts.map(|count| count as f64 / steps as f64);
    println!(
        "{label}: {:.1} ms, {launches:.0} launches and {uploads:.0} uploads of {bytes:.0} bytes in all, a step; \
         {} shaders, of which {} were new after warming up",
        (*end - *start).as_secs_f64() * 1e3 / steps as f64,
        used.len(),
        used.difference(known).count(),
    );
    for (kernel, (launches, time)) in traffic.kernels.lock().unwrap().iter() {
        let [launches, time] = [*launches as f64, time.as_secs_f64() * 1e3].map(|total| total / steps as f64);
        println!("{time:>10.3} ms {launches:>6.1} launches  {}", kernel.split('<').next().unwrap_or(kernel));
    }
    Ok(())
}

/// Trains on the device called `name`, and prints each epoch's time and the test AUC.
fn time_epochs(name: &str, recipe: &Recipe, dataset: &Dataset, test: &[Pair]) -> Result<()> {
    let mut observer = |event: Event| {
        if let Event::Epoch(epoch) = event {
            let (stage, number, seconds) = (&epoch.stage, epoch.epoch, epoch.seconds);
            println!("{name}: epoch {number} of {stage}: {seconds:.2} s, {} bags, loss {:.4}", epoch.bags, epoch.loss);
        }
        ControlFlow::Continue(())
    };
    let extractor = recipe.curriculum().train(&recipe.architecture(), dataset, &ugre::device(name)?, &mut observer)?;
    println!("{name}: test AUC {:.2}", 100.0 * extractor.evaluate(test, Overlap::Exclude)?.ranking.auc());
    Ok(())
}

fn run(args: &Args) -> Result<()> {
    let device = ugre::device(&args.device)?;
    for adapter in ugre::adapters() {
        println!("{}: {}, {}", adapter.device, adapter.kind, adapter.description);
    }
    let recipe = Recipe::new(args.variant)
        .with_preset(args.preset)
        .with_filters(args.filters)
        .with_batch(args.batch)
        .with_epochs(Some(args.epochs));
    let file = |name: &str| args.folder.join(name);
    let mut dataset = Job::new(Inputs::new(file("kg.tsv"), file("corpus.jsonl")))
        .with_train(Some(file("train.tsv")))
        .with_valid(Some(file("valid.tsv")))
        .with_recipe(recipe.clone())
        .dataset(&mut ())?;
    let mut test = read_labelled_pairs(&file("test.tsv"))?;
    if let Some(most) = args.pairs {
        for pairs in [&mut dataset.train, &mut dataset.valid, &mut test] {
            let stride = pairs.len().div_ceil(most as usize).max(1);
            *pairs = pairs.drain(..).step_by(stride).collect();
        }
        dataset.relations.retain(|relation| dataset.train.iter().any(|pair| pair.relations.contains(relation)));
    }
    if args.steps > 0 {
        time_steps("kernels", &recipe, &dataset, &device, args)?;
        if !args.no_plain {
            ugre::ops::plainly(|| time_steps("plain", &recipe, &dataset, &device, args))?;
        }
    }
    if args.epochs > 0 {
        [&args.device, "cpu"].into_iter().try_for_each(|name| time_epochs(name, &recipe, &dataset, &test))?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    // Training moves to the pool unless it starts there, and `plainly` holds for one thread.
    let result = rayon::scope(|_| run(&args));
    result.map_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
