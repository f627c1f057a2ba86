//! Findings as N-Triples.

use std::io::{self, Write};
use std::str::FromStr;

use oxrdf::{NamedNode, Triple};

use crate::infer::Finding;
use crate::{Error, Result};

/// The start of the IRIs that are made for ids which are not IRIs themselves, such as `MESH:D003920`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BaseIri(String);

impl Default for BaseIri {
    /// `urn:ugre:`.
    fn default() -> Self {
        Self("urn:ugre:".into())
    }
}

impl FromStr for BaseIri {
    type Err = Error;

    fn from_str(base: &str) -> Result<Self> {
        if base.ends_with(['/', '#', ':', '_', '=']) && NamedNode::new(format!("{base}id")).is_ok() {
            return Ok(Self(base.into()));
        }
        Err(Error::Config(format!("a base is an IRI that ends in one of / # : _ =, and {base:?} is not")))
    }
}

impl BaseIri {
    pub(super) fn write(&self, finding: &Finding, out: &mut dyn Write) -> io::Result<()> {
        let ids = [&finding.head, &finding.relation, &finding.tail];
        let [head, relation, tail] = ids.map(|id| self.node(id));
        if let Some(stated) = finding.stated {
            writeln!(out, "# stated {stated:.3}")?;
        }
        writeln!(out, "{} .", Triple::new(head?, relation?, tail?))
    }

    pub(in crate::report) fn node(&self, id: &str) -> io::Result<NamedNode> {
        let under_base = || NamedNode::new(format!("{}{}", self.0, escaped(id, ":/"))).map_err(io::Error::other);
        // A prefixed id is an IRI by the grammar too, but its prefix is no scheme.
        if !(id.contains("://") || id.starts_with("urn:")) {
            return under_base();
        }
        // Public dumps hold IRIs with characters that should have been escaped.
        NamedNode::new(id).or_else(|_| NamedNode::new(escaped(id, ":/?#%@!$&'()*+,;="))).or_else(|_| under_base())
    }
}

/// `text` percent-encoded, but for the unreserved characters and those of `kept`.
fn escaped(text: &str, kept: &str) -> String {
    let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || kept.as_bytes().contains(&byte);
    text.bytes().map(|byte| if is_kept(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}
