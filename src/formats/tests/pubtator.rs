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
    assert_refused(&folder.corpus("a.txt", "1|t|a\n1|a|b\nwrapped text\n"), &["a.txt:3:", "id|t|title"]);
}
