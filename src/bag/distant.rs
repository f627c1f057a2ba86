//! Distant supervision: pairs and labels from a graph alone.

use hashbrown::HashSet;

use super::survey::survey;
use super::{Dataset, Supervision, pair_key};
use crate::Result;
use crate::data::{Pair, Rule, Seed};
use crate::graph::{EntityId, Graph, Logic, RelationId, Signatures, Through};

/// Training keeps this many NA pairs for each related one, or `MIN_NA` if that is more: of the pairs that share a
/// sentence, and of those that share only a document.
const NA_RATIO: [usize; 2] = [8, 3];
const MIN_NA: [usize; 2] = [50_000, 8_000];
/// Pairs that share only a document are examples if this many of them are related.
const FEWEST_ACROSS: usize = 20;

impl Dataset {
    /// Labels the pairs that share a sentence by the knowledge graph, in each order that some target relation can take.
    /// A pair with no fact of a target relation is NA. If 20 related pairs share a document and no sentence, such pairs
    /// are labelled too.
    ///
    /// A fact that the graph implies is never a negative example. The mirror of a fact counts as a fact, and a pair
    /// that has nothing but what a hierarchy implies is left out.
    ///
    /// `relations` names the targets; if it is empty, they are those with enough examples. Without
    /// `valid`, a tenth of the documents is held out.
    pub fn distant(graph: Graph, relations: &[String], valid: Option<Vec<Pair>>) -> Result<(Self, Supervision)> {
        Self::distant_under(graph, relations, valid, &[])
    }

    /// [`distant`](Self::distant), with `rules` that overrule those that the graph shows.
    pub fn distant_under(
        graph: Graph,
        relations: &[String],
        valid: Option<Vec<Pair>>,
        rules: &[Rule],
    ) -> Result<(Self, Supervision)> {
        let logic = Logic::new(&graph, &[], rules);
        let mut supervision = survey(&graph, relations)?;
        let names: Vec<String> = supervision.targets.iter().map(|(name, _)| name.clone()).collect();
        let targets = names.iter().filter_map(|name| graph.relation(name)).collect();
        let mut labeller = Labeller {
            graph: &graph,
            logic: &logic,
            signatures: Signatures::new(&graph, &names),
            targets,
            generalised: 0,
        };
        let within = graph.entities().flat_map(|head| {
            graph.links(head).filter(|(_, link)| !link.sentences.is_empty()).map(move |(tail, _)| [head, tail])
        });
        let mut pairs = Vec::from_iter(within.filter_map(|ends| labeller.pair(ends)));
        let across = graph.pairs_across().into_iter().flat_map(|[a, b]| [[a, b], [b, a]]);
        let across = Vec::from_iter(across.filter_map(|ends| labeller.pair(ends)));
        let looks_across = across.iter().filter(|pair| !pair.relations.is_empty()).count() >= FEWEST_ACROSS;
        pairs.extend(across.into_iter().filter(|_| looks_across));
        supervision.generalised = labeller.generalised;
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
        dataset.thin();
        let untaught = supervision.targets.extract_if(.., |(name, _)| !dataset.relations.contains(name));
        supervision.left_out.extend(untaught.map(|(name, _)| (name, "its few examples all fell to validation".into())));
        Ok((dataset, supervision))
    }

    /// Bounds the NA pairs that are trained on. Calibration undoes this.
    fn thin(&mut self) {
        let (graph, mut counts) = (&self.graph, [[0; 2]; 2]);
        let is_apart = |pair: &Pair| {
            let ends = graph.entity(&pair.head).zip(graph.entity(&pair.tail));
            ends.is_none_or(|(head, tail)| graph.link(head, tail).sentences.is_empty())
        };
        let groups = Vec::from_iter(self.train.iter().map(|pair| usize::from(is_apart(pair))));
        groups
            .iter()
            .zip(&self.train)
            .for_each(|(&group, pair)| counts[group][usize::from(pair.relations.is_empty())] += 1);
        let room = |group: usize| MIN_NA[group].max(NA_RATIO[group] * counts[group][0]);
        self.unrelated_weights = [0, 1].map(|group| (counts[group][1] as f64 / room(group) as f64).max(1.0));
        let mut weights = groups.into_iter().map(|group| self.unrelated_weights[group]);
        self.train
            .retain(|pair| weights.next().is_some_and(|weight| !pair.relations.is_empty() || is_drawn(pair, weight)));
    }
}

/// Whether a pair, in either order, is among the one in so `many` that are drawn.
fn is_drawn(pair: &Pair, many: f64) -> bool {
    Seed(pair_key(&pair.head, &pair.tail)).named("thinning").0 as f64 * many <= u64::MAX as f64
}

struct Labeller<'a> {
    graph: &'a Graph,
    logic: &'a Logic,
    signatures: Signatures,
    targets: HashSet<RelationId>,
    /// The pairs that were left out for having nothing but what a hierarchy implies.
    generalised: usize,
}

impl Labeller<'_> {
    /// An ordered pair with its labels, if it is an example.
    fn pair(&mut self, [head, tail]: [EntityId; 2]) -> Option<Pair> {
        let (graph, targets) = (self.graph, &self.targets);
        let facts = graph.link(head, tail).facts.iter().filter(|hop| !hop.is_backwards());
        let facts = facts.filter_map(|&hop| graph.hop_fact(hop)).filter(|fact| targets.contains(&fact.relation));
        let mut labels = Vec::from_iter(facts.map(|fact| graph.relation_name(fact.relation).to_owned()));
        let mut implied = self.logic.implied(head, tail);
        implied.retain(|implied| graph.relation(implied.relation).is_some_and(|id| targets.contains(&id)));
        if labels.is_empty() && !implied.is_empty() && implied.iter().all(|it| it.through == Through::Hierarchy) {
            self.generalised += 1;
            return None;
        }
        labels.extend(implied.iter().map(|implied| implied.relation.into()));
        let is_example = !labels.is_empty() || self.signatures.admits_any(head, tail);
        is_example.then(|| Pair { relations: labels, ..Pair::new(graph.entity_id(head), graph.entity_id(tail)) })
    }
}
