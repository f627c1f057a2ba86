//! Files as people, Windows and spreadsheets save them give what the clean file gives.

use super::*;

fn resaved(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let marked = format!("\u{feff}{text}");
    let (start, end) = text.split_at(text.find('\n').unwrap());
    vec![
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("blank lines", format!("\n{}\n", text.replace('\n', "\n \n")).into()),
        ("no last newline", text.trim_end().into()),
        ("UTF-16", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("BOM", marked.into()),
        ("gzip", gzip(text)),
        ("bzip2 in two streams", [bzip2(start), bzip2(end)].concat()),
        ("gzip in two members", [gzip(start), gzip(end)].concat()),
    ]
}

#[test]
fn every_corpus_format_survives_line_ends_marks_and_compression() {
    let folder = Folder::new();
    for text in [
        "{\"text\": \"Zoë ran\", \"mentions\": [{\"id\": \"z\", \"span\": [0, 3]}]}\n{\"text\": \"\", \"mentions\": []}\n",
        "1|t|Zoë ran.\n1|a|So did Al.\n1\t16\t18\tAl\tPerson\ta\n",
        "z\ta\tZoë\tAl\tNA\tZoë met Al ###END###\na\tz\tAl\tZoë\tNA\tAl met Zoë ###END###\n",
        "z\t[HEAD] met [TAIL]\ta\nz\t[TAIL] saw [HEAD]\ta\n",
    ] {
        let clean = read(&folder.corpus("corpus.txt", text)).0;
        assert_eq!(clean.sentences.len(), 2);
        for (how, bytes) in resaved(text) {
            assert_eq!(read(&folder.corpus("corpus.txt", bytes)).0, clean, "{how}: {text}");
        }
    }
}

#[test]
fn a_table_gives_the_same_facts_however_it_is_saved() {
    let clean = "Zoë\tworks for\tAcme, Inc.\n北京\tin\tChina\n";
    let others = [
        "Head\tRelation\tTail\nZoë\tworks for\tAcme, Inc.\n北京\tin\tChina\n",
        "\"Zoë\"\t\"works for\"\t\"Acme, Inc.\"\n\"北京\"\t\"in\"\t\"China\"\n",
        " Zoe\u{308} \t works for\tAcme, Inc.\t\t\n\t\t\n北京\tin\tChina\u{a0}\n",
        "# exported today, by hand\nZoë,works for,\"Acme, Inc.\"\n,,\n北京, \"in\", China\n",
        "Zoë;works for;Acme, Inc.\n北京;in;China\n",
        "sep=;\nZoë;works for;Acme, Inc.\n北京;in;China\n",
        "object,notes,subject,predicate\n\"Acme, Inc.\",\"two\n\nlines\",Zoë,works for\nChina,,北京,in\n",
        "Zoë\tworks for\tAcme, Inc.\n\u{feff}北京\tin\tChina\n",
    ];
    let folder = Folder::new();
    for (how, bytes) in resaved(clean).into_iter().chain(others.map(|text| (text, text.into()))) {
        assert_eq!(read(&folder.kg("kg.csv", bytes)).0.facts, ["Zoë|works for|Acme, Inc.", "北京|in|China"], "{how}");
    }
}

#[test]
fn another_encoding_is_refused_at_its_line() {
    let folder = Folder::new();
    assert_refused(&folder.kg("kg.tsv", b"a\tr\tb\r\n\r\nZo\xeb\tr\tb\r\n"), &["kg.tsv:3:", "UTF-8"]);
    let unmarked: Vec<_> = "a\tr\tb\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(&folder.kg("kg.tsv", unmarked), &["kg.tsv:1:", "UTF-8"]);
}

#[test]
fn a_download_that_was_cut_short_is_refused() {
    let whole = gzip("a\tr\tb\n".repeat(100));
    assert_refused(&Folder::new().kg("kg.tsv.gz", &whole[..whole.len() - 9]), &["kg.tsv.gz: "]);
    let whole = bzip2("a\tr\tb\n".repeat(100));
    assert_refused(&Folder::new().kg("kg.tsv.bz2", &whole[..whole.len() - 9]), &["kg.tsv.bz2: "]);
}

#[test]
fn another_compression_is_refused_by_its_name() {
    assert_refused(&Folder::new().kg("kg.xlsx", b"PK\x03\x04\x14\0"), &["kg.xlsx:1:", "zip"]);
}

#[test]
fn an_empty_file_is_pointed_out() {
    let folder = Folder::new();
    let (_, reading) = read(&folder.kg("kg.tsv", "head\trelation\ttail\n").with_corpus(folder.file("text.txt", "")));
    assert_says(reading.summary(), &["kg.tsv holds no records", "text.txt holds no records"]);
}

#[test]
fn a_folder_is_read_in_order_without_hidden_files() {
    let folder = Folder::new();
    for (name, head) in [("b.tsv", "2"), ("a/z.tsv", "1"), (".DS_Store", "hidden"), ("c.tsv", "3")] {
        folder.file(name, format!("{head}\tr\tt\n"));
    }
    assert_eq!(read(&Inputs::default().with_kg(folder.0.path())).0.facts, ["1|r|t", "2|r|t", "3|r|t"]);
    assert_refused(&Inputs::default().with_kg(Folder::new().0.path()), &["holds no files"]);
}

#[test]
fn a_file_that_changed_is_read_afresh() {
    let folder = Folder::new();
    let inputs = folder.kg("kg.tsv", "a\tr\tb\n");
    assert_eq!(read(&inputs).0.facts, ["a|r|b"]);
    folder.file("kg.tsv", "a\tr\tc\n");
    assert_eq!(read(&inputs).0.facts, ["a|r|c"]);
}
