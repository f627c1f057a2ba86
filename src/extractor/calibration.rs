//! From a model's two opinions of a fact, the graph's and the reader's, to the share of such facts that are right.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// The ways in which a score is made. Each is calibrated apart, since the members' mean is surer than one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// By the one member that held the pair out.
    HeldOut,
    /// By the mean logits of all members.
    Mean,
    /// By the reader alone.
    Text,
    /// For a pair that shares no sentence, in a model that was checked on such pairs.
    Across,
}

/// Platt's scaling of two opinions: a plane in log-odds. No slope is negative, so neither opinion can count against itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub slope: f64,
    #[serde(default)]
    pub reading: f64,
    pub shift: f64,
}

impl Line {
    pub const STEEPEST: f64 = 2.0;

    /// What a model starts from: each opinion that it has counts alike.
    pub const fn plain(reads: bool) -> Self {
        let slope = if reads { 0.5 } else { 1.0 };
        Self { slope, reading: 0.5, shift: 0.0 }
    }

    pub fn at(self, [graph, reading]: [f64; 2]) -> f64 {
        self.slope * graph + self.reading * reading + self.shift
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// For a relation that has no lines of its own, as none has in format 1.
    #[serde(flatten)]
    pub overall: Line,
    /// Each relation's line for each [`Form`] but the last.
    #[serde(default)]
    pub relations: Vec<[Line; 3]>,
    /// Each relation's line for [`Form::Across`], if there were enough such facts to fit one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub across: Vec<Line>,
    /// The log-odds, from the text alone, above which a sentence counts as stating a fact.
    #[serde(default)]
    pub stated_at: f64,
}

pub(crate) fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON);
    (probability / (1.0 - probability)).ln()
}

pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

impl Calibration {
    /// For a model with a reader that was not calibrated.
    pub const PLAIN: Self =
        Self { overall: Line::plain(true), relations: Vec::new(), across: Vec::new(), stated_at: 0.0 };

    pub fn is_sound(&self) -> bool {
        let is_sound =
            |line: &Line| [line.slope, line.reading].iter().all(|slope| (0.0..=Line::STEEPEST).contains(slope));
        self.relations.as_flattened().iter().chain(&self.across).chain([&self.overall]).all(is_sound)
    }

    fn log_odds(&self, form: Form, relation: usize, graph: f64, reading: f64) -> f64 {
        let line = match form {
            Form::Across => self.across.get(relation),
            _ => self.relations.get(relation).map(|lines| &lines[form as usize]),
        };
        let line = line.unwrap_or(&self.overall);
        line.at([if form == Form::Text { 0.0 } else { graph }, reading])
    }

    /// A fact's score from the graph model's `probability` and the reader's log-odds, which are 0 if there is no reader.
    pub fn score(&self, form: Form, relation: usize, probability: f64, reading: f64) -> f64 {
        let score = sigmoid(self.log_odds(form, relation, log_odds(probability), reading));
        // A curator can confirm a sentence at a glance, so the surest facts that have none do not head her list.
        if form == Form::Across { score.min(score.midpoint(0.5)) } else { score }
    }

    /// How far a sentence with this reading states the fact. From a half up, it counts as stating it.
    pub fn stated(&self, relation: usize, reading: f64) -> f32 {
        sigmoid(self.log_odds(Form::Text, relation, 0.0, reading) - self.stated_at) as f32
    }
}

/// Why a model's scores should not be trusted. It displays as a sentence for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Caveat {
    /// Training had only this many held-out facts to check and calibrate the model on.
    FewFacts(usize),
    /// On held-out pairs, the model did no better than guessing by how common each relation is.
    Chance,
}

impl Display for Caveat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FewFacts(count) => write!(
                out,
                "this model's scores cannot be trusted: it was checked on only {count} held-out facts, too few to mean anything"
            ),
            Self::Chance => {
                out.write_str("this model's scores cannot be trusted: on held-out pairs it is no better than chance")
            }
        }
    }
}
