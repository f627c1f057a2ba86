//! A seeded, made-up world with planted rules, for the demo, tests and benches.
//!
//! Compounds act on proteins, proteins drive disorders, and disorders cause symptoms. Sentences state
//! those facts. Three more relations follow from them by rule, and no sentence states these:
//!
//! | rule | gives |
//! |---|---|
//! | inhibits, drives | treats |
//! | activates, drives | worsens |
//! | inhibits, drives, causes | relieves |
//!
//! Their pairs appear in the same neutral sentences as unrelated pairs do, so only paths reveal them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use crate::data::{Fact, Mention, NA, Name, Pair, Seed, Sentence, Sink};
use crate::{Error, Result};

/// Each relation that sentences state, with the words between its two entities.
const STATED: [(&str, [&str; 3]); 4] = [
    ("inhibits", ["strongly inhibits", "blocks the activity of", "was found to suppress"]),
    ("activates", ["strongly activates", "raises the activity of", "was found to stimulate"]),
    ("drives", ["drives", "is a driver of", "promotes the onset of"]),
    ("causes", ["often causes", "typically leads to", "presents with"]),
];
const NEUTRAL: [&str; 4] =
    ["was discussed alongside", "appears in the same report as", "was listed next to", "came up together with"];
const OPENINGS: [&str; 5] = ["", "In this study, ", "As expected, ", "Earlier work notes that ", "In most samples, "];

/// A synthetic knowledge graph and corpus, with pairs split 60/15/25.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct World {
    /// The knowledge graph: the facts of the training pairs.
    pub facts: Vec<Fact>,
    /// The true facts that it lacks: those of the validation and test pairs.
    pub hidden: Vec<Fact>,
    /// The corpus.
    pub sentences: Vec<Sentence>,
    /// The entities' names.
    pub names: Vec<Name>,
    /// Pairs to train on.
    pub train: Vec<Pair>,
    /// Pairs to validate on.
    pub valid: Vec<Pair>,
    /// Pairs to test on.
    pub test: Vec<Pair>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Entity {
    id: String,
    name: String,
    kind: &'static str,
}

fn entities(kind: &'static str, ending: &str, count: usize) -> Vec<Entity> {
    const SYLLABLES: [&str; 12] = ["ba", "ce", "do", "fi", "gu", "ka", "le", "mo", "ni", "pra", "su", "vo"];
    let entity = |index: usize| {
        let digits = std::iter::successors(Some(index + SYLLABLES.len()), |rest| {
            Some(rest / SYLLABLES.len()).filter(|&rest| rest > 0)
        });
        let name = digits.map(|digit| SYLLABLES[digit % SYLLABLES.len()]).chain([ending]).collect();
        Entity { id: format!("{}:{index}", kind.to_lowercase()), name, kind }
    };
    (0..count).map(entity).collect()
}

fn pick<'a, T>(items: &'a [T], seed: &mut Seed) -> &'a T {
    &items[seed.below(items.len())]
}

impl World {
    /// A world with this many compounds, and about seven pairs for each.
    pub fn new(compounds: usize, seed: Seed) -> Self {
        let mut seed = seed.named("world");
        let some = |share: usize| (compounds / share).max(2);
        let (compounds, proteins) = (entities("Compound", "nib", some(1)), entities("Protein", "rase", some(2)));
        let (disorders, symptoms) = (entities("Disorder", "losis", some(3)), entities("Symptom", "algia", some(3)));
        let drives: Vec<usize> = proteins.iter().map(|_| seed.below(disorders.len())).collect();
        let causes: Vec<usize> = disorders.iter().map(|_| seed.below(symptoms.len())).collect();
        let mut labels = BTreeMap::new();
        labels.extend(
            proteins.iter().zip(&drives).map(|(protein, &disorder)| ((protein, &disorders[disorder]), "drives")),
        );
        labels.extend(
            disorders.iter().zip(&causes).map(|(disorder, &symptom)| ((disorder, &symptoms[symptom]), "causes")),
        );
        for compound in &compounds {
            let (protein, inhibits) = (seed.below(proteins.len()), seed.below(3) > 0);
            let (disorder, symptom) = (&disorders[drives[protein]], &symptoms[causes[drives[protein]]]);
            let related = if inhibits { ["inhibits", "treats", "relieves"] } else { ["activates", "worsens", NA] };
            labels.extend(
                [&proteins[protein], disorder, symptom]
                    .into_iter()
                    .zip(related)
                    .map(|(other, relation)| ((compound, other), relation)),
            );
            for others in [&proteins, &disorders, &disorders, &symptoms] {
                labels.entry((compound, pick(others, &mut seed))).or_insert(NA);
            }
        }
        let mut world = Self::default();
        labels.into_iter().for_each(|((head, tail), relation)| world.add(head, relation, tail, &mut seed));
        let all = [compounds, proteins, disorders, symptoms].into_iter().flatten();
        world.names = all.map(|entity| Name { id: entity.id, name: entity.name }).collect();
        world
    }

    fn add(&mut self, head: &Entity, relation: &str, tail: &Entity, seed: &mut Seed) {
        let phrases = STATED.iter().find(|(name, _)| *name == relation).map_or(&NEUTRAL[..], |(_, phrases)| phrases);
        let texts: BTreeSet<_> = (0..=seed.below(2)).map(|_| (*pick(&OPENINGS, seed), *pick(phrases, seed))).collect();
        for (opening, phrase) in texts {
            let text = format!("{opening}{} {phrase} {}.", head.name, tail.name);
            let mention = |entity: &Entity, start: usize| Mention {
                kind: Some(entity.kind.into()),
                ..Mention::new(&entity.id, start..start + entity.name.len())
            };
            let mentions = vec![mention(head, opening.len()), mention(tail, text.len() - 1 - tail.name.len())];
            self.sentences.push(Sentence {
                text,
                mentions,
                source: Some(format!("synthetic:{}", self.sentences.len() + 1)),
            });
        }
        let (pairs, facts) = match Seed(0).named("split").unordered(&head.id, &tail.id).0 % 100 {
            ..60 => (&mut self.train, &mut self.facts),
            60..75 => (&mut self.valid, &mut self.hidden),
            _ => (&mut self.test, &mut self.hidden),
        };
        pairs.push(Pair::new(&head.id, &tail.id).with_relation(relation));
        facts.extend((relation != NA).then(|| Fact::new(&head.id, relation, &tail.id)));
    }

    /// Hands its knowledge graph, names and corpus to `sink`, as a reader of files would.
    pub fn read(&self, sink: &mut impl Sink) -> Result<()> {
        self.facts.iter().try_for_each(|fact| sink.fact(fact.clone()))?;
        self.names.iter().try_for_each(|name| sink.name(name.clone()))?;
        sink.sentences(self.sentences.clone())
    }

    /// Writes `kg.tsv`, `corpus.jsonl`, `names.tsv`, `train.tsv`, `valid.tsv` and `test.tsv` into `folder`, where none of them may exist yet.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let folder = folder.as_ref();
        std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
        let write = |name: &str, lines: &mut dyn Iterator<Item = String>| {
            let (path, text) = (folder.join(name), lines.map(|line| line + "\n").collect::<String>());
            std::fs::File::create_new(&path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(Error::io(&path))
        };
        let json = |sentence: &Sentence| {
            // The text is ASCII, so its bytes are its code points.
            let mention = |mention: &Mention| serde_json::json!({ "id": mention.id, "span": [mention.span.start, mention.span.end], "type": mention.kind });
            let mentions: Vec<_> = sentence.mentions.iter().map(mention).collect();
            serde_json::json!({ "text": sentence.text, "mentions": mentions, "source": sentence.source }).to_string()
        };
        write("kg.tsv", &mut self.facts.iter().map(|fact| format!("{}\t{}\t{}", fact.head, fact.relation, fact.tail)))?;
        write("corpus.jsonl", &mut self.sentences.iter().map(json))?;
        write("names.tsv", &mut self.names.iter().map(|name| format!("{}\t{}", name.id, name.name)))?;
        let row = |pair: &Pair| {
            format!("{}\t{}\t{}", pair.head, pair.relations.first().map_or(NA, String::as_str), pair.tail)
        };
        [("train.tsv", &self.train), ("valid.tsv", &self.valid), ("test.tsv", &self.test)]
            .into_iter()
            .try_for_each(|(name, pairs)| write(name, &mut pairs.iter().map(row)))
    }
}
