//! A curator's decisions: a JSON object on each line, with `head`, `relation`, `tail` and `verdict`.

use std::path::PathBuf;

use hashbrown::HashSet;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::corpus::jsonl::{Id, from_line};
use super::scan::{Line, Lines, Parsed, files};
use crate::Result;
use crate::data::{Decision, Fact, Verdict};

#[derive(Deserialize)]
struct Record {
    head: Id,
    relation: Id,
    tail: Id,
    verdict: Verdict,
    #[serde(flatten)]
    notes: Map<String, Value>,
}

/// Reads files or folders of decisions, as the curation page saves them. Where a fact is judged twice, the later line stands.
pub fn read_decisions(paths: &[PathBuf]) -> Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    for file in files::list_all(paths)? {
        Lines::open(&file)?.parse_all(parse, |mut block| {
            decisions.append(&mut block);
            Ok(())
        })?;
    }
    let mut seen = HashSet::new();
    decisions.reverse();
    decisions.retain(|decision| seen.insert(decision.fact.clone()));
    decisions.reverse();
    Ok(decisions)
}

fn parse(line: Line) -> Parsed<Decision> {
    let Record { head, relation, tail, verdict, notes } = from_line(line)?;
    let relation = relation.entity().map_err(|_| "the relation is empty")?;
    Ok(Decision { fact: Fact::new(head.entity()?, relation, tail.entity()?), verdict, notes })
}
