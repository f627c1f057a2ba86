//! What a dataset teaches and what it leaves out, for people.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::Dataset;
use crate::data::NA;
use crate::graph::{EntityId, Signatures};

/// The lines of each list, at most.
const SHOWN: usize = 20;

impl Dataset {
    /// The labels' counts, and the facts whose like will not be discovered.
    pub(crate) fn summary(&self) -> String {
        let places: HashMap<&str, usize> = self.relations.iter().map(String::as_str).zip(0..).collect();
        let lists = [
            ("Labels, with their training and validation pairs", self.label_counts(&places)),
            ("Facts that count as slips, so that none like them will be discovered", self.slips(&places)),
        ];
        let mut lines = Vec::new();
        for (title, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            lines.push(format!("{title}:"));
            lines.extend(list.iter().take(SHOWN).map(|line| format!("  {line}")));
            lines.extend((list.len() > SHOWN).then(|| format!("  and {} more with fewer", list.len() - SHOWN)));
        }
        lines.join("\n")
    }

    /// NA comes first, and then the commonest. A pair that has no target relation counts as NA.
    fn label_counts(&self, places: &HashMap<&str, usize>) -> Vec<String> {
        let mut counts = BTreeMap::from([(NA, [0usize; 2])]);
        for (split, pairs) in [&self.train, &self.valid].into_iter().enumerate() {
            for pair in pairs {
                let unrelated = !pair.relations.iter().any(|label| places.contains_key(label.as_str()));
                let labels = pair.relations.iter().map(String::as_str).chain(unrelated.then_some(NA));
                labels.for_each(|label| counts.entry(label).or_default()[split] += 1);
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(label, count)| (label != NA, Reverse(count)));
        let line = |(label, [train, valid]): (&str, [usize; 2])| {
            let weight = if label == NA { Some(&self.thinning.unrelated[0]) } else { self.thinning.related.get(label) };
            let remark = match weight {
                Some(weight) if *weight > 1.0 => format!(" (training keeps 1 in {weight:.1})"),
                _ if label == NA || places.contains_key(label) => String::new(),
                _ => " (not predicted)".into(),
            };
            format!("{label}: {train}, {valid}{remark}")
        };
        counts.into_iter().map(line).collect()
    }

    /// Counts the facts of the graph and of the training labels that discovery would not offer, the commonest sort first.
    fn slips(&self, places: &HashMap<&str, usize>) -> Vec<String> {
        let (graph, signatures) = (&self.graph, Signatures::new(&self.graph, &self.relations));
        let stated = graph.facts().iter().map(|fact| (fact.head, graph.relation_name(fact.relation), fact.tail));
        let labelled = self.train.iter().flat_map(|pair| {
            let labels = pair.relations.iter().filter(|label| !graph.has_fact(&pair.head, label, &pair.tail));
            labels.filter_map(|label| Some((graph.entity(&pair.head)?, label.as_str(), graph.entity(&pair.tail)?)))
        });
        let kind = |entity: EntityId| graph.entity_kind(entity).unwrap_or("no type");
        let mut counts = BTreeMap::<(&str, String), usize>::new();
        for (head, relation, tail) in stated.chain(labelled) {
            let Some(&target) = places.get(relation) else { continue };
            let sort = if head == tail {
                "from an entity to itself".into()
            } else if !signatures.admits(head, target, tail) {
                format!("from {} to {}", kind(head), kind(tail))
            } else if signatures.is_one_way(head, target, tail) && signatures.holds(tail, target, head) {
                "whose reverse holds too".into()
            } else {
                continue;
            };
            *counts.entry((relation, sort)).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.into_iter().map(|((relation, sort), count)| format!("{relation}: {count} {sort}")).collect()
    }
}
