//! Scores as lines of text. There may be a hundred million, so they are spelt in parallel, and each id once.

use std::io::{Result, Write};

use rayon::prelude::*;

use super::cell::cell;
use crate::infer::Predictions;

/// Lines that one task spells.
const LINES: usize = 1 << 12;

/// Writes a line for each pair and relation, a block of pairs at a time.
#[derive(Debug)]
pub struct PredictionWriter<W> {
    out: W,
    json: bool,
}

impl<W: Write> PredictionWriter<W> {
    /// Writes JSON Lines of `head`, `relation`, `tail` and `score`, as [`Prediction`](crate::infer::Prediction) serialises.
    pub fn json_lines(out: W) -> Self {
        Self { out, json: true }
    }

    /// Writes a tab-separated table, starting with its header. It is safe in terminals and spreadsheets.
    pub fn tsv(mut out: W) -> Result<Self> {
        out.write_all(b"head\trelation\ttail\tscore\n").map(|()| Self { out, json: false })
    }

    /// Adds the lines of `predictions`.
    pub fn write(&mut self, predictions: &Predictions) -> Result<()> {
        let json = self.json;
        let spell = |text: &str| if json { serde_json::Value::from(text).to_string() } else { cell(text).into() };
        let relations: Vec<String> = predictions.relations.iter().map(|relation| spell(relation)).collect();
        let [open, after_head, after_relation, after_tail] = if json {
            [r#"{"head":"#, r#","relation":"#, r#","tail":"#, r#","score":"#]
        } else {
            ["", "\t", "\t", "\t"]
        };
        let (pairs, step) = (predictions.pairs, LINES.div_ceil(relations.len().max(1)));
        let lines = |&start: &usize| -> Result<Vec<u8>> {
            let mut lines = Vec::with_capacity(LINES * 128);
            for (index, pair) in pairs.iter().enumerate().skip(start).take(step) {
                let before = [open, &spell(&pair.head), after_head].concat();
                let after = [after_relation, &spell(&pair.tail), after_tail].concat();
                for (relation, score) in relations.iter().zip(predictions.of(index)) {
                    [&before, relation, &after].iter().for_each(|part| lines.extend_from_slice(part.as_bytes()));
                    if json {
                        serde_json::to_writer(&mut lines, score)?;
                        lines.extend_from_slice(b"}\n");
                    } else {
                        writeln!(lines, "{score:.6}")?;
                    }
                }
            }
            Ok(lines)
        };
        for starts in Vec::from_iter((0..pairs.len()).step_by(step)).chunks(4 * rayon::current_num_threads()) {
            let spelt: Vec<Vec<u8>> = starts.par_iter().map(lines).collect::<Result<_>>()?;
            spelt.iter().try_for_each(|lines| self.out.write_all(lines))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Pair;

    #[test]
    fn json_lines_are_those_that_serde_writes_in_order_across_tasks() {
        let pairs = Vec::from_iter((0..LINES).map(|n| Pair::new(format!("\"é\n{n}"), "\\")));
        let (relations, scores) = (["a\t", "b", "c"].map(String::from), (0..3 * LINES).map(|n| 1e-9 * n as f64));
        let predictions = Predictions {
            pairs: &pairs,
            relations: &relations,
            scores: scores.collect(),
            support: Vec::new(),
            stated: Vec::new(),
        };
        let mut bytes = Vec::new();
        PredictionWriter::json_lines(&mut bytes).write(&predictions).unwrap();
        let expected: String = predictions.iter().map(|line| serde_json::to_string(&line).unwrap() + "\n").collect();
        assert!(bytes == expected.as_bytes());
    }
}
