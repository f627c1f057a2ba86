//! What every reader yields, whatever the file format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Index;
use crate::{Error, Result};

/// The label of a pair that has no relation.
pub const NA: &str = "NA";

/// A fact of a knowledge graph.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fact {
    /// The id of the entity that the fact is about.
    pub head: String,
    /// The relation's name.
    pub relation: String,
    /// The id of the other entity.
    pub tail: String,
}

impl Fact {
    /// The fact that `head` has `relation` to `tail`.
    pub fn new(head: impl Into<String>, relation: impl Into<String>, tail: impl Into<String>) -> Self {
        Self { head: head.into(), relation: relation.into(), tail: tail.into() }
    }
}

/// A stretch of text that names an entity.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mention {
    /// The entity's id.
    pub id: String,
    /// Byte offsets into the sentence's text. (Corpus files count code points; readers convert.)
    pub span: Range<usize>,
    /// The entity's type, such as `Gene`.
    pub kind: Option<String>,
}

impl Mention {
    /// A mention of no stated type.
    pub fn new(id: impl Into<String>, span: Range<usize>) -> Self {
        Self { id: id.into(), span, kind: None }
    }
}

/// An entity-linked sentence.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sentence {
    /// The text as written.
    pub text: String,
    /// The entities in it, in any order; they may overlap.
    pub mentions: Vec<Mention>,
    /// The document that it comes from.
    pub source: Option<String>,
}

impl Sentence {
    /// A sentence of no stated source.
    pub fn new(text: impl Into<String>, mentions: Vec<Mention>) -> Self {
        Self { text: text.into(), mentions, source: None }
    }
}

/// A readable name of an entity or a relation. An id's first name is shown; the rest are aliases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name {
    /// The entity's id or the relation's code.
    pub id: String,
    /// What people call it.
    pub name: String,
}

/// The sources of a path's hops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PathKind {
    /// Every hop is a sentence.
    Textual,
    /// Some hops are sentences and some are facts.
    Hybrid,
    /// Every hop is a fact.
    Kg,
}

impl PathKind {
    /// The three kinds, in the order of the paper's pretraining.
    pub const ALL: [Self; 3] = [Self::Textual, Self::Hybrid, Self::Kg];
}

/// A path that comes ready-made rather than from a search of the graph.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GivenPath {
    /// What its hops were made from.
    pub kind: PathKind,
    /// One text for each hop, with exactly two mentions: where the hop starts, then where it ends.
    pub hops: Vec<Sentence>,
}

/// An ordered pair of entities to learn from or to score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pair {
    /// The head entity's id.
    pub head: String,
    /// The tail entity's id.
    pub tail: String,
    /// The relations known to hold from head to tail; empty for [`NA`] or where none is known.
    pub relations: Vec<String>,
    /// Sentences that count as this pair's evidence without entering the graph.
    pub sentences: Vec<Sentence>,
    /// Paths that count as this pair's evidence without entering the graph.
    pub paths: Vec<GivenPath>,
}

impl Pair {
    /// A pair with no label and no evidence of its own.
    pub fn new(head: impl Into<String>, tail: impl Into<String>) -> Self {
        Self { head: head.into(), tail: tail.into(), ..Self::default() }
    }

    /// Adds a relation that holds from head to tail; [`NA`] adds none.
    #[must_use]
    pub fn with_relation(mut self, relation: impl Into<String>) -> Self {
        let relation = relation.into();
        if relation != NA && !self.relations.contains(&relation) {
            self.relations.push(relation);
        }
        self
    }

    /// Adds a sentence as the pair's own evidence.
    #[must_use]
    pub fn with_sentence(mut self, sentence: Sentence) -> Self {
        self.sentences.push(sentence);
        self
    }
}

/// Pretrained word vectors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WordVectors {
    /// The length of each vector.
    pub width: usize,
    /// The words, in the file's order.
    pub words: Vec<String>,
    /// `[words, width]`, row-major.
    pub values: Vec<f32>,
}

/// Takes records as a reader streams them.
pub trait Sink {
    /// Takes a fact of the knowledge graph.
    fn fact(&mut self, fact: Fact) -> Result<()>;
    /// Takes a fact that the knowledge graph says is false. By default it is dropped.
    fn denial(&mut self, fact: Fact) -> Result<()> {
        drop(fact);
        Ok(())
    }
    /// Takes a name.
    fn name(&mut self, name: Name) -> Result<()>;
    /// Takes the corpus's next sentences, a few thousand at a time so that it can work in parallel.
    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()>;
    /// Takes the corpus's next sentences as an index. By default that is an error.
    fn index(&mut self, index: Index) -> Result<()> {
        Err(Error::store(index.path(), "is an index, and this needs the documents themselves"))
    }
}
