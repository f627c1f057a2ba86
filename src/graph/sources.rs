//! Graphs from records in memory, from files and from a synthetic world.

use super::{Graph, GraphBuilder};
use crate::Result;
use crate::data::{Fact, Scratch, Sentence, Sink};
use crate::formats::{Inputs, Reading};
use crate::synthetic::World;

impl GraphBuilder {
    /// A builder that uses the scratch folder of `inputs`, if they name one.
    pub(crate) fn for_inputs(inputs: &Inputs) -> Self {
        Self::new(Scratch::new(inputs.scratch.as_deref()))
    }
}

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
        let mut builder = GraphBuilder::for_inputs(inputs);
        let reading = inputs.read(&mut builder)?;
        Ok((builder.build()?, reading))
    }

    /// Builds the graph of a synthetic world.
    pub fn synthetic(world: &World) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        world.read(&mut builder)?;
        builder.build()
    }
}
