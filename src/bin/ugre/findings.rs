//! The options that `discover` and `extract` share: which facts to give, and where and how to write them.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ugre::data::Decision;
use ugre::formats::Decisions;
use ugre::infer::{Finding, Query};
use ugre::report::{BaseIri, CurationPage, Layout};
use ugre::store::write_atomically;
use ugre::{Error, Extractor};

use crate::output::{Failure, Output, note};
use crate::rules::RuleArgs;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    Table,
    Tsv,
    Jsonl,
    Ntriples,
}

impl Form {
    fn of_extension(path: &Path) -> ugre::Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("txt") => Ok(Self::Table),
            Some("tsv") => Ok(Self::Tsv),
            Some("jsonl") => Ok(Self::Jsonl),
            Some("nt") => Ok(Self::Ntriples),
            _ => Err(Error::Config("--out needs --as, or a name that ends in .txt, .tsv, .jsonl or .nt".into())),
        }
    }
}

#[derive(Args)]
pub struct FindingArgs {
    /// The most facts to give
    #[arg(long, value_name = "N", default_value_t = Query::default().top)]
    top: usize,
    /// Only these relations, by code or name
    #[arg(long, alias = "relation", value_delimiter = ',', value_name = "A,B")]
    relations: Vec<String>,
    /// Only facts about this entity, by id or name. May be repeated
    #[arg(long, value_name = "ID_OR_NAME")]
    entity: Vec<String>,
    /// Only facts with at least this score, from 0 to 1 [default: 0]
    #[arg(long, value_name = "SCORE")]
    pub min_score: Option<f64>,
    /// Decisions saved from a page: their facts are left out, and the new page carries them forward. May be repeated
    #[arg(long, value_name = "PATH")]
    decisions: Vec<PathBuf>,
    /// The most pieces of evidence for a fact, besides its best sentence [default: 10; a table shows one]
    #[arg(long, value_name = "N")]
    evidence: Option<usize>,
    /// The layout of the facts [default: by the extension of --out, or table]
    #[arg(long = "as", value_name = "LAYOUT")]
    form: Option<Form>,
    /// For N-Triples: what is put before ids that are not IRIs [default: urn:ugre:]
    #[arg(long, value_name = "IRI")]
    base: Option<BaseIri>,
    /// Write the facts to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a page on which to read the evidence, and accept or reject each fact
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write N-Triples although --decisions is given. They hold the facts that are not yet judged; for the accepted
    /// ones, use `ugre accepted`
    #[arg(long)]
    unjudged: bool,
    #[command(flatten)]
    rules: RuleArgs,
}

impl FindingArgs {
    /// Asks `find` the query of the model that `load` gives, and writes what it finds. Wrong options show before either is called.
    pub fn run(
        self,
        title: &str,
        out: &mut Output,
        load: impl FnOnce() -> ugre::Result<Extractor>,
        find: impl FnOnce(&Extractor, Query) -> ugre::Result<Vec<Finding>>,
    ) -> Result<(), Failure> {
        let (layout, decisions) = (self.layout(out.json)?, Decisions::read(&self.decisions)?);
        let model = load()?.with_rules(&self.rules.rules())?;
        let decisions = decisions.under(model.schema());
        decisions.conflict_report().into_iter().for_each(note);
        let earlier = decisions.standing;
        if !earlier.is_empty() {
            note(format_args!("{} judged facts are left out; `ugre accepted` writes the accepted ones", earlier.len()));
        }
        let findings = find(&model, self.query(&layout, &earlier))?;
        if findings.is_empty() {
            note("no facts were found");
        }
        // Either result is still written if the other cannot be.
        let page = CurationPage::new(&findings).with_title(title).with_earlier(&earlier).with_caveat(model.caveat());
        let paged = save_page(self.report.as_deref(), page);
        let written = match &self.out {
            Some(path) => write_atomically(path, |file| layout.write(&findings, file)).map_err(Failure::from),
            None => out.findings(&layout, &findings),
        };
        paged.and(written)
    }

    fn query(&self, layout: &Layout, earlier: &[Decision]) -> Query {
        let shows_evidence = self.report.is_some() || !matches!(layout, Layout::NTriples(_));
        Query::default()
            .with_top(self.top)
            .with_paths(self.report.is_some() || *layout != Layout::Table { pieces: 1 })
            .with_relations(self.relations.clone())
            .with_entities(self.entity.clone())
            .with_min_score(self.min_score.unwrap_or(Query::default().min_score))
            .with_judged(earlier.iter().map(|decision| decision.fact.clone()).collect())
            .with_evidence(if shows_evidence { self.evidence.unwrap_or(Query::default().evidence) } else { 0 })
    }

    fn layout(&self, json: bool) -> ugre::Result<Layout> {
        let form = match (self.form, &self.out) {
            (Some(form), None) if json && form != Form::Jsonl => {
                return Err(Error::Config("--json prints JSON Lines only; send the other layout to --out".into()));
            }
            (Some(form), _) => form,
            (None, Some(path)) => {
                Form::of_extension(path).or_else(|unknown| json.then_some(Form::Jsonl).ok_or(unknown))?
            }
            (None, None) if json => Form::Jsonl,
            (None, None) => Form::Table,
        };
        if form == Form::Ntriples && !self.decisions.is_empty() && !self.unjudged {
            let cause = "this would write the facts that nobody has judged; use `ugre accepted` for the accepted ones, \
                or add --unjudged";
            return Err(Error::Config(cause.into()));
        }
        Ok(match form {
            Form::Table => Layout::Table { pieces: self.evidence.map_or(1, |_| usize::MAX) },
            Form::Tsv => Layout::Tsv,
            Form::Jsonl => Layout::JsonLines,
            Form::Ntriples => Layout::NTriples(self.base.clone().unwrap_or_default()),
        })
    }
}

/// Writes the page, if one was asked for.
pub fn save_page(path: Option<&Path>, page: CurationPage) -> Result<(), Failure> {
    if let Some(path) = path {
        page.save(path)?;
        note(format_args!("open {} in a browser to judge its {} facts", path.display(), page.findings.len()));
    }
    Ok(())
}
