//! A sentence as tokenizers and featurizers see it.

use std::ops::Range;

use super::{Edge, Graph, Hop, StoredMention};

/// A sentence that mentions both entities of a pair.
#[derive(Clone, Copy, Debug)]
pub struct SentenceView<'a> {
    pub(crate) graph: &'a Graph,
    /// The model's graph. The types that it gives entities come first, since a new text may have none.
    main: &'a Graph,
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
    pub(crate) fn new(graph: &'a Graph, main: &'a Graph, hop: Hop) -> Option<Self> {
        let Edge::Text { sentence, ends } = graph.edge(hop) else { return None };
        Some(Self { graph, main, index: sentence, places: ends })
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

    /// The bytes of the head's mention and of the tail's.
    pub(crate) fn spans(&self) -> [Range<usize>; 2] {
        self.places.map(|place| self.graph.corpus.mention_at(self.index, place).span())
    }

    /// The one or two stretches of the text that lie within `reach` bytes of the two ends.
    pub(crate) fn around_ends(&self, reach: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let (text, mut spans) = (self.text(), self.spans());
        spans.sort_by_key(|span| span.start);
        let [first, second] = spans.map(|span| {
            text.floor_char_boundary(span.start.saturating_sub(reach))..text.floor_char_boundary(span.end + reach)
        });
        let whole = (first.end >= second.start).then(|| first.start..first.end.max(second.end));
        whole.map_or([Some(first), Some(second)], |whole| [Some(whole), None]).into_iter().flatten()
    }

    /// The mentions that start in `stretch`, but no more than a stretch of a few hundred bytes has in real text.
    pub(crate) fn mentions_in(&self, stretch: Range<usize>) -> impl Iterator<Item = MentionView<'a>> + use<'a> {
        let view = *self;
        let near =
            self.stored_from(stretch.start).iter().take_while(move |mention| (mention.start as usize) < stretch.end);
        near.take(256).map(move |&mention| view.spell(mention))
    }

    /// The mentions that start at this byte or later.
    pub(crate) fn stored_from(&self, byte: usize) -> &'a [StoredMention] {
        let all = &self.graph.corpus.mentions[self.index];
        &all[all.partition_point(|mention| (mention.start as usize) < byte)..]
    }

    fn spell(&self, mention: StoredMention) -> MentionView<'a> {
        let id = self.graph.entity_id(mention.entity);
        let known = if std::ptr::eq(self.graph, self.main) { None } else { self.main.entity(id) };
        let kind = known.and_then(|entity| self.main.entity_kind(entity)).or(self.graph.entity_kind(mention.entity));
        MentionView { id, span: mention.span(), kind }
    }
}
