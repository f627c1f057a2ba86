//! Results as rows of text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::attentive_rows;
use super::published;
use crate::pipeline::{AttentionShare, Preset, Results, Row, Run, Spread};

/// The first cell of each row names it.
#[derive(Serialize)]
pub(super) struct Table {
    head: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// The tables that have rows, by the names that the page knows them by.
pub(super) fn all(results: &Results) -> BTreeMap<&'static str, Table> {
    let tables = [
        ("scores", scores(results)),
        ("protocols", protocols(results)),
        ("published", beside_published(results)),
        ("kinds", attention(results, |run| &run.attention_by_kind)),
        ("lengths", attention(results, |run| &run.attention_by_length)),
        ("relations", relations(results)),
        ("counts", counts(results)),
    ];
    tables.into_iter().filter(|(_, table)| !table.rows.is_empty()).collect()
}

fn line<T: ToString>(first: &str, rest: impl IntoIterator<Item = T>) -> Vec<String> {
    std::iter::once(first.into()).chain(rest.into_iter().map(|cell| cell.to_string())).collect()
}

fn cell(spread: Option<Spread>, digits: usize) -> String {
    spread.map_or("–".into(), |spread| format!("{spread:.digits$}"))
}

fn heading(measure: &String) -> String {
    if measure == "max_f1" { "max F1".into() } else { measure.to_uppercase() }
}

fn scores(results: &Results) -> Table {
    let columns = results.columns();
    let row = |row: &Row| line(&row.name, columns.iter().map(|name| cell(row.measure(name), 1)));
    Table { head: line("model", columns.iter().map(heading)), rows: results.rows.iter().map(row).collect() }
}

fn protocols(results: &Results) -> Table {
    let row = |row: &Row| {
        let each = row.runs.iter().filter_map(|run| Some(format!("{}: {:.1}", run.seed, run.measures.get("auc")?)));
        let others = ["auc_opennre", "auc_authors"].map(|name| cell(row.measure(name), 1));
        line(&row.name, [each.collect::<Vec<_>>().join(" · ")].into_iter().chain(others))
    };
    let head = line("model", ["seed: AUC", "OpenNRE's AUC", "the authors' AUC"]);
    Table { head, rows: results.rows.iter().map(row).collect() }
}

fn beside_published(results: &Results) -> Table {
    let paper = results.census.paper.unwrap_or(Preset::Nyt10);
    let columns = line("auc", published::ranks(paper).iter().map(|rank| format!("p@{rank}")));
    let theirs = published::systems(paper)
        .into_iter()
        .map(|(name, figures)| line(&format!("published: {name}"), figures.iter().map(|value| format!("{value:.1}"))));
    let ours = results.rows.iter().map(|row| {
        let cells = columns.iter().map(|name| cell(row.spread(|run| run.as_published.get(name).copied()), 1));
        line(&format!("measured here: {}", row.name), cells)
    });
    Table { head: line("system", columns.iter().map(heading)), rows: theirs.chain(ours).collect() }
}

fn attention(results: &Results, shares: fn(&Run) -> &[AttentionShare]) -> Table {
    let rows = attentive_rows(results);
    let groups = rows.first().and_then(|row| row.runs.first()).map(shares).unwrap_or_default();
    let row = |row: &Row| {
        line(&row.name, (0..groups.len()).map(|at| cell(row.spread(|run| shares(run).get(at)?.preference()), 2)))
    };
    let mut lines: Vec<_> = rows.into_iter().map(row).collect();
    lines.extend(
        (!groups.is_empty()).then(|| line("paths, with the first seed", groups.iter().map(|share| share.paths))),
    );
    Table { head: line("model", groups.iter().map(|share| &share.group)), rows: lines }
}

fn relations(results: &Results) -> Table {
    let scored = results.rows.iter().flat_map(|row| &row.runs).flat_map(|run| &run.relations);
    let mut relations = Vec::from_iter(scored.map(|(name, score)| (name, score.facts)).collect::<BTreeMap<_, _>>());
    relations.sort_by_key(|&(_, facts)| std::cmp::Reverse(facts));
    let row = |(name, facts): (&String, usize)| {
        let scores = results.rows.iter().map(|row| cell(row.spread(|run| Some(run.relations.get(name)?.auc)), 1));
        line(name, std::iter::once(facts.to_string()).chain(scores))
    };
    let head = line("relation", std::iter::once("facts").chain(results.rows.iter().map(|row| &*row.name)));
    Table { head, rows: relations.into_iter().map(row).collect() }
}

fn counts(results: &Results) -> Table {
    let census = &results.census;
    let rows = census.counts.iter().map(|count| line(&count.what, std::iter::once(count.found).chain(count.published)));
    Table { head: line("", std::iter::once("here").chain(census.paper.map(|_| "Table 1"))), rows: rows.collect() }
}
