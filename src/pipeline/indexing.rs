//! One part of a corpus, read and indexed on its own.

use std::path::Path;

use crate::data::{About, Fact, Index, Name, Sentence, Sink};
use crate::formats::{Inputs, Reading};
use crate::graph::GraphBuilder;
use crate::store::write_atomically;
use crate::{Error, Result};

/// Reads the corpus of `inputs` and writes its index to `path`, which must end in `.ugre`. Wherever a corpus is read,
/// that file can take the place of those documents, and gives the same graph.
///
/// The index holds the sentences with their mentions, and the names. It holds no fact: the knowledge graph serves only
/// to link plain text and to check ids. Memory follows the entities and not the text.
pub fn write_index(path: impl AsRef<Path>, mut inputs: Inputs) -> Result<Reading> {
    let path = path.as_ref();
    if path.extension().is_none_or(|extension| extension != Index::EXTENSION) {
        return Err(Error::Config(format!("the name of an index must end in .{}", Index::EXTENSION)));
    }
    inputs.scratch_near(path);
    let mut sink = WithoutFacts(GraphBuilder::for_inputs(&inputs));
    let (reading, part) = (inputs.read(&mut sink)?, sink.0.into_part()?);
    let Reading { settings, sentences, linked_sentences, .. } = reading;
    write_atomically(path, |out| {
        Index::write(&part, About { settings, sentences, linked_sentences }, &part.census(), out)
    })?;
    Ok(reading)
}

struct WithoutFacts(GraphBuilder);

impl Sink for WithoutFacts {
    fn fact(&mut self, _: Fact) -> Result<()> {
        Ok(())
    }

    fn name(&mut self, name: Name) -> Result<()> {
        self.0.name(name)
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        self.0.sentences(sentences)
    }

    fn index(&mut self, index: Index) -> Result<()> {
        self.0.index(index)
    }
}
