//! Distant supervision: pairs and labels from a graph alone.

use hashbrown::HashSet;
use itertools::Itertools;
use rayon::prelude::*;

use super::survey::survey;
use super::thinning::is_drawn;
use super::{Dataset, Supervision, pair_key};
use crate::data::{Pair, Rule};
use crate::graph::{EntityId, Graph, Logic, RelationId, Signatures, Through};
use crate::{Error, Result};

/// Entities with about this many neighbours in all have their pairs labelled at a time.
const BLOCK: usize = 1 << 14;
/// While they are labelled, this many unrelated pairs of each sort are held for each pair that is to be trained on.
const HELD: usize = 4;
/// Pairs that share only a document are examples if this many of them are related.
const FEWEST_ACROSS: usize = 20;

impl Dataset {
    /// The most training pairs that [`distant`](Self::distant) draws.
    pub const MAX_PAIRS: usize = 100_000;

    /// Labels the pairs that share a sentence by the knowledge graph, in each order that some target relation can take.
    /// A pair with no fact of a target relation is NA. If 20 related pairs share a document and no sentence, such pairs
    /// are labelled too.
    ///
    /// A fact that the graph implies is never a negative example. The mirror of a fact counts as a fact, and a pair
    /// that has nothing but what a hierarchy implies is left out.
    ///
    /// `relations` names the targets; if it is empty, they are those with enough examples. Without
    /// `valid`, a tenth of the documents is held out. Of a large graph's pairs it takes a sample, which thins the
    /// unrelated pairs first and then the commonest relations.
    pub fn distant(graph: Graph, relations: &[String], valid: Option<Vec<Pair>>) -> Result<(Self, Supervision)> {
        Self::distant_under(graph, relations, valid, &[], Self::MAX_PAIRS)
    }

    /// [`distant`](Self::distant), with `rules` that overrule those that the graph shows, and room for about
    /// `max_pairs` training pairs.
    pub fn distant_under(
        graph: Graph,
        relations: &[String],
        valid: Option<Vec<Pair>>,
        rules: &[Rule],
        max_pairs: usize,
    ) -> Result<(Self, Supervision)> {
        Error::unless_within("the most training pairs", max_pairs, 100..=1 << 30)?;
        let logic = Logic::new(&graph, &[], rules);
        let mut supervision = survey(&graph, relations)?;
        let names: Vec<String> = supervision.targets.iter().map(|(name, _)| name.clone()).collect();
        let targets = names.iter().filter_map(|name| graph.relation(name)).collect();
        let labeller = Labeller { graph: &graph, logic: &logic, signatures: Signatures::new(&graph, &names), targets };
        labeller.signatures.prepare();
        logic.prepare();
        let with_sentence = |head: EntityId| {
            Vec::from_iter(
                graph.links(head).filter(|(_, link)| !link.sentences.is_empty()).map(|(tail, _)| [head, tail]),
            )
        };
        let partners = graph.partners_across();
        let apart = move |a: EntityId| partners(a).into_iter().flat_map(|b| [[a, b], [b, a]]).collect();
        let (within, across) = (labeller.all(with_sentence, HELD * max_pairs), labeller.all(apart, HELD * max_pairs));
        let looks_across = across.related.len() >= FEWEST_ACROSS;
        supervision.generalised = within.generalised + across.generalised;
        let across = if looks_across { across } else { Labelled::NONE };
        let weights = [within.weight, across.weight];
        let mut pairs = Vec::from_iter([within, across].into_iter().flat_map(Labelled::into_pairs));
        let is_split = valid.is_none();
        let mut dataset = match valid {
            Some(valid) => {
                let held_out: HashSet<u64> = valid.iter().map(|pair| pair_key(&pair.head, &pair.tail)).collect();
                pairs.retain(|pair| !held_out.contains(&pair_key(&pair.head, &pair.tail)));
                Self::new(graph, pairs, valid)
            }
            None => Self::split(graph, pairs),
        };
        dataset.rules = logic.schema.rules().into();
        dataset.looks_across = looks_across;
        dataset.thinning.unrelated = weights;
        if is_split {
            dataset.thin_validation(max_pairs);
        }
        dataset.thin_training(max_pairs);
        let taught: HashSet<String> = dataset.train.iter().flat_map(|pair| pair.relations.clone()).collect();
        dataset.relations.retain(|relation| taught.contains(relation));
        let untaught = supervision.targets.extract_if(.., |(name, _)| !dataset.relations.contains(name));
        supervision.left_out.extend(untaught.map(|(name, _)| (name, "its few examples all fell to validation".into())));
        Ok((dataset, supervision))
    }
}

/// Examples, each with its place among those that were looked at.
struct Labelled {
    related: Vec<(usize, Pair)>,
    unrelated: Vec<(usize, Pair)>,
    /// The number of pairs that each of `unrelated` stands for.
    weight: f64,
    /// The pairs that were left out for having nothing but what a hierarchy implies; an estimate if `weight` is over 1.
    generalised: usize,
}

impl Labelled {
    const NONE: Self = Self { related: Vec::new(), unrelated: Vec::new(), weight: 1.0, generalised: 0 };

    fn into_pairs(self) -> impl Iterator<Item = Pair> {
        self.related.into_iter().merge_by(self.unrelated, |a, b| a.0 < b.0).map(|(_, pair)| pair)
    }
}

enum Label {
    Example(Pair),
    /// It has nothing but what a hierarchy implies.
    Generalised,
    /// No target relation can take its entities.
    Misfit,
}

struct Labeller<'a> {
    graph: &'a Graph,
    logic: &'a Logic,
    signatures: Signatures,
    targets: HashSet<RelationId>,
}

impl Labeller<'_> {
    /// Labels the pairs that `pairs_of` gives for each entity. It holds at most `room` unrelated ones, by drawing half
    /// as many whenever there are more.
    fn all(&self, pairs_of: impl Fn(EntityId) -> Vec<[EntityId; 2]> + Sync, room: usize) -> Labelled {
        let (graph, mut all, mut places) = (self.graph, Labelled::NONE, 0..);
        let (entities, mut neighbours) = (Vec::from_iter(graph.entities()), 0);
        let has_room = |&entity: &EntityId, _: &EntityId| {
            neighbours = neighbours % BLOCK + 1 + graph.neighbours(entity).len();
            neighbours < BLOCK
        };
        for block in entities.chunk_by(has_room) {
            let is_in =
                |[head, tail]: [EntityId; 2]| is_drawn(graph.entity_id(head), graph.entity_id(tail), all.weight);
            let label = |ends @ [head, tail]: [EntityId; 2]| {
                let is_in = is_in(ends);
                let label = (is_in || !graph.link(head, tail).facts.is_empty()).then(|| self.label(ends))?;
                (is_in || matches!(&label, Label::Example(pair) if !pair.relations.is_empty())).then_some(label)
            };
            let labels: Vec<Label> =
                block.par_iter().flat_map_iter(|&entity| pairs_of(entity)).filter_map(label).collect();
            for (label, place) in labels.into_iter().zip(&mut places) {
                match label {
                    Label::Example(pair) if pair.relations.is_empty() => all.unrelated.push((place, pair)),
                    Label::Example(pair) => all.related.push((place, pair)),
                    Label::Generalised => all.generalised += all.weight as usize,
                    Label::Misfit => {}
                }
            }
            while all.unrelated.len() > room {
                all.weight *= 2.0;
                all.unrelated.retain(|(_, pair)| is_drawn(&pair.head, &pair.tail, all.weight));
            }
        }
        all
    }

    fn label(&self, [head, tail]: [EntityId; 2]) -> Label {
        let (graph, targets) = (self.graph, &self.targets);
        let facts = graph.link(head, tail).facts.iter().filter(|hop| !hop.is_backwards());
        let facts = facts.filter_map(|&hop| graph.hop_fact(hop)).filter(|fact| targets.contains(&fact.relation));
        let mut labels = Vec::from_iter(facts.map(|fact| graph.relation_name(fact.relation).to_owned()));
        let mut implied = self.logic.implied(head, tail);
        implied.retain(|implied| graph.relation(implied.relation).is_some_and(|id| targets.contains(&id)));
        if labels.is_empty() && !implied.is_empty() && implied.iter().all(|it| it.through == Through::Hierarchy) {
            return Label::Generalised;
        }
        labels.extend(implied.iter().map(|implied| implied.relation.into()));
        if labels.is_empty() && !self.signatures.admits_any(head, tail) {
            return Label::Misfit;
        }
        Label::Example(Pair { relations: labels, ..Pair::new(graph.entity_id(head), graph.entity_id(tail)) })
    }
}
