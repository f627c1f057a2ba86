//! Graphs from records in memory, from files and from a synthetic world.

use super::{Graph, GraphBuilder};
use crate::Result;
use crate::data::{Fact, Sentence, Sink};
use crate::formats::{Inputs, Reading};
use crate::synthetic::World;

impl Graph {
    /// Builds the graph of facts and sentences that are in memory.
    pub fn new(facts: impl IntoIterator<Item = Fact>, sentences: Vec<Sentence>) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        facts.into_iter().try_for_each(|fact| builder.fact(fact))?;
        builder.sentences(sentences)?;
        builder.build()
    }

    /// Builds the graph of files, and tells what was understood of them.
    pub fn read(inputs: &Inputs) -> Result<(Self, Reading)> {
        let mut builder = GraphBuilder::default();
        let reading = inputs.read(&mut builder)?;
        Ok((builder.build()?, reading))
    }

    /// A graph of newer files. Where they have no knowledge graph or no corpus, it keeps this one's.
    /// It keeps this one's names too, after any new ones, and links plain text by them. The facts are those that
    /// the files deny.
    pub(crate) fn updated(&self, mut inputs: Inputs) -> Result<(Self, Reading, Vec<Fact>)> {
        let mut builder = GraphBuilder::default();
        if inputs.needs_names() {
            let names = self.lexicon.names.all().filter(|name| self.relation(&name.id).is_none());
            inputs.known_names = names.collect();
        }
        let mut kept = self.facts.iter().filter(|_| inputs.kg.is_empty()).map(|&fact| self.fact(fact));
        let reading = inputs.read_beside(&mut kept.clone(), &mut builder)?;
        self.names().try_for_each(|name| builder.name(name))?;
        kept.try_for_each(|fact| builder.fact(fact))?;
        if inputs.corpus.is_empty() {
            self.sentences().try_for_each(|sentence| builder.sentence(&sentence).map(drop))?;
        }
        builder.inherit_kinds(self);
        let denied = builder.denied().to_vec();
        Ok((builder.build()?, reading, denied))
    }

    /// Builds the graph of a synthetic world.
    pub fn synthetic(world: &World) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        world.read(&mut builder)?;
        builder.build()
    }
}
