//! BioC XML.

use super::*;
use crate::data::limits::{LINE_BYTES, MENTIONS};

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source>PubTator</source><key/><document><id>7</id>
<passage><infon key="type">title</infon><offset>0</offset><text>&#945; &amp; alum</text>
  <annotation id="1"><infon key="identifier">C1</infon><infon key="type">Chemical</infon>
    <location offset="4" length="4"/><text>alum</text></annotation></passage>
<passage><offset>9</offset><text>It rose. <i>Lung</i> or skin cancer<![CDATA[ <did>]]></text>
  <annotation><infon key="MESH">D1|D2</infon><location offset="18" length="4"/><location offset="31" length="6"/>
    <text>Lung cancer</text></annotation>
  <annotation><infon key="identifier">D3</infon><text/></annotation></passage>
<passage><offset>50</offset><sentence><offset>60</offset><text>Urea</text>
  <annotation><infon key="identifier">C2</infon><location offset="60" length="4"/><text>Urea</text></annotation>
</sentence></passage>
<relation><infon key="type">Cause</infon><node refid="1"/></relation></document></collection>"#;

const SENTENCES: [&str; 4] = [
    "α & alum {alum=C1}",
    "It rose.",
    "Lung or skin cancer <did> {Lung or skin cancer=D1} {Lung or skin cancer=D2}",
    "Urea {Urea=C2}",
];

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        builder.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    gzip(builder.into_inner().unwrap())
}

#[test]
fn passages_are_split_with_their_annotations() {
    let (records, reading) = read(&Folder::new().corpus("a.xml", XML));
    assert_eq!(records.sentences, SENTENCES);
    assert_eq!(records.sources, ["PMID:7"; 4]);
    assert_says(reading, &["Chemical: 1 mentions", "no place in their passage: 1 (first at line 9)"]);
}

#[test]
fn an_archive_is_streamed_and_its_errors_name_the_file_within() {
    let folder = Folder::new();
    let files = [("out/1.BioC.XML", XML), ("README", "hello"), ("out/._1.BioC.XML", "junk"), ("out/2.xml", XML)];
    let (records, reading) = read(&folder.corpus("all.tar.gz", archive(&files)));
    assert_eq!(records.sentences, SENTENCES.repeat(2));
    assert_says(reading, &["neither XML nor JSON: 1"]);
    assert_refused(&folder.corpus("all.tar.gz", archive(&[("2.xml", "<collection>\n<a></b>")])), &["2.xml:2:"]);
    let mut damaged = [0x1b; 512];
    damaged[257..262].copy_from_slice(b"ustar");
    assert_refused(&folder.corpus("all.tar", damaged), &["all.tar: ", r"\u{1b}"]);
}

#[test]
fn xml_that_is_cut_short_too_long_or_not_bioc_is_refused() {
    let folder = Folder::new();
    assert_refused(&folder.corpus("a.xml", XML.replace("</collection>", "")), &["a.xml:13:", "ends inside"]);
    assert_refused(&folder.corpus("a.xml", "<html></html>"), &["a.xml:1:", "\"html\""]);
    assert_refused(&folder.corpus("a.xml", format!("<collection>{}", " ".repeat(LINE_BYTES + 1))), &["16 MiB"]);
}

/// A passage of the text "ab", with an annotation of "a" for each run of infons.
fn passage(infons: &[&str]) -> String {
    let mark = |infons| format!("<annotation>{infons}<location offset='0' length='1'/></annotation>");
    format!("<passage><offset>0</offset><text>ab</text>{}</passage>", infons.iter().map(mark).collect::<String>())
}

fn collection(documents: &str) -> String {
    format!("<collection><document><id>1</id>{documents}</document></collection>")
}

#[test]
fn an_id_may_stand_under_any_of_the_taggers_keys() {
    let infon = |key: &str, id: &str| format!("<infon key='{key}'>{id}</infon>");
    for key in ["Identifier", "MeSH", "NCBI Gene identifier", "NCBI_Gene", "NCBI Taxonomy", "OMIM", "concept_id", "CUI"]
    {
        let infons = [infon("identifier", "-"), infon(key, "7"), infon("NCBI Homologene", "8"), infon("id", "9")];
        let (records, _) = read(&Folder::new().corpus("a.xml", collection(&passage(&[&infons.concat()]))));
        assert_eq!(records.sentences, ["ab {a=7}"], "{key}");
    }
    let both = passage(&[&(infon("identifier", "MESH:D1") + &infon("MESH", "D1"))]);
    assert_eq!(read(&Folder::new().corpus("a.xml", collection(&both))).0.sentences, ["ab {a=MESH:D1}"]);
}

#[test]
fn a_number_of_pubmed_central_is_not_cited_as_a_pmid() {
    for (source, infons, cited) in [
        ("X", "<infon key='article-id_pmc'>1</infon>", "PMC1"),
        ("PMC", "", "PMC1"),
        ("X", "<infon key='article-id_pmc'>PMC5</infon>", "PMID:1"),
        ("PMC", "<infon key='article-id_pmid'>9</infon><infon key='article-id_pmc'>1</infon>", "PMID:9"),
    ] {
        let text = collection(&(passage(&[]).replace("<offset>", &format!("{infons}<offset>")) + &passage(&[])));
        let text = text.replace("<document>", &format!("<source>{source}</source><document>"));
        assert_eq!(read(&Folder::new().corpus("a.xml", text)).0.sources, [cited; 2]);
    }
}

#[test]
fn a_long_article_does_not_stop_an_archive() {
    let with = |count| passage(&vec!["<infon key='identifier'>x</infon>"; count]);
    let text = collection(&[with(MENTIONS), with(MENTIONS + 1), with(1)].concat());
    let (_, reading) = read(&Folder::new().corpus("all.tar.gz", archive(&[("1.xml", &text)])));
    assert_eq!((reading.sentences, reading.mention_types[0].mentions), (2, MENTIONS as u64 + 1));
    assert_says(reading.summary(), &["more mentions than the limit: 1"]);
}
