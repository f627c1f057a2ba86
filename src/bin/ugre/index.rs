//! `ugre index`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use ugre::pipeline::write_index;

use crate::inputs::InputArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
#[command(group(ArgGroup::new("needs_corpus").arg("corpus").required(true).multiple(true)))]
pub struct Index {
    /// The file to write, whose name ends in .ugre
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    inputs: InputArgs,
}

impl Index {
    pub fn run(self, out: &mut Output) -> Result<(), Failure> {
        let reading = write_index(&self.out, self.inputs.inputs())?;
        note(reading.summary());
        note(format_args!("saved the index in {}", self.out.display()));
        if out.json { out.json_line(&reading) } else { Ok(()) }
    }
}
