//! `ugre explain`.

use clap::Args;
use serde::Serialize;
use ugre::burn::prelude::Device;
use ugre::data::Pair;
use ugre::infer::{Explanation, Finding, Support};
use ugre::report::Layout;

use crate::model::ModelArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
pub struct Explain {
    /// Only this relation, by code or name [default: all, with the evidence of the likeliest]
    #[arg(long)]
    relation: Option<String>,
    /// The most pieces of evidence [default: 10; all with --json]
    #[arg(long, value_name = "N")]
    evidence: Option<usize>,
    #[command(flatten)]
    model: ModelArgs,
    /// The head entity's id or name
    #[arg(help_heading = None)]
    head: String,
    /// The tail entity's id or name
    #[arg(help_heading = None)]
    tail: String,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    finding: Finding,
    #[serde(flatten)]
    support: Support,
}

impl Explain {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let extractor = self.model.load(device)?;
        let id = |given: &str| -> ugre::Result<String> {
            let entity = extractor.graph().find(given)?;
            if entity.is_none() {
                note(format_args!("no entity has the id or the name {given:?}, so the scores rest on no evidence"));
            }
            Ok(entity.map_or(given, |entity| extractor.graph().entity_id(entity)).into())
        };
        let pair = Pair::new(id(&self.head)?, id(&self.tail)?);
        let Explanation { mut findings, support, .. } = extractor.explain(&pair)?;
        if let Some(relation) = &self.relation {
            let relation = &extractor.relations()[extractor.resolve_relation(relation)?];
            findings.retain(|finding| finding.relation == *relation);
        }
        if out.json {
            return findings.into_iter().try_for_each(|mut finding| {
                finding.evidence.truncate(self.evidence.unwrap_or(usize::MAX));
                out.json_line(&Line { finding, support })
            });
        }
        note(format_args!(
            "{:?} and {:?}: {} sentences and {} paths",
            pair.head, pair.tail, support.sentences, support.paths
        ));
        if findings.len() > 1 {
            out.findings(&Layout::Table { pieces: 0 }, &findings)?;
            out.line("\nThe likeliest, with how far its score falls without each piece of evidence:")?;
            findings.truncate(1);
        }
        out.findings(&Layout::Table { pieces: self.evidence.unwrap_or(10) }, &findings)
    }
}
