//! `ugre accepted`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ugre::burn::prelude::Device;
use ugre::formats::Decisions;
use ugre::report::{BaseIri, FactFormat};
use ugre::{Error, Extractor};

use crate::output::{Failure, Output, note};
use crate::rules::RuleArgs;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    /// Rows that --kg reads
    Tsv,
    /// An object for each fact
    Jsonl,
    /// Neo4j's import CSV, in OUT_nodes.csv and OUT_relationships.csv
    Neo4j,
    /// KGX, in OUT_nodes.tsv and OUT_edges.tsv
    Kgx,
    /// RDF, with a reified statement for each fact's provenance
    Ntriples,
}

#[derive(Args)]
pub struct Accepted {
    /// The model's folder
    model: PathBuf,
    /// Decisions saved from a page. May be repeated
    #[arg(long, value_name = "PATH", required = true)]
    decisions: Vec<PathBuf>,
    /// The format [default: by the extension of --out, or tsv]
    #[arg(long = "as", value_name = "FORMAT", requires_ifs = [("neo4j", "out"), ("kgx", "out")])]
    form: Option<Form>,
    /// For N-Triples: what is put before ids that are not IRIs [default: urn:ugre:]
    #[arg(long, value_name = "IRI")]
    base: Option<BaseIri>,
    /// Write the facts to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    rules: RuleArgs,
}

impl Accepted {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let (format, decisions) = (self.format(out.json)?, Decisions::read(&self.decisions)?);
        let model = <Extractor>::load(&self.model, device)?.with_rules(&self.rules.rules())?;
        let decisions = decisions.under(model.schema());
        decisions.conflict_report().into_iter().for_each(note);
        let facts = model.accepted(&decisions)?;
        note(format_args!("{} of {} judged facts were accepted", facts.len(), decisions.standing.len()));
        let Some(path) = &self.out else { return Ok(format.write(&facts, &mut out.writer)?) };
        format.save(&facts, path)?;
        format.files(path).iter().for_each(|file| note(format_args!("wrote {}", file.display())));
        Ok(())
    }

    fn format(&self, json: bool) -> ugre::Result<FactFormat> {
        let extension = self.out.as_ref().map(|path| path.extension().unwrap_or_default().to_ascii_lowercase());
        let form = match (self.form, extension.as_ref().map(|extension| extension.to_str())) {
            (Some(form), None) if json && form != Form::Jsonl => {
                return Err(Error::Config("--json prints JSON Lines only; send the other format to --out".into()));
            }
            (Some(form), _) => form,
            (None, Some(Some("tsv"))) => Form::Tsv,
            (None, Some(Some("nt"))) => Form::Ntriples,
            (None, Some(Some("jsonl"))) => Form::Jsonl,
            (None, _) if json => Form::Jsonl,
            (None, None) => Form::Tsv,
            (None, _) => {
                return Err(Error::Config("--out needs --as, or a name that ends in .tsv, .jsonl or .nt".into()));
            }
        };
        Ok(match form {
            Form::Tsv => FactFormat::Tsv,
            Form::Jsonl => FactFormat::JsonLines,
            Form::Neo4j => FactFormat::Neo4j,
            Form::Kgx => FactFormat::Kgx,
            Form::Ntriples => FactFormat::NTriples(self.base.clone().unwrap_or_default()),
        })
    }
}
