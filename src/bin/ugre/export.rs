//! `ugre export`.

use std::path::PathBuf;

use clap::Args;
use ugre::Extractor;
use ugre::burn::prelude::Device;

use crate::output::{Failure, note};

#[derive(Args)]
pub struct Export {
    /// The model's folder
    model: PathBuf,
    /// The file to write
    #[arg(long, value_name = "FILE.safetensors")]
    out: PathBuf,
}

impl Export {
    pub fn run(self, device: &Device) -> Result<(), Failure> {
        <Extractor>::load(&self.model, device)?.export_weights(&self.out)?;
        note(format_args!("wrote the weights to {}", self.out.display()));
        Ok(())
    }
}
