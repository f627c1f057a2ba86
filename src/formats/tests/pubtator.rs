//! PubTator.

use super::*;

#[test]
fn offsets_run_across_title_and_abstract_which_stay_apart() {
    let text = "7|t|Café and alum\n7|a|Urea\0rose. ERK1/2 fell.\n\
                7\t9\t13\talum\tChemical\tC1\n7\t14\t18\tUrea\tChemical\tC2\n7\t25\t31\tERK1/2\tGene\t1;2\n7\t25\t29\tERK1\tGene\t1\n\n\
                8|t|Only V600E\n8\t5\t10\tV600E\tProteinMutation\tp|SUB|V|600|E\n\
                x9|t|Bare\n";
    let (records, _) = read(&Folder::new().corpus("a.txt", text));
    let expected = [
        "Café and alum {alum=C1}",
        "Urea rose. {Urea=C2}",
        "ERK1/2 fell. {ERK1=1} {ERK1/2=1} {ERK1/2=2}",
        "Only V600E {V600E=p|SUB|V|600|E}",
        "Bare",
    ];
    assert_eq!(records.sentences, expected);
    assert_eq!(records.sources, ["PMID:7", "PMID:7", "PMID:7", "PMID:8", "x9"]);
}

#[test]
fn unlinked_and_misplaced_mentions_are_counted() {
    let text = "1|t|a b\n1\t0\t1\ta\tT\t-\n1\t0\t1\ta\tT\t-1\n1\t0\t1\ta\tT\t\n1\t0\t1\ta\tT\n\
                1\t0\t1\tb\tT\tx\n1\t2\t9\tb\tT\tx\n1\t2\t3\tb\tT\tx|-1,y\n";
    let (records, reading) = read(&Folder::new().corpus("a.txt", text));
    assert_eq!(records.sentences, ["a b {b=x} {b=y}"]);
    assert_says(reading.summary(), &["no id: 4 (first at line 2, 3, 4)", "offsets: 2 (first at line 6, 7)"]);
}

#[test]
fn offsets_in_bytes_or_before_added_spaces_are_told_by_the_mention_text() {
    let text = "1|t|éé ab cd\n1\t5\t7\tab\tT\tx\n2|t|Title  \n2|a|ab cd\n2\t9\t11\tcd\tT\ty\n";
    assert_eq!(read(&Folder::new().corpus("a.txt", text)).0.sentences, ["éé ab cd {ab=x}", "Title", "ab cd {cd=y}"]);
}

#[test]
fn relation_rows_are_facts_only_when_the_file_is_the_kg() {
    let folder = Folder::new();
    let text = "1|t|a\n1\t0\t1\ta\tT\tC1\n1\tCID\tC1\tD1\n";
    assert_eq!(read(&folder.corpus("a.txt", text)).0.facts.len(), 0);
    assert_eq!(read(&folder.kg("a.txt", text)).0.facts, ["C1|CID|D1"]);
}

#[test]
fn a_row_out_of_place_is_refused() {
    let folder = Folder::new();
    assert_refused(&folder.corpus("a.txt", "1|t|a\n2\t0\t1\ta\tT\tx\n"), &["a.txt:2:", "title of \"2\""]);
    assert_refused(&folder.corpus("a.txt", "1|t|a\n1|a|b\nwrapped\ntext\n"), &["a.txt:3:", "id|t|title"]);
}

#[test]
fn one_bad_row_is_counted() {
    let (records, reading) = read(&Folder::new().corpus("a.txt", "1|t|a\n1\tRemark\tfree text\n1\t0\t1\ta\tT\tx\n"));
    assert_eq!(records.sentences, ["a {a=x}"]);
    assert_says(reading.summary(), &["do not fit the format: 1 (first at line 2)"]);
}

#[test]
fn offsets_run_through_any_sections() {
    let text = "1|title|One\n1|abstract|Two\n1|body|In urea\n1\t11\t15\turea\tT\tx\n";
    assert_eq!(read(&Folder::new().corpus("a.txt", text)).0.sentences, ["One", "Two", "In urea {urea=x}"]);
}

#[test]
fn a_mention_whose_greek_was_written_in_ascii_is_found() {
    let text = "1|t|IL-β and TNF-α or β2\n1\t0\t4\tIL-b\tT\tx\n1\t9\t14\tTNF-alpha\tT\ty\n1\t18\t20\tIL-6\tT\tz\n";
    assert_eq!(read(&Folder::new().corpus("a.txt", text)).0.sentences, ["IL-β and TNF-α or β2 {IL-β=x} {TNF-α=y}"]);
}

#[test]
fn ids_are_read_as_the_taggers_write_them_in_mentions_and_in_relations() {
    let folder = Folder::new();
    for (kind, field, ids) in [
        ("Gene", "11(Tax:10090);12(Tax:9606)", &["11", "12"][..]),
        ("CellLine", "CVCL_0001;NCBITaxID:9606", &["CVCL_0001"]),
        ("Species", "*9606", &["9606"]),
        ("Species", "Tax:9606", &["Tax:9606"]),
        ("ProteinMutation", "tmVar:p|SUB|A|5|G;HGVS:p.A5G;VariantGroup:3;CorrespondingGene:7;RS#:42;CA#:1", &["rs42"]),
        ("DNAMutation", "c|SUB|C|14|G;RS#:42", &["rs42"]),
        ("SNP", "tmVar:rs42;VariantGroup:0", &["rs42"]),
        ("SNP", "rs1,rs2", &["rs1", "rs2"]),
        ("Variant", "RS#:42;HGVS:p.A5G;CorrespondingGene:7", &["rs42"]),
        (
            "Mutation",
            "tmVar:p|SUB|A|5|G;HGVS:p.A5G;VariantGroup:0;CorrespondingGene:7",
            &["HGVS:p.A5G;CorrespondingGene:7"],
        ),
        ("ProteinAllele", "tmVar:p|Allele|A|5;VariantGroup:0;CorrespondingSpecies:9606", &["tmVar:p|Allele|A|5"]),
        ("AcidChange", "c|SUB|C||T;VariantGroup:1", &["c|SUB|C||T"]),
        ("Other", "p|DEL|508|F", &["p|DEL|508|F"]),
    ] {
        let path = folder.file("a.txt", format!("1|t|a\n1\t0\t1\ta\t{kind}\t{field}\n1\tBind\tx\t{field}\n"));
        let (records, _) = read(&Inputs::new(&path, &path));
        assert_eq!(records.sentences, [ids.iter().fold("a".into(), |line: String, id| format!("{line} {{a={id}}}"))]);
        assert_eq!(records.facts, ids.iter().map(|id| format!("x|Bind|{id}")).collect::<Vec<_>>());
    }
}
