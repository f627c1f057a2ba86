//! Each reader, on arbitrary bytes. What a corpus reader accepts also goes through the tokeniser into a graph.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use ugre::data::Sentence;
use ugre::formats::*;
use ugre::graph::Graph;
use ugre::pipeline::BenchmarkFiles;

/// Neither a summary nor an error may hold a character that a terminal would obey.
fn assert_printable(outcome: ugre::Result<impl Display>) {
    let shown = outcome.map_or_else(|error| error.to_string(), |summary| summary.to_string());
    assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
}

fn assert_spans_fit(sentence: &Sentence) {
    for mention in &sentence.mentions {
        assert!(!mention.id.is_empty() && !sentence.text[mention.span.clone()].is_empty());
    }
}

fn build(inputs: Inputs) {
    let outcome = Graph::read(&inputs).inspect(|(graph, _)| graph.sentences().for_each(|one| assert_spans_fit(&one)));
    assert_printable(outcome.map(|(_, reading)| reading));
}

pub fn read(reader: &str, bytes: &[u8], folder: &Path) {
    let path = &folder.join(match reader {
        "ntriples" => "input.nt",
        "turtle" => "input.ttl",
        _ => "relation2id.txt",
    });
    fs::write(path, bytes).unwrap();
    let inputs = Inputs::default();
    match reader {
        "facts" => {
            let inputs = inputs.with_kg(path);
            assert_printable(inputs.check());
            assert_printable(inputs.with_kg_columns("M:{head},relation,=tail").with_kg_where("relation!=").check());
            assert_printable(read_pairs(path).map(|pairs| pairs.len()));
        }
        "lookup" => {
            assert_printable(inputs.clone().with_names(path).check());
            assert_printable(inputs.with_id_map(path).check());
            // A benchmark's list of relations is read first, and its empty files then end the reading.
            for name in ["kg.tsv", "train.txt", "test.txt"] {
                fs::write(folder.join(name), "").unwrap();
            }
            assert_printable(BenchmarkFiles::new(folder).read(&mut ()).map(|benchmark| benchmark.census));
        }
        "ntriples" | "turtle" => build(inputs.with_kg(path)),
        "mrrel" | "mrconso" | "gaf" | "neo4j" | "string" | "bzip2" => {
            assert_printable(inputs.clone().with_names(path).check());
            assert_printable(inputs.clone().with_names(path).with_name_columns("_,id,name").check());
            build(inputs.with_kg(path));
        }
        "bioc-json" => build(inputs.with_corpus(path).with_format(Format::BioC)),
        "decisions" => assert_printable(read_decisions(std::slice::from_ref(path)).map(|decisions| decisions.len())),
        "vectors" => assert_printable(read_word_vectors(path).map(|vectors| {
            assert_eq!(vectors.values.len(), vectors.width * vectors.words.len());
            assert!(vectors.values.iter().all(|value| value.is_finite()));
            vectors.width
        })),
        "text" => {
            // The first line also lists the names to link with.
            let text = String::from_utf8_lossy(bytes);
            let names = text.lines().next().unwrap_or_default().split(',').zip(0..8);
            let rows = names.map(|(name, at)| format!("{}\t{name:.20}\n", at % 5));
            fs::write(folder.join("names.tsv"), rows.collect::<String>()).unwrap();
            let format = if bytes.len() % 2 == 0 { Format::Text } else { Format::Prose };
            build(inputs.with_corpus(path).with_names(folder.join("names.tsv")).with_format(format));
            assert_printable(read_text(path).map(|text| text.len()));
        }
        format => {
            let format: Format = format.parse().expect("TARGET is one that tests/fuzz/run lists");
            assert_printable(read_examples(path).map(|(pairs, reading)| {
                let hops = pairs.iter().flat_map(|pair| &pair.paths).flat_map(|path| &path.hops);
                pairs.iter().flat_map(|pair| &pair.sentences).chain(hops).for_each(assert_spans_fit);
                reading
            }));
            if format == Format::PubTator {
                assert_printable(inputs.clone().with_kg(path).check());
            }
            // Plain text is linked by these ids.
            fs::write(folder.join("kg.tsv"), "New_York\tnear\tIL-6\n").unwrap();
            let is_plain = matches!(format, Format::Text | Format::Markdown);
            let inputs = if is_plain { inputs.with_kg(folder.join("kg.tsv")) } else { inputs };
            build(inputs.with_corpus(path).with_format(format));
        }
    }
}
