//! The `ugre` command: arguments and printing.

mod accepted;
mod add;
mod check;
mod clobber;
mod demo;
mod devices;
mod discover;
mod evaluate;
mod explain;
mod export;
mod extract;
mod findings;
mod flags;
mod index;
mod inputs;
mod model;
mod names;
mod output;
mod predict;
mod progress;
mod rules;
mod train;
#[cfg(unix)]
mod truncated;
mod writable;

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Failure, Output, note};

/// Finds the facts that a knowledge graph lacks, with the sentences and paths behind each.
#[derive(Parser)]
#[command(name = "ugre", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where to compute: cpu, ndarray, wgpu, or wgpu:N for an adapter that `ugre devices` lists
    #[arg(long, global = true, default_value = "cpu")]
    device: String,
    /// Print JSON Lines, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Train on a small synthetic world, and discover the facts that were hidden from it
    Demo(demo::Demo),
    /// Read the inputs as train would, and print what was understood
    Check(check::Check),
    /// Propose the names that the corpus has and the knowledge graph lacks, as a table for --names
    Names(names::Names),
    /// Read and index one part of a large corpus, as a file for --corpus
    Index(index::Index),
    /// Train a model on a knowledge graph and a corpus
    Train(train::Train),
    /// Add new documents to a model, without training it again
    Add(add::Add),
    /// Rank candidates for the facts that the knowledge graph lacks, each with its evidence
    Discover(discover::Discover),
    /// Write the facts that a curator has accepted, for loading into the knowledge graph
    Accepted(accepted::Accepted),
    /// Show a pair's scores, and the sentences and paths behind them
    Explain(explain::Explain),
    /// Find the facts in a new text
    Extract(extract::Extract),
    /// Score given pairs for every relation
    Predict(predict::Predict),
    /// Measure a model on labelled pairs
    Eval(evaluate::Eval),
    /// Write a model's weights to a safetensors file
    Export(export::Export),
    /// List what --device can name
    Devices,
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli, matches: &ArgMatches) -> Result<(), Failure> {
    clobber::refuse(matches)?;
    writable::require(matches)?;
    let (device, mut out) = (devices::open(&cli.device)?, Output::new(cli.json));
    match cli.command {
        Command::Demo(demo) => demo.run(&device, &mut out),
        Command::Check(check) => check.run(&mut out),
        Command::Names(names) => names.run(&mut out),
        Command::Index(index) => index.run(&mut out),
        Command::Train(train) => train.run(&device, &mut out),
        Command::Discover(discover) => discover.run(&device, &mut out),
        Command::Add(add) => add.run(&mut out),
        Command::Accepted(accepted) => accepted.run(&device, &mut out),
        Command::Explain(explain) => explain.run(&device, &mut out),
        Command::Extract(extract) => extract.run(&device, &mut out),
        Command::Predict(predict) => predict.run(&device, &mut out),
        Command::Eval(eval) => eval.run(&device, &mut out),
        Command::Export(export) => export.run(&device),
        Command::Devices => devices::list(&mut out),
        Command::Completions { .. } if out.json => {
            Err(ugre::Error::Config("a completion script is not JSON; leave out --json".into()).into())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ugre", &mut script);
            out.line(String::from_utf8_lossy(&script))
        }
    }?;
    out.flush()
}

fn main() -> ExitCode {
    #[cfg(unix)]
    truncated::catch();
    let mut command = Cli::command();
    let matches = command.get_matches_mut();
    flags::learn(&command, matches.subcommand_name().unwrap_or_default());
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.unwrap_or(0).into())
        .stack_size(16 << 20)
        .build_global();
    let pool = pool.map_err(|cause| Failure::Output(std::io::Error::other(cause)));
    match pool.and_then(|()| rayon::scope(|_| run(cli, &matches))) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(Failure::Output(cause)) if cause.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            note(format_args!("error: {failure}"));
            ExitCode::from(if matches!(failure, Failure::Job(ugre::Error::Config(_))) { 2 } else { 1 })
        }
    }
}
