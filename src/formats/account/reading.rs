//! What the readers understood, for people to check.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::data::{AmbiguousName, Fact, Sentence, printable};
use crate::formats::Format;
use crate::formats::scan::clip;
use crate::names::propose;

/// What was understood of the inputs. [`summary`](Self::summary) is the short form and `Display` the long one.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Reading {
    /// Each file, in the order read.
    pub files: Vec<FileReading>,
    /// Facts, repeats included.
    pub facts: u64,
    /// Facts that the files deny, repeats included. They are not among `facts`.
    pub denials: u64,
    /// Distinct entities of the facts.
    pub entities: u64,
    /// Distinct relations of the facts.
    pub relations: u64,
    /// Names.
    pub names: u64,
    /// Sentences, repeats included.
    pub sentences: u64,
    /// Sentences that mention two entities or more; only these are evidence.
    pub linked_sentences: u64,
    /// The mentions of each type, most frequent first.
    pub mention_types: Vec<MentionType>,
    /// The first few facts.
    pub sample_facts: Vec<Fact>,
    /// The first few sentences that mention two entities or more. Their spans count bytes.
    pub sample_sentences: Vec<Sentence>,
    /// The names that several ids have. Plain text is linked with one only where its document shows which is meant.
    pub ambiguous_names: Vec<AmbiguousName>,
    /// The names that plain text seems to have besides those that were linked, if it has some.
    pub unlinked: Option<Unlinked>,
    /// What looks like a mistake, and the setting that would mend it, whose field is named in backticks.
    pub hints: Vec<String>,
    /// A hash of the settings that decided which mentions there are, and their ids.
    #[serde(skip)]
    pub(crate) settings: u64,
}

/// An estimate of the mentions that linking missed, from the first 400 kB of plain text. It displays as a sentence.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unlinked {
    /// Their share of all mentions, from 0 to 1.
    pub share: f64,
    /// The first few names that [`propose`] gives.
    pub examples: Vec<String>,
}

impl Unlinked {
    pub(super) fn new(sample: &[Sentence]) -> Option<Self> {
        let (proposals, linked) = (propose(sample), sample.iter().map(|it| it.mentions.len()).sum::<usize>());
        let missed: usize = proposals.iter().map(|proposal| proposal.count).sum();
        let examples = proposals.into_iter().take(5).map(|proposal| proposal.name).collect();
        (missed > 0).then(|| Self { share: missed as f64 / (missed + linked) as f64, examples })
    }
}

impl fmt::Display for Unlinked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (percent, examples) = (100.0 * self.share, self.examples.join("; "));
        write!(f, "Likely unlinked: {percent:.0}% of the mentions, such as {examples}. The names command lists them")
    }
}

/// What one file gave.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct FileReading {
    /// The file's path.
    pub path: String,
    /// The format that it was read as.
    pub format: &'static str,
    /// Its facts.
    pub facts: u64,
    /// Its names.
    pub names: u64,
    /// Its sentences.
    pub sentences: u64,
    /// What was left out or mended, by cause.
    pub irregular: Vec<Irregular>,
}

/// Rows of a file that were left out or mended for one cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Irregular {
    /// What they are, and what became of them.
    pub what: &'static str,
    /// How many there are.
    pub count: u64,
    /// The lines of the first few; empty where they have no line of their own.
    pub lines: Vec<u64>,
}

/// The mentions of one type.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct MentionType {
    /// The type, if the corpus states one.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// How many mentions have it.
    pub mentions: u64,
    /// How many of those name an entity of the knowledge graph.
    pub known: u64,
    /// The id of the first.
    pub example: String,
}

impl Reading {
    /// A few lines: the totals, what was left out, and the hints.
    pub fn summary(&self) -> String {
        let mut lines = self.totals();
        let shares: Vec<_> =
            self.mention_types.iter().take(8).map(|t| format!("{} {}", t.label(), t.share())).collect();
        if self.tells_known() && !shares.is_empty() {
            lines.push(format!("Mentions that the KG knows: {}", shares.join(", ")));
        }
        let irregular = self.files.iter().flat_map(|file| file.irregular.iter().map(move |rows| (&file.path, rows)));
        lines.extend(irregular.clone().take(8).map(|(path, rows)| format!("{path}: {rows}")));
        if irregular.count() > 8 {
            lines.push("More was left out; a check of the inputs lists it all".into());
        }
        lines.extend(self.hints.iter().map(|hint| format!("Hint: {hint}")));
        joined(&lines)
    }

    /// Whether the shares of mentions that the KG knows mean anything. Text that is linked by its names has no others.
    fn tells_known(&self) -> bool {
        let is_plain = |file: &FileReading| file.format.parse().is_ok_and(Format::is_plain);
        let is_whole = self.mention_types.iter().all(|mentions| mentions.known == mentions.mentions);
        self.facts > 0 && !(is_whole && self.files.iter().any(is_plain))
    }

    fn totals(&self) -> Vec<String> {
        let Self { facts, denials, entities, relations, names, sentences, linked_sentences, .. } = self;
        let totals = [
            (facts, format!("KG: {facts} facts, {entities} entities, {relations} relations")),
            (denials, format!("Denied facts: {denials}")),
            (names, format!("Names: {names}")),
            (sentences, format!("Corpus: {sentences} sentences, {linked_sentences} with two entities or more")),
        ];
        let totals = totals.into_iter().filter(|(count, _)| **count > 0).map(|(_, line)| line);
        totals.chain(self.unlinked.as_ref().map(Unlinked::to_string)).collect()
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = self.totals();
        let mut section = |title: &str, rows: Vec<String>| {
            if !rows.is_empty() {
                lines.extend([String::new(), title.into()]);
                lines.extend(rows.iter().map(|row| format!("  {row}")));
            }
        };
        section("Files", self.files.iter().flat_map(FileReading::rows).collect());
        let fact = |Fact { head, relation, tail }: &Fact| format!("{head}  --{relation}->  {tail}");
        section("Sample facts", self.sample_facts.iter().map(fact).collect());
        section("Sample sentences", self.sample_sentences.iter().flat_map(sentence_rows).collect());
        let mention_type = |t: &MentionType| {
            let known = if self.tells_known() { format!(", {} known to the KG", t.share()) } else { String::new() };
            format!("{}: {} mentions{known}, such as {}", t.label(), t.mentions, t.example)
        };
        section("Mentions", self.mention_types.iter().map(mention_type).collect());
        let ambiguous =
            |AmbiguousName { name, ids }: &AmbiguousName| format!("{name}: {}", ids[..ids.len().min(8)].join(", "));
        section("Names with several ids", self.ambiguous_names.iter().take(10).map(ambiguous).collect());
        section("Hints", self.hints.clone());
        f.write_str(&joined(&lines))
    }
}

/// Every line is escaped here, so that nothing from a file reaches a terminal raw.
fn joined(lines: &[String]) -> String {
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn sentence_rows(sentence: &Sentence) -> Vec<String> {
    let mentions = sentence.mentions.iter().take(10).map(|mention| {
        let kind = mention.kind.as_ref().map_or(String::new(), |kind| format!(" ({kind})"));
        format!("  {} = {}{kind}", sentence.text.get(mention.span.clone()).unwrap_or_default(), mention.id)
    });
    [clip(&sentence.text, 300)].into_iter().chain(mentions).collect()
}

impl FileReading {
    fn rows(&self) -> Vec<String> {
        let counts = [(self.facts, "facts"), (self.names, "names"), (self.sentences, "sentences")];
        let counts: Vec<_> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(n, what)| format!("{n} {what}")).collect();
        let counts = if counts.is_empty() { "nothing".into() } else { counts.join(", ") };
        let irregular = self.irregular.iter().map(|rows| format!("  {rows}"));
        [format!("{} ({}): {counts}", self.path, self.format)].into_iter().chain(irregular).collect()
    }
}

impl fmt::Display for Irregular {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.what, self.count)?;
        for (place, line) in self.lines.iter().enumerate() {
            write!(f, "{}{line}", if place == 0 { " (first at line " } else { ", " })?;
        }
        if self.lines.is_empty() { Ok(()) } else { f.write_char(')') }
    }
}

impl MentionType {
    pub(crate) fn label(&self) -> &str {
        self.kind.as_deref().unwrap_or("untyped")
    }

    fn share(&self) -> String {
        format!("{:.1}%", 100.0 * self.known as f64 / self.mentions.max(1) as f64)
    }
}
