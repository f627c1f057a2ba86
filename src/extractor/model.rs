//! A trained model, and the graph that it draws evidence from.

use std::sync::{Arc, OnceLock};

use super::{Caveat, Description, FineTuned, Seen};
use crate::Result;
use crate::bag::{Bags, Batcher, Retriever, Rows, Vocabulary, pair_key};
use crate::data::{Linker, Pair, Rule, Schema};
use crate::formats::{IdRules, Inputs, Reading};
use crate::graph::{Graph, Logic, Signatures};
use crate::model::{Architecture, Builtin, Transformer};

/// What training made. Newer data that takes the graph's place only adds its denials to the judged facts.
#[derive(Debug)]
pub(crate) struct Trained<A: Architecture> {
    pub description: Description<A>,
    pub vocabulary: Arc<Vocabulary>,
    pub seen: Seen,
    pub members: Vec<A::Model>,
    pub transformer: Option<Arc<FineTuned>>,
}

/// A trained model, with the graph that it draws evidence from.
///
/// It can [`predict`](Self::predict), [`evaluate`](Self::evaluate), [`explain`](Self::explain),
/// [`discover`](Self::discover) and [`extract`](Self::extract). Threads can share one.
#[derive(Debug)]
pub struct Extractor<A: Architecture = Builtin> {
    trained: Trained<A>,
    retriever: Retriever,
    rows: Rows,
    /// Built from the graph at first use, as `logic` and `linker` are.
    signatures: OnceLock<Signatures>,
    logic: OnceLock<Logic>,
    linker: OnceLock<Linker>,
}

impl<A: Architecture> Extractor<A> {
    /// The rows of the graph's tokens are looked up unless they are given.
    pub(crate) fn new(trained: Trained<A>, graph: Graph, rows: Option<Rows>, room: Option<usize>) -> Self {
        let retriever = trained.description.settings.retriever(graph, room);
        let rows = rows.unwrap_or_else(|| Rows::new(trained.vocabulary.clone(), &retriever));
        Self { trained, retriever, rows, signatures: OnceLock::new(), logic: OnceLock::new(), linker: OnceLock::new() }
    }

    /// The relations that it predicts.
    pub fn relations(&self) -> &[String] {
        &self.trained.description.settings.relations
    }

    /// The graph that evidence is drawn from.
    pub fn graph(&self) -> &Graph {
        &self.retriever.graph
    }

    /// The settings that its members were built from.
    pub fn architecture(&self) -> &A {
        &self.trained.description.settings.architecture
    }

    /// The trained modules, whose logits are averaged.
    pub fn members(&self) -> &[A::Model] {
        &self.trained.members
    }

    /// The encoder that was [fine-tuned](crate::train::FineTuning) to read beside the members, if there is one.
    pub fn transformer(&self) -> Option<&Transformer> {
        self.trained.transformer.as_ref().map(|tuned| &tuned.reader.encoder)
    }

    /// The rows of the members' tables.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.trained.vocabulary
    }

    /// Whether it has a reader of sentences, and so tells how far a text states a fact.
    pub fn reads(&self) -> bool {
        self.retriever.needs.reads
    }

    /// Why its scores should not be trusted, if training found a reason.
    pub fn caveat(&self) -> Option<Caveat> {
        self.trained.description.caveat
    }

    /// Whether training saw these two entities together, in either order, as an example or as a fact.
    pub fn was_trained_on(&self, head: &str, tail: &str) -> bool {
        let (key, seen) = (pair_key(head, tail), &self.trained.seen);
        seen.examples.binary_search(&key).is_ok() || seen.facts.binary_search(&key).is_ok()
    }

    /// Puts newer data in the graph's place. Words and entities that training did not see count as unknown.
    #[must_use]
    pub fn with_graph(self, graph: Graph) -> Self {
        Self::new(self.trained, graph, None, self.retriever.room)
    }

    /// Puts newer files in the graph's place, and tells what was understood of them. Where they have no
    /// knowledge graph or no corpus, the model's own stays. The settings that `inputs` leaves unset are those with
    /// which a [`Job`](crate::pipeline::Job) read the model's own files. Facts that the files deny are not discovered.
    ///
    /// A relation or a type that differs from the model's only in case is read as the model's. It is an error if the
    /// newer knowledge graph has none of the model's relations.
    pub fn with_inputs(mut self, mut inputs: Inputs) -> Result<(Self, Reading)> {
        self.trained.description.id_rules.clone().complete(&mut inputs);
        let (graph, reading, denied) = self.graph().updated(inputs, self.relations())?;
        self.trained.seen.rule_out(&denied);
        Ok((self.with_graph(graph), reading))
    }

    /// Which relations are symmetric, inverses, hierarchies or opposites: as the graph shows it, unless a rule was given.
    pub fn schema(&self) -> &Schema {
        &self.logic().schema
    }

    /// Overrules the [`schema`](Self::schema). Relations are named by code or by name.
    pub fn with_rules(mut self, rules: &[Rule]) -> Result<Self> {
        let rules = self.graph().resolve_rules(rules, self.relations())?;
        self.trained.description.rules.extend(rules);
        Ok(Self { logic: OnceLock::new(), ..self })
    }

    pub(crate) fn with_id_rules(mut self, rules: IdRules) -> Self {
        self.trained.description.id_rules = rules;
        self
    }

    pub(crate) fn trained(&self) -> &Trained<A> {
        &self.trained
    }

    pub(crate) fn retriever(&self) -> &Retriever {
        &self.retriever
    }

    pub(super) fn rows(&self) -> &Rows {
        &self.rows
    }

    pub(crate) fn batcher<'a>(&'a self, bags: &'a Bags) -> Batcher<'a> {
        Batcher::new(bags, &self.retriever, &self.rows)
    }

    /// The one member that did not train on a pair, where the others did.
    pub(crate) fn judge(&self, pair: &Pair) -> Option<usize> {
        self.trained.seen.judge(pair_key(&pair.head, &pair.tail), self.members().len())
    }

    pub(crate) fn signatures(&self) -> &Signatures {
        self.signatures.get_or_init(|| Signatures::new(self.graph(), self.relations()))
    }

    pub(crate) fn logic(&self) -> &Logic {
        self.logic.get_or_init(|| Logic::new(self.graph(), self.relations(), &self.trained.description.rules))
    }

    pub(crate) fn linker(&self) -> Result<&Linker> {
        match self.linker.get() {
            Some(linker) => Ok(linker),
            None => {
                let (graph, linker) = (self.graph(), Linker::new(self.graph().linking_names())?);
                let facts = graph.facts().iter().map(|fact| {
                    [graph.entity_id(fact.head), graph.relation_name(fact.relation), graph.entity_id(fact.tail)]
                });
                Ok(self.linker.get_or_init(|| linker.with_facts(facts)))
            }
        }
    }
}
