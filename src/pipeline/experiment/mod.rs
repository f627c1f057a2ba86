//! Models and seeds on one benchmark: the paper's section 5.

mod attention;
mod cases;
mod results;
#[cfg(test)]
mod tests;
mod trial;

use std::path::PathBuf;

pub use attention::AttentionShare;
use burn::prelude::*;
pub use cases::{Case, CaseStudy};
pub use results::{RelationScore, Results, Row, Run, Spread};
use trial::Trial;

use super::{Benchmark, Recipe, Variant};
use crate::data::{Seed, builders};
use crate::infer::Overlap;
use crate::model::{Architecture, Builtin};
use crate::train::{Curriculum, Event, Observer};
use crate::{Error, Result};

/// Trains and tests models on a benchmark, once for each seed. Each model is a row of the [`Results`].
///
/// A run keeps its checkpoint, then its model and its scores, in a folder that is named by a hash of its data and
/// settings. So an experiment that is started again picks up where it stopped, and one that has changed starts afresh.
///
/// ```no_run
/// use ugre::data::Seed;
/// use ugre::model::PaperConfig;
/// use ugre::pipeline::{BenchmarkFiles, Experiment, Recipe, Variant};
///
/// let benchmark = BenchmarkFiles::new("nyt10").read(&mut ())?;
/// let mut experiment = Experiment::new(benchmark, Recipe::default(), "runs", ugre::device("cpu")?)
///     .with_seeds(vec![Seed(0), Seed(1), Seed(2)]);
/// for variant in Variant::PAPER {
///     experiment.run_variant(variant, &mut ())?;
/// }
/// // Any `Architecture` can stand here.
/// let mine = PaperConfig::default().with_dropout(0.2);
/// experiment.run_model("less dropout", &mine, &ugre::Curriculum::plain(20), &mut ())?;
/// println!("{}", experiment.results());
/// # Ok::<(), ugre::Error>(())
/// ```
#[derive(Debug)]
pub struct Experiment {
    /// The seeds that each model is trained with. Default: 0 alone.
    pub seeds: Vec<Seed>,
    benchmark: Benchmark,
    recipe: Recipe,
    folder: PathBuf,
    device: Device,
    results: Results,
}

impl Experiment {
    /// An experiment whose runs are kept under `folder`. Each run replaces the variant and the seed of `recipe`.
    pub fn new(benchmark: Benchmark, recipe: Recipe, folder: impl Into<PathBuf>, device: Device) -> Self {
        let results = Results::new(benchmark.census.clone(), &recipe);
        Self { seeds: vec![Seed(0)], benchmark, recipe, folder: folder.into(), device, results }
    }

    builders! { with_seeds: seeds: Vec<Seed> }

    /// Adds the row of a built-in variant. Once both `sent+ug` and the paper's full model have one, their attention
    /// is compared in a [`CaseStudy`]. The preset and the departures apply to the paper's variants alone.
    pub fn run_variant(&mut self, variant: Variant, observer: &mut dyn Observer) -> Result<()> {
        let (name, architecture, curriculum) = self.prepare(variant);
        self.run_row(&name, &architecture, &curriculum, observer)?;
        let compared = [Variant::SentUg, Variant::RankingPretrain];
        if compared.contains(&variant)
            && compared.iter().all(|variant| self.results.row(&variant.to_string()).is_some())
        {
            let rows = compared.map(|variant| self.prepare(variant));
            let [base, full] = rows.each_ref().map(|(name, model, plan)| self.trial(name, model, plan, self.seeds[0]));
            let study = full.kept(&format!("cases-{}", base.key), || {
                CaseStudy::new(&base.model(observer)?, &full.model(observer)?, &self.benchmark.test)
            })?;
            self.results.case_study = Some(study);
        }
        Ok(())
    }

    /// Adds the row of a model of your own. It reads the evidence that the experiment's recipe asks for.
    ///
    /// Its runs are known by `name`, its type and its settings. After a change to its code alone, give it a new name.
    pub fn run_model<A: Architecture>(
        &mut self,
        name: &str,
        architecture: &A,
        curriculum: &Curriculum,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        self.benchmark.dataset.search = self.recipe.search();
        self.run_row(name, architecture, curriculum, observer)
    }

    /// The rows so far.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// Sets the search for a variant's evidence, and gives its name, its model and its training.
    fn prepare(&mut self, variant: Variant) -> (String, Builtin, Curriculum) {
        let (mut recipe, dataset) = (self.recipe.clone().with_variant(variant), &mut self.benchmark.dataset);
        if !Variant::PAPER.contains(&variant) {
            recipe = recipe.with_preset(None).with_departures(Vec::new());
        }
        let (architecture, curriculum) = recipe.resolve(dataset);
        (variant.to_string(), architecture, curriculum)
    }

    fn trial<'a, A: Architecture>(&'a self, name: &str, model: &'a A, plan: &Curriculum, seed: Seed) -> Trial<'a, A> {
        Trial::new(name, model, plan.clone().with_seed(seed), &self.benchmark, &self.folder, &self.device)
    }

    fn run_row<A: Architecture>(
        &mut self,
        name: &str,
        architecture: &A,
        curriculum: &Curriculum,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        Error::unless_within("the number of seeds", self.seeds.len(), 1..=1000)?;
        curriculum.check()?;
        self.benchmark.dataset.check()?;
        if self.results.row(name).is_some() {
            return Err(Error::Config(format!("the experiment already has a row called {name:?}")));
        }
        let (test, mut runs) = (&self.benchmark.test, Vec::new());
        if test.iter().all(|pair| pair.relations.is_empty()) {
            return Err(Error::Data("no test pair has a relation other than NA, so there is nothing to find".into()));
        }
        for &seed in &self.seeds {
            let (trial, title) = (self.trial(name, architecture, curriculum, seed), format!("{name}, seed {}", seed.0));
            let run = trial.kept("scores", || {
                Event::Note(&title).tell(observer)?;
                let model = trial.model(observer)?;
                Run::new(&model, test, &model.evaluate(test, Overlap::Exclude)?)
            })?;
            let auc = run.measures.get("auc").unwrap_or(&f64::NAN);
            Event::Note(&format!("{title}: test AUC {auc:.2}")).tell(observer)?;
            runs.push(run);
        }
        self.results.rows.push(Row { name: name.into(), runs });
        Ok(())
    }
}
