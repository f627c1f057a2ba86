//! The formats of the public benchmarks: Lin 2016, OpenNRE, the paper's release and UKG-RE.

use super::*;
use crate::data::{Pair, PathKind};
use crate::formats::read_examples;

/// Each pair as `head tail [relations]`, followed by its sentences.
fn examples(text: &str) -> (Vec<String>, Reading) {
    let (pairs, reading) = read_examples(&Folder::new().file("train.txt", text)).unwrap();
    let rows = |pair: &Pair| {
        let title = format!("{} {} [{}]", pair.head, pair.tail, pair.relations.join(" "));
        [title].into_iter().chain(pair.sentences.iter().map(written)).collect::<Vec<_>>()
    };
    (pairs.iter().flat_map(rows).collect(), reading)
}

#[test]
fn a_sentence_given_once_for_each_label_is_one_piece_of_evidence() {
    let (rows, reading) = examples(
        "a\tb\tyork\tnew_york\tnear\tnew_york is not york , york\t###END###\n\
         b a new_york york NA york or new_york ###END### \n\
         a\tb\tyork\tnew_york\tolder\tnew_york is not york , york ###END###\n",
    );
    let first = "new_york is not york , york {york=a} {york=a} {new_york=b}";
    assert_eq!(rows, ["a b [near older]", first, "b a []", "york or new_york {new_york=b} {york=a}"]);
    assert_eq!(reading.sentences, 3);
}

#[test]
fn a_name_that_is_not_a_token_is_sought_as_words_and_otherwise_counted() {
    let (rows, reading) = examples(
        "a\tb\tLondon\tbig_sky_inn\tr\tIn London, the big_sky inn ###END###\n\
         c\tb\tRome\tinn\tr\tRomeo's inn ###END###\n\
         d\te\tsmith\tsmith\tNA\tsmith met smith ###END###\n",
    );
    let found = "In London, the big_sky inn {London=a} {big_sky inn=b}";
    assert_eq!(rows, ["a b [r]", found, "c b [r]", "d e []", "smith met smith {smith=d} {smith=e}"]);
    assert_says(reading.summary(), &["not as a token: 1 (first at line 1)", "two entities: 1 (first at line 2)"]);
}

#[test]
fn rows_of_another_shape_are_refused() {
    let folder = Folder::new();
    let refusal = |text: &str| read_examples(&folder.file("train.txt", text)).unwrap_err();
    assert_says(refusal("a b x y r x and y ###END###\na b x y r x and"), &["train.txt:2:", "###END###"]);
    assert_says(refusal("a\tb\tx\ty\tr\tx y ###END###\tnote\n"), &["goes on after"]);
    assert_says(refusal(&"x\ty\ta\tb\tr\tx and y ###END###\n".repeat(3)), &["3 of 3 sentences lack"]);
    assert_says(read_examples(&folder.file("c.jsonl", json_line(&[]))).unwrap_err(), &["expected labelled sentences"]);
}

#[test]
fn opennre_spans_count_code_points_or_tokens() {
    let (rows, _) = examples(
        r#"{"text": "Zoë met Al", "h": {"id": "z", "pos": [0, 3]}, "t": {"id": "a", "pos": [8, 10]}, "relation": "x", "anno_relation_list": ["r", "s"]}
{"token": ["\n ", "São", "Paulo", "\u00a0", "Al"], "h": {"name": "sp", "pos": [1, 3]}, "t": {"id": "a", "pos": [4, 5]}, "relation": "no_relation"}"#,
    );
    assert_eq!(
        rows,
        ["z a [r s]", "Zoë met Al {Zoë=z} {Al=a}", "sp a []", "\n  São Paulo \u{a0} Al {São Paulo=sp} {Al=a}"]
    );
    let past = r#"{"token": ["a"], "h": {"id": "a", "pos": [0, 1]}, "t": {"id": "b", "pos": [1, 2]}, "relation": "r"}"#;
    assert_refused(&Folder::new().corpus("train.txt", past), &["train.txt:1:", "pos [1, 2]"]);
}

#[test]
fn the_release_carries_its_own_paths() {
    let kg = "<s1> <e1> lives in <e2> </s1> <s2> <e2> contains <e1> </s2>";
    let text = format!(
        "a\tb\tx\ty\tr\tx saw y\t{kg}\tPADDING\t<s1> <e1> alone </s1>\n\
         a\tb\tx\ty\tr\tPADDING\t{kg}\t<s1> <e1> , <e2> </s1>\tPADDING\n"
    );
    let (pairs, reading) = read_examples(&Folder::new().file("train.txt", text)).unwrap();
    let [Pair { sentences, paths, .. }] = &pairs[..] else { panic!("{pairs:?}") };
    assert_eq!(sentences.iter().map(written).collect::<Vec<_>>(), ["x saw y {x=a} {y=b}"]);
    assert_eq!(
        paths.iter().map(|path| (path.kind, path.hops.len())).collect::<Vec<_>>(),
        [(PathKind::Kg, 2), (PathKind::Textual, 1)]
    );
    assert_eq!(paths[0].hops[1].text, "<e2> contains <e1>");
    assert_eq!(
        paths[0].hops[1].mentions.iter().map(|mention| mention.span.clone()).collect::<Vec<_>>(),
        [14..18, 0..4]
    );
    assert_says(reading.summary(), &["lacks its marks: 1 (first at line 1)"]);
}

#[test]
fn ids_are_respelt_in_the_pair_and_in_its_sentences() {
    let folder = Folder::new();
    let inputs =
        Inputs::default().with_id_replacement("/m/", "m.").with_id_map(folder.file("map.tsv", "/guid/1\tm.1\n"));
    let (pairs, _) = inputs.read_examples(&folder.file("dev.tsv", "/guid/1\t/m/2\tx\ty\tr\tx y ###END###\n")).unwrap();
    assert_eq!((&*pairs[0].head, &*pairs[0].tail), ("m.1", "m.2"));
    assert_eq!(written(&pairs[0].sentences[0]), "x y {x=m.1} {y=m.2}");
}

#[test]
fn ukg_marks_become_mentions() {
    let (records, reading) =
        read(&Folder::new().corpus("tx.txt", "a\t[TAIL] [sic] , [HEAD] or [TAIL] .\tbé\nc\t[HEAD] alone\td\n"));
    assert_eq!(records.sentences, ["bé [sic] , a or bé . {bé=bé} {a=a} {bé=bé}"]);
    assert_says(reading.summary(), &["two entities: 1 (first at line 2)"]);
}

#[test]
fn a_name_inside_its_partners_is_no_mention() {
    let (rows, reading) = examples(
        "a\tb\tyork\tnew york\tr\tnew york , not york ###END###\n\
         c\td\tnew_york\tyork\tr\tonly new_york ###END###\n\
         e\tf\tyork\tnew york\tr\tnew york or york. ###END###\n\
         g\th\tsmith\tsmith\tr\tone smith ###END###\n",
    );
    let found = ["new york , not york {york=a} {new york=b}", "new york or york. {york=e} {new york=f}"];
    assert_eq!(rows, ["a b [r]", found[0], "c d [r]", "e f [r]", found[1], "g h [r]"]);
    assert_says(reading.summary(), &["two entities: 2 (first at line 2, 4)"]);
    let nested =
        r#"{"text": "New York", "h": {"id": "a", "pos": [0, 8]}, "t": {"id": "b", "pos": [4, 8]}, "relation": "r"}"#;
    assert_eq!(examples(nested).0, ["a b [r]"]);
}

#[test]
fn opennre_needs_no_label_as_a_corpus() {
    let folder = Folder::new();
    let path = folder
        .file("bag.txt", r#"{"text": "A met B", "h": {"id": "a", "pos": [0, 1]}, "t": {"id": "b", "pos": [6, 7]}}"#);
    assert_eq!(read(&Inputs::default().with_corpus(&path)).0.sentences, ["A met B {A=a} {B=b}"]);
    assert_says(read_examples(&path).unwrap_err(), &["bag.txt:1:", "no relation"]);
}

#[test]
fn the_biomedical_release_has_types_after_its_ids_and_a_short_row_is_counted() {
    let row = |ids: &str| format!("{ids}\tx\ty\tr\tx saw y\tPADDING\tPADDING\tPADDING\n");
    let text = [row("C0001_T121\tC0002_T047"), "a\tb\tx\ty\tr\tx y\n".into(), row("m.0_a1\tm.1_t")].concat();
    let (rows, reading) = examples(&text);
    assert_eq!(
        rows,
        ["C0001 C0002 [r]", "x saw y {x=C0001} {y=C0002}", "m.0_a1 m.1_t [r]", "x saw y {x=m.0_a1} {y=m.1_t}"]
    );
    assert_says(reading, &["T121: 1 mentions, such as C0001", "do not fit the format: 1 (first at line 2)"]);
}
