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
    if field.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'_'))
        && !field.starts_with("tmVar:")
    {
        return Some(field).into_iter().filter(|id| is_linked(id)).for_each(|id| take(id.into()));
    }
    let field = field.trim();
    if is_variant(field, kind) && is_linked(field) {
        return take(variant(field));
    }
    let parts = field.split([';', ',', '|']).map(str::trim).enumerate();
    // A species on its own is an entity, but after another id it only describes that one.
    for (_, part) in parts.filter(|&(place, part)| place == 0 || !is_taxon(part)) {
        let id = part.rsplit_once('(').filter(|(_, note)| is_taxon(note)).map_or(part, |(id, _)| id);
        // A star marks the species that an article is about.
        let id = id.trim_end().trim_start_matches('*');
        if is_linked(id) {
            take(id.into());
        }
    }
}

/// Whether the tagger found an entity.
#[inline]
pub(super) fn is_linked(id: &str) -> bool {
    let is_none = |none: &&str| id.strip_suffix(none).is_some_and(|start| start.is_empty() || start.ends_with(':'));
    !["", "-", "-1", "None"].iter().any(is_none)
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
