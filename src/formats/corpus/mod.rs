//! The formats of documents.

pub(super) mod bioc;
mod bioc_json;
#[cfg(feature = "xml")]
mod bioc_xml;
mod document;
mod identifiers;
mod infons;
pub(super) mod jsonl;
pub(super) mod markdown;
pub(super) mod plain;
pub(super) mod pubtator;
