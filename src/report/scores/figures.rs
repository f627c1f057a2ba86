//! The paper's figures, from results.

use std::io;

use super::plot::{self, Series};
use super::published::{EARLIER, NYT10, NYT10_RANKS};
use crate::pipeline::{AttentionShare, Census, Preset, Results, Row, Run, Variant};

/// Each plot as SVG, where there is something to draw.
pub(super) struct Figures([Option<String>; 4]);

impl Figures {
    pub fn new(results: &Results) -> io::Result<Self> {
        let curves = results.rows.iter().enumerate().map(|(style, row)| mean_curve(row, style)).collect();
        Ok(Self([
            plot::curves(curves)?,
            plot::curves(beside_published(results))?,
            attention(results, "Kind of path", |run| &run.attention_by_kind)?,
            attention(results, "Length of path, in tokens", |run| &run.attention_by_length)?,
        ]))
    }

    pub fn named(&self) -> Vec<(&'static str, Option<&str>)> {
        let names = ["curves", "published", "attention-by-kind", "attention-by-length"];
        names.into_iter().zip(self.0.iter().map(Option::as_deref)).collect()
    }
}

/// A row's runs have the same facts to find, so their points lie at the same recalls.
fn mean_curve(row: &Row, style: usize) -> Series<(f64, f64)> {
    let points = row.runs.first().into_iter().flat_map(|run| &run.curve).enumerate();
    let mean =
        |(at, &[recall, _]): (usize, &[f64; 2])| Some((recall, row.spread(|run| Some(run.curve.get(at)?[1]))?.mean));
    Series { name: row.name.clone(), style, values: points.filter_map(mean).collect() }
}

/// Figure 7. The paper gives no curves as numbers, but each P@N fixes a point of one.
fn beside_published(results: &Results) -> Vec<Series<(f64, f64)>> {
    let (census, full) = (&results.census, Variant::RankingPretrain.to_string());
    let row = results.row(&full).or(results.rows.last()).filter(|_| census.paper == Some(Preset::Nyt10));
    let Some(row) = row else { return Vec::new() };
    let systems = EARLIER.into_iter().chain([(&*full, NYT10[NYT10.len() - 1])]);
    let theirs = systems.enumerate().map(|(style, (name, figures))| {
        let point = |(rank, percent): (usize, &f64)| {
            (percent / 100.0 * rank as f64 / Census::NYT10_TEST_FACTS as f64, percent / 100.0)
        };
        let values = NYT10_RANKS.into_iter().zip(&figures[1..]).map(point).collect();
        Series { name: format!("published: {name}"), style, values }
    });
    let ours = Series { name: format!("here: {}", row.name), ..mean_curve(row, EARLIER.len() + 1) };
    theirs.chain([ours]).collect()
}

/// The rows that read the most kinds of path. Weights over fewer kinds are not on the same scale.
pub(super) fn attentive_rows(results: &Results) -> Vec<&Row> {
    let of_run = |run: &Run| run.attention_by_kind.iter().filter(|share| share.paths > 0).count();
    let kinds = |row: &Row| row.runs.iter().map(of_run).max().unwrap_or(0);
    let most = results.rows.iter().map(kinds).max().unwrap_or(0);
    results.rows.iter().filter(|row| most > 0 && kinds(row) == most).collect()
}

/// Figure 3. A model has the colour of its curve.
fn attention(results: &Results, axis: &str, shares: fn(&Run) -> &[AttentionShare]) -> io::Result<Option<String>> {
    let rows = attentive_rows(results);
    let Some(groups) = rows.first().and_then(|row| row.runs.first()).map(shares) else { return Ok(None) };
    let series = |row: &Row| Series {
        name: row.name.clone(),
        style: results.rows.iter().position(|other| other.name == row.name).unwrap_or(0),
        values: (0..groups.len())
            .map(|at| row.spread(|run| shares(run).get(at)?.mean()).map_or(0.0, |all| all.mean))
            .collect(),
    };
    let names: Vec<&str> = groups.iter().map(|share| &*share.group).collect();
    plot::bars(&names, [axis, "Mean attention weight of a path"], rows.into_iter().map(series).collect())
}
