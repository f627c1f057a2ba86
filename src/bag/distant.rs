//! Distant supervision: pairs and labels from a graph alone.

use std::fmt::{self, Display};

use hashbrown::HashSet;

use super::{Dataset, pair_key};
use crate::data::{Pair, Rule, Seed, limits};
use crate::graph::{EntityId, Graph, Logic, RelationId, Signatures, Through};
use crate::{Error, Result};

/// A relation is predicted unasked if this many of its facts have a sentence. Where none has, [`FEW_EXAMPLES`] do.
const MIN_EXAMPLES: usize = 20;
const FEW_EXAMPLES: usize = 3;
/// Training keeps this many NA pairs for each related one, or [`MIN_NA`] if that is more.
const NA_RATIO: usize = 8;
const MIN_NA: usize = 50_000;

/// What distant supervision found. It displays as a summary for people.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Supervision {
    /// Entities that have both a fact and a sentence with another entity.
    pub entities_matched: usize,
    /// Facts in the knowledge graph.
    pub facts: usize,
    /// Those whose two entities share a sentence.
    pub facts_with_sentence: usize,
    /// The relations to predict, each with its number of such facts.
    pub targets: Vec<(String, usize)>,
    /// The relations left out, each with the reason.
    pub left_out: Vec<(String, String)>,
    /// The pairs that are no examples, since they have no fact but a hierarchy implies one.
    pub generalised: usize,
}

impl Display for Supervision {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        /// Relations named in each list.
        const SHOWN: usize = 20;
        let Self { entities_matched, facts, facts_with_sentence, .. } = self;
        write!(
            out,
            "{entities_matched} entities are in both the KG and the corpus; {facts_with_sentence} of {facts} facts have a sentence"
        )?;
        let targets =
            self.targets.iter().map(|(name, count)| format!("{name} ({count} facts with a sentence)")).collect();
        let left_out = self.left_out.iter().map(|(name, reason)| format!("{name} ({reason})")).collect();
        for (title, lines) in [("to predict", targets), ("left out", left_out)] as [(_, Vec<String>); 2] {
            if !lines.is_empty() {
                write!(out, "\n{} relations {title}:", lines.len())?;
            }
            lines.iter().take(SHOWN).try_for_each(|line| write!(out, "\n  {line}"))?;
            if lines.len() > SHOWN {
                write!(out, "\n  and {} more with fewer", lines.len() - SHOWN)?;
            }
        }
        if self.generalised > 0 {
            write!(out, "\n{} pairs whose only facts follow from a hierarchy are not trained on", self.generalised)?;
        }
        Ok(())
    }
}

impl Dataset {
    /// Labels the pairs that share a sentence by the knowledge graph, in each order that some target
    /// relation can take. A pair with no fact of a target relation is NA.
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
        let (signatures, mut pairs) = (Signatures::new(&graph, &names), Vec::new());
        let targets: HashSet<RelationId> = names.iter().filter_map(|name| graph.relation(name)).collect();
        for head in graph.entities() {
            for (tail, link) in graph.links(head).filter(|(_, link)| !link.sentences.is_empty()) {
                let facts = link.facts.iter().filter(|hop| !hop.is_backwards()).filter_map(|&hop| graph.hop_fact(hop));
                let mut labels: Vec<String> = facts
                    .filter(|fact| targets.contains(&fact.relation))
                    .map(|fact| graph.relation_name(fact.relation).into())
                    .collect();
                let mut implied = logic.implied(head, tail);
                implied.retain(|implied| graph.relation(implied.relation).is_some_and(|id| targets.contains(&id)));
                let is_generalised = implied.iter().all(|implied| implied.through == Through::Hierarchy);
                if labels.is_empty() && !implied.is_empty() && is_generalised {
                    supervision.generalised += 1;
                    continue;
                }
                labels.extend(implied.iter().map(|implied| implied.relation.into()));
                if !labels.is_empty() || signatures.admits_any(head, tail) {
                    pairs.push(Pair { relations: labels, ..Pair::new(graph.entity_id(head), graph.entity_id(tail)) });
                }
            }
        }
        let mut dataset = match valid {
            Some(valid) => {
                let held_out: HashSet<u64> = valid.iter().map(|pair| pair_key(&pair.head, &pair.tail)).collect();
                pairs.retain(|pair| !held_out.contains(&pair_key(&pair.head, &pair.tail)));
                Self::new(graph, pairs, valid)
            }
            None => Self::split(graph, pairs),
        };
        dataset.rules = logic.schema.rules().into();
        let related = dataset.train.iter().filter(|pair| !pair.relations.is_empty()).count();
        let (unrelated, room) = ((dataset.train.len() - related) as u64, MIN_NA.max(NA_RATIO * related) as u64);
        // Calibration undoes this thinning.
        dataset.unrelated_weight = (unrelated as f64 / room as f64).max(1.0);
        dataset.train.retain(|pair| {
            !pair.relations.is_empty() || Seed(pair_key(&pair.head, &pair.tail)).named("thinning").0 % unrelated < room
        });
        let untaught = supervision.targets.extract_if(.., |(name, _)| !dataset.relations.contains(name));
        supervision.left_out.extend(untaught.map(|(name, _)| (name, "its few examples all fell to validation".into())));
        Ok((dataset, supervision))
    }
}

/// Counts each relation's examples and picks the targets.
fn survey(graph: &Graph, asked: &[String]) -> Result<Supervision> {
    let mut counts = vec![0; graph.relations().len()];
    for fact in graph.facts().iter().filter(|fact| !graph.link(fact.head, fact.tail).sentences.is_empty()) {
        counts[fact.relation.index()] += 1;
    }
    for name in asked {
        let count = graph.relation(name).map(|relation| counts[relation.index()]);
        let some = || graph.relations().take(5).collect::<Vec<_>>().join(", ");
        count.ok_or_else(|| {
            Error::Data(format!("the KG has no relation {name:?}; its relations begin with {}", some()))
        })?;
    }
    let mut ranked: Vec<(String, usize)> = graph.relations().map(String::from).zip(counts.iter().copied()).collect();
    ranked.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let most = ranked.first().map_or(0, |&(_, count)| count);
    let needed = if !asked.is_empty() {
        1
    } else if most >= MIN_EXAMPLES {
        MIN_EXAMPLES
    } else {
        FEW_EXAMPLES
    };
    let matched = |&entity: &EntityId| {
        graph.links(entity).any(|(_, link)| !link.facts.is_empty())
            && graph.links(entity).any(|(_, link)| !link.sentences.is_empty())
    };
    let mut supervision = Supervision {
        entities_matched: graph.entities().filter(matched).count(),
        facts: graph.facts().len(),
        facts_with_sentence: counts.iter().sum(),
        ..Supervision::default()
    };
    for (name, count) in ranked.into_iter().filter(|(name, _)| asked.is_empty() || asked.contains(name)) {
        match count >= needed {
            _ if name == crate::data::NA => supervision.left_out.push((name, "it stands for no relation".into())),
            true => supervision.targets.push((name, count)),
            false => {
                supervision.left_out.push((name, format!("{count} facts with a sentence, and {needed} are needed")))
            }
        }
    }
    if supervision.targets.is_empty() {
        return Err(Error::Data(format!(
            "too few facts have a sentence that mentions both of their entities\n{supervision}"
        )));
    }
    if supervision.targets.len() > limits::TARGET_RELATIONS {
        return Err(Error::Data(format!(
            "more than {} relations have examples; name some with `relations`",
            limits::TARGET_RELATIONS
        )));
    }
    Ok(supervision)
}
