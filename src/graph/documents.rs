//! Which sentences belong together. Nothing here depends on the order of the corpus.

use hashbrown::HashMap;
use itertools::Itertools;

use super::Corpus;
use crate::Result;
use crate::data::{Array, Ragged, RaggedSpool, Scratch, Seed, all_below, columns};

/// A source with more sentences than this, such as a book, is dealt into documents of about half as many. That bounds
/// the work for a pair, and lets a corpus with a single source be split.
const LONGEST: u64 = 64;

/// A document is the sentences of one source. A sentence with no source is a document of its own.
#[derive(Debug)]
pub(crate) struct Documents {
    /// Each sentence's document.
    pub of: Array<u32>,
    pub sentences: Ragged<u32>,
    /// A hash of each document's source. They ascend.
    pub keys: Array<u64>,
    /// The documents that mention each entity, sorted.
    pub by_entity: Ragged<u32>,
}
columns!(Documents { of, sentences, keys, by_entity });

impl Documents {
    pub(super) fn new(corpus: &Corpus, entities: usize, scratch: &Scratch) -> Result<Self> {
        let hash = |text| Seed(0).named(text);
        let runs = (0..corpus.len()).filter_map(|index| corpus.source(index)).dedup_with_count();
        let sizes = scratch.sorted(runs.map(|(count, source)| [hash(source).0, count as u64]))?;
        let sizes = sizes.iter().coalesce(|a, b| if a[0] == b[0] { Ok([a[0], a[1] + b[1]]) } else { Err((a, b)) });
        let long: HashMap<u64, u64> = sizes.filter(|size| size[1] > LONGEST).map(Into::into).collect();
        let key = |index: usize| {
            let of_text = || hash(corpus.texts.get(index));
            let Some(key) = corpus.source(index).map(hash) else { return of_text() };
            long.get(&key.0).map_or(key, |size| key.at(of_text().0 % size.div_ceil(LONGEST / 2)))
        };
        let order = scratch.sorted((0..corpus.len()).map(|index| [key(index).0, index as u64]))?;

        let (mut keys, mut of, mut sentences) = (scratch.spool(), scratch.sorter(), RaggedSpool::new(scratch));
        let (mut order, mut row) = (order.iter().peekable(), Vec::new());
        while let Some(&[key, _]) = order.peek() {
            row.clear();
            row.extend(order.peeking_take_while(|next| next[0] == key).map(|[_, sentence]| sentence as u32));
            row.iter().for_each(|&sentence| of.push(joined(sentence, keys.len() as u32)));
            sentences.push(&row);
            keys.push(key);
        }
        let of = scratch.collect(of.finish()?.iter().map(|both| both as u32))?;
        let mentions = corpus
            .mentions
            .iter()
            .zip(&*of)
            .flat_map(|(all, &document)| all.iter().map(move |it| joined(it.entity.0, document)));
        let mentions = scratch.sorted(mentions)?;
        let mentions = mentions.iter().dedup().map(|both| ((both >> 32) as usize, both as u32));
        let by_entity = Ragged::from_sorted(entities, mentions, scratch)?;
        Ok(Self { of, sentences: sentences.finish()?, keys: keys.finish()?, by_entity })
    }

    pub fn key(&self, sentence: usize) -> u64 {
        self.keys[self.of[sentence] as usize]
    }

    pub(super) fn are_sound(&self, sentences: usize, entities: usize) -> bool {
        [self.of.len(), self.sentences.len(), self.by_entity.len()] == [sentences, self.keys.len(), entities]
            && self.sentences.iter().all(|own| !own.is_empty())
            && all_below(&self.of, self.keys.len())
            && all_below(self.sentences.values(), sentences)
            && all_below(self.by_entity.values(), self.keys.len())
    }
}

/// Two numbers as one, which sorts as they do but sooner.
fn joined(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}
