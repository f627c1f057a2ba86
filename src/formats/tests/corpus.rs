//! ugre's own corpus format, and the choice between formats.

use super::*;
use crate::formats::Format;

#[test]
fn spans_count_code_points_and_decide_what_is_meant() {
    let lines = r#"{"text": "😀 New York, York", "mentions": [{"id": "ny", "span": [2, 10]}, {"id": 7, "span": [12, 16]}], "source": 12}
{"text": "北京是中国的", "mentions": [{"id": " b ", "span": [0, 2], "type": null}, {"id": "c", "span": [3, 5]}], "year": 1}"#;
    let (records, reading) = read(&Folder::new().corpus("c.jsonl", lines));
    assert_eq!(records.sentences, ["😀 New York, York {New York=ny} {York=7}", "北京是中国的 {北京=b} {中国=c}"]);
    assert_eq!(records.sources, ["12"]);
    assert_eq!((reading.sentences, reading.linked_sentences, reading.mention_types[0].mentions), (2, 2, 4));
}

#[test]
fn a_record_that_cannot_be_used_is_refused_at_its_line() {
    let folder = Folder::new();
    for (line, cause) in [
        (r#"{"text": "é", "mentions": [{"id": "a", "span": [0, 2]}]}"#, "has 1 code points"),
        (r#"{"text": "ab", "mentions": [{"id": "a", "span": [1, 1]}]}"#, "is empty"),
        (r#"{"text": "ab", "mentions": [{"id": "", "span": [0, 1]}]}"#, "id is empty"),
        (r#"{"text": "ab", "entities": []}"#, "missing field `mentions`"),
        (r#"{"text": "ab","#, "whole on one line"),
        (r#"["ab", []]"#, "one whole JSON object"),
    ] {
        assert_refused(&folder.corpus("c.jsonl", json_line(&[]) + line), &["c.jsonl:2:", cause]);
    }
}

#[test]
fn order_and_line_numbers_hold_across_blocks() {
    let folder = Folder::new();
    let line = |n| format!("{{\"text\": \"{}\", \"mentions\": [], \"source\": {n}}}\r\n", "é".repeat(100));
    let text: String = (0..4000).map(line).collect();
    assert!(read(&folder.corpus("c.jsonl", &text)).0.sources.into_iter().eq((0..4000).map(|n| n.to_string())));
    assert_refused(&folder.corpus("c.jsonl", text + &"bad\n".repeat(500)), &["c.jsonl:4001:"]);
}

#[test]
fn a_format_that_does_not_fit_names_the_one_that_would() {
    let folder = Folder::new();
    let inputs = folder.corpus("abstracts.txt", "1|t|A title\n");
    assert_eq!(read(&inputs).1.files[0].format, "pubtator");
    assert_refused(&inputs.clone().with_format(Format::Jsonl), &["abstracts.txt:1:", "`format` pubtator"]);
    let as_text = inputs.with_format(Format::Text).with_names(folder.file("names.tsv", "t\ttitle\n"));
    assert_says(read(&as_text).1.summary(), &["looks like `format` pubtator"]);
    assert_refused(&folder.corpus("export.dat", "what is this\n"), &["export.dat:1:", "pass `format`"]);
}

#[test]
fn formats_are_found_by_their_names() {
    assert!(Format::ALL.iter().all(|format| format.to_string().parse::<Format>().unwrap() == *format));
    assert_says("docx".parse::<Format>().unwrap_err(), &["\"docx\"", "pubtator"]);
}

#[test]
fn the_long_report_shows_samples_and_no_control_characters() {
    let folder = Folder::new();
    let corpus = folder.file("c.jsonl", json_line(&[("a\x1b[2J", "Drug\x07"), ("b", "Drug\x07")]));
    let report = folder.kg("kg.tsv", "a\x1b[2J\tr\tc\n").with_corpus(corpus).check().unwrap().to_string();
    assert_says(&report, &[r"a\u{1b}[2J  --r->  c", r"x = b (Drug\u{7})", "2 mentions, 50.0% known"]);
    assert!(!report.contains(['\x1b', '\x07']));
}

#[test]
fn spans_in_another_unit_are_refused_unless_most_sentences_count_code_points() {
    let folder = Folder::new();
    let line = |text: &str, span: [usize; 2]| {
        format!("{}\n", serde_json::json!({"text": text, "mentions": [{"id": "a", "span": span}]}))
    };
    let (bytes, points) = (line("Café alum works well", [6, 10]), line("Café alum works well", [5, 9]));
    assert_refused(&folder.corpus("c.jsonl", json_line(&[]) + &bytes), &["c.jsonl:2:", "count bytes"]);
    assert_refused(&folder.corpus("c.jsonl", line("é😀 alum works", [4, 8])), &["c.jsonl:1:", "count UTF-16"]);
    assert_refused(&folder.corpus("c.jsonl", line("北京", [0, 6])), &["c.jsonl:1:", "count bytes"]);
    assert_eq!(read(&folder.corpus("c.jsonl", bytes + &points.repeat(2))).1.sentences, 3);
    assert_eq!(read(&folder.corpus("c.jsonl", line("é antiCD20", [6, 10]))).0.sentences, ["é antiCD20 {CD20=a}"]);
    let row = r#"{"text": "Zoë met Al today", "h": {"id": "z", "pos": [0, 4]}, "t": {"id": "a", "pos": [9, 11]}}"#;
    assert_refused(&folder.corpus("c.jsonl", row), &["c.jsonl:1:", "count bytes"]);
}

#[test]
fn mentions_that_share_their_words_do_not_count_as_two_entities() {
    let text = "1|t|ab\n1\t0\t2\tab\tT\tx;y\n1\t1\t2\tb\tT\tz\n";
    assert_eq!(read(&Folder::new().corpus("a.txt", text)).1.linked_sentences, 0);
}
