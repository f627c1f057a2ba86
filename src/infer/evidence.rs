//! Evidence in a form for people.

use std::fmt::{self, Display};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use crate::bag::Bag;
use crate::data::{Fact, PathKind};
use crate::graph::{Hop, SentenceView, Through};

/// The bytes of a sentence that are shown on either side of each of its two mentions.
const SHOWN: usize = 2000;

/// What a search for new facts found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Discoveries {
    /// The facts, best first.
    pub findings: Vec<Finding>,
    /// How many more scored as well as the last of those, but were left out because the knowledge graph implies them.
    pub implied: usize,
}

/// A candidate fact with its score and the evidence for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The head entity's id.
    pub head: String,
    /// The relation.
    pub relation: String,
    /// The tail entity's id.
    pub tail: String,
    /// The probability that the fact holds, as [`predict`](crate::Extractor::predict) gives it.
    pub score: f64,
    /// The head's readable name.
    pub head_name: String,
    /// The relation's readable name.
    pub relation_name: String,
    /// The tail's readable name.
    pub tail_name: String,
    /// Whether the knowledge graph already has the fact.
    pub known: bool,
    /// The ids of those of its two entities that have no fact in the knowledge graph.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_entities: Vec<String>,
    /// How far the text alone states the fact, from 0 to 1. It is `None` for a model that has no reader of sentences.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated: Option<f32>,
    /// The sentences and paths that the model read, the weightiest first.
    pub evidence: Vec<Piece>,
    /// The relation that says the same from tail to head, if there is one. A verdict on either fact covers both.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inverse: Option<String>,
    /// A fact of the knowledge graph from which this one follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub implied_by: Option<Implication>,
    /// The relations that conflict with this one, among those that the same list or the knowledge graph has for the pair.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts_with: Vec<String>,
    /// Other relations that the pair could have, the likeliest first. An explanation has a finding for each instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
}

/// A fact of the knowledge graph that implies a finding. It displays as its three names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Implication {
    /// The fact.
    #[serde(flatten)]
    pub fact: Fact,
    /// The head's readable name.
    pub head_name: String,
    /// The relation's readable name.
    pub relation_name: String,
    /// The tail's readable name.
    pub tail_name: String,
    /// How the finding follows from it.
    pub through: Through,
}

impl Display for Implication {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} {}", self.head_name, self.relation_name, self.tail_name)
    }
}

/// Another relation for the pair of a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// The relation.
    pub relation: String,
    /// Its readable name.
    pub relation_name: String,
    /// The relation that says the same from tail to head, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inverse: Option<String>,
    /// The pair's score for it.
    pub score: f64,
    /// How far the text alone states it, for a model that has a reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated: Option<f32>,
    /// Whether the knowledge graph has it for the pair, or implies it.
    pub known: bool,
    /// Whether it conflicts with the finding's relation.
    pub conflicts: bool,
}

impl Finding {
    /// The weightiest sentence that mentions both entities. One that was [`given`](Piece::given) comes before any stored one,
    /// then one that states the fact before any other, and then a new one before an old one.
    pub fn best_sentence(&self) -> Option<&Piece> {
        self.evidence
            .iter()
            .filter(|piece| piece.path_kind.is_none())
            .min_by_key(|piece| (!piece.given, piece.stance != Some(Stance::States), !piece.is_new()))
    }

    /// The distinct sources of its evidence: those of its sentences, then those along its paths.
    pub fn sources(&self) -> Vec<&str> {
        let (sentences, paths): (Vec<_>, Vec<_>) = self.evidence.iter().partition(|piece| piece.path_kind.is_none());
        sources_of(sentences.into_iter().chain(paths))
    }

    /// The distinct sources of the pieces of its evidence that `keep` accepts.
    pub fn sources_where(&self, keep: impl Fn(&Piece) -> bool) -> Vec<&str> {
        sources_of(self.evidence.iter().filter(|piece| keep(piece)))
    }
}

fn sources_of<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Vec<&'a str> {
    let (steps, mut seen) = (pieces.flat_map(|piece| &piece.hops), HashSet::new());
    steps.filter_map(|step| step.source.as_deref()).filter(|source| seen.insert(*source)).collect()
}

/// A sentence of the pair, or a path between its entities.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Piece {
    /// `sentence` or `path`.
    pub kind: &'static str,
    /// For a path, what its hops are made from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path_kind: Option<PathKind>,
    /// For a sentence, what it says of the fact. It is `None` for a path, and for a model that has no reader.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stance: Option<Stance>,
    /// How far the score falls when the model is run again without this piece's edges; negative for evidence against.
    pub weight: f64,
    /// Its attention weight among the pair's sentences, or among its paths, for a model that has attention.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attention: Option<f32>,
    /// Whether it came with the question, as a new text does, and not from the model's graph.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub given: bool,
    /// The hops from head to tail; one for a sentence.
    pub hops: Vec<Step>,
}

impl Piece {
    /// Whether it is a sentence that is marked as [`new`](field@Step::new).
    pub fn is_new(&self) -> bool {
        self.hops.iter().any(|step| step.new)
    }
}

/// What a sentence says of a fact. It displays and serialises as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    /// The sentence says that the fact holds.
    States,
    /// The sentence says that the fact does not hold.
    Denies,
    /// The sentence names both entities, and neither states nor denies the fact.
    Mentions,
}

impl Stance {
    /// The least [`stated`](Finding::stated) at which a text counts as stating a fact.
    pub(crate) const STATED_FROM: f32 = 0.5;
}

impl Display for Stance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::States => "states",
            Self::Denies => "denies",
            Self::Mentions => "mentions",
        })
    }
}

/// One hop of a piece of evidence: a fact, or a sentence with its source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// The id of the entity where the hop starts.
    pub from: String,
    /// The id of the entity where it ends.
    pub to: String,
    /// The readable name of `from`.
    pub from_name: String,
    /// The readable name of `to`.
    pub to_name: String,
    /// The fact, as the knowledge graph has it, so its head may be `to`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fact: Option<Fact>,
    /// The readable name of the fact's relation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation_name: Option<String>,
    /// The sentence. Of one that runs on for thousands of bytes, this is only the text around the two entities.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Where `from` and `to` are in the sentence: half-open, in code points, as in a corpus file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spans: Option<[[usize; 2]; 2]>,
    /// The sentence's source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Whether it is one of the pair's sentences that [`Query::new`](super::Query::new) asked about.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new: bool,
}

impl Step {
    /// Whether it is a fact that is walked from its tail to its head.
    pub fn is_backwards(&self) -> bool {
        self.fact.as_ref().is_some_and(|fact| fact.head != self.from)
    }

    /// Spells out one of `bag`'s hops.
    pub fn new(bag: Bag, hop: Hop) -> Self {
        let (sentence, (graph, hop)) = (bag.sentence(hop), bag.locate(hop));
        let [from, to] = graph.hop_ends(hop).map(|entity| graph.entity_id(entity));
        let (fact, name) = (graph.hop_fact(hop), |id| bag.readable(id).to_owned());
        let (text, spans) = sentence.map(excerpt).unzip();
        Self {
            from: from.into(),
            to: to.into(),
            from_name: name(from),
            to_name: name(to),
            fact: fact.map(|fact| graph.fact(fact)),
            relation_name: fact.map(|fact| graph.readable(graph.relation_name(fact.relation)).into()),
            source: sentence.and_then(|sentence| sentence.source()).map(Into::into),
            text,
            spans,
            new: false,
        }
    }
}

/// A sentence's text with any long stretches cut out, and where its two ends are in that, in code points.
fn excerpt(sentence: SentenceView) -> (String, [[usize; 2]; 2]) {
    let (whole, mut text, mut spans, mut done) = (sentence.text(), String::new(), [[0; 2]; 2], 0);
    for stretch in sentence.around_ends(SHOWN) {
        text += if stretch.start > done { " … " } else { "" };
        for (span, end) in
            spans.iter_mut().zip(sentence.spans()).filter(|(_, end)| (stretch.start..=stretch.end).contains(&end.start))
        {
            *span = [end.start, end.end].map(|byte| text.chars().count() + whole[stretch.start..byte].chars().count());
        }
        done = stretch.end;
        text += &whole[stretch];
    }
    (text + if done < whole.len() { " …" } else { "" }, spans)
}
