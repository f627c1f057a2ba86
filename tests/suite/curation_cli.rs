//! The commands that lead from a model to a curator's decisions, and back.

use std::fs;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use ugre::data::Fact;
use ugre::infer::Query;

use crate::cli::{TRAIN, assert_fails, json_lines, ugre, workspace};
use crate::fixtures::{MODEL, WORLD, contents};

#[track_caller]
fn printed(folder: &TempDir, arguments: &str) -> String {
    String::from_utf8(ugre(folder, arguments).assert().success().get_output().stdout.clone()).unwrap()
}

fn facts(lines: &[Value]) -> Vec<[&str; 3]> {
    lines.iter().map(|line| ["head", "relation", "tail"].map(|key| line[key].as_str().unwrap())).collect()
}

#[test]
fn discover_prints_the_librarys_findings_in_each_layout() {
    let (folder, found) = (workspace(), MODEL.discover(&Query::default().with_top(3)).unwrap());
    let lines: String = found.iter().map(|found| serde_json::to_string(found).unwrap() + "\n").collect();
    assert_eq!(printed(&folder, "discover model --top 3 --json"), lines);
    let table = printed(&folder, "discover model --top 3");
    assert!(table.lines().count() == 7 && table.lines().nth(1).unwrap().contains(&found[0].head_name), "{table}");
    let triple = format!("<http://b.org/{}> <http://b.org/{}> ", found[0].head, found[0].relation);
    let triples = printed(&folder, "discover model --as ntriples --base http://b.org/");
    assert!(triples.lines().find(|line| !line.starts_with('#')).unwrap().starts_with(&triple));

    assert_eq!(printed(&folder, "discover model --top 3 --out found.tsv --report found.html"), "");
    let read = ugre::formats::read_facts(&folder.path().join("found.tsv"), None).unwrap();
    assert!(read.iter().map(|fact| [&fact.head, &fact.tail]).eq(found.iter().map(|found| [&found.head, &found.tail])));
    assert!(fs::read_to_string(folder.path().join("found.html")).unwrap().contains(&found[2].tail_name));
}

#[test]
fn wrong_options_are_usage_errors() {
    let folder = workspace();
    for (arguments, words) in [
        ("discover model --shard 3/2", "from 1 to 2"),
        ("discover model --min-score 80", "from 0 to 1"),
        ("--json discover model --as tsv", "JSON Lines only"),
        ("discover model --out found.csv", "--as"),
        ("discover model --base kg/", "an IRI"),
        ("check", "--kg"),
        ("add model", "--corpus"),
        ("discover model --symmetric cures", "which the KG lacks"),
        ("discover model --decisions decisions.jsonl --as ntriples", "use `ugre accepted`"),
        ("accepted model --decisions decisions.jsonl --as neo4j", "--out"),
        ("accepted model --decisions decisions.jsonl --out facts.csv", "--as"),
    ] {
        assert_fails(ugre(&folder, arguments).assert(), 2, words);
    }
}

#[test]
fn no_command_writes_over_what_it_reads() {
    let folder = workspace();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("mine")).unwrap();
    fs::copy(path("kg.tsv"), path("mine/kg.tsv")).unwrap();
    fs::write(path("mine/judged.jsonl"), r#"{"head":"a","relation":"r","tail":"b","verdict":"accepted"}"#).unwrap();
    let before = [contents(&path("mine")), contents(&path("model"))];
    for arguments in [
        "discover model --decisions mine/judged.jsonl --out model/../mine/judged.jsonl",
        "discover model --decisions mine --report mine/judged.jsonl",
        "discover model --kg mine --out mine/kg.tsv",
        "discover model --out mine/new.tsv --report mine/new.tsv",
        "extract model mine/kg.tsv --out mine/kg.tsv",
        "eval model --pairs mine/kg.tsv --report mine/kg.tsv",
        "export model --out model/model.json",
    ] {
        assert_fails(ugre(&folder, arguments).assert(), 2, "which this command also uses");
    }
    assert!([contents(&path("mine")), contents(&path("model"))] == before);
    for _ in 0..2 {
        printed(&folder, "discover model --top 1 --out model/found.tsv");
    }
}

#[test]
fn judged_facts_stay_away_and_accepted_ones_join_the_kg() {
    let folder = workspace();
    let first = json_lines(&folder, "discover model --top 4");
    let judged = facts(&first[..2]);
    for ([head, relation, tail], verdict) in judged.iter().zip(["accepted", "rejected"]) {
        let line = json!({"head": head, "relation": relation, "tail": tail, "verdict": verdict});
        fs::write(folder.path().join(verdict), line.to_string()).unwrap();
    }
    let decisions = "--decisions accepted --decisions rejected";
    assert_eq!(facts(&json_lines(&folder, &format!("discover model --top 2 {decisions}"))), facts(&first[2..]));

    ugre(&folder, &format!("{TRAIN} --out next {decisions}")).assert().success();
    let next = json_lines(&folder, "discover next --top 9999 --evidence 0");
    assert!(facts(&next).iter().all(|fact| !judged.contains(fact)) && facts(&next).contains(&facts(&first)[2]));
    for ([head, relation, tail], known) in judged.iter().zip([true, false]) {
        assert_eq!(
            json_lines(&folder, &format!("explain next {head} {tail} --relation {relation}"))[0]["known"],
            known
        );
    }
}

#[test]
fn accepted_facts_load_as_a_kg_in_every_format() {
    let (folder, facts) = (workspace(), &WORLD.hidden[..4]);
    let line = |fact: &Fact, verdict| json!({"head": fact.head, "relation": fact.relation, "tail": fact.tail, "verdict": verdict});
    let mirror = Fact::new(&facts[0].tail, &facts[0].relation, &facts[0].head);
    let lines =
        facts.iter().map(|fact| line(fact, "accepted")).chain([&facts[3], &mirror].map(|fact| line(fact, "rejected")));
    fs::write(folder.path().join("judged"), String::from_iter(lines.map(|line| format!("{line}\n")))).unwrap();
    for (options, file) in [
        ("--out a.tsv", "a.tsv"),
        ("--out a.nt", "a.nt"),
        ("--as neo4j --out a.csv", "a_relationships.csv"),
        ("--as kgx --out a", "a_edges.tsv"),
    ] {
        printed(&folder, &format!("accepted model --decisions judged {options}"));
        let read = ugre::formats::read_facts(&folder.path().join(file), None).unwrap();
        let ids = |fact: &Fact| [&fact.head, &fact.relation, &fact.tail].map(|id| id.replace("urn:ugre:", ""));
        assert!(read.iter().map(ids).eq(facts[..3].iter().map(ids)), "{file}: {read:?}");
    }
    // These lines record no sentence, so it comes from the model.
    let lines = json_lines(&folder, &format!("accepted model --decisions judged --symmetric {}", facts[0].relation));
    assert!(lines.len() == 2 && lines[0]["tail"] == facts[1].tail && lines[0]["score"].is_f64());
    let said = WORLD.sentences.iter().find(|said| lines[0]["sentence"] == said.text).unwrap();
    assert!(said.mentions[1].id == facts[1].tail && lines[0]["source"] == json!(said.source));
}

#[test]
fn the_shards_of_predict_make_up_the_whole() {
    let folder = workspace();
    let shard = |shard| printed(&folder, &format!("predict model --pairs test.tsv --shard {shard}"));
    let [whole, one, two] = ["1/1", "1/2", "2/2"].map(shard);
    let rows = |table: &str| Vec::from_iter(table.lines().skip(1).map(String::from));
    let (mut merged, mut expected) = ([rows(&one), rows(&two)].concat(), rows(&whole));
    merged.sort();
    expected.sort();
    assert!(one.starts_with("head\trelation\ttail\tscore\n") && rows(&one).len() < expected.len());
    assert_eq!(expected.len(), WORLD.test.len() * MODEL.relations().len());
    assert_eq!(merged, expected);
}

#[test]
fn explain_takes_names_and_says_which_entity_it_does_not_know() {
    let (folder, fact) = (workspace(), &WORLD.hidden[0]);
    let [head, tail] = [&fact.head, &fact.tail].map(|id| MODEL.graph().readable(id));
    let lines = json_lines(&folder, &format!("explain model {head} {tail}"));
    assert_eq!(lines, json_lines(&folder, &format!("explain model {} {}", fact.head, fact.tail)));
    assert_eq!(lines.len(), MODEL.relations().len());
    assert!(printed(&folder, &format!("explain model {head} {tail}")).contains(&format!("[{head}]")));

    let line = &json_lines(&folder, &format!("explain model {head} nobody"))[0];
    assert_eq!(json!([line["unknown_head"], line["unknown_tail"], line["evidence"]]), json!([false, true, []]));
    let run = ugre(&folder, &format!("explain model {head} nobody")).assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("no entity has the id or the name \"nobody\""));
}

#[test]
fn extract_reads_wrapped_text_from_a_file_or_from_standard_input() {
    let (folder, fact) = (workspace(), &WORLD.hidden[0]);
    let [head, tail] = [&fact.head, &fact.tail].map(|id| MODEL.graph().readable(id));
    let note = folder.path().join("note.txt");
    fs::write(&note, format!("\u{feff}A title\r\n\r\n{head} meets\r\n{tail}.\r\n")).unwrap();
    let lines = json_lines(&folder, "extract model note.txt --stored nothing --min-score 0");
    let step = &lines[0]["evidence"][0]["hops"][0];
    assert_eq!(json!([step["text"], step["source"]]), json!([format!("{head} meets {tail}."), "note.txt"]));
    let mut piped = ugre(&folder, "extract model --stored nothing --min-score 0 --json");
    let expected = printed(&folder, "extract model note.txt --stored nothing --min-score 0 --json");
    piped.stdin(fs::File::open(note).unwrap()).assert().success().stdout(expected.replace("note.txt", "input"));
}

#[test]
fn check_prints_what_it_read_even_where_nothing_can_be_learnt() {
    let folder = workspace();
    let check = "check --kg kg.tsv --corpus corpus.jsonl";
    for arguments in [check, &format!("{check} --read-only"), "check --kg kg.tsv"] {
        let [reading] = &json_lines(&folder, arguments)[..] else { panic!("{arguments} printed more than one object") };
        assert_eq!(reading["facts"], WORLD.facts.len());
    }
    let run = ugre(&folder, &format!("{check} --relations cures")).assert().code(1);
    assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("Sample sentences"));
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("no relation \"cures\""));
}

#[test]
fn export_writes_the_librarys_weights() {
    let folder = workspace();
    assert_eq!(printed(&folder, "export model --out cli.safetensors"), "");
    MODEL.export_weights(folder.path().join("library.safetensors")).unwrap();
    let [cli, library] =
        ["cli", "library"].map(|name| fs::read(folder.path().join(format!("{name}.safetensors"))).unwrap());
    assert!(cli == library);
}

#[test]
fn the_demo_finds_facts_that_its_kg_file_lacks_and_its_held_out_files_have() {
    let folder = tempdir().unwrap();
    let lines = json_lines(&folder, "demo --files world --report world/demo.html");
    let file = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let (kg, held_out) = (file("world/kg.tsv"), file("world/valid.tsv") + &file("world/test.tsv"));
    for (line, fact) in lines.iter().zip(facts(&lines)) {
        let is_in = |rows: &str| rows.lines().any(|row| row == fact.join("\t"));
        assert!(!is_in(&kg) && line["hidden"] == is_in(&held_out) && line["synthetic"] == true, "{fact:?}");
    }
    assert!(lines.iter().filter(|line| line["hidden"] == true).count() >= 75);
    assert!(file("world/demo.html").contains("synthetic world"));
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_any_input_is_read() {
    // No input exists, so a command that had begun its work would name that instead.
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.tsv")).unwrap();
    fs::write(folder.path().join("page-files"), "").unwrap();
    let long = "x".repeat(300) + ".tsv";
    for command in [
        "discover model --as tsv --out",
        "discover model --report",
        "extract model text --as tsv --out",
        "extract model text --report",
        "eval model --pairs pairs --report",
        "export model --out",
        "demo --files world --report",
    ] {
        for output in ["missing/a.tsv", "page-files/a.tsv", "folder.tsv", "new/", &long] {
            assert_fails(ugre(&folder, &format!("{command} {output}")).assert(), 1, &format!("error: {output}: "));
        }
    }
    for (arguments, output) in [
        ("train --kg kg --corpus corpus --out page-files/a/b", "page-files/a/b"),
        ("train --kg kg --corpus corpus --overwrite --out page-files", "page-files"),
        ("demo --files page-files", "page-files"),
        ("eval model --pairs pairs --report page.html", "page-files"),
        ("train --kg absent --corpus absent --out new/model", "absent"),
        ("discover model --decisions absent --out a.tsv --report a.html", "absent"),
    ] {
        assert_fails(ugre(&folder, arguments).assert(), 1, &format!("error: {output}: "));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "a trial left something behind");
}

#[test]
fn every_command_that_reads_decisions_takes_the_later_date_and_reports_the_conflict() {
    let (folder, fact) = (workspace(), &WORLD.hidden[0]);
    fs::create_dir(folder.path().join("saved")).unwrap();
    // A browser's name for a second download sorts before that of the first.
    for (name, verdict, date) in [("decisions", "accepted", "2027-01-02"), ("decisions (1)", "rejected", "2027-01-03")]
    {
        let line =
            json!({"head": fact.head, "relation": fact.relation, "tail": fact.tail, "verdict": verdict, "date": date});
        fs::write(folder.path().join(format!("saved/{name}.jsonl")), line.to_string()).unwrap();
    }
    fs::write(folder.path().join("note.txt"), "Nothing.").unwrap();
    for command in ["discover model --top 1", "extract model note.txt", &format!("{TRAIN} --out next")] {
        let run = ugre(&folder, &format!("{command} --decisions saved")).assert().success();
        let notes = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(notes.contains("Conflicts: 1 fact") && notes.contains("(1).jsonl:1, which overrules"), "{notes}");
    }
    let explain = format!("explain next {} {} --relation {}", fact.head, fact.tail, fact.relation);
    assert_eq!(json_lines(&folder, &explain)[0]["known"], false);
}

#[cfg(target_os = "linux")]
#[test]
fn a_page_that_meets_a_full_disk_fails_the_job_but_not_the_table() {
    let folder = workspace();
    let run = ugre(&folder, "discover model --report /dev/full").assert().code(1);
    run.stdout(printed(&folder, "discover model"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_none() {
    let folder = workspace();
    for arguments in
        ["discover model", "explain model compound:0 protein:0 --json", "check --kg kg.tsv --corpus corpus.jsonl"]
    {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        assert_fails(ugre(&folder, arguments).stdout(full).assert(), 1, "cannot write the output");
        let (_, closed) = std::io::pipe().unwrap();
        ugre(&folder, arguments).stdout(closed).assert().success();
    }
}

#[test]
fn newer_text_is_read_with_the_models_id_options_and_checked_against_its_graph() {
    let folder = tempdir().unwrap();
    WORLD.write(folder.path()).unwrap();
    let corpus = fs::read_to_string(folder.path().join("corpus.jsonl")).unwrap();
    fs::write(folder.path().join("bare.jsonl"), corpus.replace(r#""id":"protein:"#, r#""id":""#)).unwrap();
    fs::write(folder.path().join("other.jsonl"), corpus.replace(r#""id":""#, r#""id":"other"#)).unwrap();
    printed(&folder, "train --kg kg.tsv --corpus bare.jsonl --id-prefix Protein=protein: --epochs 1 --out model");

    assert_eq!(printed(&folder, "discover model --corpus bare.jsonl"), printed(&folder, "discover model"));
    printed(&folder, "discover model --corpus bare.jsonl --known-only");
    assert_fails(ugre(&folder, "discover model --corpus other.jsonl").assert(), 1, "no id is shared");
    assert_fails(ugre(&folder, "discover model --known-only").assert(), 2, "need a --kg");
}
