//! Accepted facts as RDF.

use std::io::{self, Write};

use oxrdf::vocab::{rdf, rdfs, xsd};
use oxrdf::{BlankNode, Literal, NamedNodeRef, Term, Triple};

use super::tables::{entities, label};
use crate::infer::Accepted;
use crate::report::BaseIri;

const SENTENCE: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/ns/prov#value");
const SOURCE: NamedNodeRef = NamedNodeRef::new_unchecked("http://purl.org/dc/elements/1.1/source");
const DATE: NamedNodeRef = NamedNodeRef::new_unchecked("http://purl.org/dc/terms/dateAccepted");
const SCORE: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/2005/11/its/rdf#taConfidence");

/// A statement is a blank node, so that a reader of knowledge graphs takes nothing but the facts for facts.
pub(super) fn write(base: &BaseIri, facts: &[Accepted], out: &mut dyn Write) -> io::Result<()> {
    for accepted @ Accepted { fact, sentence, source, score, date, .. } in facts {
        let (head, relation, tail) = (base.node(&fact.head)?, base.node(&fact.relation)?, base.node(&fact.tail)?);
        writeln!(out, "{} .", Triple::new(head.clone(), relation.clone(), tail.clone()))?;
        let parts = [
            (rdf::TYPE, rdf::STATEMENT.into_owned()),
            (rdf::SUBJECT, head),
            (rdf::PREDICATE, relation),
            (rdf::OBJECT, tail),
        ];
        let notes = [
            (SENTENCE, sentence.as_deref().map(Literal::from)),
            (SOURCE, source.as_deref().map(Literal::from)),
            (SCORE, score.map(Literal::from)),
            (DATE, date.as_ref().map(|date| Literal::new_typed_literal(date, xsd::DATE_TIME))),
        ];
        let parts = parts.into_iter().map(|(property, node)| (property, Term::from(node)));
        for (property, value) in
            parts.chain(notes.into_iter().filter_map(|(property, note)| Some((property, note?.into()))))
        {
            writeln!(out, "{} .", Triple::new(BlankNode::new_unchecked(label(accepted)), property, value))?;
        }
    }
    let mut named = entities(facts).into_iter().filter(|(id, (name, _))| id != name);
    named.try_for_each(|(id, (name, _))| {
        writeln!(out, "{} .", Triple::new(base.node(id)?, rdfs::LABEL, Literal::from(name)))
    })
}
