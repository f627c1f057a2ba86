//! A graph's rules, and the facts that follow from it by them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::Serialize;

use super::hierarchy::{Hierarchy, shaped_hierarchy};
use super::overlaps::Overlaps;
use super::words::{named_hierarchy, opposites};
use crate::data::{Rule, Schema, once};
use crate::graph::{EntityId, Graph, Hop, RelationId, Triple};
use crate::{Error, Result};

/// The way in which one fact follows from another. It serialises as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Through {
    /// It is the same fact from tail to head, and the relation is symmetric.
    Symmetry,
    /// It is the same fact from tail to head, in the inverse relation.
    Inverse,
    /// It says the same of a broader head or tail, or it skips levels of the hierarchy itself.
    Hierarchy,
}

/// A relation that holds between two entities because of a fact of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Implied<'a> {
    pub relation: &'a str,
    pub through: Through,
    pub by: Triple,
}

/// The rules of one graph.
#[derive(Debug)]
pub(crate) struct Logic {
    pub schema: Schema,
    graph: Graph,
    overlaps: Overlaps,
    /// These two have an entry for each of the graph's relations.
    inverses: Vec<Option<String>>,
    tail_is_broader: Vec<Option<bool>>,
    hierarchy: OnceLock<Hierarchy>,
}

impl Graph {
    /// `rules` with each relation named by its code. It is an error if one is neither the graph's nor among `targets`.
    pub(crate) fn resolve_rules(&self, rules: &[Rule], targets: &[String]) -> Result<Vec<Rule>> {
        let all = || self.relations().chain(targets.iter().map(String::as_str));
        let code = |given: &str| {
            let found = all().find(|&code| code == given).or_else(|| all().find(|code| self.readable(code) == given));
            found.map(String::from).ok_or_else(|| {
                let some = Vec::from_iter(all().take(5)).join(", ");
                Error::Config(format!(
                    "a rule names the relation {given:?}, which the KG lacks; its relations begin with {some}"
                ))
            })
        };
        rules.iter().map(|rule| rule.clone().renamed(code)).collect()
    }
}

impl Logic {
    /// Learns the graph's rules, which those `given` overrule. `targets` are a model's relations, which the graph may lack.
    pub fn new(graph: &Graph, targets: &[String], given: &[Rule]) -> Self {
        let overlaps = Overlaps::new(graph);
        let hierarchies = graph.relations().zip(overlaps.facts.iter()).filter_map(|(relation, facts)| {
            named_hierarchy(graph, relation).or_else(|| shaped_hierarchy(relation, facts))
        });
        let all = BTreeSet::from_iter(graph.relations().chain(targets.iter().map(String::as_str)));
        let learnt = hierarchies.chain(overlaps.mirrors(graph)).chain(opposites(graph, all.into_iter()));
        let schema = Schema::from_iter(learnt.chain(given.iter().cloned()));
        let mut tail_is_broader = vec![None; graph.relations().len()];
        for rule in schema.rules() {
            let (Rule::Broader(relation) | Rule::Narrower(relation)) = rule else { continue };
            let is_broader = matches!(rule, Rule::Broader(_));
            for (name, is_broader) in [(Some(&**relation), is_broader), (schema.inverse(relation), !is_broader)] {
                name.and_then(|name| graph.relation(name)).inspect(|id| tail_is_broader[id.index()] = Some(is_broader));
            }
        }
        let inverses = graph.relations().map(|relation| schema.inverse(relation).map(String::from)).collect();
        Self { schema, graph: graph.clone(), overlaps, inverses, tail_is_broader, hierarchy: OnceLock::new() }
    }

    /// Whether one pair is unlikely to have both: they are opposites, or the graph hardly ever has them together.
    pub fn conflict(&self, one: &str, other: &str) -> bool {
        let rules = || self.schema.rules().iter();
        let is_between = |rule: &Rule| [[one, other], [other, one]].contains(&rule.relations());
        let is_plain = |rule: &Rule| matches!(rule, Rule::Plain(plain) if plain == one || plain == other);
        let ids = self.graph.relation(one).zip(self.graph.relation(other));
        one != other
            && (rules().any(|rule| matches!(rule, Rule::Opposite(..)) && is_between(rule))
                || ids.is_some_and(|(a, b)| self.overlaps.exclude(a, b)) && !rules().any(is_plain))
    }

    /// The relations from `head` to `tail` that the graph lacks but implies, each once and by the plainest way.
    pub fn implied(&self, head: EntityId, tail: EntityId) -> Vec<Implied<'_>> {
        let (graph, mut all) = (&self.graph, Vec::new());
        for (relation, by) in graph.link(head, tail).facts.iter().filter_map(|&hop| self.along(hop)) {
            let through =
                if relation == graph.relation_name(by.relation) { Through::Symmetry } else { Through::Inverse };
            all.push(Implied { relation, through, by });
        }
        if let Some(hierarchy) = self.hierarchy() {
            let found =
                self.generalised(hierarchy, [head, tail]).into_iter().chain(self.skipping(hierarchy, [head, tail]));
            all.extend(found.map(|(relation, by)| Implied { relation, through: Through::Hierarchy, by }));
        }
        all.sort_unstable();
        all.dedup_by_key(|implied| implied.relation);
        let holds = |name| graph.relation(name).is_some_and(|relation| graph.holds(Triple { head, relation, tail }));
        all.retain(|implied| !holds(implied.relation));
        all
    }

    /// Works out now what threads that ask for implied facts would otherwise each work out for themselves.
    pub fn prepare(&self) {
        self.hierarchy();
    }

    fn hierarchy(&self) -> Option<&Hierarchy> {
        let build = || Hierarchy::new(&self.graph, &self.tail_is_broader);
        self.tail_is_broader.iter().any(Option::is_some).then(|| once(&self.hierarchy, build))
    }

    /// The relation that a hop along a fact says holds in the hop's own direction, if any, and that fact.
    fn along(&self, hop: Hop) -> Option<(&str, Triple)> {
        let fact = self.graph.hop_fact(hop)?;
        let own = || Some(self.graph.relation_name(fact.relation));
        Some((if hop.is_backwards() { self.inverses[fact.relation.index()].as_deref() } else { own() }?, fact))
    }

    /// The facts from the head or an entity under it to the tail or an entity under that.
    fn generalised(&self, hierarchy: &Hierarchy, ends: [EntityId; 2]) -> Vec<(&str, Triple)> {
        let (graph, mut hops) = (&self.graph, Vec::new());
        let from_tail = hierarchy.below(ends[1]).len() < hierarchy.below(ends[0]).len();
        let [start, end] = if from_tail { [ends[1], ends[0]] } else { ends };
        let within = |top: EntityId| std::iter::once(top).chain(hierarchy.below(top).iter().copied());
        for near in within(start) {
            if hierarchy.below(end).len() < graph.neighbours(near).len() {
                hops.extend(within(end).flat_map(|far| graph.link(near, far).facts));
            } else {
                let links = graph.links(near).filter(|&(far, _)| hierarchy.is_within(far, end));
                hops.extend(links.flat_map(|(_, link)| link.facts));
            }
        }
        let facts =
            hops.into_iter().filter_map(move |hop: &Hop| self.along(if from_tail { hop.reversed() } else { *hop }));
        // That one kind of a thing belongs to some class does not put the thing itself there.
        facts.filter(|(_, fact)| self.tail_is_broader[fact.relation.index()].is_none()).collect()
    }

    /// The hierarchies that lead from the head to the tail over several levels, each with the fact at the top.
    fn skipping(&self, hierarchy: &Hierarchy, [head, tail]: [EntityId; 2]) -> Vec<(&str, Triple)> {
        let mut found = Vec::new();
        for (lower, upper, rises) in [(head, tail, true), (tail, head, false)] {
            let relations = self.graph.relations().zip(&self.tail_is_broader).filter(|(_, own)| **own == Some(rises));
            for (name, _) in relations.take(if hierarchy.is_within(lower, upper) { usize::MAX } else { 0 }) {
                let follows = |id: RelationId| {
                    self.graph.relation_name(id) == name || self.inverses[id.index()].as_deref() == Some(name)
                };
                let top = hierarchy.ancestors(lower, follows).into_iter().find(|&(entity, _)| entity == upper);
                found.extend(top.map(|(_, fact)| (name, fact)));
            }
        }
        found
    }
}
