//! The readers, tested through the public calls on small invented files.

mod benchmarks;
#[cfg(feature = "xml")]
mod bioc;
mod bioc_json;
mod corpus;
mod damaged;
mod decisions;
mod denials;
mod exports;
mod ids;
mod limits;
mod plain;
mod pubtator;
#[cfg(feature = "rdf")]
mod rdf;
mod rules;
mod saved;
mod tables;
mod vectors;

use std::io::Write;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::TempDir;

use super::{Inputs, Reading};
use crate::Result;
use crate::data::{Fact, Name, Sentence, Sink};

/// A temporary folder of input files.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    fn kg(&self, name: &str, content: impl AsRef<[u8]>) -> Inputs {
        Inputs::default().with_kg(self.file(name, content))
    }

    fn corpus(&self, name: &str, content: impl AsRef<[u8]>) -> Inputs {
        Inputs::default().with_corpus(self.file(name, content))
    }
}

/// What reached the sink, written out: `head|relation|tail`, `id|name`, and `text {mention=id}`.
#[derive(Debug, Default, PartialEq)]
struct Records {
    facts: Vec<String>,
    denials: Vec<String>,
    names: Vec<String>,
    sentences: Vec<String>,
    sources: Vec<String>,
}

impl Sink for Records {
    fn fact(&mut self, Fact { head, relation, tail }: Fact) -> Result<()> {
        self.facts.push([head, relation, tail].join("|"));
        Ok(())
    }

    fn denial(&mut self, Fact { head, relation, tail }: Fact) -> Result<()> {
        self.denials.push([head, relation, tail].join("|"));
        Ok(())
    }

    fn name(&mut self, Name { id, name }: Name) -> Result<()> {
        self.names.push([id, name].join("|"));
        Ok(())
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        self.sentences.extend(sentences.iter().map(written));
        self.sources.extend(sentences.into_iter().filter_map(|sentence| sentence.source));
        Ok(())
    }
}

fn written(Sentence { text, mentions, .. }: &Sentence) -> String {
    mentions
        .iter()
        .fold(text.clone(), |line, mention| format!("{line} {{{}={}}}", &text[mention.span.clone()], mention.id))
}

#[track_caller]
fn read(inputs: &Inputs) -> (Records, Reading) {
    let mut records = Records::default();
    let reading = inputs.read(&mut records).unwrap();
    (records, reading)
}

#[track_caller]
fn assert_says(message: impl ToString, parts: &[&str]) {
    let message = message.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}

#[track_caller]
fn assert_refused(inputs: &Inputs, parts: &[&str]) {
    assert_says(inputs.check().unwrap_err(), parts);
}

fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// A line of the JSON Lines format whose mentions, given as id and type, are the text's letters.
fn json_line(mentions: &[(&str, &str)]) -> String {
    let mention = |(place, (id, kind))| serde_json::json!({"id": id, "type": kind, "span": [place, place + 1]});
    let marks: Vec<_> = (0..).zip(mentions.iter().copied()).map(mention).collect();
    format!("{}\n", serde_json::json!({"text": "x".repeat(marks.len()), "mentions": marks}))
}

fn bzip2(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}
