//! Text with mentions marked by offsets, as PubTator and BioC both have it.

use std::ops::Range;

use crate::Result;
use crate::data::{Mention, check_mention_count, split_sentences};
use crate::formats::account::Tally;
use crate::formats::scan::{CodePoints, Parsed, clip};

/// A mention as the file gives it.
pub(crate) struct Annotation<'a> {
    pub span: [usize; 2],
    /// The text that the span should cover, where the file says.
    pub text: Option<&'a str>,
    pub kind: &'a str,
    pub ids: &'a str,
    pub line: u64,
}

pub(crate) struct Passage {
    text: String,
    points: CodePoints,
    mentions: Vec<Mention>,
    /// Spaces after the title, which the offsets may or may not count.
    pub slack: usize,
}

impl Passage {
    pub fn new(text: String) -> Self {
        let text = if text.contains('\0') { text.replace('\0', " ") } else { text };
        Self { points: CodePoints::new(&text), text, mentions: Vec::new(), slack: 0 }
    }

    /// Adds a mention for each of the annotation's ids. `count` is the number in its document so far.
    pub fn mark(&mut self, annotation: Annotation, count: &mut usize, tally: &mut Tally) -> Parsed<()> {
        let Annotation { span, text, kind, ids, line } = annotation;
        // A variant's id, such as `p|SUB|V|600|E`, is one id.
        let is_variant = kind.ends_with("Mutation") || kind.ends_with("Variant") || kind == "SNP";
        let ids = ids.split(|c| matches!(c, ';' | ',' | '|') && !is_variant).map(str::trim);
        let mut ids = ids.filter(|id| !matches!(*id, "" | "-" | "-1" | "None")).peekable();
        if ids.peek().is_none() {
            tally.irregular("mentions left out for having no id", line);
        } else if let Some(span) = self.locate(span, text) {
            for id in ids {
                *count += 1;
                check_mention_count(*count)?;
                self.mentions.push(Mention {
                    id: id.into(),
                    span: span.clone(),
                    kind: (!kind.is_empty()).then(|| kind.into()),
                });
            }
        } else {
            tally.irregular("mentions left out because their text is not at their offsets", line);
        }
        Ok(())
    }

    /// PubTator counts code points and BioC's specification bytes; the mention's own text shows which is meant.
    fn locate(&self, span: [usize; 2], expected: Option<&str>) -> Option<Range<usize>> {
        let in_points = self.points.bytes(span).ok();
        let Some(expected) = expected else { return in_points };
        let shifted = self.points.bytes(span.map(|at| at.saturating_add(self.slack))).ok();
        let readings = [in_points, Some(span[0]..span[1]), shifted].into_iter().flatten();
        let mut readings =
            readings.filter_map(|span| Some((self.text.get(span.clone()).filter(|text| !text.is_empty())?, span)));
        // Dumps blank out quotes in one place and not in the other.
        let letters = |text| str::chars(text).filter(|c| c.is_alphanumeric());
        let exact = readings.clone().find(|(text, _)| *text == expected);
        exact.or_else(|| readings.find(|(text, _)| letters(*text).eq(letters(expected)))).map(|(_, span)| span)
    }

    /// Passes on the passage's sentences.
    pub fn finish(self, document_id: &str, tally: &mut Tally) -> Result<()> {
        let source = match &*clip(document_id, 200) {
            "" => None,
            id if id.bytes().all(|byte| byte.is_ascii_digit()) => Some(["PMID:", id].concat()),
            id => Some(id.into()),
        };
        tally.sentences(split_sentences(&self.text, self.mentions, source.as_deref()))
    }
}
