//! Token sequences as the encoder reads them.

use std::ops::Range;

use super::pool::Origin;

/// Token sequences with no padding to a common length. A token is a row of the word vectors that
/// are passed with them, and each sequence has two ends from which positions are measured.
#[derive(Clone, Debug)]
pub struct Sequences {
    /// Each token plus one, with [`Self::GAP`] zeros before, between and after the sequences, so
    /// that a kernel's window can slide over the edges without a branch.
    pub(crate) padded: Vec<u32>,
    pub(crate) spans: Vec<Span>,
    pub(crate) longest: usize,
    pub(crate) origin: Option<Origin>,
}

/// Where a sequence lies in `padded`, and the places in it where its hop starts and ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub start: usize,
    pub len: usize,
    pub ends: [usize; 2],
}

impl Span {
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.len
    }

    /// The places that the `piece`-th of `pieces` maxima runs over: the whole sequence, or for three
    /// pieces up to the first end, between the ends, and from the second. Each end belongs to both
    /// of its pieces, so none is empty.
    #[inline]
    pub fn piece(&self, piece: usize, pieces: usize) -> Range<usize> {
        if pieces == 1 {
            return 0..self.len;
        }
        let [a, b] = self.ends;
        let cuts = [0, a.min(b), a.max(b), self.len - 1];
        cuts[piece]..cuts[piece + 1] + 1
    }
}

impl Default for Sequences {
    fn default() -> Self {
        Self { padded: vec![0; Self::GAP], spans: Vec::new(), longest: 0, origin: None }
    }
}

impl Sequences {
    pub(crate) const GAP: usize = 2;

    /// Adds a sequence whose hop starts and ends at the places `ends`.
    ///
    /// # Panics
    /// If an end is not a place in `tokens`, or there are 65,536 tokens or more.
    pub fn push(&mut self, tokens: &[u32], ends: [usize; 2]) {
        self.origin = None;
        self.push_with(|padded| {
            padded.extend(tokens.iter().map(|token| token + 1));
            ends
        });
    }

    /// Sequences of these `lengths`, whose tokens are the rows of a matrix that gives each `stride` rows.
    pub(crate) fn strided(lengths: &[usize], stride: usize) -> Self {
        let mut sequences = Self::default();
        for (first, &length) in (1..).step_by(stride).zip(lengths) {
            assert!((1..=stride).contains(&length), "a length of {length} where there is room for {stride} tokens");
            sequences.push_with(|padded| {
                padded.extend(first..first + length as u32);
                [0, length - 1]
            });
        }
        sequences
    }

    /// Adds the sequence that `fill` appends, each token plus one; `fill` returns its ends.
    #[inline]
    pub(crate) fn push_with(&mut self, fill: impl FnOnce(&mut Vec<u32>) -> [usize; 2]) {
        let start = self.padded.len();
        let ends = fill(&mut self.padded);
        let len = self.padded.len() - start;
        assert!(ends[0].max(ends[1]) < len && len <= u16::MAX.into(), "ends {ends:?} in a sequence of {len} tokens");
        self.padded.extend([0; Self::GAP]);
        self.spans.push(Span { start, len, ends });
        self.longest = self.longest.max(len);
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// A sequence's tokens.
    #[inline]
    pub fn tokens(&self, sequence: usize) -> impl ExactSizeIterator<Item = u32> {
        self.padded[self.spans[sequence].range()].iter().map(|token| token - 1)
    }

    /// The places in a sequence where its hop starts and ends.
    pub fn ends(&self, sequence: usize) -> [usize; 2] {
        self.spans[sequence].ends
    }
}
