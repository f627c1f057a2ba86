//! A sentence's mentions placed among its tokens, and the edges between them.

use super::StoredMention;
use super::corpus::gaps;
use crate::data::Tokenizer;

/// A mention is linked to this many of the entities nearest to it.
const NEAREST_ENTITIES: usize = 64;
/// Mentions that are passed over in that search, at most, for sharing their words with the first.
const MOST_SHARED: usize = 256;

/// What is worked out for one sentence. It depends on the order of the entities' numbers, and not on the numbers.
pub(super) struct Placed {
    pub mentions: Vec<StoredMention>,
    pub edges: Vec<[u32; 2]>,
    pub tokens: usize,
}

impl Placed {
    /// `mentions` may have any order and repeat, and their `token` is zero.
    pub fn new(text: &str, mut mentions: Vec<StoredMention>) -> Self {
        mentions.sort_unstable();
        mentions.dedup();
        let mut tokenizer = Tokenizer::default();
        let counts = Vec::from_iter(gaps(text, 0, &mentions).map(|gap| tokenizer.count(gap)));
        let mut tokens = 0;
        for (mention, words) in mentions.iter_mut().zip(&counts) {
            mention.token = (tokens + words) as u32;
            tokens += words + 1;
        }
        Self { edges: closest_pairs(&mentions).collect(), tokens: tokens + counts[mentions.len()], mentions }
    }
}

/// For each pair of entities, the token places of its two closest mentions, the earlier first. Two mentions
/// that share words say nothing of each other, so they make no pair.
fn closest_pairs(mentions: &[StoredMention]) -> impl Iterator<Item = [u32; 2]> {
    let (mut pairs, mut near) = (Vec::new(), Vec::new());
    // Whether the words of `at` also name the entity of `other`, as each "ERK1/2" in a sentence names both genes.
    let has_stacks = mentions.windows(2).any(|pair| pair[0].span() == pair[1].span());
    let has_both = |at: &StoredMention, other: &StoredMention| {
        let key = |mention: &StoredMention| (mention.start, mention.end, mention.entity);
        has_stacks && mentions.binary_search_by_key(&(at.start, at.end, other.entity), key).is_ok()
    };
    for (index, mention) in mentions.iter().enumerate() {
        // Past another mention of the same entity, that one is the closer.
        let other = |next: &&StoredMention| next.entity != mention.entity;
        let mut before = mentions[..index].iter().rev().take_while(other).peekable();
        let mut after = mentions[index + 1..].iter().take_while(other).peekable();
        let distance = |next: &StoredMention| next.token.abs_diff(mention.token);
        let mut shared = 0;
        near.clear();
        while near.len() < NEAREST_ENTITIES && shared < MOST_SHARED {
            let ahead = after.peek().map_or(u32::MAX, |next| distance(next));
            let Some(next) = before.next_if(|next| distance(next) <= ahead).or_else(|| after.next()) else { break };
            if next.start < mention.end && mention.start < next.end
                || has_both(mention, next) && has_both(next, mention)
            {
                shared += 1;
            } else if !near.contains(&next.entity) {
                near.push(next.entity);
                let entities = [mention.entity.min(next.entity), mention.entity.max(next.entity)];
                pairs.push((entities, distance(next), mention.token.min(next.token)));
            }
        }
    }
    pairs.sort_unstable();
    pairs.dedup_by_key(|(entities, ..)| *entities);
    pairs.into_iter().map(|(_, distance, first)| [first, first + distance])
}
