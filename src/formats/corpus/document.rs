//! Text with mentions marked by offsets, as PubTator and BioC both have it.

use std::ops::Range;
use std::path::Path;

use super::identifiers::for_each_id;
use crate::data::limits::MENTIONS;
use crate::data::{Mention, check_mention_count, split_sentences};
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::{CodePoints, clip};
use crate::{Error, Result};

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
    /// The line of the last annotation that gave mentions.
    line: u64,
    /// Spaces after the title, which the offsets may or may not count.
    pub slack: usize,
}

impl Passage {
    pub fn new(text: String) -> Self {
        let text = if text.contains('\0') { text.replace('\0', " ") } else { text };
        Self { points: CodePoints::new(&text), text, mentions: Vec::new(), line: 0, slack: 0 }
    }

    /// Watches for passages with too many mentions, such as a long table, which are not to stop an archive.
    pub fn flaws() -> Flaws {
        Flaws::called("passages left out for having more mentions than the limit")
    }

    /// Adds a mention for each of the annotation's ids.
    pub fn mark(&mut self, annotation: Annotation, tally: &mut Tally) {
        let Annotation { span, text, kind, ids, line } = annotation;
        let (span, mut has_id) = (self.locate(span, text), false);
        for_each_id(ids, kind, |id| {
            has_id = true;
            if let Some(span) = span.clone().filter(|_| self.mentions.len() <= MENTIONS) {
                self.mentions.push(Mention { id: id.into(), span, kind: (!kind.is_empty()).then(|| kind.into()) });
                self.line = line;
            }
        });
        if !has_id {
            tally.irregular("mentions left out for having no id", line);
        } else if span.is_none() {
            tally.irregular("mentions left out because their text is not at their offsets", line);
        }
    }

    /// As `mark`, for BioC, whose offsets count from the start of the document. The passage starts at `offset`.
    /// Its text may be missing, and so may the annotation's location.
    pub fn mark_from(
        passage: Option<&mut Self>,
        offset: usize,
        annotation: Option<Annotation>,
        line: u64,
        tally: &mut Tally,
    ) {
        match passage.zip(annotation.filter(|annotation| annotation.span[0] >= offset)) {
            Some((passage, annotation)) => {
                passage.mark(Annotation { span: annotation.span.map(|at| at - offset), ..annotation }, tally);
            }
            None => tally.irregular("annotations left out for having no place in their passage", line),
        }
    }

    /// PubTator counts code points and BioC's specification bytes; the mention's own text shows which is meant.
    fn locate(&self, span: [usize; 2], expected: Option<&str>) -> Option<Range<usize>> {
        let in_points = self.points.bytes(span).ok();
        let Some(expected) = expected else { return in_points };
        let shifted = self.points.bytes(span.map(|at| at.saturating_add(self.slack))).ok();
        let readings = [in_points, Some(span[0]..span[1]), shifted].into_iter().flatten();
        let readings =
            readings.filter_map(|span| Some((self.text.get(span.clone()).filter(|text| !text.is_empty())?, span)));
        let exact = readings.clone().find(|(text, _)| *text == expected);
        let alike = || readings.clone().find(|(text, _)| letters(text).eq(letters(expected)));
        let respelt = || readings.clone().find(|(text, _)| is_respelt(text, expected) || is_respelt(expected, text));
        exact.or_else(alike).or_else(respelt).map(|(_, span)| span)
    }

    /// Passes on the passage's sentences.
    pub fn finish(self, document_id: &str, path: &Path, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
        let count = check_mention_count(self.mentions.len()).map_err(|cause| Error::input(path, self.line, cause));
        if flaws.pass(count, tally)?.is_none() {
            return Ok(());
        }
        let source = match &*clip(document_id, 200) {
            "" => None,
            id if id.bytes().all(|byte| byte.is_ascii_digit()) => Some(["PMID:", id].concat()),
            id => Some(id.into()),
        };
        tally.sentences(split_sentences(&self.text, self.mentions, source.as_deref()))
    }
}

/// Dumps blank out quotes in one place and not in the other, so only these are compared.
fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}

/// Whether `plain` is `text` with its other letters written in ASCII, as taggers write `α` as `a` or as `alpha`.
fn is_respelt(text: &str, plain: &str) -> bool {
    let [own, other] = [text, plain].map(|text| letters(text).collect::<String>());
    let mut pieces = own.split(|c: char| !c.is_ascii());
    let (Some(first), Some(last)) = (pieces.next(), pieces.next_back()) else { return false };
    let middle = other.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let is_anchored = own.contains(|c: char| c.is_ascii()) || plain.len() <= 2 && text.chars().count() == plain.len();
    plain.is_ascii()
        && is_anchored
        && middle.is_some_and(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some())
}
