//! The paper's model, of which the six variants of Table 2 are configurations.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Architecture, BagAttention, BagAttentionConfig, Blueprint, CnnMax, CnnMaxConfig, ComplexityRankedAttention,
    ComplexityRankedAttentionConfig, HopEncoder, HopVectors, KgLoss, Pass, RelationClassifier,
    RelationClassifierConfig, RelationModel, Scores, Tables, TablesConfig, TransE, TransEConfig,
};
use crate::bag::{Batch, Facts, Needs};
use crate::data::{PathKind, Seed, builders};
use crate::graph::MAX_HOPS;
use crate::ops::Activation;
use crate::{Error, Result};

/// The settings of [`PaperModel`]. The default is Sent+UG+Ranking with Table 5's sizes for NYT10.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PaperConfig {
    /// The kinds of path that it reads: none for Sent, one for Sent+KG, all for Sent+UG.
    pub kinds: Vec<PathKind>,
    /// Complexity Ranking Guided Attention, if it is used.
    pub ranking: Option<ComplexityRankedAttentionConfig>,
    /// The embedding tables.
    pub tables: TablesConfig,
    /// The number of filters in each encoder. Default: 230.
    pub filters: usize,
    /// The dropout rate before the classifier. Default: 0.5.
    pub dropout: f32,
    /// The encoders' activation. Default: tanh (ReLU in the authors' code).
    pub activation: Activation,
    /// The activation of the attention's keys. Default: tanh (none in the authors' code).
    pub attention_activation: Activation,
    /// TransE's loss. Default: the softmax (a hinge in the authors' code).
    pub kg_loss: KgLoss,
    /// A class's weight in the loss is its number of training pairs to this power. Default: 0 (−0.05 in the authors' code).
    pub class_weight_power: f32,
}

impl Default for PaperConfig {
    fn default() -> Self {
        Self {
            kinds: PathKind::ALL.into(),
            ranking: Some(ComplexityRankedAttentionConfig::default()),
            tables: TablesConfig::default(),
            filters: 230,
            dropout: 0.5,
            activation: Activation::Tanh,
            attention_activation: Activation::Tanh,
            kg_loss: KgLoss::Softmax,
            class_weight_power: 0.0,
        }
    }
}

impl PaperConfig {
    builders! {
        with_kinds: kinds: Vec<PathKind>,
        with_ranking: ranking: Option<ComplexityRankedAttentionConfig>,
        with_tables: tables: TablesConfig,
        with_filters: filters: usize,
        with_dropout: dropout: f32,
        with_activation: activation: Activation,
        with_attention_activation: attention_activation: Activation,
        with_kg_loss: kg_loss: KgLoss,
        with_class_weight_power: class_weight_power: f32,
    }
}

impl Architecture for PaperConfig {
    type Model = PaperModel;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<PaperModel> {
        Error::unless_within("the number of filters", self.filters, 1..=8192)?;
        Error::unless_within("the dropout rate", self.dropout, 0.0..=0.99)?;
        let tables = self.tables.init(blueprint, seed.named("tables"), device)?;
        let (width, filters) = (self.tables.width, self.filters);
        let encoder = CnnMaxConfig::new(self.tables.token_width(), filters).with_activation(self.activation);
        let path_groups = if self.ranking.is_some() { ComplexityRankedAttention::GROUPS } else { 1 };
        let weighted = blueprint.label_counts.iter().filter(|_| self.class_weight_power != 0.0);
        let class_weights = weighted.map(|&count| (count.max(1) as f32).powf(self.class_weight_power)).collect();
        let classifier = RelationClassifierConfig::new((1 + path_groups) * filters, blueprint.relations + 1);
        Ok(PaperModel {
            tables,
            kg: TransEConfig::new(blueprint.kg_relations, width).with_loss(self.kg_loss).init(seed.named("kg"), device),
            sentence_encoder: encoder.init(seed.named("sentences"), device),
            path_encoder: encoder.with_places(MAX_HOPS).init(seed.named("paths"), device),
            attention: BagAttentionConfig::new(filters, width)
                .with_activation(self.attention_activation)
                .init(seed.named("attention"), device),
            ranking: self.ranking.as_ref().map(ComplexityRankedAttentionConfig::init),
            classifier: classifier
                .with_dropout(self.dropout)
                .with_class_weights(class_weights)
                .init(seed.named("classifier"), device),
        })
    }

    fn needs(&self) -> Needs {
        Needs::default()
            .with_kinds(self.kinds.clone())
            .with_complexity(self.ranking.is_some())
            .with_width(self.filters.max(self.tables.width))
    }
}

/// The model of Dai et al. (2021), Figure 2.
#[derive(Module, Debug)]
pub struct PaperModel {
    /// The tables that the three encoders share.
    pub tables: Tables,
    /// The knowledge graph's encoder.
    pub kg: TransE,
    /// The sentences' encoder.
    pub sentence_encoder: CnnMax,
    /// The paths' encoder.
    pub path_encoder: CnnMax,
    /// The attention over sentences and over paths.
    pub attention: BagAttention,
    /// The two ranked groups of paths, if they are used.
    pub ranking: Option<ComplexityRankedAttention>,
    /// The last layer.
    pub classifier: RelationClassifier,
}

impl RelationModel for PaperModel {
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
        let paths = match &self.ranking {
            Some(ranking) => ranking.forward(&self.attention, paths, latent, &batch.paths),
            None => self.attention.forward(paths, latent, &batch.paths.sizes),
        };
        let logits = self.classifier.forward(vec![sentences.vectors, paths.vectors], pass);
        Scores { logits, sentence_weights: sentences.weights, path_weights: paths.weights }
    }

    fn loss(&self, batch: &Batch, logits: Tensor<2>) -> Tensor<1> {
        self.classifier.loss(logits, &batch.classes())
    }

    fn kg_loss(&self, facts: &Facts, pass: &Pass) -> Option<Tensor<1>> {
        Some(self.kg.loss(&self.tables, facts, pass))
    }
}
