//! One training run, from files to a model folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use burn::prelude::*;

use super::Recipe;
use crate::Extractor;
use crate::bag::Dataset;
use crate::data::{Fact, Rule, Verdict, builders};
use crate::formats::{Decisions, IdRules, Inputs, read_labelled_pairs, read_word_vectors};
use crate::graph::{Graph, GraphBuilder, Logic};
use crate::store::{Lock, Manifest};
use crate::train::{Event, Observer, fingerprint};
use crate::{Error, Result};

/// What to do about what the model folder already holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Existing {
    /// Refuse a folder that holds anything.
    #[default]
    Refuse,
    /// Continue its checkpoint, or start afresh if it has none. A finished model of the same data and settings is left as it is.
    Resume,
    /// Start afresh. A model there is replaced once the new one is whole, and other files stay.
    Overwrite,
}

impl Existing {
    /// Whether the run to resume in `folder` has finished. It is an error if what the folder holds is in the way.
    fn has_finished(self, folder: &Path) -> Result<bool> {
        let (unfinished, finished) = (Manifest::Checkpoint.exists(folder), Manifest::Model.exists(folder));
        match self {
            Self::Refuse if unfinished && !finished => Err(Error::store(
                folder,
                "holds an unfinished run; use `resume` with the same data and settings to continue it, or `overwrite` to start again",
            )),
            Self::Resume if unfinished || finished => Ok(!unfinished),
            Self::Refuse | Self::Resume => Manifest::require_vacant(folder).map(|()| false),
            Self::Overwrite => Ok(false),
        }
    }
}

/// Files to train on, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The knowledge graph, the corpus and the names.
    pub inputs: Inputs,
    /// Labelled pairs to learn from. Without them, pairs and labels come from the graph and the corpus.
    pub train: Option<PathBuf>,
    /// Labelled pairs to validate on. Without them, a tenth of the documents is held out.
    pub valid: Option<PathBuf>,
    /// The relations to predict; empty for all that have enough examples.
    pub relations: Vec<String>,
    /// Files of a curator's decisions. Accepted facts join the knowledge graph, each verdict is trained on as
    /// [`Dataset::with_decisions`] says, and no judged fact is discovered again.
    pub decisions: Vec<PathBuf>,
    /// Rules of the relations, which overrule those that the knowledge graph shows.
    pub rules: Vec<Rule>,
    /// Without [`train`](Self::train), the most pairs that are drawn to learn from. Default: [`Dataset::MAX_PAIRS`].
    pub max_pairs: usize,
    /// A file of pretrained word vectors.
    pub word_vectors: Option<PathBuf>,
    /// The model and its training.
    pub recipe: Recipe,
    /// What to do about what the model folder already holds.
    pub existing: Existing,
}

impl Job {
    /// The default model on these inputs.
    pub fn new(inputs: Inputs) -> Self {
        Self {
            inputs,
            train: None,
            valid: None,
            relations: Vec::new(),
            decisions: Vec::new(),
            rules: Vec::new(),
            max_pairs: Dataset::MAX_PAIRS,
            word_vectors: None,
            recipe: Recipe::default(),
            existing: Existing::Refuse,
        }
    }

    builders! {
        with_train: train: Option<PathBuf>,
        with_valid: valid: Option<PathBuf>,
        with_relations: relations: Vec<String>,
        with_decisions: decisions: Vec<PathBuf>,
        with_rules: rules: Vec<Rule>,
        with_max_pairs: max_pairs: usize,
        with_word_vectors: word_vectors: Option<PathBuf>,
        with_recipe: recipe: Recipe,
        with_existing: existing: Existing,
    }

    /// Reads the files, and tells `observer` what they hold, the labels' counts included.
    pub fn dataset(&self, observer: &mut dyn Observer) -> Result<Dataset> {
        let read = |path: &Option<PathBuf>| path.as_deref().map(read_labelled_pairs).transpose();
        let (train, valid) = (read(&self.train)?, read(&self.valid)?);
        let word_vectors = self.word_vectors.as_deref().map(read_word_vectors).transpose()?;
        let decisions = Decisions::read(&self.decisions)?;
        let mut builder = GraphBuilder::for_inputs(&self.inputs);
        Event::Read(&self.inputs.read(&mut builder)?).tell(observer)?;
        let (denied, graph) = (builder.denied().to_vec(), builder.build()?);
        let labels = train.iter().flatten().flat_map(|pair| &pair.relations);
        let labels = Vec::from_iter(BTreeSet::from_iter(labels).into_iter().cloned());
        let schema = Logic::new(&graph, &labels, &graph.resolve_rules(&self.rules, &labels)?).schema;
        Event::Note(&schema.to_string()).tell(observer)?;
        let decisions = decisions.under(&schema);
        let graph = self.with_accepted(graph, &decisions, &denied, observer)?;
        let given = valid.as_ref().map_or(0, Vec::len);
        let mut dataset = match (train, valid) {
            (Some(train), Some(valid)) => Dataset::new(graph, train, valid),
            (Some(train), None) => Dataset::split(graph, train),
            (None, valid) => {
                let (dataset, supervision) =
                    Dataset::distant_under(graph, &self.relations, valid, schema.rules(), self.max_pairs)?;
                Event::Note(&supervision.to_string()).tell(observer)?;
                dataset
            }
        };
        if given > dataset.valid.len() {
            let dropped = given - dataset.valid.len();
            Event::Note(&format!(
                "{dropped} of the {given} validation pairs are training pairs too, and are left out of validation"
            ))
            .tell(observer)?;
        }
        if self.train.is_some() && !self.relations.is_empty() {
            dataset.relations.clone_from(&self.relations);
        }
        Event::Note(&dataset.summary()).tell(observer)?;
        dataset.rules = schema.rules().into();
        let mut dataset = dataset.with_decisions(&decisions.standing);
        dataset.judged.extend(denied);
        Ok(dataset.with_search(self.recipe.search()).with_word_vectors(word_vectors))
    }

    /// `graph` with the accepted facts. It tells `observer` of the decisions, and of the `denied` facts that stay.
    fn with_accepted(
        &self,
        mut graph: Graph,
        decisions: &Decisions,
        denied: &[Fact],
        observer: &mut dyn Observer,
    ) -> Result<Graph> {
        decisions.conflict_report().iter().try_for_each(|report| Event::Note(report).tell(observer))?;
        let accepted = decisions.standing.iter().filter(|decision| decision.verdict == Verdict::Accepted);
        if !self.decisions.is_empty() {
            let (judged, count) = (decisions.standing.len(), accepted.clone().count());
            Event::Note(&format!("Decisions: {judged}, of which {count} accepted facts join the KG")).tell(observer)?;
            graph = graph.merged(&Graph::new(accepted.map(|decision| decision.fact.clone()), Vec::new())?)?;
        }
        let contested = denied.iter().filter(|fact| graph.has_fact(&fact.head, &fact.relation, &fact.tail)).count();
        if contested > 0 {
            Event::Note(&format!("Denied facts that are also stated, and so stay in the KG: {contested}"))
                .tell(observer)?;
        }
        Ok(graph)
    }

    /// Trains, keeping a checkpoint in `folder` after each epoch, and saves the model there.
    pub fn run(&self, folder: impl AsRef<Path>, device: &Device, observer: &mut dyn Observer) -> Result<Extractor> {
        let folder = folder.as_ref();
        self.recipe.check(device)?;
        self.existing.has_finished(folder)?;
        let mut job = self.clone();
        let id_rules = IdRules::take(&mut job.inputs)?;
        job.inputs.scratch_near(folder);
        let mut dataset = job.dataset(observer)?;
        dataset.check()?;
        let (architecture, curriculum) = self.recipe.resolve(&mut dataset);
        let curriculum = curriculum.with_checkpoints(Some(folder.into()));
        let _lock = Lock::new(folder)?;
        // Asked again, since another run may have come and gone during the reading.
        if self.existing.has_finished(folder)? {
            Manifest::Model.require_same(folder, &fingerprint(&curriculum, &architecture, &dataset))?;
            Event::Note("this run has already finished").tell(observer)?;
            return Extractor::load(folder, device);
        }
        if self.existing == Existing::Overwrite {
            Manifest::UNFINISHED.into_iter().try_for_each(|set| set.abandon(folder))?;
        }
        let extractor = curriculum.train(&architecture, &dataset, device, observer)?.with_id_rules(id_rules);
        extractor.overwrite(folder)?;
        Ok(extractor)
    }
}
