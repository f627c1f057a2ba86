//! A sentence as tokenizers and featurizers see it.

use std::ops::Range;

use super::{Edge, Graph, Hop, StoredMention};

/// A sentence that mentions both entities of a pair.
#[derive(Clone, Copy, Debug)]
pub struct SentenceView<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) index: usize,
    /// The places of the head and the tail among the graph's tokens of the sentence.
    pub(crate) places: [usize; 2],
}

/// A mention in a [`SentenceView`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MentionView<'a> {
    /// The entity's id.
    pub id: &'a str,
    /// Where the mention lies in the text, in bytes.
    pub span: Range<usize>,
    /// The entity's type, such as `Gene`.
    pub kind: Option<&'a str>,
}

impl<'a> SentenceView<'a> {
    /// The sentence that `hop` walks along; `None` for a fact.
    pub(crate) fn new(graph: &'a Graph, hop: Hop) -> Option<Self> {
        let Edge::Text { sentence, ends } = graph.edge(hop) else { return None };
        Some(Self { graph, index: sentence, places: ends })
    }

    /// The text as it was written.
    pub fn text(&self) -> &'a str {
        self.graph.corpus.texts.get(self.index)
    }

    /// The document that it comes from.
    pub fn source(&self) -> Option<&'a str> {
        self.graph.corpus.source(self.index)
    }

    /// All of its mentions, in the order of the text.
    pub fn mentions(&self) -> impl ExactSizeIterator<Item = MentionView<'a>> + Clone + use<'a> {
        let view = *self;
        self.graph.corpus.mentions[self.index].iter().map(move |&mention| view.spell(mention))
    }

    /// The mention of the pair's head, then that of its tail. Where there are several, these are the closest two.
    pub fn ends(&self) -> [MentionView<'a>; 2] {
        self.places.map(|place| self.spell(self.graph.corpus.mention_at(self.index, place)))
    }

    fn spell(&self, mention: StoredMention) -> MentionView<'a> {
        let (id, kind) = (self.graph.entity_id(mention.entity), self.graph.entity_kind(mention.entity));
        MentionView { id, span: mention.span(), kind }
    }
}
