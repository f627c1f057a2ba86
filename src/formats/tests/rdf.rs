//! N-Triples and Turtle.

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
fn iris_are_entities_and_labels_are_names_in_one_language() {
    let (records, reading) = read(&Folder::new().kg("kg.nt", TRIPLES));
    assert_eq!(records.facts, ["http://x/a|http://x/partOf|http://x/b"]);
    assert_eq!(records.names, ["http://x/a|New York", "http://x/a|NYC", "http://x/partOf|part Of"]);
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
    assert_eq!((records.facts.len(), records.names.len()), (0, 2));
}

#[test]
fn a_broken_triple_is_counted_and_a_file_of_them_is_refused() {
    let folder = Folder::new();
    for broken in [
        "<http://x/c> <http://x/p> \"open .",
        "<http://x/c> <http://x/p> <http://x/b>",
        "<http://x/c> <http://x/p> <http://x/open",
        r#"<http://x/\"c\"> <http://x/p> <http://x/b> ."#,
    ] {
        let (records, reading) = read(&folder.kg("kg.nt", format!("{TRIPLES}{broken}\n{TRIPLES}")));
        assert_eq!(records.facts, ["http://x/a|http://x/partOf|http://x/b"; 2], "{broken}");
        assert_says(reading.summary(), &["do not fit the format: 1 (first at line 8)"]);
        assert_refused(&folder.kg("kg.nt", broken), &["kg.nt:1:"]);
    }
}

const TURTLE: &str = r#"@prefix : <http://x/> .
PREFIX owl: <http://www.w3.org/2002/07/owl#>
:a :p :b , :c ;
   :note """two
lines""" ;
   <http://www.w3.org/2000/01/rdf-schema#label> "A"@en .
[] a owl:NegativePropertyAssertion ; owl:sourceIndividual :a ; owl:assertionProperty :p ; owl:targetIndividual :d .
"#;

#[test]
fn turtle_states_names_and_denies() {
    let (records, reading) = read(&Folder::new().kg("dump.bz2", bzip2(TURTLE)));
    assert_eq!(records.facts, ["http://x/a|http://x/p|http://x/b", "http://x/a|http://x/p|http://x/c"]);
    assert_eq!(records.denials, ["http://x/a|http://x/p|http://x/d"]);
    assert_eq!((&*records.names[0], reading.files[0].format), ("http://x/a|A", "turtle"));
}

#[test]
fn turtle_goes_on_after_a_bad_line_only_where_each_line_stands_alone() {
    let folder = Folder::new();
    assert_refused(&folder.kg("kg.ttl", format!("{TURTLE}:a :p other:b .\n{TURTLE}")), &["kg.ttl:8:"]);
    assert_refused(&folder.kg("kg.ttl", format!("{TURTLE}:a :p \"\"\"open\n")), &["kg.ttl:8:"]);
    let (records, _) =
        read(&folder.kg("kg.ttl", format!("{TRIPLES}<http://x/\\\"> <http://x/p> <http://x/b> .\n{TRIPLES}")));
    assert_eq!(records.facts.len(), 2);
    let long = format!("{TURTLE}:a :note \"\"\"{}\"\"\" .\n:e :p :f .\n", "a line\n".repeat(12_000));
    assert_eq!(read(&folder.kg("kg.ttl", long)).0.facts[2], "http://x/e|http://x/p|http://x/f");
}

fn wikidata(labels: &[(&str, &str, &str)]) -> String {
    let label = |(id, name, tag): &(&str, &str, &str)| format!("wd:{id} rdfs:label \"{name}\"@{tag} .\n");
    "@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .\n\
     @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n\
     wd:Q1 wdt:P1 wd:Q2 . wd:P1 <http://wikiba.se/ontology#directClaim> wdt:P1 .\n"
        .to_owned()
        + &labels.iter().map(label).collect::<String>()
}

/// The sentence as it is linked, with ids cut to their last part.
fn linked(inputs: Inputs, folder: &Folder, text: &str) -> String {
    let (records, _) = read(&inputs.with_corpus(folder.file("a.txt", text)));
    records.sentences[0].replace("http://www.wikidata.org/entity/", "")
}

#[test]
fn labels_link_in_one_language() {
    let folder = Folder::new();
    let labels = [("Q1", "coin", "en-GB"), ("Q2", "corner", "en"), ("Q2", "coin", "fr"), ("Q3", "Oslo", "mul")];
    let inputs = folder.kg("kg.ttl", wikidata(&labels));
    assert_eq!(linked(inputs.clone(), &folder, "coin, Oslo"), "coin, Oslo {coin=Q1} {Oslo=Q3}");
    assert_eq!(linked(inputs.with_language(Some("fr".into())), &folder, "coin, corner"), "coin, corner {coin=Q2}");
    assert_eq!(linked(folder.kg("kg.ttl", wikidata(&labels[2..])), &folder, "coin"), "coin {coin=Q2}");
}

#[test]
fn the_label_of_a_wikidata_property_names_the_relation_and_links_no_text() {
    let folder = Folder::new();
    let inputs = folder.kg("kg.ttl", wikidata(&[("P1", "cures", "en"), ("P2", "often", "en"), ("Q1", "alum", "en")]));
    let (records, _) = read(&inputs);
    assert_eq!((records.facts.len(), &*records.names[0]), (1, "http://www.wikidata.org/prop/direct/P1|cures"));
    assert_eq!(linked(inputs, &folder, "alum often cures"), "alum often cures {alum=Q1}");
}
