//! Finds the facts that a knowledge graph lacks, from the graph and a corpus, and shows the evidence for each.
//!
//! ```
//! use ugre::{bag::Dataset, data::Seed, graph::Graph, infer::Query, pipeline::Recipe, synthetic::World};
//!
//! // For files, use `Graph::read`, or let `pipeline::Job` do all of the training.
//! let graph = Graph::synthetic(&World::new(100, Seed(0)))?;
//! let (dataset, _) = Dataset::distant(graph, &[], None)?;
//! let model = Recipe::default().with_epochs(Some(3)).train(dataset, &ugre::device("cpu")?, &mut ())?;
//!
//! let findings = model.discover(&Query::default().with_top(5))?;
//! assert!(findings.len() == 5 && findings.iter().all(|finding| !finding.known && !finding.evidence.is_empty()));
//! # Ok::<(), ugre::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | train on files | [`pipeline::Job`] |
//! | predict, evaluate, explain and discover | [`Extractor`] |
//! | fine-tune a pretrained transformer | [`train::FineTuning`] |
//! | propose the names that a knowledge graph lacks | [`names`] |
//! | build a model from the modules of Dai et al. (EACL 2021), or one of your own | [`model`], [`Curriculum`] |
//!
//! | feature | adds |
//! |---|---|
//! | `flex` (default), `ndarray` | Burn's two CPU backends, which share one set of kernels |
//! | `wgpu` | the GPU backend |
//! | `report` | HTML pages, plots and tables |
//! | `rdf`, `xml` | N-Triples and Turtle; BioC XML |
//! | `hub` | downloading a [pretrained] encoder by its name |
//! | `cli` (default) | the `ugre` command, with all of these but `wgpu` |

pub mod bag;
pub mod counts;
pub mod data;
mod device;
mod error;
mod extractor;
pub mod formats;
pub mod graph;
pub mod infer;
pub mod metrics;
pub mod model;
pub mod names;
pub mod ops;
pub mod pipeline;
pub mod pretrained;
mod reading;
#[cfg(feature = "report")]
pub mod report;
pub mod store;
pub mod synthetic;
pub mod train;

/// The version of Burn that this crate is built on.
pub use burn;
pub use device::{Adapter, AdapterKind, adapters, device};
pub use error::{Error, Result};
pub use extractor::{Caveat, Extractor};
pub use train::Curriculum;

#[cfg(all(doctest, feature = "report"))]
#[doc = include_str!("../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../docs/modules.md")]
struct Modules;
