//! N-Triples and Turtle: IRIs are entities, labels are names, and other literals are not edges.

use hashbrown::HashMap;
use oxrdf::{NamedOrBlankNode, Term, Triple};
use oxttl::ntriples::LowLevelNTriplesParser;
use oxttl::turtle::LowLevelTurtleParser;
use oxttl::{NTriplesParser, TurtleParser};

use super::labels::Labels;
use crate::data::limits::LINE_BYTES;
use crate::data::{Fact, Name};
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::{Lines, Parsed, clip};
use crate::{Error, Result};

const LABELS: [&str; 2] =
    ["http://www.w3.org/2000/01/rdf-schema#label", "http://www.w3.org/2004/02/skos/core#prefLabel"];
const ALIAS: &str = "http://www.w3.org/2004/02/skos/core#altLabel";
/// The parts of OWL's negative property assertion: head, relation and tail.
const DENIAL: [&str; 3] = ["sourceIndividual", "assertionProperty", "targetIndividual"];
const OWL: &str = "http://www.w3.org/2002/07/owl#";
/// Triples in this vocabulary describe Wikidata's own data model.
const WIKIBASE: &str = "http://wikiba.se/ontology#";

/// Both are lenient, because the large public dumps hold IRIs that are not strictly valid.
enum Parser {
    NTriples(LowLevelNTriplesParser),
    Turtle(LowLevelTurtleParser),
}

/// Calls a method that both parsers have.
macro_rules! either {
    ($parser:expr, $($call:tt)+) => {
        match $parser {
            Parser::NTriples(parser) => parser.$($call)+,
            Parser::Turtle(parser) => parser.$($call)+,
        }
    };
}

impl Parser {
    fn new(is_turtle: bool) -> Self {
        match is_turtle {
            true => Self::Turtle(TurtleParser::new().lenient().low_level()),
            false => Self::NTriples(NTriplesParser::new().lenient().low_level()),
        }
    }

    fn next(&mut self) -> Parsed<Option<Triple>> {
        either!(self, parse_next()).transpose().map_err(|error| clip(error.message(), 200))
    }

    /// Whether reading can start afresh after this line, as it can in the dumps that have a triple on each.
    fn can_skip(&self, line: &str) -> bool {
        let Self::Turtle(parser) = self else { return true };
        line.starts_with('<')
            && line.trim_end().ends_with('.')
            && parser.prefixes().next().is_none()
            && parser.base_iri().is_none()
    }
}

/// Reads the names, and the facts too if `with_facts`. Returns the format's name.
pub(crate) fn read(mut lines: Lines, is_turtle: bool, with_facts: bool, tally: &mut Tally) -> Result<&'static str> {
    let (mut parser, mut flaws) = (Parser::new(is_turtle), Flaws::of_lines(true));
    let mut records = Records { with_facts, labels: Labels::new(tally), denials: HashMap::new() };
    // The bytes since the last triple, and how many they were when the parser last went over them.
    let (mut pending, mut tried) = (0, 0);
    while let Some(line) = lines.next()? {
        either!(&mut parser, extend_from_slice(line.text.as_bytes()));
        either!(&mut parser, extend_from_slice(b"\n"));
        if is_turtle {
            pending += line.text.len() + 1;
            // The parser goes over an open literal from its start each time, so a long one waits until it has doubled.
            if pending > 1 << 16 && pending < 2 * tried {
                continue;
            }
            if tried > LINE_BYTES {
                return Err(line.error(format!("the statement is longer than the limit of {} MiB", LINE_BYTES >> 20)));
            }
            tried = pending;
        }
        // The line's last triple waits, since the line may turn out to be cut short.
        let mut last = None;
        let outcome = loop {
            match parser.next() {
                Ok(Some(triple)) => {
                    last.replace(triple).map_or(Ok(()), |triple| records.add(triple, line.number, tally))?;
                    (pending, tried) = (0, 0);
                }
                Ok(None) if !is_turtle && last.is_none() && !line.text.trim_start().starts_with('#') => {
                    break Err(line.error("expected a whole triple: <subject> <predicate> <object> ."));
                }
                Ok(None) => break Ok(last),
                Err(cause) if parser.can_skip(line.text) => break Err(line.error(cause)),
                Err(cause) => return Err(line.error(cause)),
            }
        };
        match flaws.pass(outcome, tally)? {
            Some(last) => last.map_or(Ok(()), |triple| records.add(triple, line.number, tally))?,
            None => parser = Parser::new(is_turtle),
        }
    }
    either!(&mut parser, end());
    while let Some(triple) = parser.next().map_err(|cause| Error::input(lines.path(), lines.number(), cause))? {
        records.add(triple, lines.number(), tally)?;
    }
    flaws.check()?;
    records.labels.finish(tally)?;
    Ok(if is_turtle { "turtle" } else { "n-triples" })
}

/// Turns triples into facts, denials and names.
struct Records {
    with_facts: bool,
    labels: Labels,
    /// The parts so far of each negative assertion.
    denials: HashMap<NamedOrBlankNode, [Option<String>; 3]>,
}

impl Records {
    fn add(&mut self, Triple { subject, predicate, object }: Triple, line: u64, tally: &mut Tally) -> Result<()> {
        let is_label = LABELS.contains(&predicate.as_str());
        let part = predicate.as_str().strip_prefix(OWL).and_then(|name| DENIAL.iter().position(|part| *part == name));
        match (subject, object, part) {
            (_, Term::NamedNode(_), _) if !self.with_facts => {}
            (node, Term::NamedNode(value), Some(part)) => {
                let parts = self.denials.entry(node).or_default();
                parts[part] = Some(value.into_string());
                if let [Some(head), Some(relation), Some(tail)] = parts {
                    tally.denial(Fact::new(&*head, &*relation, &*tail), line)?;
                }
            }
            (_, Term::NamedNode(tail), _)
                if [&predicate, &tail].iter().any(|iri| iri.as_str().starts_with(WIKIBASE)) =>
            {
                tally.irregular("triples about Wikidata's data model, left out", line);
            }
            (NamedOrBlankNode::NamedNode(head), Term::NamedNode(tail), _) => {
                tally.fact(Fact::new(head.into_string(), predicate.into_string(), tail.into_string()))?;
            }
            (NamedOrBlankNode::NamedNode(id), Term::Literal(label), _)
                if (is_label || predicate == ALIAS) && !label.value().trim().is_empty() =>
            {
                let name = Name { id: labelled(id.into_string()), name: label.value().trim().into() };
                self.labels.add(name, label.language().unwrap_or_default(), !is_label, tally)?;
            }
            (_, Term::Literal(_), _) => tally.irregular("literals that are not names, left out", line),
            _ => tally.irregular("triples with a blank node, left out", line),
        }
        Ok(())
    }
}

/// What a label of `iri` names. Wikidata labels a property as `entity/P31`, and its facts have `prop/direct/P31`.
fn labelled(iri: String) -> String {
    let stem = iri.trim_end_matches(|c: char| c.is_ascii_digit());
    match stem.strip_suffix("/entity/P").filter(|site| site.contains("wiki")) {
        Some(site) => format!("{site}/prop/direct/P{}", &iri[stem.len()..]),
        None => iri,
    }
}
