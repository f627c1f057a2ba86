//! How many examples the knowledge graph and the corpus give each relation, and which relations are worth predicting.

use std::fmt::{self, Display};

use rayon::prelude::*;

use crate::data::limits;
use crate::graph::{EntityId, Graph};
use crate::{Error, Result};

/// A relation is predicted unasked if it has one example for every so many facts of the knowledge graph, or for every
/// so many examples of the commonest relation. The number that this comes to is kept within `NEEDED`.
const FACTS_EACH: usize = 250;
const EXAMPLES_EACH: usize = 10;
const NEEDED: [usize; 2] = [3, 20];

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
    /// Those whose two entities share a document, but no sentence.
    pub facts_across: usize,
    /// The relations to predict, each with its number of facts that have a sentence.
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
        if self.facts_across > 0 {
            write!(out, ", and {} more have both entities in one document", self.facts_across)?;
        }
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

/// Counts each relation's examples and picks the targets.
pub(super) fn survey(graph: &Graph, asked: &[String]) -> Result<Supervision> {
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
    let usual = (graph.facts().len() / FACTS_EACH).min(most / EXAMPLES_EACH).clamp(NEEDED[0], NEEDED[1]);
    let needed = if asked.is_empty() { usual } else { 1 };
    let matched =
        |&entity: &EntityId| graph.has_facts(entity) && graph.links(entity).any(|(_, link)| !link.sentences.is_empty());
    let mut supervision = Supervision {
        entities_matched: graph.entities().filter(matched).count(),
        facts: graph.facts().len(),
        facts_with_sentence: counts.iter().sum(),
        facts_across: graph
            .facts()
            .par_iter()
            .filter(|it| graph.documents_across([it.head, it.tail]).next().is_some())
            .count(),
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
