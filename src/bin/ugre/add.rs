//! `ugre add`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use ugre::pipeline::add_to_model;

use crate::inputs::InputArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
#[command(group(ArgGroup::new("needs_input").args(["kg", "corpus", "names"]).required(true).multiple(true)))]
pub struct Add {
    /// The model's folder
    model: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
}

impl Add {
    pub fn run(self, out: &mut Output) -> Result<(), Failure> {
        let added = add_to_model(&self.model, self.inputs.inputs())?;
        note(added.reading.summary());
        note(format_args!("added {} sentences and {} facts to {}", added.sentences, added.facts, self.model.display()));
        if out.json { out.json_line(&added) } else { Ok(()) }
    }
}
