//! Sent+UG+Ranking+Pretrain, assembled by hand from the five modules.
//!
//! ```text
//! cargo run --release --example assemble -- [cpu|ndarray|wgpu] [FOLDER] [EPOCHS]
//! ```
//!
//! FOLDER holds `kg.tsv`, `corpus.jsonl`, `train.tsv`, `valid.tsv` and `test.tsv`. Without it, the data is synthetic.

use std::ops::ControlFlow;
use std::path::Path;

use serde::{Deserialize, Serialize};
use ugre::Curriculum;
use ugre::bag::{Batch, Dataset, Facts};
use ugre::burn::{self, prelude::*};
use ugre::data::{Pair, Seed};
use ugre::formats::{Inputs, read_labelled_pairs};
use ugre::graph::{Graph, MAX_HOPS};
use ugre::infer::Overlap;
use ugre::model::*;
use ugre::synthetic::World;
use ugre::train::Event;

/// The settings, which are saved with the weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Settings {
    filters: usize,
}

#[derive(Module, Debug)]
struct Model {
    tables: Tables,
    kg: TransE,
    sentence_encoder: CnnMax,
    path_encoder: CnnMax,
    attention: BagAttention,
    ranking: ComplexityRankedAttention,
    classifier: RelationClassifier,
}

impl Architecture for Settings {
    type Model = Model;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> ugre::Result<Model> {
        let tables = TablesConfig::default();
        let encoder = CnnMaxConfig::new(tables.token_width(), self.filters);
        // [s_all; p_all; p_complex; p_simple], to each relation and NA.
        let classifier = RelationClassifierConfig::new(4 * self.filters, blueprint.relations + 1);
        Ok(Model {
            tables: tables.init(blueprint, seed.named("tables"), device)?,
            kg: TransEConfig::new(blueprint.kg_relations, tables.width).init(seed.named("kg"), device),
            sentence_encoder: encoder.init(seed.named("sentences"), device),
            path_encoder: encoder.with_places(MAX_HOPS).init(seed.named("paths"), device),
            attention: BagAttentionConfig::new(self.filters, tables.width).init(seed.named("attention"), device),
            ranking: ComplexityRankedAttentionConfig::default().init(),
            classifier: classifier.init(seed.named("classifier"), device),
        })
    }
}

impl RelationModel for Model {
    fn encode(&self, batch: &Batch, pass: &Pass) -> HopVectors {
        HopVectors {
            sentences: self.sentence_encoder.encode(&self.tables, &batch.sentences, pass),
            paths: self.path_encoder.encode(&self.tables, &batch.paths, pass),
        }
    }

    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        let latent = self.kg.latent(&self.tables, &batch.heads, &batch.tails, pass);
        let sentences = self.sentence_encoder.pool(hops.sentences, &batch.sentences);
        let sentences = self.attention.forward(sentences, latent.clone(), &batch.sentences.sizes);
        let paths = self.path_encoder.pool(hops.paths, &batch.paths);
        let paths = self.ranking.forward(&self.attention, paths, latent, &batch.paths);
        let logits = self.classifier.forward(vec![sentences.vectors, paths.vectors], pass);
        Scores { logits, sentence_weights: sentences.weights, path_weights: paths.weights }
    }

    fn kg_loss(&self, facts: &Facts, pass: &Pass) -> Option<Tensor<1>> {
        Some(self.kg.loss(&self.tables, facts, pass))
    }
}

/// What to train on, and the pairs to test on.
fn data(folder: Option<&Path>) -> ugre::Result<(Dataset, Vec<Pair>)> {
    let Some(folder) = folder else {
        println!("on a synthetic world");
        let world = World::new(600, Seed(0));
        return Ok((Dataset::synthetic(&world)?, world.test));
    };
    let (graph, _) = Graph::read(&Inputs::new(folder.join("kg.tsv"), folder.join("corpus.jsonl")))?;
    let pairs = |name| read_labelled_pairs(&folder.join(name));
    Ok((Dataset::new(graph, pairs("train.tsv")?, pairs("valid.tsv")?), pairs("test.tsv")?))
}

fn report(event: Event) -> ControlFlow<()> {
    if let Event::Epoch(epoch) = event {
        let speed = epoch.paths as f64 / epoch.seconds;
        println!("{:<8}{:>3}  loss {:.3}  {speed:>8.0} paths/s", epoch.stage, epoch.epoch, epoch.loss);
    }
    ControlFlow::Continue(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let device = ugre::device(arguments.next().as_deref().unwrap_or("cpu"))?;
    let (dataset, test) = data(arguments.next().as_deref().map(Path::new))?;
    let epochs = arguments.next().map_or(Ok(20), |epochs| epochs.parse())?;

    let extractor =
        Curriculum::pretrained(1, epochs).train(&Settings { filters: 230 }, &dataset, &device, &mut report)?;
    println!("test AUC {:.2}", 100.0 * extractor.evaluate(&test, Overlap::Exclude)?.ranking.auc());
    Ok(())
}
