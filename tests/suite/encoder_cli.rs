//! `train --encoder`, from a folder and from a stand-in for the Hub on this machine.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use assert_cmd::assert::{Assert, OutputAssertExt};
use tempfile::TempDir;

use crate::cli::{assert_fails, json_lines, ugre, workspace};
use crate::fixtures::{WORLD, contents};
use crate::pretrained::tiny;

const TRAIN: &str = "train --kg kg.tsv --corpus corpus.jsonl --names names.tsv --train train.tsv --valid valid.tsv \
                     --members 2 --epochs 1 --overwrite --out new";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// Serves the tiny encoders as `tiny/FAMILY`, and as `broken/FAMILY` with the weights cut short. Returns its address
/// and the paths that it has been asked for.
fn hub() -> (String, Arc<Mutex<Vec<String>>>) {
    let (listener, asked) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
    let (address, log) = (format!("http://{}", listener.local_addr().unwrap()), asked.clone());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let head =
                Vec::from_iter(BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
            let path = head[0].split(' ').nth(1).unwrap();
            log.lock().unwrap().push(path.into());
            let ["", owner, family, "resolve", "main" | COMMIT, file] = path.split('/').collect::<Vec<_>>()[..] else {
                panic!("{path}")
            };
            let (status, body) = fs::read(tiny(family).join(file)).map_or((404, Vec::new()), |body| (200, body));
            let length = body.len() + usize::from(owner == "broken" && file.contains("model"));
            // As mirrors do, it names the commit only in answer to HEAD.
            let (commit, body) = if head[0].starts_with("HEAD") {
                (format!("x-repo-commit: {COMMIT}\r\n"), Vec::new())
            } else {
                (String::new(), body)
            };
            let head = format!("HTTP/1.1 {status} X\r\n{commit}content-length: {length}\r\nconnection: close\r\n\r\n");
            stream.write_all(&[head.as_bytes(), &body].concat()).ok();
        }
    });
    (address, asked)
}

fn train(folder: &TempDir, encoder: &str, environment: &[(&str, &str)]) -> Assert {
    let mut command = ugre(folder, &format!("{TRAIN} --encoder-epochs 1 --encoder {encoder}"));
    command.env_clear().env("HF_HOME", folder.path().join("home")).envs(environment.iter().copied()).assert()
}

#[test]
fn every_command_works_once_the_encoders_own_folder_is_gone() {
    let folder = workspace();
    let encoder = folder.path().join("encoder");
    fs::create_dir(&encoder).unwrap();
    contents(&tiny("roberta")).into_iter().for_each(|(name, bytes)| fs::write(encoder.join(name), bytes).unwrap());
    let notes = train(&folder, "encoder", &[]).success().get_output().stderr.clone();
    assert!(!String::from_utf8_lossy(&notes).contains("--encoder"));
    fs::remove_dir_all(encoder).unwrap();
    let pair = &WORLD.test[0];
    let explain = format!("explain new {} {}", pair.head, pair.tail);
    for arguments in ["eval new --pairs test.tsv", "predict new --pairs test.tsv", "discover new --top 3", &explain] {
        assert!(!json_lines(&folder, arguments).is_empty(), "{arguments}");
    }
    let notes = ugre(&folder, TRAIN).assert().success().get_output().stderr.clone();
    assert_eq!(String::from_utf8_lossy(&notes).matches("--encoder").count(), 1);
}

#[test]
fn a_name_is_downloaded_into_the_usual_cache_once() {
    let (folder, (address, asked)) = (workspace(), hub());
    let online = [("HF_ENDPOINT", &*address)];
    assert_fails(train(&folder, "tiny/bert", &[online[0], ("HF_HUB_OFFLINE", "1")]), 1, "HF_HUB_OFFLINE is set");
    assert_eq!(asked.lock().unwrap().len(), 0);
    train(&folder, "tiny/bert", &online).success();
    let cache = folder.path().join("home/hub/models--tiny--bert");
    assert_eq!(fs::read_to_string(cache.join("refs/main")).unwrap(), COMMIT);
    let files = contents(&cache.join("snapshots").join(COMMIT));
    assert_eq!(Vec::from_iter(files.keys()), ["config.json", "pytorch_model.bin", "vocab.txt"]);
    asked.lock().unwrap().clear();
    train(&folder, "tiny/bert", &online).success();
    assert_eq!(asked.lock().unwrap().len(), 0);
}

#[test]
fn an_unknown_name_and_a_broken_download_are_errors_that_leave_no_half_file() {
    let (folder, (address, _)) = (workspace(), hub());
    let online = [("HF_ENDPOINT", &*address)];
    assert_fails(train(&folder, "tiny/gpt", &online), 1, "the Hub has no such model");
    assert_fails(train(&folder, "broken/roberta", &online), 1, "the download broke off");
    let files = contents(&folder.path().join("home/hub/models--broken--roberta/snapshots").join(COMMIT));
    assert_eq!(Vec::from_iter(files.keys()), ["config.json", "tokenizer.json"]);
    assert_fails(train(&folder, "tiny/bert", &[("HF_ENDPOINT", "nowhere")]), 1, "the request to the Hub failed");
    assert!(!folder.path().join("new").exists());
}
