//! Counted features of a pair, which the default model reads. They keep what attention averages away.
//!
//! Most are taken by edge label, which is a relation with its direction, or "shares a sentence". Whatever joins the
//! pair's own two entities is left out of all of them. Each has a name:
//!
//! ```
//! use ugre::{counts::CountsConfig, data::{Fact, Pair}, graph::Graph};
//!
//! let graph = Graph::new([Fact::new("a", "binds", "b"), Fact::new("b", "causes", "c")], Vec::new())?;
//! let counts = CountsConfig::default().list(&graph, &["causes".into()], &Pair::new("a", "c"))?;
//! assert!(counts.iter().any(|count| count.name == "route, binds, inverse of causes" && count.value == 1.0));
//! # Ok::<(), ugre::Error>(())
//! ```

mod config;
mod context;
mod featurizer;
mod key;
mod labels;
mod place;
mod routes;
mod tally;
mod words;

pub use config::CountsConfig;
pub use featurizer::Count;
