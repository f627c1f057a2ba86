//! What the readers understood reaches a model, and their messages reach the user as flags.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::cli::{assert_fails, json_lines, ugre, workspace};

const QUICK: &str = "--variant sent --filters 4 --epochs 1";

/// Each discovered fact as a row of a table.
fn discovered(folder: &TempDir, arguments: &str) -> Vec<String> {
    let row = |fact: &Value| ["head", "relation", "tail"].map(|part| fact[part].as_str().unwrap()).join("\t");
    json_lines(folder, &format!("discover {arguments} --top 100000 --evidence 0")).iter().map(row).collect()
}

#[test]
fn a_denied_fact_is_discovered_neither_after_training_nor_from_a_newer_kg() {
    let folder = workspace();
    ugre(&folder, &format!("train --kg kg.tsv --corpus corpus.jsonl --out plain {QUICK}")).output().unwrap();
    let all = discovered(&folder, "plain");
    let kg = fs::read_to_string(folder.path().join("kg.tsv")).unwrap();
    let stated = kg.lines().next_back().unwrap();
    let edges = format!("subject\tpredicate\tobject\tnegated\n{kg}{}\tTrue\n{stated}\tTrue\n", all[0]);
    fs::write(folder.path().join("edges.tsv"), edges).unwrap();

    let run = ugre(&folder, &format!("train --kg edges.tsv --corpus corpus.jsonl --out new {QUICK}")).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("also stated, and so stay in the KG: 1"));
    assert_eq!(discovered(&folder, "new"), all[1..]);
    assert_eq!(discovered(&folder, "plain --kg edges.tsv"), all[1..]);
}

#[test]
fn a_model_reads_newer_text_through_its_own_id_map() {
    let folder = workspace();
    let path = |name: &str| folder.path().join(name);
    let corpus = fs::read_to_string(path("corpus.jsonl")).unwrap();
    fs::write(path("respelt.jsonl"), corpus.replace("\"protein:", "\"P")).unwrap();
    fs::write(path("map.tsv"), (0..1000).map(|n| format!("P{n}\tprotein:{n}\n")).collect::<String>()).unwrap();
    json_lines(&folder, &format!("train --kg kg.tsv --corpus respelt.jsonl --id-map map.tsv --out new {QUICK}"));
    fs::remove_file(path("map.tsv")).unwrap();
    let own = discovered(&folder, "new");
    assert!(own.iter().any(|fact| fact.contains("protein:")));
    assert_eq!(discovered(&folder, "new --corpus respelt.jsonl"), own);
}

#[test]
fn messages_name_flags_and_leave_the_users_text_alone() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    write("wide.csv", "a,`kg`,\"\"\"`kg`\",d\n");
    let words = r#"("a", "`kg`", "\"`kg`", "d"); name those of the head, relation and tail with --kg-columns"#;
    assert_fails(assert_cmd::Command::from_std(ugre(&folder, "check --kg wide.csv")).assert(), 1, words);

    write("kg.tsv", "GENE:1\t`format`\tD1\n");
    write("a.pubtator", "1|t|a b\n1\t0\t1\ta\tGene\t1\n1\t2\t3\tb\tDisease\tD1\n");
    let run = ugre(&folder, "check --read-only --kg kg.tsv --corpus a.pubtator").output().unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(report.contains("pass --id-prefix Gene=GENE:") && report.contains("--`format`->"), "{report}");
}
