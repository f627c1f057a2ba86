//! `ugre predict`.

use std::path::PathBuf;

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::formats::read_pairs;

use crate::model::ModelArgs;
use crate::output::{Failure, Output};

#[derive(Args)]
pub struct Predict {
    /// The pairs to score: head and tail, or head, relation and tail
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
}

impl Predict {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let (pairs, extractor) = (read_pairs(&self.pairs)?, self.model.load(device)?);
        extractor.predict(&pairs)?.iter().try_for_each(|p| out.json_line(&p))
    }
}
