//! `ugre eval`.

use std::path::PathBuf;

use clap::Args;
use ugre::burn::prelude::Device;
use ugre::formats::read_labelled_pairs;
use ugre::infer::Overlap;
use ugre::pipeline::Results;
use ugre::report::ScoresPage;

use crate::model::ModelArgs;
use crate::output::{Failure, Output, note};

#[derive(Args)]
pub struct Eval {
    /// Labelled pairs: head, relation or NA, and tail
    #[arg(long, value_name = "FILE")]
    pairs: PathBuf,
    /// Also score the pairs that the model was trained on, as examples or as facts
    #[arg(long)]
    keep_overlap: bool,
    /// Also write a page of tables and plots, with a folder of SVG and JSON files beside it
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
}

impl Eval {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let (pairs, extractor) = rayon::join(|| read_labelled_pairs(&self.pairs), || self.model.load(device));
        let (pairs, extractor) = (pairs?, extractor?);
        let evaluation =
            extractor.evaluate(&pairs, if self.keep_overlap { Overlap::Keep } else { Overlap::Exclude })?;
        if evaluation.overlapping > 0 {
            let fate =
                if self.keep_overlap { "they are scored too" } else { "they are left out (--keep-overlap keeps them)" };
            note(format_args!(
                "the model was trained on {} of the {} pairs; {fate}",
                evaluation.overlapping,
                pairs.len()
            ));
        }
        for (relation, facts) in &evaluation.unseen_relations {
            note(format_args!("the model does not predict {relation}, so its {facts} facts count as missed"));
        }
        if let Some(page) = &self.report {
            let [model, source] = [&self.model.model, &self.pairs].map(|path| {
                let path = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
            });
            let results = Results::of_model(model, &extractor, source, &pairs, &evaluation)?;
            let files = ScoresPage::new(&results).save(page)?;
            note(format_args!("wrote {} and {}", page.display(), files.display()));
        }
        if out.json {
            return out.json_line(&evaluation);
        }
        note(format_args!("{} pairs with {} facts", evaluation.pairs, evaluation.ranking.facts()));
        evaluation.measures().iter().try_for_each(|(name, value)| out.line(format_args!("{name:<18}{value:>6.2}")))
    }
}
