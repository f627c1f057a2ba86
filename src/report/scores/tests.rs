use super::ScoresPage;
use crate::infer::Step;
use crate::pipeline::{Preset, Results};
use serde_json::json;

/// Results of two seeds, with `text` wherever a user's text can stand.
fn results(text: &str) -> Results {
    let run = |seed: u64, auc: f64, precision: f64| {
        let share =
            |group: &str, weight: f64| json!({ "group": group, "paths": 4, "weight": weight, "even_weight": 2.0 });
        json!({
            "seed": seed, "measures": { "auc": auc, "max_f1": 50.0 }, "as_published": { "auc": auc - 10.0 },
            "pairs": 9, "facts": 2, "left_out": 1, "unseen_relations": { text: 1 },
            "curve": [[0.5, 1.0], [1.0, precision]], "relations": { text: { "facts": 2, "auc": auc, "max_f1": 1.0 } },
            "attention_by_kind": [share(text, 3.0), share("KG", 1.0)], "attention_by_length": [share("0–19", 2.0)],
        })
    };
    let hop = Step { from_name: text.into(), text: Some(text.into()), source: Some(text.into()), ..Step::default() };
    let case = json!({ "fact": [text, text, text], "scores": [0.1, 0.9], "attention": [0.0, 0.5], "kind": "hybrid", "hops": [hop] });
    let counts = [json!({ "what": "test facts", "found": 2, "published": 1950 })];
    serde_json::from_value(json!({
        "census": { "name": text, "paper": Preset::Nyt10, "counts": counts, "notes": [text], "differences": [text] },
        "settings": { "filters": text },
        "rows": [{ "name": text, "runs": [run(0, 40.0, 0.25), run(1, 44.0, 0.75)] }],
        "case_study": { "gained": 3, "lost": 2, "cases": [case] },
    }))
    .unwrap()
}

fn html(results: &Results) -> String {
    let mut bytes = Vec::new();
    ScoresPage::new(results).write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn users_text_adds_no_markup_to_the_page_or_its_plots() {
    let (hostile, plain) = (html(&results("</svg><script>{{ 7*7 }}\"&")), html(&results("plain")));
    assert_eq!(hostile.matches('<').count(), plain.matches('<').count());
    assert_eq!(hostile.matches("{{ 7*7 }}").count(), plain.matches("plain").count());
    assert_eq!(plain.matches("<svg").count(), 4);
}

#[test]
fn tables_hold_the_mean_and_deviation_over_seeds() {
    let page = html(&results("mine"));
    for expected in [
        "mine</th><td>42.0 ± 2.8</td><td>50.0 ± 0.0</td></tr>",
        "measured here: mine</th><td>32.0 ± 2.8</td><td>–</td>",
        "published: sent+ug+ranking+pretrain</th><td>55.0</td><td>86.0</td>",
        "mine</th><td>1.50 ± 0.00</td><td>0.50 ± 0.00</td>",
        "test facts</th><td>2</td><td>1950</td>",
        "Not comparable with the paper",
        "from 0.000 to 0.500",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
}

#[test]
fn the_files_beside_a_page_are_those_of_its_own_results() {
    let folder = tempfile::tempdir().unwrap();
    let save = |results: &Results| ScoresPage::new(results).save(folder.path().join("report.html")).unwrap();
    let full = results("bell\u{7}");
    let files = save(&full);
    let read = |name: &str| std::fs::read_to_string(files.join(name)).unwrap();
    assert_eq!(serde_json::from_str::<Results>(&read("results.json")).unwrap(), full);
    assert!(read("curves.svg").contains("Recall") && !read("curves.svg").contains('\u{7}'), "XML has no bell");
    assert_eq!(files.read_dir().unwrap().count(), 5);
    assert_eq!(save(&Results::default()).read_dir().unwrap().count(), 1);
}

#[test]
fn a_model_on_other_data_is_shown_with_one_auc_and_nothing_published() {
    let mut mine = results("mine");
    (mine.census.paper, mine.census.name) = (None, "test.tsv".into());
    mine.rows[0].runs.truncate(1);
    let page = html(&mine);
    assert!(page.contains("<title>Evaluation of “mine” on test.tsv: AUC 40.0</title>"));
    for words in ["NYT10", "ublished", "authors", "OpenNRE", "Table 2", "Figure"] {
        assert!(!page.contains(words) && html(&results("mine")).contains(words), "{words}");
    }
}

#[test]
fn the_relation_with_the_lowest_auc_is_marked() {
    let mut mine = results("mine");
    assert!(!html(&mine).contains("(weakest)"), "one relation has no rival");
    for run in &mut mine.rows[0].runs {
        for (name, facts, auc) in [("poor", 5, 12.0), ("good", 9, 80.0)] {
            let score = json!({ "facts": facts, "auc": auc, "max_f1": 1.0 });
            run.relations.insert(name.into(), serde_json::from_value(score).unwrap());
        }
    }
    let page = html(&mine);
    assert!(page.contains("poor <strong>(weakest)") && page.matches("(weakest)").count() == 1);
}
