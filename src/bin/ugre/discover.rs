//! `ugre discover`.

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::infer::Shard;

use crate::findings::FindingArgs;
use crate::model::ModelArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
pub struct Discover {
    /// Only facts that gained a sentence in the last `ugre add` or, with --new=N, in the last N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    new: Option<u16>,
    /// Look through only the I-th of N shares of the pairs; --top applies to each
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Also list the facts that the KG implies, each with the fact that implies it
    #[arg(long)]
    implied: bool,
    #[command(flatten)]
    findings: FindingArgs,
    #[command(flatten)]
    model: ModelArgs,
}

impl Discover {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        self.findings.run(
            "Discoveries",
            out,
            || self.model.load(device),
            |model, query| {
                let query = query.with_shard(self.shard).with_implied(self.implied);
                let found = model.discoveries(&query.with_new(self.new.unwrap_or(0).into()))?;
                if found.implied > 0 {
                    note(model.schema());
                    note(format_args!(
                        "{} facts that the KG implies are left out; --implied lists them",
                        found.implied
                    ));
                }
                Ok(found.findings)
            },
        )
    }
}
