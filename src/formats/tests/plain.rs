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
    assert_refused(&folder.corpus("bare.txt", "York grew.\n"), &["bare.txt:1:", "`names`"]);

    let (records, reading) = read(&inputs.with_names(folder.file("names.tsv", NAMES)));
    assert_eq!(records.sentences, ["New York grew. {New York=ny}", "York lies near Paris. {York=y}", "Nothing here"]);
    assert_eq!(records.sources, ["news.txt:1", "news.txt:1", "news.txt:3"]);
    assert_says(reading, &["Paris: fr, tx", "shows which is meant: 1"]);
}

#[test]
fn wrapped_lines_are_noticed_and_joined_as_prose() {
    let folder = Folder::new();
    let inputs = folder
        .corpus("a.txt", "A title\n\nFrom New\nYork we sailed\nto York.\n")
        .with_names(folder.file("names.tsv", NAMES));
    assert_eq!(read(&inputs.clone().with_format(Format::Text)).0.sentences.len(), 4);
    let (records, _) = read(&inputs);
    assert_eq!(records.sentences, ["A title", "From New York we sailed to York. {New York=ny} {York=y}"]);
    assert_eq!(records.sources, ["a.txt"; 2]);
}

#[test]
fn lines_that_are_whole_documents_are_not_taken_for_wrapped_ones() {
    let folder = Folder::new();
    for text in ["york lies near paris\nparis lies near york\nyork grew\n", "york grew .\nparis grew .\nyork fell .\n"]
    {
        let (records, _) = read(&folder.corpus("a.txt", text).with_names(folder.file("names.tsv", NAMES)));
        assert_eq!(records.sources, ["a.txt:1", "a.txt:2", "a.txt:3"]);
    }
}

#[test]
fn a_folder_of_markdown_is_linked_by_the_ids_and_only_its_prose_is_read() {
    let folder = Folder::new();
    let page = "---\ntitle: Rome\n---\n# On *Rome*\n\nSee [New\nYork](https://x.org/Rome) or `Rome`, <https://Rome.it> \
        ![Rome](a.png).\n\n```\nRome\n```\n\n- Mer-\n  cury\n- 12\n\n| a | b |\n|---|---|\n| Rome | York |\n\n<p title=\"Rome\">Rome</p>\n";
    folder.file("docs/a/index.md", page);
    folder.file("docs/a/a.png", b"\x89PNG\0");
    folder.file("docs/b/index.md", "{\"text\": 1} is JSON in Rome");
    let kg = "New_York\tnear\tRome\ndbr:Mercury_(planet)\tnear\t12\nMESH:D0012\tnear\tRome\n";
    let (records, reading) = read(&folder.kg("kg.tsv", kg).with_corpus(folder.0.path().join("docs")));
    let expected = [
        "On Rome {Rome=Rome}",
        "See New York or …,  . {New York=New_York}",
        "Mer-cury {Mer-cury=dbr:Mercury_(planet)}",
        "12",
        "a | b",
        "Rome | York {Rome=Rome}",
        "Rome {Rome=Rome}",
        "{\"text\": 1} is JSON in Rome {Rome=Rome}",
    ];
    assert_eq!(records.sentences, expected);
    assert_eq!([&records.sources[0], &records.sources[7]], ["a/index.md", "b/index.md"]);
    assert!(!reading.summary().contains("100"), "{}", reading.summary());
}

#[test]
fn a_short_form_holds_to_the_end_of_a_long_document() {
    let folder = Folder::new();
    let text = format!("In New York (NY).\n\n{}NY grew.\n", "Nothing here.\n\n".repeat(3000));
    let inputs = folder.corpus("a.md", text).with_names(folder.file("names.tsv", NAMES));
    assert_eq!(read(&inputs).0.sentences.last().unwrap(), "NY grew. {NY=ny}");
}

#[test]
fn known_names_link_but_do_not_reach_the_sink() {
    let known_names = vec![Name { id: "b".into(), name: "北京".into() }];
    let (records, _) = read(&Inputs { known_names, ..Folder::new().corpus("a.txt", "我在北京。很好") });
    assert_eq!(records.sentences, ["我在北京。 {北京=b}", "很好"]);
    assert!(records.names.is_empty());
}
