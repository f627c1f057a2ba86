//! The default model.

use burn::prelude::*;
use burn::tensor::activation::relu;
use serde::{Deserialize, Serialize};

use super::{
    Architecture, BagAttention, BagAttentionConfig, Blueprint, CnnMax, CnnMaxConfig, CountsConfig, Dense,
    FeatureEmbedding, HopEncoder, HopVectors, Pass, PiecewiseCnn, RelationClassifier, RelationClassifierConfig,
    RelationModel, Scores, SentenceReader, SentenceReaderConfig, SharedScorer, SharedScorerConfig, Tables,
    TablesConfig,
};
use crate::bag::{Batch, Featurizer, Needs};
use crate::data::{PathKind, Seed, builders};
use crate::graph::{Graph, MAX_HOPS};
use crate::ops::{Activation, Pooling, log_loss};
use crate::{Error, Result};

/// The width of the attention's queries, where there are encoders.
const QUERY_WIDTH: usize = 32;
/// The commonest features and the commonest wording that get a row. Rarer ones cost time and memory, and taught nothing.
const MOST_ROWS: [usize; 2] = [28_000, 46_000];

/// The settings of [`BestModel`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BestConfig {
    /// The reader of sentences, if there is one. By default there is.
    #[serde(default)]
    pub reader: Option<SentenceReaderConfig>,
    /// The percentage of training pairs that are shown as if nobody had curated their documents. Default: 75.
    #[serde(default)]
    pub uncurated: u8,
    /// The most by which the members' mean logit can exceed the first member's. That bounds a score once one member has
    /// looked, so a search asks the others only about the pairs that could be listed. Default: 2.
    #[serde(default)]
    pub lift: Option<u8>,
    /// Which counts it reads.
    pub counts: CountsConfig,
    /// The width of the vector that the counts are summed into. Default: 128.
    pub width: usize,
    /// The width of the hidden layer. Default: 128.
    pub hidden: usize,
    /// The width of the [`SharedScorer`], if there is one. Default: 32.
    pub shared: Option<usize>,
    /// The dropout rate on the counts' vector. Default: 0.5.
    pub dropout: f32,
    /// The filters of convolutional encoders of sentences and paths, with attention over each.
    /// Default: none.
    pub filters: Option<usize>,
    /// Those encoders' tables.
    pub tables: TablesConfig,
}

impl Default for BestConfig {
    fn default() -> Self {
        Self {
            reader: Some(SentenceReaderConfig::default()),
            uncurated: 75,
            lift: Some(2),
            counts: CountsConfig::default(),
            width: 128,
            hidden: 128,
            shared: Some(32),
            dropout: 0.5,
            filters: None,
            tables: TablesConfig::default(),
        }
    }
}

impl BestConfig {
    builders! {
        with_reader: reader: Option<SentenceReaderConfig>,
        with_uncurated: uncurated: u8,
        with_lift: lift: Option<u8>,
        with_counts: counts: CountsConfig,
        with_width: width: usize,
        with_hidden: hidden: usize,
        with_shared: shared: Option<usize>,
        with_dropout: dropout: f32,
        with_filters: filters: Option<usize>,
        with_tables: tables: TablesConfig,
    }

    fn encoders(&self, filters: usize, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<Encoders> {
        let tables = self.tables.init(blueprint, seed.named("tables"), device)?;
        let encoder = CnnMaxConfig::new(self.tables.token_width(), filters);
        let sentences = encoder.init_piecewise(seed.named("sentences"), device);
        let attention = |width, label| BagAttentionConfig::new(width, QUERY_WIDTH).init(seed.named(label), device);
        Ok(Encoders {
            tables,
            query: Dense::new(self.width, QUERY_WIDTH, Activation::Identity, seed.named("query"), device),
            sentence_attention: attention(sentences.width(), "sentence attention"),
            path_attention: attention(filters, "path attention"),
            paths: encoder.with_places(MAX_HOPS).init(seed.named("paths"), device),
            sentences,
        })
    }
}

impl Architecture for BestConfig {
    type Model = BestModel;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> Result<BestModel> {
        let widths = [
            Some(self.width),
            Some(self.hidden),
            self.shared,
            self.filters,
            self.reader.as_ref().map(|reader| reader.width),
        ];
        widths.into_iter().flatten().try_for_each(|width| Error::unless_within("a layer's width", width, 1..=8192))?;
        let mut rates = self.reader.iter().map(|reader| reader.dropout).chain([self.dropout]);
        rates.try_for_each(|rate| Error::unless_within("the dropout rate", rate, 0.0..=0.99))?;
        let encoders = self.filters.map(|filters| self.encoders(filters, blueprint, seed, device)).transpose()?;
        let inputs =
            self.width + encoders.as_ref().map_or(0, |encoders| encoders.sentences.width() + encoders.paths.width());
        let classifier = RelationClassifierConfig::new(self.hidden + inputs, blueprint.relations)
            .with_dropout(0.0)
            .with_biases(blueprint.priors());
        let shared = |width| {
            SharedScorerConfig::new(
                blueprint.relation_features.unwrap_or(blueprint.features),
                blueprint.relations,
                self.hidden,
            )
            .with_width(width)
            .init(seed.named("shared"), device)
        };
        Ok(BestModel {
            counts: FeatureEmbedding::new(blueprint.features, self.width, 0.02, seed.named("counts"), device),
            hidden: Dense::new(inputs, self.hidden, Activation::Relu, seed.named("hidden"), device),
            classifier: classifier.init(seed.named("classifier"), device),
            shared: self.shared.map(shared),
            reader: self.reader.as_ref().map(|reader| reader.init(blueprint, seed.named("reader"), device)),
            dropout: self.dropout,
            encoders,
        })
    }

    fn needs(&self) -> Needs {
        let kinds = if self.filters.is_some() { PathKind::ALL.into() } else { Vec::new() };
        Needs {
            kinds,
            tokens: self.filters.is_some(),
            entity_rows: false,
            example_per_relation: false,
            facts_per_bag: 0,
            complexity: false,
            only_shows_paths: self.filters.is_none(),
            most_rows: MOST_ROWS,
            lift: self.lift,
            across: self.counts.across,
            reads: self.reader.is_some(),
            uncurated: self.uncurated,
            width: self
                .width
                .max(self.hidden)
                .max(self.reader.as_ref().map_or(0, |reader| reader.width))
                .max(self.filters.unwrap_or(0).saturating_mul(Pooling::Piecewise.pieces())),
            relation_width: self.shared.unwrap_or(1),
        }
    }

    fn featurizer(&self, graph: &Graph, relations: &[String]) -> Option<Box<dyn Featurizer>> {
        Some(self.counts.init(graph, relations))
    }
}

/// Two opinions of a pair, each with a sigmoid for each relation: a network over counts of its routes and neighbours,
/// and a [`SentenceReader`]. An [`Extractor`](crate::Extractor) joins them.
///
/// It has no vector for any entity, so it cannot memorise them; it counts routes where attention
/// would average them; and it can give a pair several relations.
#[derive(Module, Debug)]
pub struct BestModel {
    counts: FeatureEmbedding,
    encoders: Option<Encoders>,
    hidden: Dense,
    classifier: RelationClassifier,
    shared: Option<SharedScorer>,
    reader: Option<SentenceReader>,
    #[module(skip)]
    dropout: f32,
}

#[derive(Module, Debug)]
struct Encoders {
    tables: Tables,
    sentences: PiecewiseCnn,
    paths: CnnMax,
    query: Dense,
    sentence_attention: BagAttention,
    path_attention: BagAttention,
}

impl BestModel {
    fn classify(&self, batch: &Batch, inputs: Tensor<2>, pass: &Pass) -> Tensor<2> {
        let inputs = pass.dropout(inputs, self.dropout, "inputs");
        let hidden = pass.dropout(self.hidden.forward(inputs.clone()), 0.6 * self.dropout, "hidden");
        let logits = self.classifier.forward(vec![hidden.clone(), inputs], pass);
        let shared = self.shared.as_ref().map(|shared| shared.forward(&batch.relation_features, hidden, pass));
        shared.into_iter().fold(logits, |logits, shared| logits + shared)
    }
}

impl RelationModel for BestModel {
    fn encode(&self, batch: &Batch, pass: &Pass) -> HopVectors {
        let Some(Encoders { tables, sentences, paths, .. }) = &self.encoders else {
            return HopVectors::none(batch, &self.hidden.bias.lazy_device());
        };
        HopVectors {
            sentences: sentences.encode(tables, &batch.sentences, pass),
            paths: paths.encode(tables, &batch.paths, pass),
        }
    }

    fn score(&self, batch: &Batch, hops: HopVectors, pass: &Pass) -> Scores {
        let Some(encoders) = &self.encoders else {
            return Scores {
                logits: self.logits(batch, pass),
                sentence_weights: hops.sentences,
                path_weights: hops.paths,
            };
        };
        let counts = relu(self.counts.forward(&batch.features, pass));
        let query = encoders.query.forward(counts.clone());
        let sentences = encoders.sentences.pool(hops.sentences, &batch.sentences);
        let sentences = encoders.sentence_attention.forward(sentences, query.clone(), &batch.sentences.sizes);
        let paths = encoders.paths.pool(hops.paths, &batch.paths);
        let paths = encoders.path_attention.forward(paths, query, &batch.paths.sizes);
        let logits = self.classify(batch, Tensor::cat(vec![counts, sentences.vectors, paths.vectors], 1), pass);
        Scores { logits, sentence_weights: sentences.weights, path_weights: paths.weights }
    }

    fn logits(&self, batch: &Batch, pass: &Pass) -> Tensor<2> {
        match self.encoders {
            Some(_) => self.forward(batch, pass).logits,
            None => self.classify(batch, relu(self.counts.forward(&batch.features, pass)), pass),
        }
    }

    fn loss(&self, batch: &Batch, logits: Tensor<2>) -> Tensor<1> {
        log_loss(logits, &batch.labels).mean()
    }

    fn readings(&self, batch: &Batch, pass: &Pass) -> Option<Tensor<2>> {
        Some(self.reader.as_ref()?.forward(&batch.wording, pass))
    }

    fn reading_loss(&self, batch: &Batch, pass: &Pass) -> Option<Tensor<1>> {
        self.reader.as_ref()?.loss(batch, pass)
    }

    fn probabilities(&self, logits: &[f32], probabilities: &mut [f64]) {
        probabilities
            .iter_mut()
            .zip(logits)
            .for_each(|(probability, &logit)| *probability = 1.0 / (1.0 + f64::from(-logit).exp()));
    }
}
