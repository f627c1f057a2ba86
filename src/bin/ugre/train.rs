//! `ugre train`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use ugre::bag::Dataset;
use ugre::burn::prelude::Device;
use ugre::data::Seed;
use ugre::pipeline::{Departure, Existing, Job, Preset, Recipe, Variant};
use ugre::pretrained::Pretrained;
use ugre::train::{FineTuning, Optimizer};

use crate::inputs::{InputArgs, one_of};
use crate::output::{Failure, Output, note};
use crate::progress::{Progress, catch_interrupts, download_bar};
use crate::rules::RuleArgs;

/// The model and its training.
#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct RecipeArgs {
    /// The model to train
    #[arg(long, default_value_t = Recipe::default().variant, value_parser = one_of::<Variant>(Variant::NAMES.to_vec()))]
    variant: Variant,
    /// The paper's settings for one of its datasets
    #[arg(long, value_parser = one_of::<Preset>(Preset::NAMES.to_vec()))]
    preset: Option<Preset>,
    /// Follow the authors' code where it departs from their paper
    #[arg(long, value_delimiter = ',', value_name = "A,B", value_parser = one_of::<Departure>(Departure::NAMES.to_vec()))]
    departures: Vec<Departure>,
    /// The optimiser [default: adam; sgd with a preset]
    #[arg(long, value_parser = PossibleValuesParser::new(["sgd", "adam"]).map(|name| if name == "sgd" { Optimizer::Sgd } else { Optimizer::Adam }))]
    optimizer: Option<Optimizer>,
    /// The learning rate
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// The most epochs that the last stage runs
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The epochs of each pretraining stage
    #[arg(long, value_name = "N")]
    pretrain_epochs: Option<usize>,
    /// Filters in an encoder; for best, this adds encoders of sentences and paths
    #[arg(long, value_name = "N")]
    filters: Option<usize>,
    /// Pairs in a step
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// The most textual, hybrid and KG paths for a pair; for best without --filters, only those shown as evidence
    #[arg(long, value_name = "N")]
    paths_per_kind: Option<usize>,
    /// The most hops in a path, from 2 to 4; likewise [default: 3]
    #[arg(long, value_name = "N")]
    max_hops: Option<usize>,
    /// Models to train and average, each holding out a fold of the pairs
    #[arg(long, value_name = "N")]
    members: Option<usize>,
    /// The source of all randomness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl RecipeArgs {
    pub fn recipe(self) -> Recipe {
        Recipe::new(self.variant)
            .with_preset(self.preset)
            .with_departures(self.departures)
            .with_optimizer(self.optimizer)
            .with_learning_rate(self.learning_rate)
            .with_epochs(self.epochs)
            .with_pretrain_epochs(self.pretrain_epochs)
            .with_filters(self.filters)
            .with_batch(self.batch)
            .with_paths_per_kind(self.paths_per_kind)
            .with_max_hops(self.max_hops)
            .with_members(self.members)
            .with_seed(Seed(self.seed))
    }
}

/// A pretrained transformer.
#[derive(Args)]
#[command(next_help_heading = "Transformer")]
struct EncoderArgs {
    /// Fine-tune this BERT or RoBERTa encoder as a second reader: a folder, or a Hugging Face name to download
    #[arg(long, value_name = "NAME_OR_FOLDER")]
    encoder: Option<PathBuf>,
    /// Its epochs [default: 3, or more on a small dataset]
    #[arg(long, value_name = "N", requires = "encoder")]
    encoder_epochs: Option<usize>,
    /// The most pairs in each of its epochs [default: 10000]
    #[arg(long, value_name = "N", requires = "encoder")]
    encoder_pairs: Option<usize>,
    /// Its learning rate [default: by its size]
    #[arg(long, value_name = "RATE", requires = "encoder")]
    encoder_rate: Option<f32>,
}

impl EncoderArgs {
    fn fine_tuning(self) -> ugre::Result<Option<FineTuning>> {
        let Some(encoder) = self.encoder else { return Ok(None) };
        let usual = FineTuning::new(Pretrained::fetch(encoder, &mut download_bar())?);
        let (pairs, rate) = (self.encoder_pairs.unwrap_or(usual.pairs), self.encoder_rate.unwrap_or(usual.rate));
        Ok(Some(usual.with_epochs(self.encoder_epochs).with_pairs(pairs).with_rate(rate)))
    }
}

/// All that a model learns from.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct DataArgs {
    /// Labelled pairs to learn from [default: the corpus's pairs, labelled by the KG]
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,
    /// Labelled pairs to validate on [default: those of a tenth of the documents]
    #[arg(long, value_name = "FILE")]
    valid: Option<PathBuf>,
    /// The relations to predict [default: all with enough examples]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    relations: Vec<String>,
    /// Without --train, the most pairs to draw from the corpus; time and memory follow this
    #[arg(long, value_name = "N", default_value_t = Dataset::MAX_PAIRS, conflicts_with = "train")]
    max_pairs: usize,
    /// Pretrained word vectors, in word2vec or GloVe form
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Decisions saved from a page: each verdict is learnt from, accepted facts join the KG, and no judged fact is
    /// discovered again. May be repeated
    #[arg(long, value_name = "PATH")]
    decisions: Vec<PathBuf>,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
}

impl DataArgs {
    pub fn job(self) -> Job {
        Job::new(self.inputs.inputs())
            .with_train(self.train)
            .with_valid(self.valid)
            .with_relations(self.relations)
            .with_max_pairs(self.max_pairs)
            .with_word_vectors(self.vectors)
            .with_rules(self.rules.rules())
            .with_decisions(self.decisions)
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("needs_kg").arg("kg").required(true).multiple(true)))]
#[command(group(ArgGroup::new("needs_corpus").arg("corpus").required(true).multiple(true)))]
pub struct Train {
    /// The folder to write the model to
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Continue from the folder's checkpoint, if it has one
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Replace the folder's model; its other files stay
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
    #[command(flatten)]
    encoder: EncoderArgs,
}

impl Train {
    pub fn run(self, device: &Device, out: &mut Output) -> Result<(), Failure> {
        let existing = match (self.resume, self.overwrite) {
            (true, _) => Existing::Resume,
            (_, true) => Existing::Overwrite,
            _ => Existing::Refuse,
        };
        let recipe = self.recipe.recipe().with_fine_tuning(self.encoder.fine_tuning()?);
        let job = self.data.job().with_recipe(recipe).with_existing(existing);
        catch_interrupts();
        let mut progress = Progress::new(Some(out));
        let result = job.run(&self.out, device, &mut progress);
        match &result {
            Ok(model) => {
                if model.reads() && model.transformer().is_none() {
                    note(
                        "for more accuracy at the cost of some minutes, add --encoder sentence-transformers/all-MiniLM-L6-v2",
                    );
                }
                note(format_args!("saved the model in {}", self.out.display()));
            }
            Err(ugre::Error::Stopped) if !progress.has_begun => {
                note("no step was taken; run the same command to start again")
            }
            Err(ugre::Error::Stopped) if self.overwrite => {
                note("the same command with --resume in place of --overwrite continues from here")
            }
            Err(ugre::Error::Stopped) => note("the same command with --resume continues from here"),
            Err(_) => {}
        }
        Ok(result.map(drop)?)
    }
}
