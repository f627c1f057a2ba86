//! N-Triples: IRIs are entities, labels are names, and other literals are not edges.

use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxttl::NTriplesParser;

use crate::data::{Fact, Name};
use crate::formats::account::Tally;
use crate::formats::scan::{Lines, clip};
use crate::{Error, Result};

const LABELS: [&str; 2] =
    ["http://www.w3.org/2000/01/rdf-schema#label", "http://www.w3.org/2004/02/skos/core#prefLabel"];
const ALIAS: &str = "http://www.w3.org/2004/02/skos/core#altLabel";

/// Reads the names, and the facts too if `with_facts`.
pub(crate) fn read(mut lines: Lines, with_facts: bool, tally: &mut Tally) -> Result<()> {
    // Lenient, because the large public dumps hold IRIs that are not strictly valid.
    let mut parser = NTriplesParser::new().lenient().low_level();
    // An id's first name is the one shown, so aliases and labels in other languages than English wait.
    let mut aliases = Vec::new();

    while let Some(line) = lines.next()? {
        parser.extend_from_slice(line.text.as_bytes());
        parser.extend_from_slice(b"\n");
        let mut triples = 0;
        while let Some(triple) = parser.parse_next() {
            triples += 1;
            let Triple { subject, predicate, object } =
                triple.map_err(|error| line.error(clip(error.message(), 200)))?;
            let is_label = LABELS.contains(&predicate.as_str());
            match (subject, object) {
                (NamedOrBlankNode::NamedNode(head), Term::NamedNode(tail)) => {
                    if with_facts {
                        tally.fact(Fact::new(head.into_string(), predicate.into_string(), tail.into_string()))?;
                    }
                }
                (NamedOrBlankNode::NamedNode(id), Term::Literal(label))
                    if (is_label || predicate == ALIAS) && !label.value().trim().is_empty() =>
                {
                    let name = Name { id: id.into_string(), name: label.value().trim().into() };
                    let is_english = label.language().is_none_or(|tag| tag.split('-').next() == Some("en"));
                    if is_label && is_english { tally.name(name)? } else { aliases.push(name) }
                }
                (_, Term::Literal(_)) => tally.irregular("literals that are not names, left out", line.number),
                _ => tally.irregular("triples with a blank node, left out", line.number),
            }
        }
        // Otherwise the parser would wait for the rest of an open IRI or literal, however far away.
        if triples == 0 && !line.text.trim_start().starts_with('#') {
            return Err(line.error("expected a whole triple: <subject> <predicate> <object> ."));
        }
    }
    parser.end();
    if let Some(Err(error)) = parser.parse_next() {
        return Err(Error::input(lines.path(), lines.number(), clip(error.message(), 200)));
    }
    aliases.into_iter().try_for_each(|name| tally.name(name))?;
    tally.end_file(lines.path(), "n-triples");
    Ok(())
}
