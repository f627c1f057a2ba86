//! A curator's verdicts as training examples.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::{Dataset, pair_key};
use crate::data::{Decision, Pair, Schema, Verdict};

/// A judged pair counts as this many distantly labelled ones: one that is related, and one that is not. The second is
/// the only sure negative that there is.
const WEIGHTS: [usize; 2] = [4, 16];

impl Dataset {
    /// Learns from `decisions`: an accepted fact is a positive example and a rejected one a negative, whatever the
    /// labels said, and a verdict also covers the fact's mirror under the dataset's [`rules`](Self::rules). The facts
    /// are added to [`judged`](Self::judged), but not to the graph.
    ///
    /// A judged pair is listed several times in [`train`](Self::train), so that it weighs more than any other, and
    /// leaves validation. One that is not yet an example becomes one if its entities share a sentence.
    #[must_use]
    pub fn with_decisions(mut self, decisions: &[Decision]) -> Self {
        let (schema, targets) =
            (Schema::from_iter(self.rules.iter().cloned()), HashSet::<String>::from_iter(self.relations.clone()));
        let mut verdicts = BTreeMap::<(String, String), Vec<(String, Verdict)>>::new();
        for Decision { fact, verdict, .. } in decisions {
            for fact in
                schema.mirror(fact).into_iter().chain([fact.clone()]).filter(|fact| targets.contains(&fact.relation))
            {
                verdicts.entry((fact.head, fact.tail)).or_default().push((fact.relation, *verdict));
            }
        }
        self.judged.extend(decisions.iter().map(|decision| decision.fact.clone()));
        let keys: HashSet<u64> = verdicts.keys().map(|(head, tail)| pair_key(head, tail)).collect();
        let is_judged = |pair: &mut Pair| keys.contains(&pair_key(&pair.head, &pair.tail));
        let mut pairs =
            Vec::from_iter(self.train.extract_if(.., is_judged).chain(self.valid.extract_if(.., is_judged)));
        let present: HashSet<_> = pairs.iter().map(|pair| (pair.head.clone(), pair.tail.clone())).collect();
        let missing = verdicts.keys().filter(|&ends| !present.contains(ends));
        pairs.extend(missing.filter_map(|(head, tail)| self.labelled_by_graph(head, tail)));
        for mut pair in pairs {
            let own = verdicts.get(&(pair.head.clone(), pair.tail.clone()));
            for (relation, verdict) in own.into_iter().flatten() {
                pair.relations.retain(|label| label != relation);
                pair.relations.extend((*verdict == Verdict::Accepted).then(|| relation.clone()));
            }

            let weight = own.map_or(1, |_| WEIGHTS[usize::from(pair.relations.is_empty())]);
            self.train.extend(std::iter::repeat_n(pair, weight));
        }
        self
    }

    /// The pair with the relations that the graph has for it, if it has a sentence.
    fn labelled_by_graph(&self, head: &str, tail: &str) -> Option<Pair> {
        let graph = &self.graph;
        let link =
            Some(graph.link(graph.entity(head)?, graph.entity(tail)?)).filter(|link| !link.sentences.is_empty())?;
        let facts = link.facts.iter().filter(|hop| !hop.is_backwards()).filter_map(|&hop| graph.hop_fact(hop));
        Some(facts.fold(Pair::new(head, tail), |pair, fact| pair.with_relation(graph.relation_name(fact.relation))))
    }
}
