//! `ugre discover`.

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::infer::{Query, Shard};

use crate::model::ModelArgs;
use crate::output::{Failure, Output};

#[derive(Args)]
pub struct Discover {
    /// The most facts to give
    #[arg(long, value_name = "N", default_value_t = Query::default().top)]
    top: usize,
    /// Only these relations
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    relations: Vec<String>,
    /// Only facts about this entity, by id or name. May be repeated
    #[arg(long, value_name = "ENTITY")]
    entity: Vec<String>,
    /// The most pieces of evidence for a fact, besides its best sentence
    #[arg(long, value_name = "N", default_value_t = Query::default().evidence)]
    evidence: usize,
    /// Look through only the I-th of N shares of the pairs; --top applies to each
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    #[command(flatten)]
    model: ModelArgs,
}

impl Discover {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let query = Query::default()
            .with_top(self.top)
            .with_relations(self.relations)
            .with_entities(self.entity)
            .with_evidence(self.evidence)
            .with_shard(self.shard);
        self.model.load(device)?.discover(&query)?.iter().try_for_each(|finding| out.json_line(finding))
    }
}
