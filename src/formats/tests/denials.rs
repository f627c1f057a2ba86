//! Rows that deny a fact.

use super::*;

#[track_caller]
fn assert_one_of_each(inputs: &Inputs) {
    let (records, reading) = read(inputs);
    assert_eq!([records.facts, records.denials], [["a|r|b"], ["a|r|c"]], "{inputs:?}");
    assert_eq!((reading.facts, reading.denials, reading.entities), (1, 1, 2));
    assert_says(reading.summary(), &["Denied facts: 1", "left out of the KG: 1 (first at line"]);
}

#[test]
fn a_column_can_deny_its_row() {
    let folder = Folder::new();
    for (column, stated, denied) in [
        ("negated", "", "True"),
        ("Negated", "FALSE", "TRUE"),
        ("is_negated", "0", "1"),
        ("negated:boolean", "false", "true"),
        ("negation", "", "NOT"),
        ("qualifier", "notable", "NOT"),
        ("qualifier", "not otherwise specified", "absent"),
        ("qualifiers", "mild", "mild|not"),
        ("Association", "associated", "not associated"),
        ("frequency", "10/20", "0/20"),
    ] {
        let rows = format!("\t{column}\na\tr\tb\t{stated}\na\tr\tc\t{denied}\n");
        let inputs = folder.kg("kg.tsv", format!("subject\tpredicate\tobject{rows}"));
        assert_one_of_each(&inputs);
        assert_one_of_each(&inputs.with_kg_columns("subject,=r,object"));
    }
}

#[test]
fn denials_are_seen_where_the_columns_are_given_by_their_order() {
    let folder = Folder::new();
    for (text, columns) in [
        ("drug,effect,disease,negated\na,r,b,no\na,r,c,yes\n", "head,relation,tail,_"),
        ("a,r,b,no\na,r,c,yes\n", "head,relation,tail,negated"),
        ("a,,r,b\na,NOT,r,c\n", "head,_,relation,tail"),
    ] {
        assert_one_of_each(&folder.kg("kg.csv", text).with_kg_columns(columns));
    }
}

#[test]
fn a_relation_can_deny_itself_in_capitals_only() {
    let folder = Folder::new();
    for relation in ["NOT|r", "NOT r", "r|NOT"] {
        assert_one_of_each(&folder.kg("kg.tsv", format!("a\tr\tb\na\t{relation}\tc\n")));
    }
    let (records, _) = read(&folder.kg("kg.tsv", "a\tnot in\tb\na\tNOTCH_target\tc\n"));
    assert_eq!(records.facts, ["a|not in|b", "a|NOTCH_target|c"]);
}

#[test]
fn a_flag_that_is_neither_true_nor_false_is_refused() {
    let inputs = Folder::new();
    assert_refused(&inputs.kg("kg.csv", "head,relation,tail,negated\na,r,b,maybe\n"), &["kg.csv:2:", "\"maybe\""]);
}
