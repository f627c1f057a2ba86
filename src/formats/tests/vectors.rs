//! Word vectors.

use super::*;
use crate::data::WordVectors;
use crate::formats::read_word_vectors;

fn binary(after_vector: &str) -> Vec<u8> {
    let row = |word: &str, values: [f32; 2]| {
        [word.as_bytes(), b" ", &values.map(f32::to_le_bytes).concat(), after_vector.as_bytes()].concat()
    };
    [b"2 2\n".to_vec(), row("1", [0.5, -1.0]), row("é\u{a0}b", [0.002, 4.0])].concat()
}

#[test]
fn the_three_forms_give_the_same_vectors() {
    let expected =
        WordVectors { width: 2, words: vec!["1".into(), "é\u{a0}b".into()], values: vec![0.5, -1.0, 0.002, 4.0] };
    let glove = "1 0.5 -1\né\u{a0}b 2e-3 4.0\n";
    let word2vec = format!("2 2\r\n{}", glove.replace(' ', "\t").replace('\n', " \r\n"));
    for bytes in [glove.into(), word2vec.into(), binary("\n"), gzip(binary(""))] {
        assert_eq!(read_word_vectors(&Folder::new().file("vectors", bytes)).unwrap(), expected);
    }
}

#[test]
fn a_word_may_hold_spaces_or_be_one() {
    let path = Folder::new();
    let vectors = read_word_vectors(&path.file("glove.txt", "a 1 2\n. . . 3 4\n\u{a0} 5 6\n")).unwrap();
    assert_eq!(vectors.words, ["a", ". . .", "\u{a0}"]);
}

#[test]
fn damaged_vectors_are_refused() {
    let whole = binary("");
    for (bytes, parts) in [
        (&b"a 1 2\nb 1\n"[..], ["vec:2:", "found 1 numbers"]),
        (b"a 1 2\nb 1 2 3\n", ["vec:2:", "found 3 numbers"]),
        (b"a 1 2\nb 1 NaN\n", ["vec:2:", "finite"]),
        (b"a 0,5 0,1\n", ["vec:1:", "\"0,1\""]),
        (b"3 2\na 1 2\n", ["vec:1:", "promises 3 words"]),
        (&whole[..whole.len() - 1], ["vec:3:", "ends inside a vector"]),
        (b"", ["vec:1:", "no word vectors"]),
    ] {
        assert_says(read_word_vectors(&Folder::new().file("vec", bytes)).unwrap_err(), &parts);
    }
}

#[test]
fn a_word_that_was_cut_inside_a_character_is_kept() {
    let vectors = read_word_vectors(&Folder::new().file("vec", b"2 1\na 1\nb\xc3 2\n")).unwrap();
    assert_eq!((vectors.words, vectors.values), (vec!["a".into(), "b\u{fffd}".into()], vec![1.0, 2.0]));
}
