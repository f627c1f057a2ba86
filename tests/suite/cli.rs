//! The command line's contract: what goes where, and the exit status.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use serde_json::Value;
use tempfile::{TempDir, tempdir};
use ugre::Extractor;
use ugre::infer::Overlap;

use crate::fixtures::{MODEL, WORLD, contents, cpu};

pub const TRAIN: &str = "train --kg kg.tsv --corpus corpus.jsonl --names names.tsv --train train.tsv --valid valid.tsv \
                     --variant sent+ug+ranking+pretrain --filters 8 --epochs 2";

/// A folder with the world's files, and a trained model in `model`.
pub fn workspace() -> TempDir {
    let folder = tempdir().unwrap();
    WORLD.write(&folder).unwrap();
    MODEL.save(folder.path().join("model")).unwrap();
    folder
}

pub fn ugre(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ugre"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// The standard output of a run that succeeds, every line of which must be JSON.
#[track_caller]
pub fn json_lines(folder: &TempDir, arguments: &str) -> Vec<Value> {
    let run = ugre(folder, arguments).arg("--json").assert().success();
    str::from_utf8(&run.get_output().stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
pub fn assert_fails(run: Assert, status: i32, words: &str) {
    let run = run.code(status).stdout("");
    let message = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(message.contains(words), "{words:?} is not in: {message}");
}

#[test]
fn train_prints_a_line_for_each_epoch_and_leaves_a_model() {
    let folder = workspace();
    let epochs = json_lines(&folder, &format!("{TRAIN} --out new"));
    assert_eq!(
        epochs.iter().map(|epoch| &epoch["stage"]).collect::<Vec<_>>(),
        ["textual", "hybrid", "kg", "all", "all"]
    );
    for epoch in &epochs {
        assert_eq!(epoch["bags"], WORLD.train.len());
        assert!(["paths", "seconds", "loss"].iter().all(|key| epoch[key].as_f64().unwrap() > 0.0), "{epoch}");
        assert_eq!(epoch["valid_auc"].is_number(), epoch["stage"] == "all");
    }
    let model: Extractor = Extractor::load(folder.path().join("new"), &cpu()).unwrap();
    assert_eq!(model.relations(), MODEL.relations());
    assert!(contents(&folder.path().join("new")).keys().all(|name| name.starts_with("model")), "a checkpoint is left");
}

#[test]
fn runs_on_1_and_4_threads_write_the_same_folder() {
    let folder = workspace();
    let [one, four] = [1, 4].map(|threads| {
        ugre(&folder, &format!("{TRAIN} --out on{threads} --threads {threads}")).assert().success().stdout("");
        contents(&folder.path().join(format!("on{threads}")))
    });
    assert!(one == four);
}

#[test]
fn predict_prints_the_librarys_score_for_each_pair_and_relation_with_or_without_labels() {
    let folder = workspace();
    let unlabelled: String = WORLD.test.iter().map(|pair| format!("{}\t{}\n", pair.head, pair.tail)).collect();
    fs::write(folder.path().join("pairs.tsv"), unlabelled).unwrap();
    let predictions = MODEL.predict(&WORLD.test).unwrap();
    let expected: BTreeMap<_, _> = predictions.iter().map(|p| ([p.head, p.relation, p.tail], p.score)).collect();
    for arguments in ["--pairs test.tsv", "--pairs pairs.tsv", "--pairs test.tsv --device ndarray"] {
        let lines = json_lines(&folder, &format!("predict model {arguments}"));
        let mut left = expected.clone();
        for line in &lines {
            let score = left.remove(&["head", "relation", "tail"].map(|key| line[key].as_str().unwrap())).unwrap();
            assert!((line["score"].as_f64().unwrap() - score).abs() < 1e-6, "{line}");
        }
        assert!(left.is_empty(), "{left:?}");
    }
}

#[test]
fn eval_prints_one_object_of_percentages() {
    let (lines, ranking) = (
        json_lines(&workspace(), "eval model --pairs test.tsv"),
        MODEL.evaluate(&WORLD.test, Overlap::Exclude).unwrap().ranking,
    );
    let [object] = &lines[..] else { panic!("{lines:?}") };
    for (key, share) in
        [("auc", ranking.auc()), ("max_f1", ranking.max_f1()), ("p@100", ranking.precision_at(100).unwrap())]
    {
        assert!((object[key].as_f64().unwrap() - 100.0 * share).abs() <= 0.005, "{key} in {object}");
    }
    assert_eq!(object["pairs"], WORLD.test.len());
}

#[test]
fn eval_on_the_training_pairs_needs_a_flag() {
    let folder = workspace();
    assert_fails(ugre(&folder, "eval model --pairs train.tsv").assert(), 1, "--keep-overlap");
    assert_eq!(json_lines(&folder, "eval model --pairs train.tsv --keep-overlap")[0]["overlapping"], WORLD.train.len());
}

#[test]
fn a_newer_knowledge_graph_takes_the_saved_ones_place() {
    let folder = workspace();
    let facts = WORLD
        .facts
        .iter()
        .chain(&WORLD.hidden)
        .map(|fact| format!("{}\t{}\t{}\n", fact.head, fact.relation, fact.tail));
    fs::write(folder.path().join("newer.tsv"), facts.collect::<String>()).unwrap();
    let predict = |more: &str| json_lines(&folder, &format!("predict model --pairs test.tsv {more}"));
    assert_eq!(predict("--kg kg.tsv"), predict(""));
    assert_ne!(predict("--kg newer.tsv"), predict(""));
}

#[test]
fn out_is_replaced_only_when_asked() {
    let folder = workspace();
    let (model, train) =
        (|| contents(&folder.path().join("model")), |more: &str| ugre(&folder, &format!("{TRAIN} {more}")).assert());
    let before = model();
    assert_fails(train("--out model"), 1, "--overwrite");
    assert_fails(train("--out model --resume"), 1, "filters (was 9, is 8)");
    fs::create_dir(folder.path().join("papers")).unwrap();
    fs::write(folder.path().join("papers/thesis.tex"), "precious").unwrap();
    assert_fails(train("--out papers --resume"), 1, "thesis.tex");
    assert!(model() == before);
    train("--out model --overwrite").success();
    assert!(model() != before);
}

#[test]
fn resume_starts_afresh_with_no_checkpoint_and_does_nothing_once_finished() {
    let (folder, command) = (workspace(), format!("{TRAIN} --out new --resume"));
    assert_eq!([json_lines(&folder, &command).len(), json_lines(&folder, &command).len()], [5, 0]);
}

#[test]
fn wrong_usage_exits_with_2_and_leaves_nothing() {
    let folder = workspace();
    assert_fails(ugre(&folder, "predict model").assert(), 2, "--pairs");
    for (more, words) in [
        ("--frobnicate", "--frobnicate"),
        ("--threads 0", "--threads"),
        ("--device abacus", "abacus"),
        ("--batch 0", "batch size"),
        ("--max-hops 9", "hops"),
    ] {
        assert_fails(ugre(&folder, &format!("{TRAIN} --out new {more}")).assert(), 2, words);
        assert!(!folder.path().join("new").exists(), "{more} leaves a folder");
    }
}

#[test]
fn a_relation_that_no_pair_has_exits_with_1_and_leaves_nothing() {
    let folder = workspace();
    assert_fails(ugre(&folder, &format!("{TRAIN} --out new --relations cures")).assert(), 1, "cures");
    assert!(!folder.path().join("new").exists());
}

#[test]
fn a_missing_file_or_model_exits_with_1_and_is_named() {
    let folder = workspace();
    assert_fails(ugre(&folder, "predict model --pairs absent.tsv").assert(), 1, "absent.tsv");
    assert_fails(ugre(&folder, "predict absent --pairs test.tsv").assert(), 1, "absent: is not a model folder");
}

#[test]
fn a_bad_line_exits_with_1_and_is_named_by_file_and_line() {
    for (file, bad) in [("kg.tsv", "one\ttwo"), ("corpus.jsonl", "{\"text\": 3"), ("train.tsv", "one")] {
        let folder = workspace();
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        let mut lines: Vec<&str> = text.lines().collect();
        lines.insert(6, bad);
        fs::write(folder.path().join(file), lines.join("\n")).unwrap();
        assert_fails(ugre(&folder, &format!("{TRAIN} --out new")).assert(), 1, &format!("{file}:7: "));
    }
}

#[test]
fn a_closed_pipe_is_no_failure_and_training_still_saves() {
    let folder = workspace();
    for arguments in [&format!("{TRAIN} --out new --json"), "predict new --pairs test.tsv", "eval new --pairs test.tsv"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        ugre(&folder, arguments).stdout(writer.try_clone().unwrap()).stderr(writer).assert().success();
    }
}
