//! What ids and tokens stand for, and their readable names.

use super::EntityId;
use crate::data::{Array, Name, Ragged, Strings, all_below, columns};

/// What ids stand for. A token is an entity's index, or a word's index plus the number of entities.
#[derive(Debug, Default)]
pub(crate) struct Lexicon {
    pub entities: Strings,
    /// Each entity's mention type as an index into `kinds`; the empty type where it has none.
    pub entity_kinds: Array<u32>,
    /// An entity, a type, and how many of its mentions have that type, sorted. Older model folders have none.
    pub kind_counts: Option<Array<[u32; 3]>>,
    pub kinds: Strings,
    pub words: Strings,
    pub relations: Strings,
    pub relation_tokens: Ragged<u32>,
    pub(super) names: Names,
}
columns!(Lexicon { entities, entity_kinds, kind_counts, kinds, words, relations, relation_tokens, names });

impl Lexicon {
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
    /// `seen` holds `(id, text of a mention)`, which is shown for an id that has no given name.
    pub fn new<'a>(given: &'a [Name], seen: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut all: Vec<_> = given.iter().map(|name| (name.id.as_str(), name.name.as_str(), true)).collect();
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

    /// The names that were given for an id.
    pub fn of(&self, id: &str) -> impl Iterator<Item = &str> {
        let given = self.ids.find(id).into_iter().flat_map(|index| &self.given[index as usize]);
        given.map(|&text| self.texts.get(text as usize))
    }

    /// The given names, then the shown one of each id that has none.
    pub fn all(&self) -> impl Iterator<Item = Name> {
        let unnamed = (0..self.ids.len()).filter(|&index| self.given[index].is_empty());
        self.given()
            .chain(unnamed.map(|index| Name { id: self.ids.get(index).into(), name: self.shown.get(index).into() }))
    }

    pub fn given(&self) -> impl Iterator<Item = Name> {
        self.ids.iter().zip(self.given.iter()).flat_map(move |(id, texts)| {
            texts.iter().map(move |&text| Name { id: id.into(), name: self.texts.get(text as usize).into() })
        })
    }
}
