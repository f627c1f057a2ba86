//! From the phrases' scores to a list of names.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Serialize;

use super::classifier::scores;
use super::phrases::{Phrases, Run};
use crate::data::{Sentence, Spelling, definitions};

/// With fewer distinct names than this in a text, nothing can be learnt of its names.
const FEWEST_KNOWN: usize = 20;
/// The share of the known names that would be proposed if they were not known.
const RECALL: f32 = 0.8;
/// What each further piece adds to the log-odds of a phrase that competes with others, since a name's parts look like names too.
const LENGTH: f32 = 0.6;

/// A name that the corpus has and the knowledge graph lacks.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Proposal {
    /// An id for its entity, which is the name itself, or the short form that the corpus defines for it.
    pub id: String,
    /// The name in its commonest spelling.
    pub name: String,
    /// How often the corpus has it, other than within a longer name.
    pub count: usize,
    /// The share of the known names that look less like a name than this does, from 0 to 1.
    pub score: f32,
    /// The first sentence that has it.
    pub sentence: String,
}

/// The names that `sentences` have besides their mentions, with the most mentions to be gained first. There are none
/// unless the mentions have 20 different names to learn from.
pub fn propose(sentences: &[Sentence]) -> Vec<Proposal> {
    let all = Phrases::new(sentences);
    if all.phrases.iter().filter(|phrase| phrase.is_known).count() < FEWEST_KNOWN {
        return Vec::new();
    }
    let scores = scores(&all);
    let mut known =
        Vec::from_iter(all.phrases.iter().zip(&scores).filter(|(it, _)| it.is_known).map(|(_, &score)| score));
    known.sort_unstable_by(f32::total_cmp);
    let cut = known[((1.0 - RECALL) * known.len() as f32) as usize];
    let mut proposals = Vec::from_iter(chosen(&all, &scores, cut).into_iter().map(|(phrase, runs)| {
        let mut spellings = BTreeMap::<&str, usize>::new();
        for Run { sentence, pieces: [first, last], .. } in runs.iter().copied() {
            // A capital that opens a sentence says nothing of the name.
            *spellings.entry(&sentences[sentence].text[all.spellings[sentence].span(first, last)]).or_default() +=
                1 + first.min(1);
        }
        let name = spellings.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default().0;
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        Proposal {
            id: name.clone(),
            name,
            count: runs.len(),
            score: known.partition_point(|&other| other < scores[phrase]) as f32 / known.len() as f32,
            sentence: sentences[runs[0].sentence].text.clone(),
        }
    }));

    let gain = |proposal: &Proposal| proposal.score * (proposal.count as f32).ln_1p();
    proposals.sort_by(|a, b| gain(b).total_cmp(&gain(a)));
    join_forms(&mut proposals, sentences);
    proposals
}

/// The unknown phrases that score at least `cut`, each with the runs in which it beats every phrase that overlaps it.
fn chosen(all: &Phrases, scores: &[f32], cut: f32) -> BTreeMap<usize, Vec<Run>> {
    let (mut won, mut lost) = (BTreeMap::<usize, Vec<Run>>::new(), HashMap::<usize, usize>::new());
    let strength = |run: &Run| scores[run.phrase] + LENGTH * (run.pieces[1] - run.pieces[0]) as f32;
    for runs in all.runs.chunk_by(|a, b| a.sentence == b.sentence) {
        let mut owners = vec![None::<[usize; 2]>; all.spellings[runs[0].sentence].pieces.len()];
        let mut runs = Vec::from_iter(runs.iter().filter(|run| scores[run.phrase] >= cut || run.is_mention));
        runs.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        for &run @ Run { pieces: [first, last], phrase, .. } in runs {
            match owners[first..=last].iter().flatten().next() {
                None => {
                    owners[first..=last].fill(Some([first, last]));
                    won.entry(phrase).or_default().push(run);
                }
                // The linker takes the longer name, so only a loss to a shorter one would do harm.
                Some(&[start, end]) => *lost.entry(phrase).or_default() += usize::from(end - start < last - first),
            }
        }
    }
    won.retain(|phrase, runs| !all.phrases[*phrase].is_known && runs.len() > lost.get(phrase).copied().unwrap_or(0));
    won
}

/// Gives a plural the id of its singular, and a long form that of its short form if that has no other long form.
fn join_forms(proposals: &mut [Proposal], sentences: &[Sentence]) {
    let key = |text: &str| Spelling::new(text).whole().to_owned();
    let places: HashMap<String, usize> = proposals.iter().map(|proposal| key(&proposal.name)).zip(0..).collect();
    let mut long_forms = BTreeMap::<usize, Vec<String>>::new();
    for Sentence { text, .. } in sentences {
        for [long, short] in definitions(text).map(|spans| spans.map(|span| key(&text[span]))) {
            places.get(&short).inspect(|&&place| long_forms.entry(place).or_default().push(long));
        }
    }
    let long_forms = long_forms.iter().filter(|(_, all)| all.iter().all(|long| *long == all[0]));
    let mut joins = Vec::from_iter(long_forms.filter_map(|(&short, long)| Some([short, *places.get(&long[0])?])));
    let singular = |name: &str| {
        Some(*places.get(&key(name.strip_suffix('s').filter(|_| !name.starts_with(char::is_uppercase))?))?)
    };
    joins.extend(proposals.iter().enumerate().filter_map(|(at, proposal)| Some([singular(&proposal.name)?, at])));
    for [first, second] in joins.into_iter().map(|[a, b]| [a.min(b), a.max(b)]) {
        proposals[second].id = proposals[first].id.clone();
    }
}
