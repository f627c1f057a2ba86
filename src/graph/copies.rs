//! The copies of one sentence, which count as one.

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{EntityId, StoredMention};

/// A sentence among all of a graph's parts.
pub(super) struct Occurrence<'a> {
    pub index: u32,
    pub text: &'a str,
    pub source: Option<&'a str>,
    /// Sorted, and with no `token`.
    pub mentions: Vec<StoredMention>,
}

/// The distinct sentences so far among those with one [`hash_of_words`].
#[derive(Default)]
pub(super) struct Copies<'a> {
    distinct: Vec<Occurrence<'a>>,
    /// The place of each after the first, by its entities.
    by_entities: HashMap<Vec<EntityId>, usize>,
}

impl<'a> Copies<'a> {
    /// Takes the next sentence. If it is a copy, gives the index of the earlier one and the mentions that that gains.
    /// One that `is_distinct` is known to be none.
    pub fn add(&mut self, copy: Occurrence<'a>, is_distinct: bool) -> Option<(u32, Vec<StoredMention>)> {
        if let Some(latest) = self.distinct.len().checked_sub(1) {
            let first = &self.distinct[0];
            if !is_distinct && first.text == copy.text && first.mentions == copy.mentions {
                return Some((first.index, Vec::new()));
            }
            // A stock phrase may come with a million sets of entities, so only three of them are tried.
            let entities = Vec::from_iter(copy.mentions.iter().map(|mention| mention.entity));
            for place in [self.by_entities.get(&entities).copied().unwrap_or(0), 0, latest] {
                let earlier = &mut self.distinct[place];
                if let Some(new) = earlier.additions(&copy).filter(|_| !is_distinct) {
                    earlier.mentions.extend(&new);
                    earlier.mentions.sort_unstable();
                    return Some((earlier.index, new));
                }
            }
            self.by_entities.insert(entities, latest + 1);
        }
        self.distinct.push(copy);
        None
    }
}

impl Occurrence<'_> {
    /// The mentions that a `later` sentence adds to this one, or `None` if it is no copy of this.
    fn additions(&self, later: &Self) -> Option<Vec<StoredMention>> {
        let (mut old, mut new) = (self.mentions.clone(), moved(&later.mentions, later.text, self.text)?);
        let shared: Vec<_> = new.extract_if(.., |mention| old.binary_search(mention).is_ok()).collect();
        old.retain(|mention| shared.binary_search(mention).is_err());
        // Two documents must agree on two mentions, or on all that one of them has.
        let agree = later.source == self.source || shared.len() >= 2 || new.is_empty() || old.is_empty();
        (agree && !any_overlap(&old, &new)).then_some(new)
    }
}

/// `text` without its last stop.
fn unstopped(text: &str) -> &str {
    let text = text.trim_end();
    text.strip_suffix(['.', '。']).unwrap_or(text)
}

/// A hash that the copies of a sentence share.
pub(super) fn hash_of_words(text: &str, buffer: &mut Vec<u8>) -> u64 {
    xxh3_64(words(text, buffer))
}

/// What the copies of a sentence have in common: its bytes without spaces and without its last stop.
fn words<'a>(text: &str, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let text = unstopped(text);
    buffer.clear();
    if !text.is_ascii() {
        text.split_whitespace().for_each(|word| buffer.extend(word.as_bytes()));
        return buffer;
    }
    // Without a branch for each byte, which would often be mispredicted.
    buffer.resize(text.len(), 0);
    let mut length = 0;
    for byte in text.bytes() {
        buffer[length] = byte;
        length += usize::from(!matches!(byte, b' ' | b'\t'..=b'\r'));
    }
    &buffer[..length]
}

/// Where the mentions of `from` stand in `to`, sorted; `None` if the two have different words.
fn moved(mentions: &[StoredMention], from: &str, to: &str) -> Option<Vec<StoredMention>> {
    if from == to {
        return Some(mentions.into());
    }
    let [from, to] = [from, to].map(|text| {
        let marks = unstopped(text).char_indices().filter(|(_, c)| !c.is_whitespace());
        marks.map(|(at, c)| (at as u32, c)).collect::<Vec<_>>()
    });
    let place = |mention: &StoredMention| {
        let [start, end] = [mention.start, mention.end].map(|end| from.partition_point(|&(at, _)| at < end));
        let within = to.get(start..end)?;
        let (&(start, _), &(last, c)) = (within.first()?, within.last()?);
        Some(StoredMention { start, end: last + c.len_utf8() as u32, ..*mention })
    };
    let mut mentions: Vec<_> = mentions.iter().map(place).collect::<Option<_>>()?;
    mentions.sort_unstable();
    from.iter().map(|(_, c)| c).eq(to.iter().map(|(_, c)| c)).then_some(mentions)
}

/// Whether a mention of one sorted list shares text with one of the other.
fn any_overlap(mut a: &[StoredMention], mut b: &[StoredMention]) -> bool {
    while let ([x, after_x @ ..], [y, after_y @ ..]) = (a, b) {
        match (x.end <= y.start, y.end <= x.start) {
            (true, _) => a = after_x,
            (_, true) => b = after_y,
            _ => return true,
        }
    }
    false
}
