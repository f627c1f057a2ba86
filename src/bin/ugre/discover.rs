//! `ugre discover`.

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::infer::Shard;

use crate::findings::FindingArgs;
use crate::model::ModelArgs;
use crate::output::{Failure, Output};

#[derive(Args)]
pub struct Discover {
    #[command(flatten)]
    findings: FindingArgs,
    /// Look through only the I-th of N shares of the pairs; --top applies to each
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    model: ModelArgs,
}

impl Discover {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        self.findings.run(
            "Discoveries",
            out,
            || self.model.load(device),
            |model, query| model.discover(&query.with_shard(self.shard)),
        )
    }
}
