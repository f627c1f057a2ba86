//! Plain text, linked by names.

use super::*;
use crate::formats::Format;

const NAMES: &str = "ny\tNew York\ny\tYork\nfr\tParis\ntx\tParis\nnear\tlies near\n";

#[test]
fn each_line_is_a_document_and_relations_are_not_linked() {
    let folder = Folder::new();
    let inputs = folder.corpus("news.txt", "New York grew. York lies near Paris.\n\nNothing here\n");
    let inputs = inputs.with_kg(folder.file("kg.tsv", "ny\tnear\ty\n"));
    assert!(inputs.needs_names() && !folder.corpus("a.txt", "1|t|York\n").needs_names());
    assert_refused(&inputs, &["news.txt:1:", "`names`"]);

    let (records, reading) = read(&inputs.with_names(folder.file("names.tsv", NAMES)));
    assert_eq!(records.sentences, ["New York grew. {New York=ny}", "York lies near Paris. {York=y}", "Nothing here"]);
    assert_eq!(records.sources, ["news.txt:1", "news.txt:1", "news.txt:3"]);
    assert_says(reading, &["Paris: fr, tx", "several ids are not linked: 1"]);
}

#[test]
fn wrapped_lines_are_noticed_and_joined_as_prose() {
    let folder = Folder::new();
    let inputs = folder
        .corpus("a.txt", "A title\n\nFrom New\nYork we sailed\nto York.\n")
        .with_names(folder.file("names.tsv", NAMES));
    assert_says(read(&inputs).1.summary(), &["`format` prose"]);
    let (records, _) = read(&inputs.with_format(Format::Prose));
    assert_eq!(records.sentences, ["A title", "From New York we sailed to York. {New York=ny} {York=y}"]);
    assert_eq!(records.sources, ["a.txt"; 2]);
}

#[test]
fn known_names_link_but_do_not_reach_the_sink() {
    let known_names = vec![Name { id: "b".into(), name: "北京".into() }];
    let (records, _) = read(&Inputs { known_names, ..Folder::new().corpus("a.txt", "我在北京。很好") });
    assert_eq!(records.sentences, ["我在北京。 {北京=b}", "很好"]);
    assert!(records.names.is_empty());
}
