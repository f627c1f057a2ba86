//! The limits on a line and on a document's mentions.

use std::io;
use std::path::Path;

use super::*;
use crate::data::limits::{LINE_BYTES, MENTIONS};
use crate::formats::scan::{BLOCK_BYTES, Lines};

#[test]
fn an_endless_line_is_refused() {
    let mut lines = Lines::new(Path::new("endless"), io::Read::chain(&b"a\n"[..], io::repeat(b'x')));
    assert_eq!(lines.next().unwrap().unwrap().text, "a");
    assert_says(lines.next().err().unwrap(), &["endless:2:", "16 MiB"]);
}

#[test]
fn the_line_limit_is_exact() {
    let length = |bytes: usize| {
        let text = "x".repeat(bytes) + "\r\nrest";
        Lines::new(Path::new("long"), io::Cursor::new(text)).next().ok().map(|line| line.unwrap().text.len())
    };
    assert_eq!((length(LINE_BYTES), length(LINE_BYTES + 1)), (Some(LINE_BYTES), None));
}

#[test]
fn a_row_of_countless_columns_is_refused() {
    assert_refused(
        &Folder::new().kg("kg.csv", "a,r,b".to_owned() + &",".repeat(100_000)),
        &["kg.csv:1:", "more columns"],
    );
}

#[test]
fn a_crlf_that_straddles_two_blocks_ends_one_line() {
    let mut lines = Lines::new(Path::new("crlf"), io::Cursor::new("x".repeat(BLOCK_BYTES - 1) + "\r\ny"));
    assert_eq!([(); 2].map(|()| lines.next().unwrap().unwrap().number), [1, 2]);
}

#[test]
fn every_format_takes_the_most_mentions_and_refuses_one_more() {
    let folder = Folder::new();
    let names = folder.file("names.tsv", "a\tx\n");
    let documents: [fn(usize) -> String; 5] = [
        |count| json_line(&vec![("a", "T"); count]),
        |count| format!("1|t|x\n{}", "1\t0\t1\tx\tT\ta\n".repeat(count)),
        |count| format!("a b x y r {}y ###END###", "x ".repeat(count - 1)),
        |count| format!("a\t{}[TAIL]\tb", "[HEAD]".repeat(count - 1)),
        |count| "x ".repeat(count),
    ];
    for document in documents {
        let inputs = |count| folder.corpus("a.txt", document(count)).with_names(&names);
        assert_eq!(inputs(MENTIONS).check().unwrap().mention_types[0].mentions, MENTIONS as u64);
        assert_refused(&inputs(MENTIONS + 1), &["a.txt:", "limit of 10000"]);
    }
}
