use serde_json::json;

use super::{Folder, assert_says};
use crate::data::{Decision, Fact, Verdict};
use crate::formats::read_decisions;

fn line(head: &str, verdict: &str) -> String {
    format!("{}\n", json!({"head": head, "relation": "r", "tail": "t", "verdict": verdict}))
}

#[test]
fn the_later_decision_on_a_fact_stands() {
    let folder = Folder::new();
    let may = folder.file("may.jsonl", line("a", "accepted") + &line("b", "accepted"));
    let (june, empty) = (folder.file("june.jsonl", line("a", "rejected")), folder.file("empty.jsonl", ""));
    let decision = |head, verdict| Decision::new(Fact::new(head, "r", "t"), verdict);
    assert_eq!(
        read_decisions(&[may, june, empty]).unwrap(),
        [decision("b", Verdict::Accepted), decision("a", Verdict::Rejected)]
    );
}

#[test]
fn a_decision_is_written_back_with_every_field_that_it_was_read_with() {
    let folder = Folder::new();
    let record = json!({"head": "a", "relation": "r", "tail": "b", "verdict": "accepted", "sources": ["x"], "by": "Z"});
    let read = read_decisions(&[folder.file("d.jsonl", format!("\u{feff}{record}\r\n"))]).unwrap();
    assert_eq!(json!(read), json!([record]));
}

#[test]
fn a_line_that_is_no_decision_is_refused_by_its_number() {
    let folder = Folder::new();
    for (bad, cause) in [
        (line("a", "maybe"), "`accepted` or `rejected`"),
        (line(" ", "accepted"), "id is empty"),
        (r#"{"head": "a", "relation": "r", "tail": "b", "score": 0.9}"#.into(), "missing field `verdict`"),
        ("a\tr\tb".into(), "expected JSON Lines"),
    ] {
        let file = folder.file("d.jsonl", line("z", "rejected") + &bad);
        assert_says(read_decisions(&[file]).unwrap_err(), &["d.jsonl:2:", cause]);
    }
}
