//! `ugre predict`.

use std::path::PathBuf;

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::formats::read_pairs;
use ugre::infer::Shard;
use ugre::report::PredictionWriter;

use crate::model::ModelArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
pub struct Predict {
    /// The pairs to score: head and tail, or head, relation and tail
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    /// Score only the I-th of N shares of the pairs
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    model: ModelArgs,
}

impl Predict {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let (pairs, extractor) = rayon::join(|| read_pairs(&self.pairs), || self.model.load(device));
        let (mut pairs, extractor) = (pairs?, extractor?);
        pairs.retain(|pair| self.shard.contains(&pair.head, &pair.tail));
        let lines = &mut out.writer;
        let mut writer = if out.json { PredictionWriter::json_lines(lines) } else { PredictionWriter::tsv(lines)? };
        let (mut unknown, mut bare) = (0, 0);
        for predictions in extractor.predict_in_blocks(&pairs) {
            let predictions = predictions?;
            writer.write(&predictions)?;
            for support in predictions.support {
                unknown += usize::from(support.unknown_head || support.unknown_tail);
                bare += usize::from(support.sentences + support.paths == 0);
            }
        }
        if unknown + bare > 0 {
            let total = pairs.len();
            note(format_args!("of {total} pairs, {unknown} have an unknown entity and {bare} have no evidence"));
        }
        Ok(())
    }
}
