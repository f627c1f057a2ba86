//! Findings for a terminal.

use std::io::{Result, Write};

use super::{ONLY_PATHS, only_paths};
use crate::data::printable;
use crate::infer::{Finding, Piece, Step};

/// A longer name pushes the rest of its own row along, and widens no other.
const WIDEST: usize = 40;

pub(super) fn write(findings: &[Finding], pieces: usize, out: &mut dyn Write) -> Result<()> {
    let width = |title: &str, name: fn(&Finding) -> &String| {
        let widths = findings.iter().map(|finding| printable(name(finding)).chars().count());
        widths.filter(|&width| width <= WIDEST).fold(title.len(), usize::max)
    };
    let (heads, relations) = (width("head", |found| &found.head_name), width("relation", |found| &found.relation_name));
    // A model with no reader of sentences has no such column.
    let stated_title = if findings.iter().any(|finding| finding.stated.is_some()) { "stated  " } else { "" };
    if !findings.is_empty() {
        writeln!(out, "score  {stated_title}{:heads$}  {:relations$}  tail", "head", "relation")?;
    }
    for finding in findings {
        let [head, relation, tail] =
            [&finding.head_name, &finding.relation_name, &finding.tail_name].map(|name| printable(name));
        let remarks = String::from_iter(remarks(finding).map(|remark| format!("  ({})", printable(&remark))));
        let stated = finding.stated.map(|stated| format!("{stated:.3}")).unwrap_or_default();
        write!(out, "{:.3}  {stated:1$}", finding.score, stated_title.len())?;
        writeln!(out, "{head:heads$}  {relation:relations$}  {tail}{remarks}")?;
        let first = finding.best_sentence();
        let rest = finding.evidence.iter().filter(|&piece| first.is_none_or(|first| !std::ptr::eq(first, piece)));
        let all = Vec::from_iter(first.into_iter().chain(rest));
        let first_new = all.iter().position(|piece| piece.is_new()).filter(|_| pieces > 0);
        let mut shown = all.iter().enumerate().filter(|&(at, _)| at < pieces || Some(at) == first_new);
        shown.try_for_each(|(_, piece)| write_piece(piece, out))?;
    }
    Ok(())
}

fn remarks(finding: &Finding) -> impl Iterator<Item = String> {
    let rivals = finding.alternatives.iter().filter(|other| finding.conflicts_with.contains(&other.relation));
    let conflicts = rivals.map(|other| {
        format!("conflicts with {}{}", other.relation_name, if other.known { ", which the KG has" } else { "" })
    });
    let implied = finding.implied_by.as_ref().map(|fact| format!("implied by {fact}"));
    let own = [finding.known.then(|| "in the KG".into()), implied, only_paths(finding).then(|| ONLY_PATHS.into())];
    let name = |id: &String| if *id == finding.head { &finding.head_name } else { &finding.tail_name };
    let new = finding.new_entities.iter().map(move |id| format!("new entity: {}", name(id)));
    own.into_iter().flatten().chain(new).chain(conflicts)
}

fn write_piece(piece: &Piece, out: &mut dyn Write) -> Result<()> {
    write!(out, "       {:+.3}  ", piece.weight)?;
    write!(out, "{}", if piece.is_new() { "(new) " } else { "" })?;
    piece.stance.iter().try_for_each(|stance| write!(out, "{stance}: "))?;
    if piece.path_kind.is_some() {
        let start = piece.hops.first().map(|step| step.from_name.clone());
        writeln!(out, "{}", printable(&String::from_iter(start.into_iter().chain(piece.hops.iter().map(arrow)))))?;
    }
    let indent = if piece.path_kind.is_some() { 17 } else { 0 };
    piece.hops.iter().filter_map(quoted).try_for_each(|line| writeln!(out, "{:indent$}{}", "", printable(&line)))
}

/// A hop and the entity where it ends. A fact's arrow points at its tail.
fn arrow(step: &Step) -> String {
    match step.relation_name.as_ref() {
        Some(relation) if step.is_backwards() => format!(" <-{relation}- {}", step.to_name),
        Some(relation) => format!(" -{relation}-> {}", step.to_name),
        None => format!(" ~ {}", step.to_name),
    }
}

/// A hop's sentence with its two mentions in brackets, and its source.
fn quoted(step: &Step) -> Option<String> {
    let (text, spans, mut line) = (step.text.as_ref()?, step.spans.unwrap_or_default(), String::new());
    for (at, character) in text.chars().enumerate() {
        line.extend(spans.iter().filter(|[start, end]| *start == at && start < end).map(|_| '['));
        line.push(character);
        line.extend(spans.iter().filter(|[start, end]| *end == at + 1 && start < end).map(|_| ']'));
    }
    line.extend(step.source.iter().map(|source| format!("  ({source})")));
    Some(line)
}
