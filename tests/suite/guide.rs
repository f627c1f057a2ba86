//! The commands of docs/guide.md, as typed.

use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

/// The guide's blocks of shell commands as one script. Its sample of decisions stands in for the curator.
fn script() -> String {
    let guide = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/guide.md")).unwrap();
    let blocks = guide.split("```").skip(1).step_by(2).map(|block| match block.split_once('\n').unwrap() {
        ("sh", commands) => commands.to_owned(),
        ("json", lines) => format!("cat > decisions.jsonl <<'END'\n{lines}END\n"),
        _ => String::new(),
    });
    blocks.collect()
}

#[test]
fn the_guides_two_months_run_as_typed() {
    let (folder, program) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_BIN_EXE_ugre")));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    Command::new("sh").args(["-ec", &script()]).env("PATH", path).current_dir(&folder).assert().success();

    let file = |name: &str| fs::read_to_string(folder.path().join("world").join(name)).unwrap();
    let rows = |name: &str| {
        Vec::from_iter(file(name).lines().skip(1).map(|row| Vec::from_iter(row.split('\t').map(String::from))))
    };
    let decisions = Vec::from_iter(file("decisions.jsonl").lines().map(|line| line.parse::<Value>().unwrap()));
    let is_about =
        |row: &[String], line: &Value| row[..3] == ["head", "relation", "tail"].map(|key| line[key].as_str().unwrap());
    let [accepted] = &rows("accepted.tsv")[..] else { panic!("one fact was accepted") };
    assert!(
        is_about(accepted, &decisions[0]) && accepted[6] == decisions[0]["sentence"] && accepted[9].starts_with("2027")
    );
    assert!(file("january.jsonl").contains(&accepted[6]));

    let (found, added) = (rows("february.tsv"), file("february.jsonl"));
    assert!(found.len() > 20);
    for row in found {
        assert!(row[14].split(" | ").all(|source| added.contains(&format!("\"{source}\""))), "{row:?}");
        assert!(!decisions.iter().any(|line| is_about(&row, line)));
    }
}
