//! Accepted facts as tables: ugre's own, Neo4j's and KGX's.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use crate::bag::fact_key;
use crate::data::printable;
use crate::infer::Accepted;
use crate::report::cell::write_row;

/// Biolink's classes for the types that taggers of biomedical text give, by those types in lower case.
const CATEGORIES: [(&str, &str); 9] = [
    ("cellline", "CellLine"),
    ("chemical", "ChemicalEntity"),
    ("compound", "ChemicalEntity"),
    ("disease", "Disease"),
    ("drug", "Drug"),
    ("gene", "Gene"),
    ("protein", "Protein"),
    ("species", "OrganismTaxon"),
    ("variant", "SequenceVariant"),
];

/// A fact's sentence, source, score and date.
fn provenance(Accepted { sentence, source, score, date, .. }: &Accepted) -> [String; 4] {
    [sentence.clone(), source.clone(), score.map(|score| format!("{score:.6}")), date.clone()]
        .map(Option::unwrap_or_default)
}

/// A name for a fact that is the same in every export.
pub(super) fn label(Accepted { fact, .. }: &Accepted) -> String {
    format!("f{:016x}", fact_key(&fact.head, &fact.relation, &fact.tail))
}

pub(super) fn rows(facts: &[Accepted], out: &mut dyn Write) -> Result<()> {
    write_row("head relation tail head_name relation_name tail_name sentence source score date".split(' '), out)?;
    facts.iter().try_for_each(|accepted| {
        let (Accepted { fact, head_name, relation_name, tail_name, .. }, rest) = (accepted, provenance(accepted));
        let own = [&fact.head, &fact.relation, &fact.tail, head_name, relation_name, tail_name];
        write_row(own.into_iter().chain(&rest).map(String::as_str), out)
    })
}

/// Each entity once, with its name and type.
pub(super) fn entities(facts: &[Accepted]) -> BTreeMap<&str, (&str, Option<&str>)> {
    let ends = facts
        .iter()
        .flat_map(|it| [(&it.fact.head, &it.head_name, &it.head_type), (&it.fact.tail, &it.tail_name, &it.tail_type)]);
    ends.map(|(id, name, kind)| (&**id, (&**name, kind.as_deref()))).collect()
}

/// Writes a table for a loader, whose header has these words. No cell runs over two lines.
fn write_table(
    separator: u8,
    header: &str,
    rows: impl Iterator<Item = Vec<String>>,
    out: &mut dyn Write,
) -> Result<()> {
    // KGX's readers take a quote for an ordinary character.
    let quotes = if separator == b'\t' { csv::QuoteStyle::Never } else { csv::QuoteStyle::Necessary };
    let mut table = csv::WriterBuilder::new().delimiter(separator).quote_style(quotes).from_writer(out);
    table.write_record(header.split(' '))?;
    for row in rows {
        table.write_record(row.iter().map(|cell| printable(cell).into_owned()))?;
    }
    table.flush()
}

pub(super) fn nodes(for_neo4j: bool, facts: &[Accepted], out: &mut dyn Write) -> Result<()> {
    let row = |(id, (name, kind)): (&str, (&str, Option<&str>))| {
        let class = CATEGORIES.iter().find(|(own, _)| kind.is_some_and(|kind| kind.eq_ignore_ascii_case(own)));
        let label = match for_neo4j {
            // A semicolon parts two labels.
            true => kind.map_or("Entity".into(), |kind| format!("Entity;{}", kind.replace(';', "_"))),
            false => format!("biolink:{}", class.map_or("NamedThing", |(_, class)| class)),
        };
        vec![id.into(), name.into(), label]
    };
    let (separator, header) = if for_neo4j { (b',', "id:ID name :LABEL") } else { (b'\t', "id name category") };
    write_table(separator, header, entities(facts).into_iter().map(row), out)
}

fn triple(Accepted { fact, .. }: &Accepted) -> [String; 3] {
    [&fact.head, &fact.relation, &fact.tail].map(String::clone)
}

pub(super) fn relationships(facts: &[Accepted], out: &mut dyn Write) -> Result<()> {
    let rows = facts.iter().map(|fact| [&triple(fact)[..], &provenance(fact)].concat());
    write_table(b',', ":START_ID :TYPE :END_ID sentence source score:double date:datetime", rows, out)
}

pub(super) fn edges(facts: &[Accepted], out: &mut dyn Write) -> Result<()> {
    let header = "id subject predicate object supporting_text publications has_confidence_score creation_date \
        knowledge_level agent_type";
    let standing = ["knowledge_assertion", "manual_validation_of_automated_agent"].map(String::from);
    let row = |fact| [&[format!("ugre:{}", label(fact))][..], &triple(fact), &provenance(fact), &standing].concat();
    write_table(b'\t', header, facts.iter().map(row), out)
}
