//! The paper's modules, the traits that make a model of them, and the built-in assemblies.
//!
//! | module | equations |
//! |---|---|
//! | [`TransE`] | 1 to 3 |
//! | [`BagAttention`] | 4 and 5 |
//! | [`RelationClassifier`] | 6, 7 and 9 |
//! | [`ComplexityRankedAttention`] | 8 |
//! | [`CnnMax`], over [`Tables`] | 10 and 11 |
//!
//! They are ordinary Burn modules, and each has an example on plain tensors. Implement [`Architecture`] and [`RelationModel`] for an assembly
//! of them, as [`PaperModel`] does, and it can be trained, saved, loaded, evaluated and explained.

mod bag_attention;
mod best;
mod builtin;
mod classifier;
mod cnn_max;
mod dense;
mod feature_embedding;
mod paper;
mod pass;
mod ranked_attention;
mod reader;
mod relation_model;
mod shared_scorer;
mod tables;
mod trans_e;
mod transformer;
mod transformer_reader;

pub use bag_attention::{Attended, BagAttention, BagAttentionConfig};
pub use best::{BestConfig, BestModel};
pub use builtin::{Builtin, BuiltinModel};
pub use classifier::{RelationClassifier, RelationClassifierConfig};
pub use cnn_max::{CnnMax, CnnMaxConfig, HopEncoder, PiecewiseCnn};
pub use dense::{Dense, normal};
pub use feature_embedding::FeatureEmbedding;
pub use paper::{PaperConfig, PaperModel};
pub use pass::Pass;
pub use ranked_attention::{ComplexityRankedAttention, ComplexityRankedAttentionConfig};
pub use reader::{SentenceReader, SentenceReaderConfig};
pub use relation_model::{Architecture, Blueprint, HopVectors, RelationModel, Scores};
pub use shared_scorer::{SharedScorer, SharedScorerConfig};
pub use tables::{Tables, TablesConfig};
pub use trans_e::{KgLoss, TransE, TransEConfig};
pub use transformer::{Transformer, TransformerConfig};
pub(crate) use transformer_reader::TransformerReader;

pub use crate::counts::CountsConfig;
