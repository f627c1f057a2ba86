use serde_json::json;

use super::{Folder, assert_says};
use crate::data::{Decision, Fact, Verdict};
use crate::formats::{Decisions, read_decisions};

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

/// A line on the one fact that these tests contest.
fn dated(verdict: &str, date: &str) -> String {
    format!("{}\n", json!({"head": "a", "relation": "r", "tail": "t", "verdict": verdict, "date": date}))
}

#[test]
fn the_later_date_stands_in_either_order_of_the_files() {
    let folder = Folder::new();
    for (earlier, later) in [
        ("2027-01-02T10:00:00.000Z", "2027-01-02T10:00:00.001Z"),
        ("2027-01-02T10:00:00Z", "2027-01-02T10:00:00.500Z"),
        ("2027-01-03T08:00:00+09:00", "2027-01-02T20:00:00-05:00"),
        ("2027-01-02T10:00:00Z", "2027-01-02 10:01"),
        ("2027-01-02T23:00:00Z", "2027-01-02"),
        ("2027-01-02", "2027-01-03T00:00:00Z"),
    ] {
        let old = folder.file("old.jsonl", dated("accepted", earlier));
        let new = folder.file("new.jsonl", dated("rejected", later));
        for files in [[old.clone(), new.clone()], [new, old]] {
            let [decision] = &read_decisions(&files).unwrap()[..] else { panic!("one fact has one decision") };
            assert_eq!((decision.verdict, &decision.notes["date"]), (Verdict::Rejected, &json!(later)));
        }
    }
}

#[test]
fn a_line_added_by_hand_overrules_those_before_it_and_their_copies_but_not_a_later_verdict() {
    let (folder, saved) = (Folder::new(), dated("accepted", "2027-01-02T10:00:00.000Z"));
    let standing = |lines: &[&str]| read_decisions(&[folder.file("d.jsonl", lines.concat())]).unwrap().remove(0);
    let by_hand = standing(&[&saved, &line("a", "rejected"), &saved]);
    assert_eq!((by_hand.verdict, &by_hand.notes["date"]), (Verdict::Rejected, &json!("2027-01-02T10:00:00.001Z")));
    let later = dated("accepted", "2027-01-05T10:00:00.000Z");
    assert_eq!(standing(&[&saved, &line("a", "rejected"), &later]).verdict, Verdict::Accepted);

    for date in ["last Tuesday", "03/01/2027", "", "2027-13-45"] {
        let odd = standing(&[&saved, &dated("rejected", date)]);
        assert_eq!((odd.verdict, &odd.notes["date"]), (Verdict::Rejected, &json!(date)));
    }
}

#[test]
fn each_fact_with_both_verdicts_is_one_conflict() {
    let folder = Folder::new();
    let agreed = line("b", "accepted").repeat(2);
    let new = folder.file("new.jsonl", agreed.clone() + &dated("rejected", "2027-01-03"));
    let old = folder.file("old.jsonl", dated("accepted", "2027-01-02") + &dated("accepted", "2027-01-01"));
    let report = Decisions::read(&[new.clone(), old.clone()]).unwrap().conflict_report().unwrap();
    let expected = format!("  a r t: rejected at {}:3, which overrules accepted at {}:1", new.display(), old.display());
    assert_eq!(Vec::from_iter(report.lines().skip(1)), [expected]);
    assert_eq!(Decisions::read(&[folder.file("agreed.jsonl", agreed)]).unwrap().conflict_report(), None);

    let both = |n: usize| ["accepted", "rejected"].map(|verdict| line(&n.to_string(), verdict)).concat();
    let many = Decisions::read(&[folder.file("many.jsonl", String::from_iter((0..25).map(both)))]).unwrap();
    assert!(many.conflicts.len() == 25 && many.conflict_report().unwrap().ends_with("and 5 more"));
}
