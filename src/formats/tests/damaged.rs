//! Seeded properties: what is written is read back, and damage gives sound records or a sound error.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;
use crate::formats::scan::files;
use crate::formats::{Format, read_decisions, read_examples, read_facts, read_pairs, read_word_vectors};

/// A small file of each format. The fuzzer starts from them too.
fn samples() -> Vec<Vec<u8>> {
    let paths = files::list(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/samples").as_ref()).unwrap();
    paths.into_iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// Bytes that mean something to one parser or another, and a few that are not UTF-8.
const SPLINTERS: &[u8] = b"\t\n\r ,;|\"#<>[]{}.019-\0\x1b\xc3\xa9\xff";

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_files_give_valid_spans_or_an_error_that_names_the_file(
        mut bytes in prop::sample::select(samples()),
        edits in prop::collection::vec((any::<Index>(), 0..3usize, prop::option::of(prop::sample::select(SPLINTERS))), 0..4),
    ) {
        for (place, removed, inserted) in edits {
            let at = place.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        let folder = Folder::new();
        let path = folder.file("damaged.txt", bytes);
        let inputs = Inputs { known_names: vec![Name { id: "a".into(), name: "é".into() }], ..Inputs::default() };
        // `Records` slices each sentence at its spans, which would panic on a bad one.
        let read = |inputs: Inputs| inputs.read(&mut Records::default()).err();
        let corpora = Format::ALL.iter().map(|&format| read(inputs.clone().with_corpus(&path).with_format(format)));
        let others = [
            read(Inputs::default().with_kg(&path)),
            read(Inputs::default().with_names(&path)),
            read_pairs(&path).err(),
            read_examples(&path).err(),
            read_word_vectors(&path).err(),
            read_decisions(std::slice::from_ref(&path)).err(),
        ];
        for message in corpora.chain(others).flatten().map(|error| error.to_string()) {
            prop_assert!(message.contains("damaged.txt") && !message.contains(char::is_control), "{message:?}");
        }
    }

    #[test]
    fn what_a_csv_writer_writes_is_read_back(
        rows in prop::collection::vec(["[aé京][a ,;|\"#é]{0,5}[0-9]"; 3], 1..8),
        separator in prop::sample::select(&b"\t,;"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        for row in [["head", "relation", "tail"].map(String::from)].iter().chain(&rows) {
            writer.write_record(row).unwrap();
        }
        let facts = read_facts(&Folder::new().file("kg.csv", writer.into_inner().unwrap()), None).unwrap();
        prop_assert_eq!(facts.into_iter().map(|fact| [fact.head, fact.relation, fact.tail]).collect::<Vec<_>>(), rows);
    }
}
