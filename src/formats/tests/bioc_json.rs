//! BioC JSON.

use serde_json::{Value, json};

use super::*;
use crate::data::limits::LINE_BYTES;

fn document() -> Value {
    let mark = |id: Value, text: &str, offset: usize| {
        let locations = json!([{"offset": offset, "length": text.chars().count()}]);
        json!({"infons": {"type": "Gene", "identifier": id, "valid": true}, "text": text, "locations": locations})
    };
    json!({"id": "55", "pmid": 7, "passages": [
        {"offset": 0, "text": "Aβ hit B. No.", "sentences": [], "annotations": [mark(json!("1;2"), "Aβ", 0), mark(json!(3), "B", 7)]},
        {"offset": 14, "text": "", "sentences": [{"offset": 20, "text": "C or D", "annotations": [mark(json!("4"), "C", 20), mark(Value::Null, "D", 25)]}]},
    ]})
}

#[test]
fn every_wrapping_gives_the_same_sentences() {
    let (folder, one) = (Folder::new(), document());
    let collection = json!({"source": "PubTator", "infons": {}, "documents": [one, one]});
    for text in [
        json!({"PubTator3": [one, one]}).to_string(),
        format!("{collection:#}"),
        json!([collection]).to_string(),
        json!([one, one]).to_string(),
        format!("{one}\n{one}\n"),
    ] {
        let (records, reading) = read(&folder.corpus("export.json", &text));
        assert_eq!(records.sentences, ["Aβ hit B. No. {Aβ=1} {Aβ=2} {B=3}", "C or D {C=4}"].repeat(2), "{text}");
        assert_eq!(records.sources, ["PMID:7"; 4]);
        assert_says(reading, &["Gene: 8 mentions", "having no id: 2"]);
    }
}

#[test]
fn json_that_is_cut_short_too_long_or_not_bioc_is_refused() {
    let (folder, whole) = (Folder::new(), document().to_string());
    assert_refused(&folder.corpus("a.json", format!("{whole}\n{}", &whole[..50])), &["a.json:2:", "EOF"]);
    assert_refused(&folder.corpus("a.json", format!("{whole}\n{{\"id\": 1}}")), &["a.json:2:", "`passages`"]);
    assert_refused(&folder.corpus("a.json", format!("{{\"passages\": [{}", " ".repeat(LINE_BYTES))), &["16 MiB"]);
}
