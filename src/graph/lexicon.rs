//! What ids stand for, and their readable names.

use super::{Corpus, EntityId};
use crate::data::{Array, Name, Ragged, Strings, all_below, columns};

#[derive(Debug)]
pub(crate) struct Lexicon {
    pub entities: Strings,
    /// Each entity's mention type as an index into `kinds`; the empty type where it has none.
    pub entity_kinds: Array<u32>,
    /// An entity, a type, and how many of its mentions have that type, sorted. Older model folders have none.
    pub kind_counts: Option<Array<[u32; 3]>>,
    pub kinds: Strings,
    pub relations: Strings,
    pub(super) names: Names,
}
columns!(Lexicon { entities, entity_kinds, kind_counts, kinds, relations, names } if is_sound);

impl Lexicon {
    fn is_sound(&self) -> bool {
        let (entities, kinds) = (self.entities.len(), self.kinds.len());
        let mut counts = self.kind_counts.iter().flat_map(|all| all.iter());
        self.entity_kinds.len() == entities
            && all_below(&self.entity_kinds, kinds)
            && counts.all(|&[entity, kind, _]| (entity as usize) < entities && (kind as usize) < kinds)
    }

    pub fn kind(&self, entity: EntityId) -> Option<&str> {
        Some(self.kinds.get(self.entity_kinds[entity.index()] as usize)).filter(|kind| !kind.is_empty())
    }
}

/// The `entity_kinds` of so many `entities`, and their `kind_counts`, from `counts` that may repeat an entity and a type.
pub(super) fn commonest_kinds(
    mut counts: Vec<[u32; 3]>,
    entities: usize,
    kinds: &Strings,
) -> (Array<u32>, Option<Array<[u32; 3]>>) {
    counts.sort();
    counts.dedup_by(|next, sum| {
        let is_same = next[..2] == sum[..2];
        sum[2] = sum[2].saturating_add(if is_same { next[2] } else { 0 });
        is_same
    });
    let mut commonest = vec![(0, kinds.find("").unwrap_or(0)); entities];
    counts
        .iter()
        .for_each(|&[entity, kind, count]| commonest[entity as usize] = (count, kind).max(commonest[entity as usize]));
    (commonest.into_iter().map(|(_, kind)| kind).collect(), Some(counts.into()))
}

#[derive(Debug, Default)]
pub(super) struct Names {
    /// Sorted.
    ids: Strings,
    /// The name shown for each id.
    shown: Strings,
    /// For each id, its given names as indices into `texts`.
    given: Ragged<u32>,
    texts: Strings,
}
columns!(Names { ids, shown, given, texts } if is_sound);

impl Names {
    /// `given` holds ids and their names. An entity that has none is shown as its first mention in `corpus`.
    pub fn new<'a>(given: impl Iterator<Item = (&'a str, &'a str)>, entities: &'a Strings, corpus: &'a Corpus) -> Self {
        let mut all = Vec::from_iter(given.map(|(id, name)| (id, name, true)));
        let seen = corpus.first_mentions(entities.len()).map(|(entity, text)| (entities.get(entity), text));
        all.extend(seen.filter(|(id, text)| id != text && !text.trim().is_empty()).map(|(id, text)| (id, text, false)));
        all.sort_by_key(|&(id, ..)| id);
        let mut names = Self::default();
        for group in all.chunk_by(|a, b| a.0 == b.0) {
            let start = names.texts.len() as u32;
            names.ids.push(group[0].0);
            names.shown.push(group[0].1);
            group.iter().filter(|(.., given)| *given).for_each(|(_, text, _)| names.texts.push(text));
            names.given.push(start..names.texts.len() as u32);
        }
        names
    }

    fn is_sound(&self) -> bool {
        [self.shown.len(), self.given.len()] == [self.ids.len(); 2] && all_below(self.given.values(), self.texts.len())
    }

    pub fn first(&self, id: &str) -> Option<&str> {
        self.ids.find(id).map(|index| self.shown.get(index as usize))
    }

    /// The given names, then the shown one of each id that has none.
    pub fn all(&self) -> impl Iterator<Item = Name> {
        let unnamed = (0..self.ids.len()).filter(|&index| self.given[index].is_empty());
        self.given()
            .chain(unnamed.map(|index| Name { id: self.ids.get(index).into(), name: self.shown.get(index).into() }))
    }

    pub fn given(&self) -> impl Iterator<Item = Name> {
        self.given_texts().map(|(id, name)| Name { id: id.into(), name: name.into() })
    }

    pub fn given_texts(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.ids.iter().zip(self.given.iter());
        all.flat_map(move |(id, texts)| texts.iter().map(move |&text| (id, self.texts.get(text as usize))))
    }
}
