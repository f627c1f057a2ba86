//! Facts, pairs and names in tables.

use super::*;
use crate::data::Pair;
use crate::formats::{read_facts, read_labelled_pairs, read_pairs};

const CTD: &str = "# The database, version 1\n#\n# Fields:\n# ChemicalName,ChemicalID,DiseaseID,DirectEvidence,Score\n#\n\
                   \"1,2-diol\",C1,MESH:D1,marker|therapeutic,\nalum,C2,MESH:D2,,4.5\nurea,MESH:C3,MESH:D1,therapeutic,\n";

#[test]
fn stray_quotes_and_hashes_in_ids_stay() {
    let (records, _) = read(
        &Folder::new().kg("kg.tsv", "#tag\t r\t5\" disk\n\"Weird\" Al\tr\t\"a\" or \"b\"\n\"x \"\"y\"\"\"\tr\t\"\n"),
    );
    assert_eq!(records.facts, ["#tag|r|5\" disk", "\"Weird\" Al|r|\"a\" or \"b\"", "x \"y\"|r|\""]);
}

#[test]
fn the_columns_may_come_in_a_stated_order() {
    let folder = Folder::new();
    for (text, columns) in [
        ("1\t2\t3\n", "head,tail,relation"),
        ("1\n1 2 3\n", "head,tail,relation"),
        ("x\t3\t1\t2\n", "_,relation,head,tail"),
        ("id\thead\trelation\ttail\nx\t1\t3\t2\n", "head,relation,tail"),
    ] {
        assert_eq!(
            read_facts(&folder.file("kg.txt", text), Some(columns)).unwrap(),
            [Fact::new("1", "3", "2")],
            "{text}"
        );
    }
}

#[test]
fn columns_in_the_wrong_order_are_refused_with_the_flag_that_fits() {
    let folder = Folder::new();
    let rows: String = (0..60).map(|n| format!("h{n}\tt{n}\tr{}\n", n % 3)).collect();
    let inputs = folder.kg("kg.tsv", rows);
    assert_refused(&inputs, &["kg.tsv", "60 relations but only 3 tails", "`kg_columns` head,tail,relation"]);
    assert_eq!(read(&inputs.clone().with_kg_columns("head,tail,relation")).1.relations, 3);
    assert_eq!(read(&inputs.with_kg_columns("head,relation,tail")).1.relations, 60);
}

#[test]
fn a_header_in_unknown_words_is_not_taken_for_a_fact() {
    let folder = Folder::new();
    let rows: String = (0..40).map(|n| format!("d{n}\ttreats\tx{n}\n")).collect();
    let path = folder.file("kg.tsv", format!("drug\teffect\tdisease\n{rows}"));
    assert_says(read_facts(&path, None).unwrap_err(), &["kg.tsv:1:", "looks like a header"]);
    assert_says(read_pairs(&path).unwrap_err(), &["kg.tsv:1:", "looks like a header"]);
    assert_eq!(read_facts(&path, Some("drug,effect,disease")).unwrap().len(), 40);

    let (records, reading) = read(&folder.kg("kg.tsv", "Drug\tRelation\tDisease\na\tr\tb\n"));
    assert_eq!(records.facts, ["a|r|b"]);
    assert_says(reading.summary(), &["taken for a header", "line 1"]);
}

#[test]
fn a_ctd_download_is_read_by_the_names_in_its_comment() {
    let folder = Folder::new();
    let inputs = folder.kg("ctd.csv", CTD);
    assert_refused(&inputs, &["ctd.csv:6:", "\"ChemicalID\"", "`kg_columns`"]);
    assert_refused(&inputs.clone().with_kg_columns("Chemical,=r,DiseaseID"), &["names \"Chemical\"", "\"ChemicalID\""]);
    let inputs = inputs.with_kg_columns("MESH:{ChemicalID},DirectEvidence,DiseaseID");
    assert_refused(&inputs, &["ctd.csv:7:", "`kg_where` 'DirectEvidence!='"]);
    assert_refused(
        &inputs.clone().with_kg_where("DirectEvidence!=").with_kg_where("Nope=1"),
        &["\"Nope\", which no table has"],
    );

    let (records, reading) = read(&inputs.with_kg_where("DirectEvidence!="));
    assert_eq!(records.facts, ["MESH:C1|marker|MESH:D1", "MESH:C1|therapeutic|MESH:D1", "MESH:C3|therapeutic|MESH:D1"]);
    assert_says(reading.summary(), &["left out by a filter: 1 (first at line 7)"]);
}

#[test]
fn several_exports_make_one_kg_each_with_its_own_columns() {
    let folder = Folder::new();
    let inputs = folder.kg("ctd.csv", CTD).with_kg(folder.file("more.tsv", "b\ta\tr\n")).with_kg_where("Score=4.5");
    let inputs = inputs.with_kg_columns("ChemicalName,=inferred,DiseaseID").with_kg_columns("tail,head,relation");
    assert_eq!(read(&inputs).0.facts, ["alum|inferred|MESH:D2", "a|r|b"]);
    assert_refused(&inputs.with_kg_columns("head,tail,relation"), &["3 `kg_columns` for 2 `kg`"]);
}

#[test]
fn hetionet_and_kgx_need_no_options() {
    let folder = Folder::new();
    let inputs = folder
        .kg("edges.sif", "source\tmetaedge\ttarget\nGene::1\tGpBP\tProcess::2\n")
        .with_kg(folder.file("kgx.tsv", "id\tsubject\tpredicate\tobject\trelation\ne1\tA:1\tbiolink:treats\tB:2\t\n"))
        .with_names(folder.file("metaedges.tsv", "metaedge\tabbreviation\tedges\nGene - participates\tGpBP\t9\n"))
        .with_names(folder.file("nodes.tsv", "id\tcategory\tname\nA:1\tDrug\talum\nB:2\tDisease\t\n"));
    let (records, reading) = read(&inputs);
    assert_eq!(records.facts, ["Gene::1|GpBP|Process::2", "A:1|biolink:treats|B:2"]);
    assert_eq!(records.names, ["GpBP|Gene - participates", "A:1|alum"]);
    assert_says(reading.summary(), &["having no name: 1 (first at line 3)"]);
}

#[test]
fn a_row_that_cannot_be_used_is_refused_at_its_line() {
    let folder = Folder::new();
    for (text, parts) in [
        ("a\tr\tb\r\n\r\nc\tr\r\n", ["kg.csv:3:", "found 2 columns"]),
        ("a\tr\tb\nc\tr\td\te\n", ["kg.csv:2:", "found 4 columns"]),
        ("a\tr\tb\nc\t\td\n", ["kg.csv:2:", "relation (column 2) is empty"]),
        ("My graph\na\tr\tb\n", ["kg.csv:1:", "title"]),
        ("a,r,b\nc,r,\"d\ne,r,f\n", ["kg.csv:2:", "not closed"]),
        ("a,r,\"b\nc,r,d\"\n", ["kg.csv:1:", "several lines"]),
        ("head,relation,tail,note\na,r,b,\"x\ny\"\nc,r,,z\n", ["kg.csv:4:", "tail (column 3) is empty"]),
        ("{\"text\": \"a\", \"mentions\": []}\n", ["kg.csv:1:", "`corpus`"]),
    ] {
        assert_refused(&folder.kg("kg.csv", text), &parts);
    }
}

#[test]
fn names_may_repeat_an_id_and_are_doubted_when_the_kg_knows_none() {
    let folder = Folder::new();
    let with_names = |text| folder.kg("kg.tsv", "q1\tr\tq2\n").with_names(folder.file("names.tsv", text));
    let (records, reading) = read(&with_names("q1\tNew York\nq1\tNYC, NY\n"));
    assert_eq!((records.names, reading.hints.len()), (vec!["q1|New York".into(), "q1|NYC, NY".into()], 0));
    assert_says(read(&with_names("New York\tq1\n")).1.summary(), &["the id first"]);
    assert_refused(&with_names("q1\tNew York\tcity\n"), &["names.tsv:1:", "header"]);
}

#[test]
fn a_pair_gathers_its_relations_in_order_of_first_appearance() {
    let folder = Folder::new();
    let path = folder.file("pairs.tsv", "b\tNA\ta\na\tr\tb\nb\tNA\ta\na\ts\tb\na\tr\tb\n");
    let expected = [Pair::new("b", "a"), Pair::new("a", "b").with_relation("r").with_relation("s")];
    assert_eq!(read_labelled_pairs(&path).unwrap(), expected);
}

#[test]
fn pairs_without_labels_serve_only_for_prediction() {
    let folder = Folder::new();
    for text in ["a\tb\n", "tail,head\nb,a\n", "head,tail,remarks\na,b,checked\n"] {
        let path = folder.file("pairs.csv", text);
        assert_eq!(read_pairs(&path).unwrap(), [Pair::new("a", "b")], "{text}");
        assert_says(read_labelled_pairs(&path).unwrap_err(), &["pairs.csv:1:", "no labels"]);
    }
}

#[test]
fn doubtful_pairs_are_refused() {
    let folder = Folder::new();
    for (text, part) in [
        ("a\tr\tb\nc\td\n", "pairs.tsv:2: expected 3 columns"),
        ("a\tb\tr\nc\td\tNA\n", "if the relation comes last"),
        ("a\t\tb\n", "NA where there is none"),
        ("head\ttail\n", "no pairs"),
    ] {
        assert_says(read_pairs(&folder.file("pairs.tsv", text)).unwrap_err(), &[part]);
    }
}

#[test]
fn every_word_for_no_relation_is_na() {
    let folder = Folder::new();
    for label in ["NA", "na", "N/A", "none", "None", "NULL", "no_relation", "-"] {
        let path = folder.file("pairs.tsv", format!("a\t{label}\tb\nc\tnone_of\tNa\n"));
        assert_eq!(
            read_labelled_pairs(&path).unwrap(),
            [Pair::new("a", "b"), Pair::new("c", "Na").with_relation("none_of")]
        );
        let last = folder.file("pairs.tsv", format!("a\tb\tr\nc\td\t{label}\n"));
        assert_says(read_labelled_pairs(&last).unwrap_err(), &["if the relation comes last"]);
    }
}
