//! `ugre names`.

use clap::{ArgGroup, Args};
use ugre::report::write_names;

use crate::inputs::InputArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
#[command(group(ArgGroup::new("needs_corpus").arg("corpus").required(true).multiple(true)))]
pub struct Names {
    #[command(flatten)]
    inputs: InputArgs,
}

impl Names {
    pub fn run(self, out: &mut Output) -> Result<(), Failure> {
        let proposals = self.inputs.inputs().propose_names()?;
        match proposals.len() {
            0 => note("no names were found; they are learnt from the known ones, of which the corpus must mention 20"),
            count => note(format_args!("{count} names; delete the rows that are none, and pass the table as --names")),
        }
        if out.json {
            return proposals.iter().try_for_each(|proposal| out.json_line(proposal));
        }
        Ok(write_names(&proposals, &mut out.writer)?)
    }
}
