//! What BioC's infons say, in XML and in JSON alike.

use super::identifiers::is_linked;
use crate::formats::tables::key;

/// The keys that taggers give an annotation's id under, as `key` spells them and without "id" or "identifier" at their end.
const SOURCES: [&str; 21] = [
    "mesh",
    "ncbigene",
    "gene",
    "entrez",
    "entrezgene",
    "ncbitaxonomy",
    "ncbitaxon",
    "ncbitax",
    "taxonomy",
    "tax",
    "cellosaurus",
    "dbsnp",
    "tmvar",
    "omim",
    "chebi",
    "uniprot",
    "concept",
    "cui",
    "umls",
    "umlscui",
    "normalized",
];

/// What an infon holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Infon {
    Kind,
    /// An annotation's ids. Where it has several such infons, the lowest rank wins.
    Ids(usize),
    Pmid,
    Pmc,
}

impl Infon {
    pub fn of_key(name: &str) -> Option<Self> {
        match name {
            "type" => Some(Self::Kind),
            "identifier" => Some(Self::Ids(0)),
            "article-id_pmid" => Some(Self::Pmid),
            "article-id_pmc" => Some(Self::Pmc),
            _ => {
                let name = key(name);
                let name = name
                    .strip_suffix('s')
                    .filter(|rest| rest.ends_with("id") || rest.ends_with("ier"))
                    .unwrap_or(&name);
                let source = name.strip_suffix("identifier").or(name.strip_suffix("id")).unwrap_or(name);
                let rank = SOURCES.iter().position(|known| *known == source).map(|place| place + 1);
                rank.or((name == "identifier").then_some(0)).map(Self::Ids)
            }
        }
    }
}

/// The ids of an annotation, from the best of its infons so far.
#[derive(Default)]
pub(super) struct BestIds {
    pub ids: String,
    rank: usize,
}

impl BestIds {
    pub fn offer(&mut self, rank: usize, ids: &str) {
        if is_linked(ids) && (self.ids.is_empty() || rank < self.rank) {
            ids.clone_into(&mut self.ids);
            self.rank = rank;
        }
    }
}

/// What a document says about where it was published.
#[derive(Default)]
pub(super) struct Citation {
    pub id: String,
    pub pmid: String,
    pub pmc: String,
}

impl Citation {
    /// The PubMed id where there is one. A bare number is PubMed Central's if the document or `collection` says so.
    pub fn id(&self, collection: &str) -> String {
        let pmc = self.pmc.trim_start_matches("PMC");
        let is_number = !self.id.is_empty() && self.id.bytes().all(|byte| byte.is_ascii_digit());
        match &*self.pmid {
            "" if is_number && (self.id == pmc || pmc.is_empty() && collection == "PMC") => format!("PMC{}", self.id),
            "" if self.id.is_empty() && !pmc.is_empty() => format!("PMC{pmc}"),
            "" => self.id.clone(),
            pmid => pmid.into(),
        }
    }
}
