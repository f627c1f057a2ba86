//! What the English names of relations say of them.

use std::collections::BTreeMap;

use crate::data::{Rule, narrower_side};
use crate::graph::Graph;

/// Each line has the beginnings of the words for one side of a contrast, and then those for the other.
#[rustfmt::skip]
const CONTRASTS: [[&[&str]; 2]; 2] = [
    [
        &["increas", "rais", "upregulat", "activat", "agonis", "stimulat", "induc", "enhanc", "promot", "positive"],
        &["decreas", "lower", "downregulat", "inhibit", "antagonis", "suppress", "repress", "reduc", "block", "inactivat", "negative"],
    ],
    [
        &["treat", "therap", "prevent", "ameliorat", "reliev", "palliat", "indicat"],
        &["caus", "marker", "mechanism", "worsen", "exacerbat", "predispos", "contraindicat"],
    ],
];
/// The relations on one side of a contrast that are paired with those on the other, at most.
const MOST_ALIKE: usize = 8;

/// The hierarchy that a relation's code or name says it is.
pub(super) fn named_hierarchy(graph: &Graph, relation: &str) -> Option<Rule> {
    let side = narrower_side(relation).or_else(|| narrower_side(graph.readable(relation)))?;
    Some([Rule::Broader, Rule::Narrower][side](relation.into()))
}

/// The pairs among `relations` whose names differ only in words on the two sides of a contrast.
pub(super) fn opposites<'a>(graph: &Graph, relations: impl Iterator<Item = &'a str>) -> Vec<Rule> {
    let mut groups = BTreeMap::<(usize, Vec<String>), [Vec<&str>; 2]>::new();
    for relation in relations {
        let name = graph.readable(relation).to_lowercase().replace("up-reg", "upreg").replace("down-reg", "downreg");
        let words = name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
        for (contrast, sides) in CONTRASTS.iter().enumerate() {
            let side = |word: &str| sides.iter().position(|stems| stems.iter().any(|stem| word.starts_with(stem)));
            // Only the first such word and those like it count, since "activat" also begins what is decreased.
            let Some(own) = words.clone().find_map(side) else { continue };
            let mut rest = Vec::from_iter(words.clone().map(String::from));
            let first = rest.iter().position(|word| side(word).is_some()).unwrap_or(0);
            let is_noun = |word: &String| word.ends_with("ion");
            let run = 1 + rest[first + 1..].iter().take_while(|word| side(word) == Some(own) && !is_noun(word)).count();
            rest.drain(first..first + run);
            groups.entry((contrast, rest)).or_default()[own].push(relation);
        }
    }
    let pairs = groups.values().flat_map(|[ones, others]| {
        ones.iter().take(MOST_ALIKE).flat_map(|one| others.iter().take(MOST_ALIKE).map(move |other| (one, other)))
    });
    pairs.map(|(&one, &other)| Rule::Opposite(one.into(), other.into())).collect()
}
