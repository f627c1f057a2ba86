//! The formats of documents.

#[cfg(feature = "xml")]
pub(super) mod bioc;
mod document;
pub(super) mod jsonl;
pub(super) mod plain;
pub(super) mod pubtator;
