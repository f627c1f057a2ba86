//! `ugre check`.

use std::ops::ControlFlow;

use clap::{ArgGroup, Args};
use ugre::formats::Reading;
use ugre::train::Event;

use crate::flags::with_flags;
use crate::output::{Failure, Output, note};
use crate::train::DataArgs;

#[derive(Args)]
#[command(group(ArgGroup::new("needs_input").args(["kg", "corpus", "names"]).required(true).multiple(true)))]
pub struct Check {
    /// Only read --kg, --corpus and --names, without building the graph and labelling its pairs
    #[arg(long)]
    read_only: bool,
    #[command(flatten)]
    data: DataArgs,
}

impl Check {
    pub fn run(self, out: &mut Output) -> Result<(), Failure> {
        let job = self.data.job();
        if self.read_only || job.inputs.kg.is_empty() || job.inputs.corpus.is_empty() {
            return print(&job.inputs.check()?, out);
        }
        let mut printed = Ok(());
        let dataset = job.dataset(&mut |event: Event| {
            match event {
                Event::Read(reading) => printed = print(reading, out),
                Event::Note(text) => note(text),
                _ => {}
            }
            if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let dataset = printed.and(dataset.map_err(Failure::from))?;
        dataset.check()?;
        note(format_args!("{} pairs to train on, and {} to validate on", dataset.train.len(), dataset.valid.len()));
        Ok(())
    }
}

fn print(reading: &Reading, out: &mut Output) -> Result<(), Failure> {
    // Only the hints name settings; the samples are the user's text.
    let mut reading = reading.clone();
    reading.hints.iter_mut().for_each(|hint| *hint = with_flags(hint));
    if out.json { out.json_line(&reading) } else { out.line(format_args!("{reading}\n")) }?;
    out.flush()
}
