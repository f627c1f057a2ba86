//! Findings as text, in a choice of layouts.

mod table;
#[cfg(test)]
pub(super) mod tests;
#[cfg(feature = "rdf")]
mod triples;

use std::io::{Result, Write};

#[cfg(feature = "rdf")]
pub use triples::BaseIri;

use serde::Serialize;

use super::cell::write_row;
use crate::infer::{Finding, Piece, Stance};

/// What is said of a fact that [`only_paths`] support.
const ONLY_PATHS: &str = "supported only by paths";

/// Whether the model has read the text and found no sentence that states the fact.
pub(super) fn only_paths(finding: &Finding) -> bool {
    finding.stated.is_some_and(|stated| stated < Stance::STATED_FROM)
}

/// A way to write findings.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Aligned columns of readable names, safe in a terminal.
    Table {
        /// The most pieces of evidence under each row, starting with its best sentence.
        pieces: usize,
    },
    /// A tab-separated table with each fact's best sentence and its sources, safe in a spreadsheet.
    Tsv,
    /// A [`Finding`] on each line, with all of its evidence. Only this layout gives every id exactly as it is.
    JsonLines,
    /// The facts, with a comment on how far the text states each, if the model can tell. Ids that are not IRIs are put under the base.
    #[cfg(feature = "rdf")]
    NTriples(BaseIri),
}

impl Layout {
    /// Writes `findings` in their order.
    pub fn write(&self, findings: &[Finding], out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Table { pieces } => table::write(findings, *pieces, out),
            Self::Tsv => write_tsv(findings, out),
            Self::JsonLines => write_json_lines(findings, out),
            #[cfg(feature = "rdf")]
            Self::NTriples(base) => findings.iter().try_for_each(|finding| base.write(finding, out)),
        }
    }
}

pub(super) fn write_json_lines(values: &[impl Serialize], out: &mut dyn Write) -> Result<()> {
    values.iter().try_for_each(|value| {
        serde_json::to_writer(&mut *out, value)?;
        out.write_all(b"\n")
    })
}

fn write_tsv(findings: &[Finding], out: &mut dyn Write) -> Result<()> {
    let header = "head relation tail score head_name relation_name tail_name known sentence sources stated stance remark \
        path_sources new_sources conflicts_with implied_by new_entities";
    write_row(header.split(' '), out)?;
    findings.iter().try_for_each(|finding| {
        let Finding { head, relation, tail, head_name, relation_name, tail_name, .. } = finding;
        let (score, known) = (format!("{:.6}", finding.score), finding.known.to_string());
        let best = finding.best_sentence();
        let sentence = best.and_then(|piece| piece.hops.first()?.text.as_deref()).unwrap_or_default();
        let kinds: [fn(&Piece) -> bool; 3] = [|it| it.path_kind.is_none(), |it| it.path_kind.is_some(), Piece::is_new];
        let [sources, of_paths, new] = kinds.map(|kind| finding.sources_where(kind).join(" | "));
        let conflicts = finding.conflicts_with.join(" | ");
        let implied = finding.implied_by.as_ref().map(ToString::to_string).unwrap_or_default();
        let stated = finding.stated.map(|stated| format!("{stated:.6}")).unwrap_or_default();
        let stance = best.and_then(|piece| Some(piece.stance?.to_string())).unwrap_or_default();
        let remark = if only_paths(finding) { ONLY_PATHS } else { "" };
        let fact = [head, relation, tail, &score, head_name, relation_name, tail_name, &known].map(String::as_str);
        let rest = [
            sentence,
            &sources,
            &stated,
            &stance,
            remark,
            &of_paths,
            &new,
            &conflicts,
            &implied,
            &finding.new_entities.join(" | "),
        ];
        write_row(fact.into_iter().chain(rest), out)
    })
}
