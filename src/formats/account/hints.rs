//! Noticing where a corpus and a knowledge graph do not fit, and naming the setting that would help.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::reading::{FileReading, MentionType, Reading};
use crate::data::printable;
use crate::formats::{scan::quote, settings::Inputs, tables::key};
use crate::{Error, Result};

/// The mentions of one type.
#[derive(Default)]
pub(crate) struct TypeTally {
    pub counts: MentionType,
    /// The first distinct ids that the KG lacks.
    pub unknown: HashSet<String>,
    /// The first distinct namespaces of the ids that the KG has.
    known: Vec<String>,
}

/// Namespaces kept of each type. With more, it is not known what a respelling would do to the ids that match.
const NAMESPACES: usize = 32;

impl TypeTally {
    pub fn new(counts: MentionType) -> Self {
        Self { counts, ..Self::default() }
    }

    /// Notes an id that the KG has.
    #[inline]
    pub fn know(&mut self, id: &str) {
        let namespace = split(id).0;
        if self.known.len() < NAMESPACES && !self.known.iter().any(|known| known == namespace) {
            self.known.push(namespace.into());
        }
    }

    fn may_know(&self, test: impl Fn(&str) -> bool) -> bool {
        self.known.len() == NAMESPACES || self.known.iter().any(|namespace| test(namespace))
    }
}

/// An id's namespace and the rest: `MESH:` and `D003693`, or `/m/` and `03rjj`.
fn split(id: &str) -> (&str, &str) {
    id.split_at(id.bytes().rposition(|byte| matches!(byte, b':' | b'/' | b'.' | b'#')).map_or(0, |last| last + 1))
}

/// For each mention type whose ids the KG has under another namespace, the setting that respells them.
/// None is offered that would respell an id that matches now, or whose matches may be chance.
pub(crate) fn respellings<'a>(types: &[TypeTally], entities: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut unknown = HashMap::<&str, Vec<(usize, &str)>>::new();
    for (place, tally) in types.iter().enumerate() {
        for (namespace, rest) in tally.unknown.iter().map(|id| split(id)) {
            unknown.entry(rest).or_default().push((place, namespace));
        }
    }
    if unknown.is_empty() {
        return Vec::new();
    }
    let mut matches = BTreeMap::<(usize, &str, &str), Vec<&str>>::new();
    for (to, rest) in entities.map(split) {
        for &(place, from) in unknown.get(rest).into_iter().flatten() {
            matches.entry((place, from, to)).or_default().push(rest);
        }
    }
    let mut matches: Vec<_> = matches.into_iter().collect();
    matches.sort_by_key(|(_, ids)| Reverse(ids.len()));

    let mut hints = Vec::new();
    let mut offered: Vec<(usize, &str, &str)> = Vec::new();
    for ((place, from, to), ids) in matches {
        let (TypeTally { counts, unknown, .. }, rest) = (&types[place], ids.iter().min().unwrap_or(&""));
        let kind = counts.kind.as_deref().filter(|_| from.is_empty());
        let is_harmful = match kind {
            Some(_) => types[place].may_know(|namespace| !namespace.starts_with(to)),
            None => types.iter().any(|tally| tally.may_know(|namespace| namespace.starts_with(from))),
        };
        // Numbers match by chance, as a species does a gene. So the two sides must be called alike, unless one has
        // no name and nothing else matches; and a namespace of numbers goes to one type only.
        let are_numbers = 2 * ids.iter().filter(|rest| is_number(rest)).count() > ids.len();
        let is_only_hope = (from.is_empty() || to.is_empty()) && types.iter().all(|tally| tally.known.is_empty());
        let is_claimed = || {
            let is_alike = |tally: &TypeTally| tally.counts.kind.as_deref().is_some_and(|kind| are_alike(kind, to));
            types.iter().any(is_alike) || types.iter().any(|tally| tally.may_know(|namespace| namespace == to))
        };
        let is_chance = are_numbers && !are_alike(kind.unwrap_or(from), to) && (!is_only_hope || is_claimed());
        let taken = |&(other, other_from, other_to): &(usize, &str, &str)| {
            (other, other_from) == (place, from) || (other_to == to && are_numbers)
        };
        if ids.len() * 5 < unknown.len() || is_harmful || is_chance || offered.iter().any(taken) {
            continue;
        }
        offered.push((place, from, to));
        let option = match kind {
            Some(kind) => format!("`id_prefixes` {}", argument(kind, to)),
            None => format!("`id_replacements` {}", argument(from, to)),
        };
        let [ours, theirs] = [from, to].map(|namespace| quote(&format!("{namespace}{rest}")));
        hints.push(format!(
            "{} mentions have ids such as {ours} where the KG has {theirs}; pass {option}",
            counts.label()
        ));
    }
    hints
}

/// Whether two types or namespaces have the same word in them, as `GeneID:` and `NCBIGene:` have.
fn are_alike(a: &str, b: &str) -> bool {
    // Only the last part of an IRI says what it stands for.
    let word = |name: &str| name.rsplit('/').map(key).find(|part| !part.is_empty()).unwrap_or_default();
    let [a, b] = [a, b].map(|name| word(name).replace("species", "taxon").chars().take(100).collect::<String>());
    let is_shared = |part: &[u8]| b.as_bytes().windows(4).any(|other| other == part);
    !a.is_empty() && a == b || a.replace("ncbi", "").as_bytes().windows(4).any(is_shared)
}

/// `left=right`, quoted if a shell would need that.
fn argument(left: &str, right: &str) -> String {
    let text = format!("{left}={right}");
    let is_plain = !left.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "=:/._-".contains(c));
    if is_plain { text } else { format!("'{}'", printable(&text).replace('\'', r"'\''")) }
}

fn is_number(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn require_shared_id(reading: &Reading, respellings: &[String]) -> Result<()> {
    let (Some(fact), Some(mentions)) = (reading.sample_facts.first(), reading.mention_types.first()) else {
        return Ok(());
    };
    if reading.mention_types.iter().any(|mentions| mentions.known > 0) {
        return Ok(());
    }
    let advice = match respellings {
        [] => "Respell the corpus's ids with `id_prefixes`, `id_replacements` or `id_maps`".into(),
        _ => printable(&respellings.join(". ")).into_owned(),
    };
    Err(Error::Data(format!(
        "no id is shared by the KG and the corpus: the KG has ids such as {}, the corpus such as {}. {advice}",
        quote(&fact.head),
        quote(&mentions.example)
    )))
}

/// Whatever else looks like a mistake.
pub(crate) fn oddities(reading: &Reading, inputs: &Inputs, kg_knows_a_name: bool) -> Vec<String> {
    let mut hints = Vec::new();
    let is_empty = |file: &&FileReading| file.facts + file.names + file.sentences == 0 && file.irregular.is_empty();
    hints.extend(reading.files.iter().filter(is_empty).take(3).map(|file| format!("{} holds no records", file.path)));
    let types = &reading.mention_types;
    let numbered: Vec<_> = types.iter().filter(|t| t.kind.is_some() && is_number(&t.example)).collect();
    if numbered.len() > 1 {
        let labels: Vec<_> = numbered.into_iter().map(MentionType::label).collect();
        hints.push(format!(
            "the ids of {} are bare numbers alike, so one can pass for another; \
             set them apart with `id_prefixes` TYPE=PREFIX, or leave a type out with `skipped_types` TYPE",
            labels.join(" and ")
        ));
    }
    for (kind, _) in &inputs.id_prefixes {
        if !types.is_empty() && !types.iter().any(|t| t.label().eq_ignore_ascii_case(kind)) {
            hints.push(format!("`id_prefixes` names the type {}, which no mention has", quote(kind)));
        }
    }
    if reading.facts > 0 && reading.names > 0 && !kg_knows_a_name {
        hints.push("no name belongs to an id of the KG; a table of names has the id first, then the name".into());
    }
    if let Some(first) = reading.ambiguous_names.first() {
        hints.push(format!(
            "names with several ids are linked only where the document or the KG shows which is meant: {}, such as {}",
            reading.ambiguous_names.len(),
            quote(&first.name)
        ));
    }
    if !inputs.corpus.is_empty() && reading.linked_sentences == 0 {
        hints.push("no sentence mentions two entities, so the corpus gives no evidence".into());
    }
    hints
}
