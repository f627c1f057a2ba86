//! A curator's decisions: a JSON object on each line, with `head`, `relation`, `tail` and `verdict`.

use std::fmt::{self, Display};
use std::path::PathBuf;

use hashbrown::HashMap;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::corpus::jsonl::{Id, from_line};
use super::scan::{Line, Lines, Parsed, clip, files};
use crate::Result;
use crate::data::{Decision, Fact, Schema, Verdict};

/// The most conflicts that a report lists.
const LISTED: usize = 20;

/// Reads files or folders of decisions, as the curation page saves them, and gives one decision for each fact.
///
/// [`Decisions::read`] says which decision stands where a fact is judged twice, and also gives the conflicts.
pub fn read_decisions(paths: &[PathBuf]) -> Result<Vec<Decision>> {
    Ok(Decisions::read(paths)?.standing)
}

/// What some files of decisions come to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decisions {
    /// The decision that stands on each fact, in the order of the lines.
    pub standing: Vec<Decision>,
    /// One for each fact that is both accepted and rejected.
    pub conflicts: Vec<Conflict>,
    files: Vec<PathBuf>,
    lines: Vec<Entry>,
}

/// A fact that is both accepted and rejected. It displays as one line for people.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The fact.
    pub fact: Fact,
    /// The verdict that stands.
    pub verdict: Verdict,
    /// The file and the line of that verdict.
    pub standing: (PathBuf, u64),
    /// The file and the line of the latest verdict to the contrary.
    pub overruled: (PathBuf, u64),
}

impl Decisions {
    /// Reads files or folders of decisions. Where a fact is judged twice, the later `date` stands, and between equal
    /// dates the later line.
    ///
    /// A line with no date in ISO 8601 form, such as one added by hand, counts as made a millisecond after the latest
    /// line before it on the same fact. If it has no `date` field it is given that date, so that it still stands
    /// when it is saved again. A time with no offset is in UTC, and a day with no time is taken at its end.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (files, mut entries) = (files::list_all(paths)?, Vec::new());
        for (index, file) in files.iter().enumerate() {
            Lines::open(file)?.parse_all(
                |line| parse(line, index),
                |mut block| {
                    entries.append(&mut block);
                    Ok(())
                },
            )?;
        }
        Ok(Self { files, lines: entries, ..Self::default() }.under(&Schema::default()))
    }

    /// What the same lines come to where a fact and its mirror in `schema` are one fact, so that a verdict on either
    /// overrules an earlier one on the other.
    #[must_use]
    pub fn under(self, schema: &Schema) -> Self {
        let (files, mut entries) = (&self.files, self.lines.clone());
        let mut contests = Vec::from_iter(contests(&mut entries, schema));
        contests.sort_unstable();
        let place = |index: usize| (files[entries[index].file].clone(), entries[index].line);
        let conflict = |&(winner, loser): &(usize, Option<usize>)| {
            let Decision { fact, verdict, .. } = &entries[winner].decision;
            let overruled = place(loser?);
            Some(Conflict { fact: fact.clone(), verdict: *verdict, standing: place(winner), overruled })
        };
        Self {
            conflicts: contests.iter().filter_map(conflict).collect(),
            standing: contests.iter().map(|&(winner, _)| entries[winner].decision.clone()).collect(),
            ..self
        }
    }

    /// The number of conflicts and the first of them, as lines for people. It is `None` if there is no conflict.
    pub fn conflict_report(&self) -> Option<String> {
        let count = self.conflicts.len();
        let facts = if count == 1 { "fact is" } else { "facts are" };
        let mut lines =
            vec![format!("Conflicts: {count} {facts} both accepted and rejected; the later verdict stands")];
        lines.extend(self.conflicts.iter().take(LISTED).map(Conflict::to_string));
        lines.extend((count > LISTED).then(|| format!("and {} more", count - LISTED)));
        (count > 0).then(|| lines.join("\n  "))
    }
}

impl Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [head, relation, tail] = [&self.fact.head, &self.fact.relation, &self.fact.tail].map(|id| clip(id, 200));
        let [standing, overruled] = [&self.standing, &self.overruled]
            .map(|(path, line)| format!("{}:{line}", clip(&path.to_string_lossy(), usize::MAX)));
        let [verdict, other] =
            if self.verdict == Verdict::Accepted { ["accepted", "rejected"] } else { ["rejected", "accepted"] };
        write!(out, "{head} {relation} {tail}: {verdict} at {standing}, which overrules {other} at {overruled}")
    }
}

/// A line that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    decision: Decision,
    time: Option<Timestamp>,
    file: usize,
    line: u64,
}

/// An entry's time and index. The greater rank stands.
type Rank = (Option<Timestamp>, usize);

/// For each fact, the index of the entry that stands, and that of the latest entry with the other verdict.
/// Entries that lack a date get one on the way.
fn contests(entries: &mut [Entry], schema: &Schema) -> impl Iterator<Item = (usize, Option<usize>)> + use<> {
    // Each fact's latest acceptance, and its latest rejection.
    let mut latest: HashMap<Fact, [Option<Rank>; 2]> = HashMap::new();
    for (index, Entry { decision, time, .. }) in entries.iter_mut().enumerate() {
        let mirror = schema.mirror(&decision.fact).filter(|mirror| *mirror < decision.fact);
        let sides = latest.entry(mirror.unwrap_or_else(|| decision.fact.clone())).or_default();
        if let (None, Some((Some(before), _))) = (*time, sides[0].max(sides[1])) {
            let after = before.checked_add(SignedDuration::from_millis(1)).unwrap_or(before);
            decision.notes.entry("date").or_insert_with(|| format!("{after:.3}").into());
            *time = Some(after);
        }
        let side = &mut sides[decision.verdict as usize];
        *side = Some((*time, index)).max(*side);
    }
    latest.into_values().filter_map(|[a, b]| Some((a.max(b)?.1, a.min(b).map(|(_, index)| index))))
}

/// The moment that a `date` field names. The page's script reads dates in the same way.
pub(crate) fn moment(date: &str) -> Option<Timestamp> {
    let civil = || match date.contains(['T', 't', ' ']) {
        true => date.parse::<DateTime>().ok(),
        false => Some(date.parse::<Date>().ok()?.to_datetime(Time::constant(23, 59, 59, 999_000_000))),
    };
    date.parse().ok().or_else(|| Offset::UTC.to_timestamp(civil()?).ok())
}

#[derive(Deserialize)]
struct Record {
    head: Id,
    relation: Id,
    tail: Id,
    verdict: Verdict,
    #[serde(flatten)]
    notes: Map<String, Value>,
}

fn parse(line: Line, file: usize) -> Parsed<Entry> {
    let Record { head, relation, tail, verdict, notes } = from_line(line)?;
    let relation = relation.entity().map_err(|_| "the relation is empty")?;
    let time = notes.get("date").and_then(Value::as_str).and_then(|date| moment(date.trim()));
    let decision = Decision { fact: Fact::new(head.entity()?, relation, tail.entity()?), verdict, notes };
    Ok(Entry { decision, time, file, line: line.number })
}
