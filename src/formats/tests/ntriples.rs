//! N-Triples.

use super::*;

const TRIPLES: &str = r#"# a comment
<http://x/a> <http://www.w3.org/2004/02/skos/core#altLabel> "NYC" .
<http://x/a> <http://www.w3.org/2000/01/rdf-schema#label> "Nueva York"@es .
<http://x/a> <http://www.w3.org/2000/01/rdf-schema#label> "New \u0059ork"@en-US .
<http://x/a> <http://x/partOf> <http://x/b> .
<http://x/a> <http://x/area> "783"^^<http://www.w3.org/2001/XMLSchema#integer> .
_:n <http://x/partOf> <http://x/b> .
"#;

#[test]
fn iris_are_entities_and_labels_are_names_with_the_english_one_first() {
    let (records, reading) = read(&Folder::new().kg("kg.nt", TRIPLES));
    assert_eq!(records.facts, ["http://x/a|http://x/partOf|http://x/b"]);
    assert_eq!(
        records.names,
        ["http://x/a|New York", "http://x/a|NYC", "http://x/a|Nueva York", "http://x/partOf|part Of"]
    );
    assert_says(
        reading.summary(),
        &["not names, left out: 1 (first at line 6)", "blank node, left out: 1 (first at line 7)"],
    );
}

#[test]
fn labels_link_plain_text_and_a_names_file_adds_no_facts() {
    let folder = Folder::new();
    let inputs = folder.corpus("a.txt", "NYC grew\n");
    assert_eq!(read(&inputs.clone().with_kg(folder.file("dump", TRIPLES))).0.sentences, ["NYC grew {NYC=http://x/a}"]);
    let (records, _) = read(&inputs.with_names(folder.file("labels.nt", TRIPLES)));
    assert_eq!((records.facts.len(), records.names.len()), (0, 3));
}

#[test]
fn a_broken_triple_is_refused_at_its_line() {
    let folder = Folder::new();
    for broken in
        ["<http://x/a> <http://x/p> \"open .", "<http://x/a> <http://x/p> <http://x/b>", "@prefix x: <http://x/> ."]
    {
        assert_refused(&folder.kg("kg.nt", format!("{TRIPLES}{broken}\n")), &["kg.nt:8:"]);
    }
}
