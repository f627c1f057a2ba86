//! Pairs to learn from or to score: head and tail, with or without a relation between them.

use std::hash::{BuildHasher, Hash};
use std::path::Path;

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};

use super::columns::{FirstRow, complete, means_no_relation, named_roles};
use crate::data::Pair;
use crate::formats::scan::{Lines, Parsed, Table};
use crate::{Error, Result};

/// Reads rows of head and tail, or of head, relation and tail.
///
/// Gives one [`Pair`] for each distinct ordered pair, in order of first appearance, with its relations merged.
pub fn read_pairs(path: &Path) -> Result<Vec<Pair>> {
    read(path, false)
}

/// As [`read_pairs`], but every row must have a relation, or `NA` for none.
pub fn read_labelled_pairs(path: &Path) -> Result<Vec<Pair>> {
    read(path, true)
}

fn read(path: &Path, needs_labels: bool) -> Result<Vec<Pair>> {
    let empty = || Error::input(path, 1, "the file holds no pairs");
    let mut table = Table::new(Lines::open(path)?)?.ok_or_else(empty)?;
    let width = table.width();
    let header = named_roles(&table.names());
    let (head, relation, tail) = match (header, complete(header.unwrap_or_default(), width)) {
        // A column that is neither named as the relation nor between the two is somebody's notes.
        (Some([Some(head), None, Some(tail)]), places) if places.is_none_or(|[_, relation, _]| relation != 1) => {
            (head, None, tail)
        }
        (_, Some([head, relation, tail])) => (head, Some(relation), tail),
        (None, _) if width == 2 => (0, None, 1),
        _ => return Err(table.error(table.misfit("head and tail, or head, relation and tail"))),
    };
    if needs_labels && relation.is_none() {
        return Err(table.error("the pairs have no labels; expected the columns head, relation (or NA) and tail"));
    }
    let mut pairs = Pairs::default();
    let mut first_row = FirstRow::default();
    let mut add = |table: &Table| -> Parsed<()> {
        if table.width() > width || (header.is_none() && table.width() < width) {
            return Err(table.misfit(&format!("{width} columns, as in the first row")));
        }
        let pair = pairs.get(table.value(head, "head")?, table.value(tail, "tail")?);
        if let Some(column) = relation {
            let relation = table.value(column, "relation, which is NA where there is none,")?;
            first_row.see([&pair.head, relation, &pair.tail], table.line());
            label(pair, relation);
        }
        Ok(())
    };
    if header.is_some() && !table.advance()? {
        return Err(empty());
    }
    let mut more = true;
    while more {
        add(&table).map_err(|cause| table.error(cause))?;
        more = table.advance()?;
    }
    let pairs = pairs.finish();
    if header.is_none() {
        let relations: HashSet<_> = pairs.iter().flat_map(|pair| &pair.relations).collect();
        first_row.check(path, relations.len() + 1)?;
        check_column_order(&pairs, path)?;
    }
    Ok(pairs)
}

/// Distinct ordered pairs, in order of first appearance.
#[derive(Default)]
pub(crate) struct Pairs {
    list: Vec<Pair>,
    /// Places in `list`, so that no id is held twice.
    places: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Pairs {
    pub fn get(&mut self, head: &str, tail: &str) -> &mut Pair {
        let Self { list, places, hasher } = self;
        let ids = |&place: &usize| (&*list[place].head, &*list[place].tail);
        let entry = places.entry(
            hasher.hash_one((head, tail)),
            |place| ids(place) == (head, tail),
            |place| hasher.hash_one(ids(place)),
        );
        let place = *entry.or_insert(list.len()).get();
        if place == list.len() {
            list.push(Pair::new(head, tail));
        }
        &mut list[place]
    }

    /// The pairs, with no relation, sentence or path of theirs repeated.
    pub fn finish(mut self) -> Vec<Pair> {
        for pair in &mut self.list {
            drop_repeats(&mut pair.relations);
            drop_repeats(&mut pair.sentences);
            drop_repeats(&mut pair.paths);
        }
        self.list
    }
}

fn drop_repeats<T: Eq + Hash>(items: &mut Vec<T>) {
    if items.len() > 1 {
        let mut seen = HashSet::new();
        let mut is_first = items.iter().map(|item| seen.insert(item)).collect::<Vec<_>>().into_iter();
        drop(seen);
        items.retain(|_| is_first.next().unwrap_or(true));
    }
    items.shrink_to_fit();
}

fn check_column_order(pairs: &[Pair], path: &Path) -> Result<()> {
    // Sodium is an entity.
    let ends_in_na = |pair: &Pair| pair.tail != "Na" && means_no_relation(&pair.tail);
    if pairs.iter().any(ends_in_na) && pairs.iter().all(|pair| !pair.relations.is_empty()) {
        return Err(Error::Data(format!(
            "{}: NA, or a word for it, stands in the last column and never in the second; \
             if the relation comes last, add the header row head, tail, relation",
            path.display()
        )));
    }
    Ok(())
}

/// Adds a relation to a pair, unless it is one of the spellings of "none".
pub(crate) fn label(pair: &mut Pair, relation: &str) {
    if !means_no_relation(relation) && pair.relations.last().is_none_or(|last| last != relation) {
        pair.relations.push(relation.into());
    }
}
