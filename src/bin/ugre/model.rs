//! The saved model that a command asks, with any newer data.

use std::path::PathBuf;

use clap::Args;
use ugre::Extractor;
use ugre::burn::prelude::Device;

use crate::inputs::InputArgs;
use crate::output::note;

#[derive(Args)]
pub struct ModelArgs {
    /// The model's folder
    pub model: PathBuf,
    #[command(flatten, next_help_heading = "Newer data, in place of the model's own")]
    inputs: InputArgs,
}

impl ModelArgs {
    pub fn load(&self, device: &Device) -> ugre::Result<Extractor> {
        let (extractor, inputs) = (Extractor::load(&self.model, device)?, self.inputs.inputs());
        extractor.caveat().into_iter().for_each(note);
        if inputs.kg.is_empty() && inputs.corpus.is_empty() && inputs.names.is_empty() {
            if inputs.has_options() {
                return Err(ugre::Error::Config(
                    "options for reading files need a --kg, a --corpus or --names to read".into(),
                ));
            }
            return Ok(extractor);
        }
        let (extractor, reading) = extractor.with_inputs(inputs)?;
        note(reading.summary());
        Ok(extractor)
    }
}
