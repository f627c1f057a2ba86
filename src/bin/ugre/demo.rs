//! `ugre demo`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use ugre::bag::Dataset;
use ugre::burn::prelude::Device;
use ugre::data::{Fact, Seed};
use ugre::graph::Graph;
use ugre::infer::{Finding, Query};
use ugre::pipeline::{Recipe, Variant};
use ugre::report::{CurationPage, Layout};
use ugre::synthetic::World;

use crate::findings::save_page;
use crate::inputs::one_of;
use crate::output::{Failure, Output, note};
use crate::progress::Progress;

const COMPOUNDS: usize = 300;

#[derive(Args)]
pub struct Demo {
    /// Also write the world's files to this folder, to try the other commands on
    #[arg(long, value_name = "FOLDER")]
    files: Option<PathBuf>,
    /// Also write a page on which to read the evidence, and accept or reject each fact
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The number of facts to discover
    #[arg(long, value_name = "N", default_value_t = Query::default().top)]
    top: usize,
    /// The model to train
    #[arg(long, default_value_t = Recipe::default().variant, value_parser = one_of::<Variant>(Variant::NAMES.to_vec()))]
    variant: Variant,
    /// The source of the world, and of all other randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    synthetic: bool,
    /// Whether it is one of the world's true facts.
    hidden: bool,
}

impl Demo {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let world = World::new(COMPOUNDS, Seed(self.seed));
        let (facts, hidden, sentences) = (world.facts.len(), world.hidden.len(), world.sentences.len());
        note(format_args!(
            "A synthetic world: {sentences} sentences and a KG of {facts} facts, from which {hidden} more are hidden."
        ));
        if let Some(folder) = &self.files {
            world.write(folder)?;
            note(format_args!("wrote its files to {}", folder.display()));
        }
        let (dataset, supervision) = Dataset::distant(Graph::synthetic(&world)?, &[], None)?;
        note(format_args!("{supervision}\ntraining the variant {}", self.variant));
        let recipe = Recipe::new(self.variant).with_seed(Seed(self.seed));
        let extractor = recipe.train(dataset, device, &mut Progress::new(None))?;
        let findings = extractor.discover(&Query::default().with_top(self.top))?;
        let page = CurationPage::new(&findings).with_title("Discoveries in a synthetic world");
        save_page(self.report.as_deref(), page.with_caveat(extractor.caveat()))?;

        let is_hidden = |found: &Finding| world.hidden.contains(&Fact::new(&found.head, &found.relation, &found.tail));
        let right = findings.iter().filter(|found| is_hidden(found)).count();
        let verdict = format!(
            "{right} of the top {} discoveries are facts that were hidden from the synthetic KG.",
            findings.len()
        );
        if out.json {
            note(verdict);
            let line = |finding| Line { finding, synthetic: true, hidden: is_hidden(finding) };
            return findings.iter().try_for_each(|finding| out.json_line(&line(finding)));
        }
        let mut relations = BTreeSet::new();
        let firsts = Vec::from_iter(findings.iter().filter(|found| relations.insert(&found.relation)).cloned());
        out.line(
            "\nThe best discovery of each relation, with how far its score falls without each piece of evidence:\n",
        )?;
        out.findings(&Layout::Table { pieces: 2 }, &firsts)?;
        out.line(format_args!("\n{verdict}"))
    }
}
