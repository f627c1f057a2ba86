//! Trains `best` on a dataset folder with one part changed at a time, and prints a table of AUCs.
//!
//! `cargo run --release --example ablation -- DIR [MEMBERS]`
//!
//! It reads no test pair. The second figure scores each training pair by the member that held it
//! out, which is the steadier of the two on a small dataset.

use std::path::PathBuf;

use ugre::formats::Inputs;
use ugre::infer::Overlap;
use ugre::model::{BestConfig, CountsConfig};
use ugre::pipeline::{Job, Recipe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("usage: ablation DIR [MEMBERS]")?);
    let members = arguments.next().map(|members| members.parse()).transpose()?;
    let job = Job::new(Inputs::new(folder.join("kg.tsv"), folder.join("corpus.jsonl")));
    let dataset =
        job.with_train(Some(folder.join("train.tsv"))).with_valid(Some(folder.join("valid.tsv"))).dataset(&mut ())?;

    let (best, counts) = (BestConfig::default, CountsConfig::default);
    let rows = [
        ("best", best()),
        ("without the reader", best().with_reader(None)),
        ("with no document hidden", best().with_uncurated(0)),
        ("without profiles", best().with_counts(counts().with_profiles(false))),
        ("without two-hop routes", best().with_counts(counts().with_two_hops(false))),
        ("without three-hop routes", best().with_counts(counts().with_three_hops(false))),
        ("without placement", best().with_counts(counts().with_placement(false))),
        ("without siblings", best().with_counts(counts().with_siblings(false))),
        ("without stems", best().with_counts(counts().with_stems(false))),
        ("without spelling", best().with_counts(counts().with_spelling(false))),
        ("without the shared scorer", best().with_shared(None)),
        ("with encoded sentences and paths", best().with_filters(Some(64))),
    ];
    let (curriculum, device) = (Recipe::default().with_members(members).curriculum(), ugre::device("cpu")?);
    println!("| model | validation | held-out folds |\n|---|---|---|");
    for (name, config) in rows {
        let model = curriculum.train(&config, &dataset, &device, &mut ())?;
        let auc = |pairs| model.evaluate(pairs, Overlap::Keep).map(|evaluation| 100.0 * evaluation.ranking.auc());
        println!("| {name} | {:.1} | {:.1} |", auc(&dataset.valid)?, auc(&dataset.train)?);
    }
    Ok(())
}
