//! Finding entities in plain text by their names.

mod dictionary;
mod document;

use hashbrown::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::limits::MENTIONS;
use super::{Interner, Name, Ragged, Sentence, narrower_side};
use crate::Result;
use dictionary::Dictionary;
pub(crate) use document::Document;

/// The most bytes in a name, which bounds the work at each word of a text.
const LONGEST: usize = 1000;

/// Links plain text to entities by a list of their names.
///
/// Names match on word boundaries, the longest first, however they are printed: with or without their hyphens, with
/// ligatures or Greek letters, and in the plural. Case is ignored, except in names of up to three characters and in those
/// that are all capital letters: the gene `WAS` is not the word "was". Where names differ only in such ways, the one
/// spelt as in the text wins. A short form that the text defines takes the id of its long form.
///
/// A name with several ids gets the one that the rest of the document and the [facts](Self::with_facts) clearly favour,
/// and is otherwise left unlinked.
///
/// ```
/// use ugre::data::{Linker, Name};
///
/// let names = [("Q60", "New York"), ("Q42462", "York")];
/// let linker = Linker::new(names.map(|(id, name)| Name { id: id.into(), name: name.into() }))?;
/// let sentences = linker.link("She left York. New York was next.", None)?;
/// assert_eq!(sentences[1].mentions[0].id, "Q60");
/// # Ok::<(), ugre::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Linker {
    dictionary: Dictionary,
    ids: Interner,
    /// For each entity, the sorted entities that it has a fact with.
    neighbours: Ragged<u32>,
    is_heading: Vec<bool>,
}

/// A name that several entities share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AmbiguousName {
    /// The name.
    pub name: String,
    /// The entities that have it, or the first 65 of them.
    pub ids: Vec<String>,
}

impl Linker {
    /// A linker for these names. Those without a letter or a digit are passed over, as are those of over 1,000 bytes.
    pub fn new(names: impl IntoIterator<Item = Name>) -> Result<Self> {
        let (mut dictionary, mut ids) = (Dictionary::default(), Interner::default());
        let is_name = |name: &Name| name.name.len() <= LONGEST && name.name.contains(char::is_alphanumeric);
        for Name { id, name } in names.into_iter().filter(is_name) {
            dictionary.insert(name.trim(), ids.intern(&id));
        }
        Ok(Self { dictionary, ids, neighbours: Ragged::default(), is_heading: Vec::new() }.with_facts([]))
    }

    /// Lets a knowledge graph choose between the ids of a name. Each of `facts` is a head, a relation and a tail.
    ///
    /// Where most facts belong to no hierarchy such as `is_a`, an entity that only heads others in one is a mere heading,
    /// as "Growth" and "Disease" are in MeSH. Plain words are then not linked to it.
    #[must_use]
    pub fn with_facts<'a>(self, facts: impl IntoIterator<Item = [&'a str; 3]>) -> Self {
        let (count, mut sides, mut both) = (self.ids.strings.len(), HashMap::new(), Vec::new());
        let (mut is_broader, mut is_used, mut majority) = (vec![false; count], vec![false; count], 0i64);
        for [head, relation, tail] in facts {
            let (ends, narrower) = (
                [head, tail].map(|id| self.ids.get(id)),
                *sides.entry(relation).or_insert_with(|| narrower_side(relation)),
            );
            match narrower {
                Some(side) => ends[1 - side].into_iter().for_each(|end| is_broader[end as usize] = true),
                None => ends.into_iter().flatten().for_each(|end| is_used[end as usize] = true),
            }
            majority += if narrower.is_none() { 1 } else { -1 };
            both.extend(ends[0].zip(ends[1]).into_iter().flat_map(|(head, tail)| [(head, tail), (tail, head)]));
        }
        both.par_sort_unstable();
        both.dedup();
        let neighbours = Ragged::grouped(count, both.iter().map(|&(from, to)| (from as usize, to)));
        let is_heading =
            is_broader.into_iter().zip(is_used).map(|(is_broader, is_used)| majority > 0 && is_broader && !is_used);
        Self { neighbours, is_heading: is_heading.collect(), ..self }
    }

    /// The names that several ids have, in alphabetical order.
    pub fn ambiguous_names(&self) -> Vec<AmbiguousName> {
        let all = self.dictionary.names.strings.iter().zip(&self.dictionary.entities);
        let mut shared = Vec::from_iter(all.filter(|(_, entities)| entities.len() > 1).map(|(name, entities)| {
            let mut ids = Vec::from_iter(entities.iter().map(|&entity| self.id(entity).to_owned()));
            ids.sort_unstable();
            AmbiguousName { name: name.into(), ids }
        }));
        shared.sort_by_cached_key(|shared| (shared.name.to_lowercase(), shared.name.clone()));
        shared
    }

    /// Splits a document into sentences, each with the mentions found in it.
    ///
    /// Fails if the document has more than 10,000 mentions.
    pub fn link(&self, text: &str, source: Option<&str>) -> Result<Vec<Sentence>> {
        Document::new(self, source).link(text)
    }

    fn id(&self, entity: u32) -> &str {
        self.ids.strings.get(entity as usize)
    }
}

/// Refuses a document with too many mentions, whoever found them.
pub(crate) fn check_mention_count(count: usize) -> Result<(), String> {
    if count > MENTIONS { Err(format!("the document has more mentions than the limit of {MENTIONS}")) } else { Ok(()) }
}

#[cfg(test)]
mod tests;
