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

    /// Builds the graph of a synthetic world.
    pub fn synthetic(world: &World) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        world.read(&mut builder)?;
        builder.build()
    }
}
