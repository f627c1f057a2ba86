//! Sentences in which one relation's word is exchanged for another's.
//!
//! Distant labels give opposite relations much the same sentences, so they hardly teach that "increases" is not
//! "decreases". But where two relations' names differ in one word, and a sentence of the one has its word, then with the
//! other's word the sentence speaks less for the one and more for the other.

use std::collections::BTreeMap;

use super::outline::{Outline, Token};
use crate::data::{Seed, beginning, ending};
use crate::graph::Graph;

/// The most rivals that a sentence is altered for, which bounds the work where there are many relations.
const RIVALS: usize = 4;
/// The fewest letters in a stem.
const SHORTEST: usize = 4;

/// Relations whose names differ in one word, each with that word's stem.
type Rivals = Vec<(u32, String)>;

/// A word of a relation's name less its last two letters, so that "increases" finds "increased" and "increasing".
fn stem(word: &str) -> &str {
    beginning(word, word.chars().count().saturating_sub(2).max(SHORTEST))
}

/// A word as short as "of" has no other forms.
fn is_form(word: &str, stem: &str) -> bool {
    word == stem || word.starts_with(stem) && stem.len() >= SHORTEST && word.len() <= stem.len() + 4
}

pub(crate) struct Exchanges {
    groups: Vec<Rivals>,
    /// For each relation, each group that it is in and its place there.
    places: Vec<Vec<[usize; 2]>>,
    /// The words of the corpus that have each of those stems, with their counts.
    forms: BTreeMap<String, Vec<(u64, String)>>,
}

impl Exchanges {
    /// `names` are the target relations' names, and `graphs` hold the sentences.
    pub fn new(names: &[&str], graphs: &[Graph]) -> Self {
        let (mut by_rest, mut forms) = (BTreeMap::<_, Rivals>::new(), BTreeMap::<String, Vec<_>>::new());
        for (relation, name) in (0..).zip(names) {
            let name = name.to_lowercase();
            let words =
                Vec::from_iter(name.split(|sign: char| !sign.is_alphabetic()).filter(|word| !word.is_empty()).take(16));
            for (at, word) in words.iter().enumerate() {
                let (rest, stem) = ([words[..at].join(" "), words[at + 1..].join(" ")], stem(word));
                by_rest.entry(rest).or_default().push((relation, stem.into()));
                forms.entry(stem.into()).or_default();
            }
        }
        let mut words = Vec::from_iter(graphs.iter().flat_map(Graph::word_counts));
        words.sort_unstable();
        for (stem, forms) in &mut forms {
            let from = &words[words.partition_point(|(word, _)| word < stem)..];
            let same = from.iter().take_while(|(word, _)| word.starts_with(stem));
            forms.extend(same.filter(|(word, _)| is_form(word, stem)).map(|(word, count)| (*count, word.clone())));
        }
        let (groups, mut places) = (Vec::from_iter(by_rest.into_values()), vec![Vec::new(); names.len()]);
        for (group, rivals) in groups.iter().enumerate().filter(|(_, rivals)| rivals.len() > 1) {
            rivals.iter().enumerate().for_each(|(at, (relation, _))| places[*relation as usize].push([group, at]));
        }
        Self { groups, places, forms }
    }

    /// For a sentence of a pair that has the relations `labels`: one of those, a rival that the pair lacks, and the
    /// sentence with the rival's word.
    pub fn of<'s>(&self, outline: &Outline<'s>, labels: &[u32], mut seed: Seed) -> Vec<([u32; 2], Outline<'s>)> {
        let has = |stem: &str| outline.tokens.iter().any(|token| is_form(&token.text, stem));
        let mut found = Vec::new();
        for &[group, at] in labels.iter().flat_map(|&label| &self.places[label as usize]) {
            let (rivals, (relation, stem)) = (&self.groups[group], &self.groups[group][at]);
            let drawn = seed.sample(rivals.len(), RIVALS + 1).into_iter().map(|index| &rivals[index]);
            for (rival, other) in drawn.filter(|(rival, other)| has(stem) && !labels.contains(rival) && !has(other)) {
                // The commonest form with the same ending, so that "increased" becomes "decreased".
                let exchanged = |token: &Token<'s>| {
                    let fit = |(count, form): &&(u64, String)| (ending(form, 2) == ending(&token.text, 2), *count);
                    let form = || Some(Token::word(self.forms[other].iter().max_by_key(fit)?.1.clone()));
                    if is_form(&token.text, stem) { form() } else { Some(token.clone()) }
                };
                let tokens: Option<Vec<Token>> = outline.tokens.iter().map(exchanged).collect();
                found
                    .extend(tokens.map(|tokens| ([*relation, *rival], Outline { tokens, sentence: outline.sentence })));
            }
        }
        found
    }
}
