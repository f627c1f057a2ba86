use super::Layout;
use crate::data::{Fact, PathKind};
use crate::infer::{Finding, Piece, Stance, Step};

/// That `head` treats gout, with a path and then a sentence.
pub fn finding(head: &str) -> Finding {
    let step = |from: &str, to: &str| Step {
        from: from.into(),
        to: to.into(),
        from_name: from.into(),
        to_name: to.into(),
        ..Step::default()
    };
    let said = |from: &str, to: &str, source: &str| {
        let (start, end) = (from.chars().count(), from.chars().count() + 6);
        Step {
            text: Some(format!("{from} hits {to}.")),
            spans: Some([[0, start], [end, end + to.len()]]),
            source: Some(source.into()),
            ..step(from, to)
        }
    };
    let needs = Step {
        fact: Some(Fact::new("gout", "needs", "XO")),
        relation_name: Some("needs".into()),
        ..step("XO", "gout")
    };
    let piece = |kind, path_kind, weight, hops| Piece {
        kind,
        path_kind,
        stance: None,
        weight,
        attention: Some(1.0),
        given: false,
        hops,
    };
    Finding {
        head: head.into(),
        relation: "R:1".into(),
        tail: "D:7".into(),
        score: 0.75,
        head_name: head.into(),
        relation_name: "treats".into(),
        tail_name: "gout".into(),
        known: false,
        stated: None,
        evidence: vec![
            piece("path", Some(PathKind::Hybrid), 0.5, vec![said(head, "XO", "doc2"), needs]),
            piece("sentence", None, -0.25, vec![said(head, "gout", "doc1")]),
        ],
        ..Finding::default()
    }
}

/// The same finding twice from a model with a reader: as stated, and as denied.
pub fn read_findings() -> [Finding; 2] {
    [(0.5, Stance::States), (0.25, Stance::Denies)].map(|(stated, stance)| {
        let mut found = Finding { stated: Some(stated), ..finding("Zol") };
        found.evidence[1].stance = Some(stance);
        found
    })
}

fn text_of(layout: Layout, findings: &[Finding]) -> String {
    let mut bytes = Vec::new();
    layout.write(findings, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn written(layout: Layout, heads: &[&str]) -> String {
    text_of(layout, &Vec::from_iter(heads.iter().map(|head| finding(head))))
}

#[test]
fn tables_give_the_stated_figure_and_the_stance_and_remark_on_what_only_paths_support() {
    let expected = [
        "score  stated  head  relation  tail",
        "0.750  0.500   Zol   treats    gout",
        "       -0.250  states: [Zol] hits [gout].  (doc1)",
        "0.750  0.250   Zol   treats    gout  (supported only by paths)",
        "       -0.250  denies: [Zol] hits [gout].  (doc1)",
    ];
    assert_eq!(Vec::from_iter(text_of(Layout::Table { pieces: 1 }, &read_findings()).lines()), expected);
    let tsv = text_of(Layout::Tsv, &read_findings());
    assert_eq!(
        Vec::from_iter(tsv.lines().map(|line| Vec::from_iter(line.split('\t'))[10..13].join("\t"))),
        ["stated\tstance\tremark", "0.500000\tstates\t", "0.250000\tdenies\tsupported only by paths"]
    );
}

#[test]
fn json_has_a_stance_only_on_a_sentence_that_was_read() {
    let line: serde_json::Value = text_of(Layout::JsonLines, &read_findings()[1..]).parse().unwrap();
    assert!(line["stated"] == 0.25 && line["evidence"][1]["stance"] == "denies");
    assert_eq!(line["evidence"][0].get("stance"), None);
    let unread = written(Layout::JsonLines, &["Zol"]);
    assert!(!unread.contains("stated") && !unread.contains("stance"), "{unread}");
}

#[cfg(feature = "rdf")]
#[test]
fn a_comment_before_a_triple_says_how_far_it_is_stated() {
    let text = text_of(Layout::NTriples(Default::default()), &read_findings());
    assert_eq!(Vec::from_iter(text.lines().step_by(2)), ["# stated 0.500", "# stated 0.250"]);
    assert_eq!(oxttl::NTriplesParser::new().for_slice(&text).map(Result::unwrap).count(), 2);
}

#[test]
fn the_table_shows_the_best_sentence_first_and_each_fact_in_its_own_direction() {
    let expected = [
        "score  head   relation  tail",
        "0.750  Zoëol  treats    gout",
        "       -0.250  [Zoëol] hits [gout].  (doc1)",
        "       +0.500  Zoëol ~ XO <-needs- gout",
        "                 [Zoëol] hits [XO].  (doc2)",
    ];
    assert_eq!(Vec::from_iter(written(Layout::Table { pieces: 9 }, &["Zoëol"]).lines()), expected);
    assert_eq!(Vec::from_iter(written(Layout::Table { pieces: 1 }, &["Zoëol"]).lines()), expected[..3]);
}

#[test]
fn no_control_character_of_a_name_reaches_a_table() {
    for (layout, lines) in [(Layout::Table { pieces: 9 }, 5), (Layout::Tsv, 2)] {
        let text = written(layout, &["a\x1b[2J\n\u{202e}"]);
        assert!(!text.contains(['\x1b', '\u{202e}']) && text.lines().count() == lines, "{text}");
    }
}

#[test]
fn a_tsv_row_has_its_sentence_its_own_sources_apart_from_its_paths_and_no_formula() {
    assert_eq!(
        written(Layout::Tsv, &["=1+1"]).lines().nth(1).unwrap(),
        "'=1+1\tR:1\tD:7\t0.750000\t'=1+1\ttreats\tgout\tfalse\t'=1+1 hits gout.\tdoc1\t\t\t\tdoc2\t\t\t\t"
    );
}

#[cfg(feature = "rdf")]
#[test]
fn iris_stay_as_they_are_and_other_ids_are_escaped_under_the_base() {
    for (id, iri) in [
        ("http://a.org/Zoë#1", "http://a.org/Zoë#1"),
        ("http://a.org/a b", "http://a.org/a%20b"),
        ("MESH:D1", "http://b.org/MESH:D1"),
        ("é> .\n<%", "http://b.org/%C3%A9%3E%20.%0A%3C%25"),
        ("x y://", "http://b.org/x%20y://"),
    ] {
        let text = written(Layout::NTriples("http://b.org/".parse().unwrap()), &[id]);
        assert_eq!(text, format!("<{iri}> <http://b.org/R:1> <http://b.org/D:7> .\n"));
        assert!(oxttl::NTriplesParser::new().for_slice(&text).all(|triple| triple.is_ok()), "{text}");
    }
}

#[cfg(feature = "rdf")]
#[test]
fn a_base_that_ids_cannot_follow_is_refused() {
    for base in ["", "kg/", "http://b.org", "http://b.org/a b/"] {
        assert!(base.parse::<super::BaseIri>().is_err(), "{base}");
    }
}
