//! `ugre extract`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ugre::bag::Stored;
use ugre::burn::prelude::Device;
use ugre::formats::read_text;

use crate::findings::FindingArgs;
use crate::model::ModelArgs;
use crate::output::{Failure, Output};

#[derive(Clone, Copy, ValueEnum)]
enum Joined {
    /// Its sentences about each pair, and its paths
    Everything,
    /// Its paths only
    Paths,
    /// None: the new text decides alone
    Nothing,
}

#[derive(Args)]
#[command(mut_arg("min_score", |arg| arg.help("Only facts with at least this score [default: 0; 0.1 for a model with no reader]")))]
pub struct Extract {
    /// How much of the model's graph is used as evidence for the scores, besides the text
    #[arg(long, value_name = "EVIDENCE", default_value = "everything")]
    stored: Joined,
    #[command(flatten)]
    findings: FindingArgs,
    #[command(flatten)]
    model: ModelArgs,
    /// Plain text, which is linked by the model's names; - for standard input
    #[arg(default_value = "-", help_heading = None)]
    file: PathBuf,
}

impl Extract {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let stored = match self.stored {
            Joined::Everything => Stored::Everything,
            Joined::Paths => Stored::Paths,
            Joined::Nothing => Stored::Nothing,
        };
        let source =
            self.file.file_name().filter(|name| *name != "-").map_or("input".into(), |name| name.to_string_lossy());
        let is_set = self.findings.min_score.is_some();
        self.findings.run(
            &format!("Facts in {source}"),
            out,
            || self.model.load(device),
            |model, query| {
                // With no reader, a low score is the only sign that the text does not state a fact.
                let query = if is_set || model.reads() { query } else { query.with_min_score(0.1) };
                model.extract(&read_text(&self.file)?, Some(&source), stored, &query)
            },
        )
    }
}
