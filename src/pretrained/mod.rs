//! Pretrained encoders of the BERT and RoBERTa families, as the Hugging Face Hub keeps them.
//!
//! ```no_run
//! use ugre::{model::Pass, ops::Sequences, pretrained::Pretrained};
//!
//! let pretrained = Pretrained::fetch("sentence-transformers/all-MiniLM-L6-v2", &mut |_| ())?;
//! let tokens = pretrained.tokenizer().encode("Aspirin inhibits COX-1.")?;
//! let mut sequences = Sequences::default();
//! sequences.push(&Vec::from_iter(tokens.iter().map(|token| token.id)), [0, 0]);
//! let states = pretrained.transformer(&ugre::device("cpu")?)?.forward(&sequences, &Pass::inference());
//! assert_eq!(states.dims(), [tokens.len(), 384]);
//! # Ok::<(), ugre::Error>(())
//! ```

mod cache;
mod config;
#[cfg(all(feature = "hub", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod download;
mod folder;
mod renaming;
mod subwords;
mod tensors;

pub use cache::Download;
pub use folder::Pretrained;
pub(crate) use subwords::Passage;
pub use subwords::{Subword, Subwords};
