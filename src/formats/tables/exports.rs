//! The tables that public databases export, each known by its header or, where it has none, by its rows.

use super::columns::{find, named_roles};
use crate::formats::scan::Table;

/// One kind of exported table.
pub(crate) struct Export {
    /// The format's name in a reading.
    pub name: &'static str,
    /// Columns that its header has, or all of them in order if it has no header.
    columns: &'static str,
    /// For a table with no header, what each of its rows is like.
    pub shape: Option<fn(&Table) -> bool>,
    /// Where its facts are, as `kg_columns` would say it; empty if it has none.
    pub facts: &'static str,
    /// The relation of a row that states none. Where this is empty, such a row is left out.
    pub unnamed: &'static str,
    /// Where its ids, names and lists of aliases are; empty if it has none. The lists may be missing.
    pub names: &'static str,
    /// The column that gives a name's language.
    pub language: &'static str,
}

const TABLE: Export = Export { name: "", columns: "", shape: None, facts: "", unnamed: "", names: "", language: "" };

#[rustfmt::skip]
const EXPORTS: &[Export] = &[
    // A row gives the relation that its second concept has to its first.
    Export { name: "UMLS MRREL", facts: "CUI2,RELA,CUI1",
        columns: "CUI1 AUI1 STYPE1 REL CUI2 AUI2 STYPE2 RELA RUI SRUI SAB SL RG DIR SUPPRESS CVF",
        shape: Some(|row| row.width() > 10 && row.cell(0).starts_with('C') && row.cell(4).starts_with('C')
            && matches!(row.cell(3).len(), 2 | 3)), ..TABLE },
    Export { name: "UMLS MRCONSO", names: "CUI,STR", language: "LAT",
        columns: "CUI LAT TS LUI STT SUI ISPREF AUI SAUI SCUI SDUI SAB TTY CODE STR SRL SUPPRESS CVF",
        shape: Some(|row| row.width() > 15 && row.cell(1).len() == 3 && matches!(row.cell(2), "P" | "S" | "p" | "s")),
        ..TABLE },
    Export { name: "GAF", facts: "{DB}:{DB_Object_ID},Qualifier,GO_ID", unnamed: "annotated_with",
        names: "{DB}:{DB_Object_ID},DB_Object_Symbol",
        columns: "DB DB_Object_ID DB_Object_Symbol Qualifier GO_ID DB_Reference Evidence_Code With_From Aspect \
            DB_Object_Name DB_Object_Synonym DB_Object_Type Taxon Date Assigned_By Annotation_Extension \
            Gene_Product_Form_ID",
        shape: Some(|row| row.cell(4).starts_with("GO:") && matches!(row.cell(8), "F" | "P" | "C")), ..TABLE },
    Export { name: "GPAD 2", facts: "DB_Object_ID,Relation,GO_ID",
        columns: "DB_Object_ID Negation Relation GO_ID Reference Evidence_Type With_From Interacting_Taxon Date \
            Assigned_By Annotation_Extensions Annotation_Properties",
        shape: Some(|row| matches!(row.cell(1), "" | "NOT") && is_gpad(row)), ..TABLE },
    Export { name: "GPAD 1", facts: "{DB}:{DB_Object_ID},Qualifier,GO_ID",
        columns: "DB DB_Object_ID Qualifier GO_ID Reference Evidence_Type With_From Interacting_Taxon Date \
            Assigned_By Annotation_Extensions Annotation_Properties",
        shape: Some(is_gpad), ..TABLE },
    Export { name: "gene2go", facts: "GeneID,Qualifier,GO_ID", unnamed: "annotated_with", names: "GO_ID,GO_term",
        columns: "tax_id GeneID GO_ID Qualifier GO_term", ..TABLE },
    Export { name: "HPO annotations", facts: "database_id,=has_phenotype,hpo_id", names: "database_id,disease_name",
        columns: "database_id disease_name qualifier hpo_id", ..TABLE },
    Export { name: "STRING", facts: "protein1,=associated_with,protein2",
        columns: "protein1 protein2 combined_score", ..TABLE },
    Export { name: "STRING", names: "string_protein_id,preferred_name",
        columns: "string_protein_id preferred_name", ..TABLE },
    Export { name: "STRING", names: "string_protein_id,alias", columns: "string_protein_id alias", ..TABLE },
    Export { name: "Neo4j", facts: ":START_ID,:TYPE,:END_ID", columns: ":START_ID :END_ID", ..TABLE },
    Export { name: "Neo4j", facts: "_start,_type,_end", columns: "_id _labels _start _end _type", ..TABLE },
    // Its `x_id` and `node_id` are unique only within a type.
    Export { name: "PrimeKG", facts: "x_index,relation,y_index", columns: "x_index relation y_index", ..TABLE },
    Export { name: "PrimeKG", names: "node_index,node_name", columns: "node_index node_name", ..TABLE },
    Export { name: "CTD", facts: "MESH:{ChemicalID},DirectEvidence,DiseaseID",
        columns: "ChemicalID DiseaseID DirectEvidence InferenceScore", ..TABLE },
    Export { name: "CTD", names: "ChemicalID,ChemicalName,Synonyms,MESHSynonyms,CTDCuratedSynonyms",
        columns: "ChemicalID ChemicalName ParentIDs", ..TABLE },
    Export { name: "CTD", names: "DiseaseID,DiseaseName,Synonyms", columns: "DiseaseID DiseaseName ParentIDs", ..TABLE },
    Export { name: "CTD", names: "GeneID,GeneSymbol,GeneName,Synonyms", columns: "GeneID GeneSymbol GeneName", ..TABLE },
    Export { name: "CTD", names: "AnatomyID,AnatomyName,Synonyms", columns: "AnatomyID AnatomyName", ..TABLE },
    Export { name: "CTD", names: "PathwayID,PathwayName", columns: "PathwayID PathwayName", ..TABLE },
];

fn is_gpad(row: &Table) -> bool {
    row.cell(3).starts_with("GO:") && row.cell(5).starts_with("ECO:")
}

/// The names of a table's columns.
#[derive(Clone, Default)]
pub(crate) struct Header {
    pub names: Vec<String>,
    /// Whether they are the table's first row.
    pub is_row: bool,
    pub export: Option<&'static Export>,
}

impl Header {
    /// What may be the header of a table that is at its first row: that row, and the last comment above it.
    pub fn candidates(table: &Table) -> [Self; 2] {
        [(table.names(), true), (table.commented_header().to_vec(), false)].map(|(names, is_row)| Self {
            names,
            is_row,
            export: None,
        })
    }

    /// The header of the export that the table is, among those for which `part` is not empty.
    pub fn of_export(table: &Table, part: fn(&Export) -> &str) -> Option<Self> {
        let candidates = Self::candidates(table);
        if named_roles(&candidates[0].names).is_some_and(|roles| !roles.contains(&None)) {
            return None;
        }
        EXPORTS.iter().filter(|export| !part(export).is_empty()).find_map(|export| {
            let columns = export.columns.split(' ');
            let has_all = |header: &&Self| columns.clone().all(|column| find(&header.names, &[column]).is_some());
            let header = match export.shape {
                Some(fits) if fits(table) => Self { names: columns.map(Into::into).collect(), ..Self::default() },
                _ => candidates.iter().find(has_all)?.clone(),
            };
            Some(Self { export: Some(export), ..header })
        })
    }
}
