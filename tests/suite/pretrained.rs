//! Pretrained encoders: their files, and their tokens and states beside those of Python's transformers.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tempfile::{TempDir, tempdir};
use ugre::burn::prelude::*;
use ugre::model::Pass;
use ugre::ops::Sequences;
use ugre::pretrained::Pretrained;

use crate::fixtures::{assert_close, assert_refused, contents, cpu, devices};

/// The folder of one of the tiny random encoders, which `record.py` beside them wrote.
pub fn tiny(family: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/encoders").join(family)
}

#[derive(Deserialize)]
struct Recorded {
    text: String,
    ids: Vec<u32>,
    spans: Vec<[usize; 2]>,
    states: Vec<f64>,
}

fn values(tensor: Tensor<2>) -> Vec<f64> {
    tensor.into_data().iter::<f64>().collect()
}

fn assert_as_recorded(folder: &Path) {
    let cases: Vec<Recorded> = serde_json::from_slice(&fs::read(folder.join("recorded.json")).unwrap()).unwrap();
    let (encoder, mut sequences) = (Pretrained::open(folder).unwrap(), Sequences::default());
    for Recorded { text, ids, spans, .. } in &cases {
        let tokens = encoder.tokenizer().encode(text).unwrap();
        assert_eq!(Vec::from_iter(tokens.iter().map(|token| token.id)), *ids, "{folder:?}: {text}");
        assert_eq!(Vec::from_iter(tokens.iter().map(|token| [token.span.start, token.span.end])), *spans, "{text}");
        sequences.push(ids, [ids.len() - 1, ids.len() / 2]);
    }
    let (width, pass) = (encoder.config().width, Pass::inference());
    let states = Vec::from_iter(cases.iter().flat_map(|case| case.states.iter().copied()));
    let ends = cases.iter().flat_map(|case| {
        [0, case.ids.len() - 1, case.ids.len() / 2].into_iter().flat_map(|at| &case.states[at * width..][..width])
    });
    let ends = Vec::from_iter(ends.copied());
    for device in devices() {
        let (transformer, what) = (encoder.transformer(&device).unwrap(), format!("{folder:?} on {device:?}"));
        assert_close(&values(transformer.forward(&sequences, &pass)), &states, 1e-4, &what);
        assert_close(&values(transformer.encode_ends(&sequences, &pass)), &ends, 1e-4, &what);
        assert_eq!(transformer.encode_ends(&Sequences::default(), &pass).dims(), [0, 3 * width]);
    }
}

#[test]
fn tokens_offsets_and_states_are_those_of_transformers() {
    ["bert", "distilbert", "roberta"].into_iter().for_each(|family| assert_as_recorded(&tiny(family)));
}

#[test]
#[ignore = "ENCODERS must list the folders of real encoders, each with the recorded.json of record.py"]
fn real_encoders_are_as_in_transformers() {
    std::env::split_paths(&std::env::var_os("ENCODERS").unwrap()).for_each(|folder| assert_as_recorded(&folder));
}

/// A copy of a tiny encoder in which `change` has had each file's name and bytes. It may remove a file by emptying it.
fn altered(family: &str, change: impl Fn(&str, &mut Vec<u8>)) -> TempDir {
    let folder = tempdir().unwrap();
    for (name, mut bytes) in contents(&tiny(family)) {
        change(&name, &mut bytes);
        if !bytes.is_empty() {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
    }
    folder
}

fn replace(bytes: &mut Vec<u8>, from: &str, to: &str) {
    *bytes = str::from_utf8(bytes).unwrap().replace(from, to).into();
}

fn load(folder: &TempDir) -> ugre::Result<()> {
    Pretrained::open(folder)?.transformer(&cpu()).map(drop)
}

#[test]
fn text_files_as_windows_saves_them_and_a_cased_vocabulary_that_does_not_say_so_give_the_same() {
    let folder = altered("distilbert", |name, bytes| match name {
        "tokenizer_config.json" => bytes.clear(),
        "config.json" | "vocab.txt" => {
            replace(bytes, "\n", "\r\n");
            bytes.splice(..0, "\u{feff}".bytes());
        }
        _ => {}
    });
    assert_as_recorded(folder.path());
}

#[test]
fn a_missing_or_damaged_file_is_named() {
    for (family, file) in [
        ("bert", "config.json"),
        ("bert", "vocab.txt"),
        ("bert", "pytorch_model.bin"),
        ("roberta", "tokenizer.json"),
        ("roberta", "model.safetensors"),
    ] {
        for kept in [0, 10] {
            let folder = altered(family, |name, bytes| bytes.truncate(if name == file { kept } else { usize::MAX }));
            assert_refused(load(&folder), file);
        }
    }
    assert_refused(Pretrained::open(tiny("bert/config.json")), "is not a folder");
    assert_refused(Pretrained::fetch("tests/no-such-encoder", &mut |_| ()), "is not a folder;");
}

#[test]
fn a_config_that_cannot_be_followed_is_refused_with_its_cause() {
    for (from, to, words) in [
        ("\"model_type\": \"bert\"", "\"model_type\": \"t5\"", "the architecture \"t5\" is not one"),
        ("\"gelu\"", "\"relu\"", "the activation is \"relu\""),
        ("\"is_decoder\": false", "\"is_decoder\": true", "is_decoder"),
        ("\"num_attention_heads\": 3", "\"num_attention_heads\": 0", "0 heads do not divide"),
        ("\"num_hidden_layers\": 3", "\"num_hidden_layers\": 4", "no tensor of floats for encoder.layer.3"),
        ("\"num_hidden_layers\": 3", "\"num_hidden_layers\": 4000000000", "layers must be from"),
        ("\"intermediate_size\": 20", "\"intermediate_size\": 21", "config.json implies [21, 12]"),
        ("\"vocab_size\": 1", "\"vocab_size\": ", "for an encoder of"),
        ("\"max_position_embeddings\": 96", "\"max_position_embeddings\": 9", "9 positions"),
    ] {
        let folder = altered("bert", |name, bytes| {
            if name == "config.json" {
                replace(bytes, from, to)
            }
        });
        assert_refused(load(&folder), words);
    }
}
