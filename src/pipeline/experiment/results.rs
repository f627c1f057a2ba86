//! What an experiment measured, as plain data.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AttentionShare, CaseStudy};
use crate::Extractor;
use crate::Result;
use crate::data::{Pair, printable};
use crate::infer::{Evaluation, Overlap};
use crate::model::Architecture;
use crate::pipeline::{Census, Recipe};

/// About the most points kept of a precision-recall curve.
const CURVE_POINTS: usize = 500;

/// The scores of some models on one test set. It displays as the paper's Table 2.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    /// The data, and whatever in it or in the settings bars a comparison with the paper.
    pub census: Census,
    /// The settings of the [`Recipe`] that were given, by name.
    pub settings: BTreeMap<String, Value>,
    /// One for each model.
    pub rows: Vec<Row>,
    /// The paper's Table 4, if both of its models were run.
    pub case_study: Option<CaseStudy>,
}

/// One model's runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// What the model is called.
    pub name: String,
    /// One for each seed.
    pub runs: Vec<Run>,
}

/// What was measured of one trained model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The seed that it was trained with.
    pub seed: u64,
    /// The percentages of [`Evaluation::measures`].
    pub measures: BTreeMap<String, f64>,
    /// AUC, max F1 and P@N as the paper takes them: by the authors' protocol, with no pair left out.
    pub as_published: BTreeMap<String, f64>,
    /// The number of pairs scored.
    pub pairs: usize,
    /// The number of their facts.
    pub facts: usize,
    /// The number of pairs left out because the model was trained on them.
    pub left_out: usize,
    /// Relations that training never saw, with their facts, which count as missed.
    pub unseen_relations: BTreeMap<String, usize>,
    /// `[recall, precision]`, from 0 to 1, at even steps of recall.
    pub curve: Vec<[f64; 2]>,
    /// The scores of each relation that has a test fact.
    pub relations: BTreeMap<String, RelationScore>,
    /// The attention that each kind of path gets.
    pub attention_by_kind: Vec<AttentionShare>,
    /// The attention that paths of each length get.
    pub attention_by_length: Vec<AttentionShare>,
}

/// How well pairs are ranked for one relation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RelationScore {
    /// The number of its test facts.
    pub facts: usize,
    /// Average precision, as a percentage.
    pub auc: f64,
    /// The best F1, as a percentage.
    pub max_f1: f64,
}

/// A measure over seeds. It displays as `mean ± deviation`, to one decimal unless a precision is given.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation; `None` for one seed.
    pub deviation: Option<f64>,
}

impl Results {
    pub(super) fn new(mut census: Census, recipe: &Recipe) -> Self {
        let Value::Object(fields) = serde_json::json!(recipe) else { unreachable!("a recipe is a struct") };
        let is_given = |(name, value): &(String, Value)| {
            !["variant", "seed"].contains(&&**name) && !value.is_null() && *value != Value::Array(Vec::new())
        };
        let settings: BTreeMap<_, _> = fields.into_iter().filter(is_given).collect();
        if let Some(paper) = census.paper {
            let changed = settings.keys().map(String::as_str).filter(|name| !["preset", "departures"].contains(name));
            let changed: Vec<&str> =
                (recipe.preset != Some(paper)).then_some("preset").into_iter().chain(changed).collect();
            if !changed.is_empty() {
                census.differences.push(format!("these settings are not the paper's: {}", changed.join(", ")));
            }
        }
        Self { census, settings, ..Self::default() }
    }

    /// The results of one model on pairs from `source`, given its `evaluation` on them.
    pub fn of_model<A: Architecture>(
        name: impl Into<String>,
        extractor: &Extractor<A>,
        source: impl Into<String>,
        pairs: &[Pair],
        evaluation: &Evaluation,
    ) -> Result<Self> {
        let mut census = Census { name: source.into(), ..Census::default() };
        if evaluation.overlap == Overlap::Keep {
            census.note(evaluation.overlapping, "pairs that the model was trained on are scored too");
        }
        let rows = vec![Row { name: name.into(), runs: vec![Run::new(extractor, pairs, evaluation)?] }];
        Ok(Self { census, rows, ..Self::default() })
    }

    /// The row with this name.
    pub fn row(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// Table 2's measures, less any P@N for which there are too few candidates.
    pub(crate) fn columns(&self) -> Vec<String> {
        let all = ["auc", "max_f1"].map(String::from).into_iter().chain(Evaluation::RANKS.map(|n| format!("p@{n}")));
        all.filter(|name| self.rows.iter().any(|row| row.measure(name).is_some())).collect()
    }
}

impl Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (columns, width) = (self.columns(), self.rows.iter().map(|row| row.name.len()).max().unwrap_or(0));
        write!(out, "{:width$}", "")?;
        columns.iter().try_for_each(|name| write!(out, "{name:>13}"))?;
        for row in &self.rows {
            write!(out, "\n{:width$}", printable(&row.name))?;
            for name in &columns {
                write!(out, "{:>13}", row.measure(name).map(|spread| spread.to_string()).unwrap_or_default())?;
            }
        }
        self.census.differences.iter().try_for_each(|cause| write!(out, "\nNot comparable with the paper: {cause}"))
    }
}

impl Row {
    /// One of [`Run::measures`], over the seeds.
    pub fn measure(&self, name: &str) -> Option<Spread> {
        self.spread(|run| run.measures.get(name).copied())
    }

    /// Any value of a run, over the seeds that have it.
    pub fn spread(&self, value: impl Fn(&Run) -> Option<f64>) -> Option<Spread> {
        let values: Vec<f64> = self.runs.iter().filter_map(value).collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        (count > 0.0).then(|| Spread { mean, deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()) })
    }
}

impl Display for Spread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = out.precision().unwrap_or(1);
        write!(out, "{:.digits$}", self.mean)?;
        self.deviation.iter().try_for_each(|deviation| write!(out, " ± {deviation:.digits$}"))
    }
}

impl Run {
    pub(super) fn new<A: Architecture>(
        extractor: &Extractor<A>,
        pairs: &[Pair],
        evaluation: &Evaluation,
    ) -> Result<Self> {
        let left_out = pairs.len().saturating_sub(evaluation.pairs);
        let of_all = (left_out > 0).then(|| extractor.evaluate(pairs, Overlap::Keep)).transpose()?;
        let (ranking, [attention_by_kind, attention_by_length]) =
            (&evaluation.ranking, AttentionShare::measure(extractor, pairs)?);
        let relations =
            evaluation.by_relation.iter().filter(|(_, ranking)| ranking.facts() > 0).map(|(name, ranking)| {
                let score = RelationScore {
                    facts: ranking.facts(),
                    auc: 100.0 * ranking.auc(),
                    max_f1: 100.0 * ranking.max_f1(),
                };
                (name.clone(), score)
            });
        Ok(Self {
            seed: extractor.retriever().seed.0,
            measures: evaluation.measures().into_iter().collect(),
            as_published: of_all.as_ref().unwrap_or(evaluation).authors_measures().into_iter().collect(),
            pairs: evaluation.pairs,
            facts: ranking.facts(),
            unseen_relations: evaluation.unseen_relations.clone(),
            curve: ranking.curve().step_by(ranking.facts().div_ceil(CURVE_POINTS).max(1)).collect(),
            relations: relations.collect(),
            left_out,
            attention_by_kind,
            attention_by_length,
        })
    }
}
