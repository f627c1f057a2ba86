//! Which entity each name in one document stands for.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::dictionary::{Dictionary, MOST, Match};
use super::{Linker, check_mention_count};
use crate::data::limits::MENTIONS;
use crate::data::{Mention, Sentence, Spelling, definitions, is_opener, split_sentences};
use crate::{Error, Result};

/// What a short form stands for where its long form names no known entity.
const UNKNOWN: u32 = u32::MAX;
/// Names of fewer characters are often words, or the short forms of other things.
const TELLING: usize = 4;
/// An id of a shared name gets a point for each fact with another entity of the document, the logarithm of its number of
/// neighbours, and `NAMED` if the document has it by another name. It is chosen if it leads by `CLEAR`.
const NAMED: f32 = 10.0;
const CLEAR: f32 = 1.0;

/// A document, which may be linked a part at a time.
pub(crate) struct Document<'a> {
    linker: &'a Linker,
    source: Option<&'a str>,
    /// Those that the parts so far have defined.
    short_forms: Dictionary,
}

impl<'a> Document<'a> {
    pub fn new(linker: &'a Linker, source: Option<&'a str>) -> Self {
        Self { linker, source, short_forms: Dictionary::default() }
    }

    /// The sentences of the next part.
    pub fn link(&mut self, text: &str) -> Result<Vec<Sentence>> {
        // This bounds the memory, while leaving room for names that lie within others.
        let (spelling, limit, mut found) = (Spelling::new(text), 100 * (MENTIONS + 1), Vec::new());
        self.linker.dictionary.find(text, &spelling, limit, &mut found);
        check_mention_count(found.len() / 100).map_err(Error::Data)?;
        let named = longest(found, text.len());
        check_mention_count(named.len()).map_err(Error::Data)?;
        self.define(text, &named);
        let mut found = Vec::new();
        if !self.short_forms.is_empty() {
            self.short_forms.find(text, &spelling, limit, &mut found);
        }
        found.extend(named);
        let mut found = longest(found, text.len());
        found.retain(|name| {
            !name.entities.contains(&UNKNOWN) && name.entities.len() <= MOST && !is_opener(text, &name.span)
        });
        check_mention_count(found.len()).map_err(Error::Data)?;
        let (context, mut chosen) = (Context::new(self.linker, &found), HashMap::new());
        let mentions = found.iter().filter_map(|name| {
            let written = &text[name.span.clone()];
            let entity = (*chosen.entry(written).or_insert_with(|| context.choose(&name.entities, written)))?;
            Some(Mention::new(self.linker.id(entity), name.span.clone()))
        });
        Ok(split_sentences(text, mentions.collect(), self.source))
    }

    /// Learns the short forms that `text` defines. `named` are its names, in order.
    fn define(&mut self, text: &str, named: &[Match]) {
        let context = std::cell::LazyCell::new(|| Context::new(self.linker, named));
        let ending_at = |end: usize| named.binary_search_by_key(&end, |name| name.span.end).ok().map(|at| &named[at]);
        for [long, short] in definitions(text) {
            let own = ending_at(short.end).filter(|name| name.span == short).map_or(&[][..], |name| &name.entities);
            let (short, of_long) = (&text[short], ending_at(long.end));
            // An entity that is nothing but its spelling cannot be another's namesake.
            if own.iter().any(|&entity| self.linker.id(entity) == short) || self.short_forms.names.get(short).is_some()
            {
                continue;
            }
            let is_whole = of_long.is_some_and(|name| name.span.start <= long.start);
            let shared =
                Vec::from_iter(own.iter().copied().filter(|own| of_long.is_some_and(|it| it.entities.contains(own))));
            let is_likely = || short.len() >= TELLING || own.iter().any(|&entity| context.facts(entity) > 0);
            let entities = match of_long {
                _ if !shared.is_empty() => &shared,
                Some(name) if is_whole => &*name.entities,
                _ if own.is_empty() || is_likely() => continue,
                _ => &[UNKNOWN],
            };
            entities.iter().for_each(|&entity| self.short_forms.insert(short, entity));
        }
    }
}

/// Those of `found` that no longer one overlaps, in the order of the text. Of two alike, the first stays.
fn longest(mut found: Vec<Match>, length: usize) -> Vec<Match> {
    found.sort_by_key(|name| (Reverse(name.span.len()), name.span.start));
    let mut taken = vec![false; length];
    // The spans taken are at least as long as this one, so any that overlaps it covers one of its ends.
    found.retain(|Match { span, .. }| {
        let is_free = !taken[span.start] && !taken[span.end - 1];
        if is_free {
            taken[span.clone()].fill(true);
        }
        is_free
    });
    found.sort_unstable_by_key(|name| name.span.start);
    found
}

/// The entities that a document names beyond doubt.
struct Context<'a> {
    linker: &'a Linker,
    /// Sorted.
    sure: Vec<u32>,
}

impl<'a> Context<'a> {
    fn new(linker: &'a Linker, found: &[Match]) -> Self {
        let mut sure =
            Vec::from_iter(found.iter().filter(|name| name.entities.len() == 1).map(|name| name.entities[0]));
        sure.sort_unstable();
        sure.dedup();
        Self { linker, sure }
    }

    /// How many of them `entity` has a fact with.
    fn facts(&self, entity: u32) -> usize {
        let neighbours = &self.linker.neighbours[entity as usize];
        let (few, many) =
            if neighbours.len() < self.sure.len() { (neighbours, &*self.sure) } else { (&*self.sure, neighbours) };
        few.iter().filter(|other| many.binary_search(other).is_ok()).count()
    }

    /// The one of `entities` that the words `written` stand for, if that is clear.
    fn choose(&self, entities: &[u32], written: &str) -> Option<u32> {
        if let [only] = *entities {
            let is_plain = || written.split(' ').all(|word| word.chars().skip(1).all(char::is_lowercase));
            return Some(only).filter(|&only| !(self.linker.is_heading[only as usize] && is_plain()));
        }
        let weight = |entity: u32| {
            let is_named = self.sure.binary_search(&entity).is_ok();
            let size = (1.0 + self.linker.neighbours[entity as usize].len() as f32).ln();
            NAMED * f32::from(is_named) + self.facts(entity) as f32 + size
        };
        let mut ranked = Vec::from_iter(entities.iter().map(|&entity| (weight(entity), entity)));
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        (ranked[0].0 - ranked[1].0 >= CLEAR).then_some(ranked[0].1)
    }
}
