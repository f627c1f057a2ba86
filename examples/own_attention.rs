//! A model with an attention of its own: trained by `Curriculum`, saved, loaded and evaluated on a synthetic world.
//!
//! ```text
//! cargo run --release --example own_attention -- [cpu|ndarray|wgpu]
//! ```

use serde::{Deserialize, Serialize};
use ugre::bag::{Batch, Dataset, Needs};
use ugre::burn::tensor::activation::sigmoid;
use ugre::burn::{self, prelude::*};
use ugre::data::Seed;
use ugre::graph::MAX_HOPS;
use ugre::infer::Overlap;
use ugre::model::*;
use ugre::ops::{self, Activation, Groups};
use ugre::synthetic::World;
use ugre::{Curriculum, Extractor};

/// Gated attention: an item's score is `w · (tanh(V x) ⊙ sigmoid(U x))`, with no query from the knowledge graph.
#[derive(Module, Debug)]
struct GatedAttention {
    content: Dense,
    gate: Dense,
    score: Dense,
}

impl GatedAttention {
    fn new(width: usize, hidden: usize, seed: Seed, device: &Device) -> Self {
        Self {
            content: Dense::new(width, hidden, Activation::Tanh, seed.named("content"), device),
            gate: Dense::new(width, hidden, Activation::Identity, seed.named("gate"), device),
            score: Dense::new(hidden, 1, Activation::Identity, seed.named("score"), device),
        }
    }

    /// Sums `items`, of shape `[items, width]`, in bags of these `sizes`.
    fn forward(&self, items: Tensor<2>, sizes: &[usize]) -> Attended {
        let scores =
            self.score.forward(self.content.forward(items.clone()) * sigmoid(self.gate.forward(items.clone())));
        // The softmax within each bag takes ready scores as keys of width one, with queries of ones.
        let (groups, ones) = (Groups::whole(sizes), Tensor::ones([sizes.len(), 1], &items.device()));
        let weights = ops::attention_weights(scores, ones, &groups);
        Attended { vectors: ops::weighted_sums(items, weights.clone(), &groups), weights }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Gated {
    filters: usize,
    hidden: usize,
}

/// One encoder and one attention serve both sentences and paths.
#[derive(Module, Debug)]
struct GatedModel {
    tables: Tables,
    encoder: CnnMax,
    attention: GatedAttention,
    classifier: RelationClassifier,
}

impl Architecture for Gated {
    type Model = GatedModel;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> ugre::Result<GatedModel> {
        let tables = TablesConfig::default();
        let encoder = CnnMaxConfig::new(tables.token_width(), self.filters).with_places(MAX_HOPS);
        let classifier = RelationClassifierConfig::new(2 * self.filters, blueprint.relations + 1);
        Ok(GatedModel {
            tables: tables.init(blueprint, seed.named("tables"), device)?,
            encoder: encoder.init(seed.named("encoder"), device),
            attention: GatedAttention::new(self.filters, self.hidden, seed.named("attention"), device),
            classifier: classifier.init(seed.named("classifier"), device),
        })
    }

    /// Entities are read by their type alone, and there is no TransE to draw facts for or complexity to count.
    fn needs(&self) -> Needs {
        Needs::default().with_entity_rows(false).with_facts_per_bag(0).with_complexity(false)
    }
}

impl RelationModel for GatedModel {
    fn encode(&self, batch: &Batch, pass: &Pass) -> HopVectors {
        let encode = |evidence| self.encoder.encode(&self.tables, evidence, pass);
        HopVectors { sentences: encode(&batch.sentences), paths: encode(&batch.paths) }
    }

    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        let [sentences, paths] = [(hops.sentences, &batch.sentences), (hops.paths, &batch.paths)]
            .map(|(hops, evidence)| self.attention.forward(self.encoder.pool(hops, evidence), &evidence.sizes));
        let logits = self.classifier.forward(vec![sentences.vectors, paths.vectors], pass);
        Scores { logits, sentence_weights: sentences.weights, path_weights: paths.weights }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = ugre::device(std::env::args().nth(1).as_deref().unwrap_or("cpu"))?;
    let (world, folder) = (World::new(400, Seed(0)), tempfile::tempdir()?);

    let curriculum = Curriculum::pretrained(1, 10).with_batch(32);
    curriculum
        .train(&Gated { filters: 64, hidden: 32 }, &Dataset::synthetic(&world)?, &device, &mut ())?
        .save(&folder)?;

    let evaluation = Extractor::<Gated>::load(&folder, &device)?.evaluate(&world.test, Overlap::Exclude)?;
    println!("test AUC on a synthetic world: {:.1}", 100.0 * evaluation.ranking.auc());
    for (relation, ranking) in &evaluation.by_relation {
        println!("  {relation:<10}{:>6.1}", 100.0 * ranking.auc());
    }
    Ok(())
}
