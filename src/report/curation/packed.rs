//! Findings as the page's script reads them. Paths share most of their hops, so each text and each hop is stored once.

use std::hash::Hash;

use hashbrown::HashMap;
use serde::Serialize;

use crate::data::Decision;
use crate::infer::{Alternative, Finding, Piece, Stance, Step};
use crate::report::findings::only_paths;

/// A place in [`Packed::texts`].
type Text = usize;
/// The names of its two ends, its relation or else its sentence, whether a fact is walked backwards, spans, source, and
/// whether it is new.
type Hop = (Text, Text, Option<Text>, bool, Option<[[usize; 2]; 2]>, Option<Text>, bool);
/// Weight, attention, whether it is a path, places in [`Packed::hops`], and stance.
type Evidence = (f32, Option<f32>, bool, Vec<usize>, Option<Stance>);
/// Head, relation and tail; their names; score; whether the KG has it; sources; evidence; how far the text states it;
/// whether only paths support it; its best sentence's place in its evidence; its relation's inverse; the names of the
/// fact that implies it; its alternatives; and whether its head and its tail are new entities.
type Row = (
    [Text; 3],
    [Text; 3],
    f32,
    bool,
    Vec<Text>,
    Vec<Evidence>,
    Option<f32>,
    bool,
    Option<usize>,
    Option<Text>,
    Option<[Text; 3]>,
    Vec<Other>,
    [bool; 2],
);
/// A relation and its name, its inverse, score, how far the text states it, whether it is known, and whether it conflicts.
type Other = ([Text; 2], Option<Text>, f32, Option<f32>, bool, bool);

#[derive(Default, Serialize)]
pub(super) struct Packed<'a> {
    texts: Distinct<&'a str>,
    hops: Distinct<Hop>,
    facts: Vec<Row>,
    earlier: &'a [Decision],
}

impl<'a> Packed<'a> {
    pub fn new(findings: &'a [Finding], earlier: &'a [Decision]) -> Self {
        let mut packed = Self { earlier, ..Self::default() };
        packed.facts = findings.iter().map(|finding| packed.row(finding)).collect();
        packed
    }

    fn row(&mut self, finding: &'a Finding) -> Row {
        let ids = [&finding.head, &finding.relation, &finding.tail].map(|id| self.texts.place(id));
        let names = [&finding.head_name, &finding.relation_name, &finding.tail_name].map(|name| self.texts.place(name));
        let sources = finding.sources().into_iter().map(|source| self.texts.place(source)).collect();
        let evidence = finding.evidence.iter().map(|piece| self.evidence(piece)).collect();
        let best = finding.best_sentence().and_then(|best| finding.evidence.iter().position(|piece| piece == best));
        let inverse = finding.inverse.as_ref().map(|inverse| self.texts.place(inverse));
        let implied = finding.implied_by.as_ref();
        let implied =
            implied.map(|by| [&by.head_name, &by.relation_name, &by.tail_name].map(|it| self.texts.place(it)));
        let others = finding.alternatives.iter().map(|other| self.other(other)).collect();
        let new = [&finding.head, &finding.tail].map(|id| finding.new_entities.contains(id));
        let (score, known, stated) = (finding.score as f32, finding.known, finding.stated);
        (ids, names, score, known, sources, evidence, stated, only_paths(finding), best, inverse, implied, others, new)
    }

    fn other(&mut self, other: &'a Alternative) -> Other {
        let names = [&other.relation, &other.relation_name].map(|name| self.texts.place(name));
        let inverse = other.inverse.as_ref().map(|inverse| self.texts.place(inverse));
        (names, inverse, other.score as f32, other.stated, other.known, other.conflicts)
    }

    fn evidence(&mut self, piece: &'a Piece) -> Evidence {
        let hops = piece.hops.iter().map(|step| self.hop(step)).collect();
        (piece.weight as f32, piece.attention, piece.path_kind.is_some(), hops, piece.stance)
    }

    fn hop(&mut self, step: &'a Step) -> usize {
        let [from, to] = [&step.from_name, &step.to_name].map(|name| self.texts.place(name));
        let [label, source] = [step.relation_name.as_ref().or(step.text.as_ref()), step.source.as_ref()]
            .map(|text| text.map(|text| self.texts.place(text)));
        self.hops.place((from, to, label, step.is_backwards(), step.spans, source, step.new))
    }
}

/// A list with no repeats.
#[derive(Default, Serialize)]
#[serde(transparent)]
struct Distinct<T> {
    items: Vec<T>,
    #[serde(skip)]
    places: HashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    fn place(&mut self, item: T) -> usize {
        *self.places.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}
