//! Which sentences belong together. Nothing here depends on the order of the corpus.

use crate::data::{Ragged, Seed};

/// A source with more sentences than this, such as a book, is dealt into documents of about half as many. That bounds
/// the work for a pair, and lets a corpus with a single source be split.
const LONGEST: u64 = 64;

/// A document is the sentences of one source. A sentence with no source is a document of its own.
#[derive(Debug)]
pub(crate) struct Documents {
    /// Each sentence's document.
    pub of: Vec<u32>,
    pub sentences: Ragged<u32>,
    /// A hash of each document's source. They ascend.
    pub keys: Vec<u64>,
}

impl Documents {
    /// `sentence` gives a sentence's text and source, and `source_of` has the number of its source.
    pub fn new<'a>(source_of: &[u32], sentence: impl Fn(usize) -> (&'a str, Option<&'a str>)) -> Self {
        let mut sizes = vec![0u64; source_of.iter().max().map_or(0, |&last| last as usize + 1)];
        source_of.iter().for_each(|&source| sizes[source as usize] += 1);
        let key = |index: usize| match (sentence(index), sizes[source_of[index] as usize]) {
            ((text, None), _) => Seed(0).named(text),
            ((_, Some(source)), ..=LONGEST) => Seed(0).named(source),
            ((text, Some(source)), size) => {
                Seed(0).named(source).at(Seed(0).named(text).0 % size.div_ceil(LONGEST / 2))
            }
        };
        let mut order: Vec<(u64, u32)> = (0..source_of.len()).map(|index| (key(index).0, index as u32)).collect();
        order.sort_unstable();
        let (runs, mut of) = (order.chunk_by(|a, b| a.0 == b.0), vec![0; order.len()]);
        for (document, run) in (0..).zip(runs.clone()) {
            run.iter().for_each(|&(_, sentence)| of[sentence as usize] = document);
        }
        let keys = runs.clone().map(|run| run[0].0).collect();
        Self { of, keys, sentences: runs.map(|run| run.iter().map(|&(_, sentence)| sentence)).collect() }
    }

    pub fn key(&self, sentence: usize) -> u64 {
        self.keys[self.of[sentence] as usize]
    }
}
