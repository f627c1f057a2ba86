//! The ids in a PubTator or BioC annotation, as the taggers write them.

use std::borrow::Cow;

/// What tmVar says of a variant besides, or in place of, its id.
const VARIANT_PARTS: [&str; 4] = ["tmVar:", "HGVS:", "RS#:", "VariantGroup:"];
/// tmVar's words for a change, as in `p|SUB|V|600|E`.
const CHANGES: [&str; 7] = ["SUB", "DEL", "INS", "INDEL", "DUP", "FS", "Allele"];
/// What gives the species of a gene or a cell line, in lower case.
const TAXA: [&str; 5] = ["tax:", "taxid:", "ncbitaxid:", "species:", "correspondingspecies:"];

/// Hands `take` each entity that `field` names, for a mention of type `kind`.
pub(super) fn for_each_id(field: &str, kind: &str, mut take: impl FnMut(Cow<str>)) {
    let field = field.trim();
    if field.bytes().any(|byte| matches!(byte, b';' | b'|' | b'#' | b'>' | b'.')) && is_variant(field, kind) {
        return take(variant(field));
    }
    let parts = field.split([';', ',', '|']).map(str::trim).enumerate();
    // A species on its own is an entity, but after another id it only describes that one.
    for (_, part) in parts.filter(|&(place, part)| place == 0 || !is_taxon(part)) {
        let id = part.rsplit_once('(').filter(|(_, note)| is_taxon(note)).map_or(part, |(id, _)| id);
        // A star marks the species that an article is about.
        let id = id.trim_end().trim_start_matches('*');
        if !matches!(id.rsplit(':').next(), Some("" | "-" | "-1" | "None")) {
            take(id.into());
        }
    }
}

fn is_taxon(text: &str) -> bool {
    TAXA.iter().any(|start| text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start)))
}

fn is_variant(field: &str, kind: &str) -> bool {
    let is_list = field.split([';', ',', '|']).all(|id| id.trim().starts_with("rs"));
    field.split(';').any(|part| VARIANT_PARTS.iter().any(|start| part.trim_start().starts_with(start)))
        || field.split('|').nth(1).is_some_and(|word| CHANGES.contains(&word))
        || !is_list && ["Mutation", "Variant", "SNP", "Allele", "AcidChange"].iter().any(|end| kind.ends_with(end))
}

/// One id for a variant, whichever document and row it stands in: its rs number, or else its change and its gene.
fn variant(field: &str) -> Cow<'_, str> {
    let parts = || field.split(';').map(str::trim);
    let part = |start: &str| parts().find(|part| part.len() > start.len() && part.starts_with(start));
    if let Some(rs) = part("RS#:").or_else(|| part("tmVar:rs")) {
        let number = rs.trim_start_matches(|c: char| !c.is_ascii_digit()).split(|c: char| !c.is_ascii_digit()).next();
        if let Some(number) = number.filter(|number| !number.is_empty()) {
            return format!("rs{number}").into();
        }
    }
    // The group is numbered within each document.
    let is_described = part("VariantGroup:").or(part("Corresponding")).is_some();
    let change = part("HGVS:").or(part("tmVar:")).or(parts().next().filter(|_| is_described)).unwrap_or(field);
    part("CorrespondingGene:")
        .filter(|gene| *gene != change)
        .map_or(change.into(), |gene| format!("{change};{gene}").into())
}
