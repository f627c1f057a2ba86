//! Newer files are read with the settings that a model remembers.

use super::*;
use crate::formats::{Format, IdRules};

/// `newer` with the rules of `own`, once those have been through a model's file.
fn after(mut own: Inputs, mut newer: Inputs) -> Inputs {
    let saved = serde_json::to_string(&IdRules::take(&mut own).unwrap()).unwrap();
    serde_json::from_str::<IdRules>(&saved).unwrap().complete(&mut newer);
    newer
}

#[test]
fn the_id_map_is_remembered_without_its_file() {
    let folder = Folder::new();
    let (map, newer) = (
        folder.file("map.csv", "p,a\n\"q\tq\",b\n"),
        folder.corpus("c.jsonl", json_line(&[("p", "T"), ("q\tq", "T")])),
    );
    let inputs = after(Inputs::default().with_id_map(&map), newer);
    std::fs::remove_file(map).unwrap();
    assert_eq!(read(&inputs).0.sentences, ["xx {x=a} {x=b}"]);
}

#[test]
fn the_format_is_remembered_for_files_that_do_not_show_another() {
    let folder = Folder::new();
    let newer = folder.corpus("a.txt", "New\nYork\n").with_corpus(folder.file("b.txt", json_line(&[("a", "T")])));
    let inputs = after(
        Inputs::default().with_format(Format::Prose),
        newer.with_names(folder.file("names.tsv", "ny\tNew York\n")),
    );
    assert_eq!(read(&inputs).0.sentences, ["New York {New York=ny}", "x {x=a}"]);
}

#[test]
fn columns_and_filters_are_remembered_and_give_way_to_a_header_or_a_setting() {
    let folder = Folder::new();
    let own = Inputs::default().with_kg_columns("drug,=treats,ill").with_kg_where("sure=yes");
    let newer = |text| after(own.clone(), folder.kg("kg.csv", text));
    assert_eq!(read(&newer("ill,drug,sure\nb,a,yes\nc,a,no\n")).0.facts, ["a|treats|b"]);
    let (records, reading) = read(&newer("head,relation,tail\na,r,b\n"));
    assert_eq!(records.facts, ["a|r|b"]);
    assert_says(reading.summary(), &["filtered by \"sure\""]);
    assert_refused(&newer("a,b,r\n"), &["kg.csv:1:", "that the model was trained with"]);
    let stated = folder.kg("kg.csv", "a,b,r\n").with_kg_columns("head,tail,relation");
    assert_eq!(read(&after(own, stated)).0.facts, ["a|r|b"]);
}

#[test]
fn the_rules_of_the_first_release_still_load() {
    let saved = r#"{"prefixes": [["Gene", "G:"]], "replacements": [], "skipped_types": []}"#;
    let folder = Folder::new();
    let mut inputs = folder.corpus("c.jsonl", json_line(&[("1", "Gene")]));
    serde_json::from_str::<IdRules>(saved).unwrap().complete(&mut inputs);
    assert_eq!(read(&inputs).0.sentences, ["x {x=G:1}"]);
}
