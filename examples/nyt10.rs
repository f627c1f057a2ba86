//! The paper's experiments from one command: `cargo run --release --example nyt10 -- DIR`.
//!
//! `docs/reproduction.md` says where the data is. Run the same command again to continue after a stop.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use ugre::data::Seed;
use ugre::pipeline::{BenchmarkFiles, Departure, Experiment, Preset, Recipe, Variant};
use ugre::report::ScoresPage;
use ugre::train::{Epoch, Event};

/// Trains the paper's variants on NYT10, or on a dataset folder, and writes the paper's tables and figures.
#[derive(Parser)]
struct Args {
    /// NYT10 as Lin et al., OpenNRE or the paper's authors publish it, or a dataset folder
    dir: PathBuf,
    /// The folder for the report, the models and their checkpoints
    #[arg(long, value_name = "DIR", default_value = "results")]
    out: PathBuf,
    /// The KG [default: DIR's kg.tsv, kg/train.txt or fb60k.triples]
    #[arg(long, value_name = "PATH")]
    kg: Option<PathBuf>,
    /// The order of the KG's columns, such as head,tail,relation
    #[arg(long, value_name = "COLUMNS")]
    kg_columns: Option<String>,
    /// A table of the sentences' ids and the KG's ids for them
    #[arg(long, value_name = "FILE")]
    id_map: Option<PathBuf>,
    /// Word vectors in word2vec or GloVe form [default: DIR's text/vec.txt, vec.txt or vec.bin, if any]
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// The models to train
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_values_t = Variant::PAPER)]
    variants: Vec<Variant>,
    /// How many seeds to train each with
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: u16,
    /// The paper's settings for a dataset; none is Adam, keeping the best validation epoch
    #[arg(long, default_value = "nyt10", value_parser = ["nyt10", "biomedical", "none"])]
    preset: String,
    /// Follow the authors' code: any of relu, linear-attention, hinge, interleaved, class-weights
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    departures: Vec<Departure>,
    /// Filters in an encoder
    #[arg(long, value_name = "N")]
    filters: Option<usize>,
    /// The most epochs that the last stage runs
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The epochs of each pretraining stage
    #[arg(long, value_name = "N")]
    pretrain_epochs: Option<usize>,
    /// Where to compute: cpu, ndarray or wgpu
    #[arg(long, default_value = "cpu")]
    device: String,
}

fn progress(event: Event) -> ControlFlow<()> {
    match event {
        Event::Read(reading) => eprintln!("{}", reading.summary()),
        Event::Note(text) => eprintln!("{text}"),
        Event::Epoch(Epoch { stage, epoch, loss, valid_auc, .. }) => {
            let auc = valid_auc.map(|auc| format!(", validation AUC {auc:.1}")).unwrap_or_default();
            eprintln!("  {stage} {epoch}: loss {loss:.4}{auc}");
        }
        _ => {}
    }
    ControlFlow::Continue(())
}

fn run(args: Args) -> ugre::Result<()> {
    let device = ugre::device(&args.device)?;
    let benchmark = BenchmarkFiles::new(args.dir)
        .with_kg(args.kg)
        .with_kg_columns(args.kg_columns)
        .with_id_map(args.id_map)
        .with_word_vectors(args.vectors)
        .read(&mut progress)?;
    let recipe = Recipe::new(Variant::RankingPretrain)
        .with_preset(args.preset.parse::<Preset>().ok())
        .with_departures(args.departures)
        .with_filters(args.filters)
        .with_epochs(args.epochs)
        .with_pretrain_epochs(args.pretrain_epochs);
    let seeds = (0..args.seeds.into()).map(Seed).collect();
    let mut experiment = Experiment::new(benchmark, recipe, args.out.join("runs"), device).with_seeds(seeds);
    let page = args.out.join("report.html");
    for variant in args.variants {
        experiment.run_variant(variant, &mut progress)?;
        // After each row, since a whole run can take hours.
        ScoresPage::new(experiment.results()).save(&page)?;
    }
    eprintln!("the report is {}", page.display());
    println!("{}", experiment.results());
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::from(if matches!(error, ugre::Error::Config(_)) { 2 } else { 1 })
}
