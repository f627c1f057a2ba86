//! The tables that public databases export. The rows are invented.

use super::*;

const MRREL: &str = "C1|A1|SCUI|RO|C2|A2|SCUI|may_treat|R1||MED|MED|||N||\n\
                     C1|A1|AUI|RB|C3|A3|AUI||R2||MED|MED|||N||\n\
                     C4|A4|CUI|RN|C2|A2|CUI|isa|R3||MSH|MSH|||N|256|\n";

fn names(name: &str, text: &str, change: impl Fn(Inputs) -> Inputs) -> Vec<String> {
    let folder = Folder::new();
    read(&change(Inputs::default().with_names(folder.file(name, text)))).0.names
}

#[test]
fn mrrel_relates_its_second_concept_to_its_first() {
    let folder = Folder::new();
    let inputs = folder.kg("MRREL.RRF", MRREL);
    for inputs in [inputs.clone(), inputs.clone().with_kg_columns("tail,_,_,_,head,_,_,relation")] {
        let (records, reading) = read(&inputs);
        assert_eq!(records.facts, ["C2|may_treat|C1", "C2|isa|C4"]);
        assert_says(reading.summary(), &["having no relation: 1 (first at line 2)"]);
    }
    assert_eq!(
        read(&inputs.with_kg_columns("CUI2,REL,CUI1").with_kg_where("SAB=MED")).0.facts,
        ["C2|RO|C1", "C3|RB|C1"]
    );
}

#[test]
fn one_bad_line_in_an_export_is_counted_and_many_are_refused() {
    let folder = Folder::new();
    let (records, reading) = read(&folder.kg("MRREL.RRF", format!("{MRREL}C5|A5|AUI|RO|C6|A6|AUI|may_tr\n{MRREL}")));
    assert_eq!(records.facts.len(), 4);
    assert_says(reading.summary(), &["do not fit the format: 1 (first at line 4)"]);
    assert_refused(&folder.kg("MRREL.RRF", format!("{MRREL}what\nis this\n")), &["MRREL.RRF:4:", "\"what\""]);
}

#[test]
fn mrconso_gives_names_in_one_language_with_their_stray_quotes() {
    let row = |(id, language, name)| format!("{id}|{language}|P|L1|PF|S1|Y|A1||M1|D1|MSH|MH|D1|{name}|0|N||\n");
    let text = [("C1", "ENG", "\"Red\" nose, mild"), ("C1", "GER", "Nase"), ("C2", "ENG", "\"open")].map(row).concat();
    assert_eq!(names("MRCONSO.RRF", &text, |inputs| inputs), ["C1|\"Red\" nose, mild", "C2|\"open"]);
    assert_eq!(names("MRCONSO.RRF", &text, |inputs| inputs.with_language(Some("GER".into()))), ["C1|Nase"]);
}

#[test]
fn annotations_of_ontologies_state_and_deny() {
    let gaf = |qualifier: &str, term| {
        format!("UP\tP1\tAB1\t{qualifier}\tGO:{term}\tPMID:1\tIDA\t\tF\t\t\tprotein\ttaxon:1\t2020\tUP\t\t\n")
    };
    let gpad = |start: &str, term| format!("{start}\tGO:{term}\tPMID:1\tECO:1\t\t\t2020\tUP\t\t\n");
    let folder = Folder::new();
    for (text, fact, denial) in [
        (format!("!gaf-version: 2.2\n!a, b; c\n{}!\n{}", gaf("enables", 1), gaf("NOT|enables", 2)), "UP:P1|enables|GO:1", "UP:P1|enables|GO:2"),
        (gaf("", 1) + &gaf("NOT", 2), "UP:P1|annotated_with|GO:1", "UP:P1|annotated_with|GO:2"),
        (gpad("UP:P1\t\tRO:1", 1) + &gpad("UP:P1\tNOT\tRO:1", 2), "UP:P1|RO:1|GO:1", "UP:P1|RO:1|GO:2"),
        (gpad("UP\tP1\tenables", 1) + &gpad("UP\tP1\tNOT|enables", 2), "UP:P1|enables|GO:1", "UP:P1|enables|GO:2"),
        (
            "#tax_id\tGeneID\tGO_ID\tQualifier\tGO_term\n1\t7\tGO:1\tenables\tx\n1\t7\tGO:2\tNOT enables\ty\n".into(),
            "7|enables|GO:1",
            "7|enables|GO:2",
        ),
        (
            "#description: \"a, b; c\"\ndatabase_id\tdisease_name\tqualifier\thpo_id\nO:1\tx\t\tHP:1\nO:1\tx\tNOT\tHP:2\n".into(),
            "O:1|has_phenotype|HP:1",
            "O:1|has_phenotype|HP:2",
        ),
    ] {
        let (records, _) = read(&folder.kg("annotations", &text));
        assert_eq!([records.facts, records.denials], [[fact], [denial]], "{text}");
    }
}

#[test]
fn exports_with_a_header_need_no_settings() {
    let folder = Folder::new();
    for (text, fact) in [
        ("protein1 protein2 combined_score\n9.P1 9.P2 812\n", "9.P1|associated_with|9.P2"),
        (":START_ID,:END_ID,:TYPE\nd,p,TREATS\n", "d|TREATS|p"),
        ("drug:START_ID(Drug),dose:int,:END_ID(Ill),:TYPE\n1,5,MONDO:1,TREATS\n", "Drug:1|TREATS|MONDO:1"),
        ("_id,_labels,name,_start,_end,_type\n0,:Drug,alum,,,\n,,,0,1,TREATS\n", "0|TREATS|1"),
        ("relation,x_index,x_id,y_index,y_id\nlinked,0,77,1,77\n", "0|linked|1"),
        (
            "# ChemicalID,DiseaseID,DirectEvidence,InferenceScore\nC1,MESH:D1,,4\nC2,MESH:D1,marker,\n",
            "MESH:C2|marker|MESH:D1",
        ),
    ] {
        assert_eq!(read(&folder.kg("edges", text)).0.facts, [fact]);
    }
    let links = folder.kg("links.txt", "protein1 protein2 combined_score\n9.P1 9.P2 812\n");
    assert_eq!(read(&links.with_kg_columns("protein1,=binds,protein2")).0.facts, ["9.P1|binds|9.P2"]);
    assert_refused(&folder.kg("edges.csv", ":START_ID,weight,:END_ID\n1,5,2\n"), &["edges.csv:1:", "`kg_columns`"]);
}

#[test]
fn vocabularies_are_names() {
    for (text, expected) in [
        (
            "# Fields:\n# ChemicalName,ChemicalID,ParentIDs,Synonyms\n#\n\"1,2-diol\",MESH:C1,MESH:D1,glycol|EG\nalum,MESH:C2,,\n",
            &["MESH:C1|1,2-diol", "MESH:C2|alum", "MESH:C1|glycol", "MESH:C1|EG"][..],
        ),
        ("sep=;\n# PathwayName;PathwayID\nglycolysis;K:1\n", &["K:1|glycolysis"]),
        ("node_index,node_id,node_type,node_name\n0,77,gene,AB1\n1,77,disease,flu\n", &["0|AB1", "1|flu"]),
        ("#string_protein_id\tpreferred_name\tprotein_size\n9.P1\tAB1\t300\n", &["9.P1|AB1"]),
        ("drugId:ID(Drug),:LABEL,name:string\n1,Drug,alum\n", &["Drug:1|alum"]),
    ] {
        assert_eq!(names("names.csv", text, |inputs| inputs), expected);
    }
}

#[test]
fn the_columns_of_names_can_be_picked() {
    let with = |text, columns: &str| names("names.csv", text, |inputs| inputs.with_name_columns(columns));
    assert_eq!(
        with("symbol,gene,other\nAB1,7,A|B\n", "GENE:{gene},symbol,other"),
        ["GENE:7|AB1", "GENE:7|A", "GENE:7|B"]
    );
    assert_eq!(with("AB1,x,7\n", "name,_,id"), ["7|AB1"]);
    let folder = Folder::new();
    let inputs = Inputs::default().with_names(folder.file("names.csv", "symbol,gene,other\n"));
    assert_refused(&inputs, &["names.csv:1:", "`name_columns`"]);
    assert_refused(&inputs.with_name_columns("gene,title"), &["names \"title\"", "\"symbol\""]);
}
