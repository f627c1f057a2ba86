//! Results as rows of text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::figures::attentive_rows;
use super::published;
use crate::pipeline::{AttentionShare, Results, Row, Run, Spread};

/// The first cell of each row names it.
#[derive(Default, Serialize)]
pub(super) struct Table {
    head: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The index of the row to mark as the weakest.
    weakest: Option<usize>,
}

impl Table {
    fn new(head: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self { head, rows: rows.into_iter().collect(), weakest: None }
    }
}

/// The tables that have rows, by the names that the page knows them by.
pub(super) fn all(results: &Results) -> BTreeMap<&'static str, Table> {
    let tables = [
        ("scores", scores(results)),
        ("seeds", seeds(results)),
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
    Table::new(line("model", columns.iter().map(heading)), results.rows.iter().map(row))
}

fn seeds(results: &Results) -> Table {
    let row = |row: &Row| {
        let each = row.runs.iter().filter_map(|run| Some(format!("{}: {:.1}", run.seed, run.measures.get("auc")?)));
        line(&row.name, [each.collect::<Vec<_>>().join(" · ")])
    };
    Table::new(line("model", ["seed: AUC"]), results.rows.iter().filter(|row| row.runs.len() > 1).map(row))
}

/// The other ways to take an AUC serve only to compare with publications, so other data has none.
fn protocols(results: &Results) -> Table {
    let row = |row: &Row| line(&row.name, ["auc", "auc_opennre", "auc_authors"].map(|name| cell(row.measure(name), 1)));
    let rows = results.rows.iter().filter(|_| results.census.paper.is_some());
    Table::new(line("model", ["AUC", "OpenNRE's AUC", "the authors' AUC"]), rows.map(row))
}

fn beside_published(results: &Results) -> Table {
    let Some(paper) = results.census.paper else { return Table::default() };
    let columns = line("auc", published::ranks(paper).iter().map(|rank| format!("p@{rank}")));
    let theirs = published::systems(paper)
        .into_iter()
        .map(|(name, figures)| line(&format!("published: {name}"), figures.iter().map(|value| format!("{value:.1}"))));
    let ours = results.rows.iter().map(|row| {
        let cells = columns.iter().map(|name| cell(row.spread(|run| run.as_published.get(name).copied()), 1));
        line(&format!("measured here: {}", row.name), cells)
    });
    Table::new(line("system", columns.iter().map(heading)), theirs.chain(ours))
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
    Table::new(line("model", groups.iter().map(|share| &share.group)), lines)
}

fn relations(results: &Results) -> Table {
    let scored = results.rows.iter().flat_map(|row| &row.runs).flat_map(|run| &run.relations);
    let mut relations = Vec::from_iter(scored.map(|(name, score)| (name, score.facts)).collect::<BTreeMap<_, _>>());
    relations.sort_by_key(|&(_, facts)| std::cmp::Reverse(facts));
    let aucs = |name: &String| {
        Vec::from_iter(results.rows.iter().map(|row| row.spread(|run| Some(run.relations.get(name)?.auc))))
    };
    let row = |&(name, facts): &(&String, usize)| {
        line(name, std::iter::once(facts.to_string()).chain(aucs(name).into_iter().map(|auc| cell(auc, 1))))
    };
    let total = |&at: &usize| aucs(relations[at].0).into_iter().flatten().map(|auc| auc.mean).sum::<f64>();
    let order = |a: &usize, b: &usize| total(a).total_cmp(&total(b));
    let (weakest, strongest) = ((0..relations.len()).min_by(order), (0..relations.len()).max_by(order));
    let weakest = weakest.filter(|weakest| strongest.is_some_and(|strongest| order(weakest, &strongest).is_lt()));
    let head = line("relation", std::iter::once("facts").chain(results.rows.iter().map(|row| &*row.name)));
    Table { weakest, ..Table::new(head, relations.iter().map(row)) }
}

fn counts(results: &Results) -> Table {
    let census = &results.census;
    let rows = census.counts.iter().map(|count| line(&count.what, std::iter::once(count.found).chain(count.published)));
    Table::new(line("", std::iter::once("here").chain(census.paper.map(|_| "Table 1"))), rows)
}
