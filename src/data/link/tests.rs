use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn linker(names: &[(&str, &str)]) -> Linker {
    Linker::new(names.iter().map(|&(id, name)| Name { id: id.into(), name: name.into() })).unwrap()
}

/// Each mention as `text=id`.
fn links(names: &[(&str, &str)], text: &str) -> Vec<String> {
    let sentences = linker(names).link(text, None).unwrap();
    sentences.iter().flat_map(|s| s.mentions.iter().map(|m| format!("{}={}", &s.text[m.span.clone()], m.id))).collect()
}

#[test]
fn the_longest_name_wins_and_none_matches_inside_a_word() {
    let names = [("y", "York"), ("ny", "New York"), ("n", "New"), ("m", "York Minster")];
    assert_eq!(links(&names, "New York, Yorkshire, New Yorker, York."), ["New York=ny", "New=n", "York=y"]);
    assert_eq!(links(&names, "New York Minster"), ["New=n", "York Minster=m"]);
}

#[test]
fn case_counts_only_in_short_names_and_acronyms() {
    let names = [("1", "Aspirin"), ("2", "WAS"), ("3", "An"), ("4", "IMPACT"), ("5", "BRCA1")];
    let found = links(&names, "aspirin was an impact on WAS and Brca1");
    assert_eq!(found, ["aspirin=1", "WAS=2", "Brca1=5"]);
}

#[test]
fn the_spelling_in_the_text_chooses_between_names_that_differ_in_case() {
    assert_eq!(links(&[("human", "GLI1"), ("mouse", "Gli1")], "Gli1, GLI1, gli1"), ["Gli1=mouse", "GLI1=human"]);
}

#[test]
fn a_name_with_several_ids_is_reported_and_not_guessed() {
    let names = [("b", "Paris Hilton"), ("a", "Paris Hilton"), ("c", "Paris"), ("c", "Paris")];
    assert_eq!(links(&names, "Paris Hilton in Paris"), ["Paris=c"]);
    let expected = AmbiguousName { name: "Paris Hilton".into(), ids: vec!["a".into(), "b".into()] };
    assert_eq!(linker(&names).ambiguous_names(), [expected]);
}

#[test]
fn scripts_without_spaces_are_linked() {
    let names = [("b", "北京"), ("u", "北京大学"), ("i", "IBM"), ("s", "서울"), ("x", "서우")];
    assert_eq!(links(&names, "北京大学在北京和IBM合作。서울에서"), ["北京大学=u", "北京=b", "IBM=i", "서울=s"]);
}

#[test]
fn accents_spaces_and_dashes_match_however_they_are_written() {
    let names = [("z", "Zoë Baird"), ("c", "Cafe"), ("i", "IL-6"), ("k", "Crohn's")];
    let found = links(&names, "İ ZOE\u{308}\n  BAIRD, cafe\u{301}, café, IL‑6, Crohn’s");
    assert_eq!(found, ["ZOE\u{308}\n  BAIRD=z", "IL‑6=i", "Crohn’s=k"]);
}

#[test]
fn a_document_past_the_mention_limit_is_refused() {
    let linker = linker(&[("a", "ab")]);
    assert_eq!(linker.link(&"ab ".repeat(MENTIONS), None).unwrap()[0].mentions.len(), MENTIONS);
    assert!(linker.link(&"ab ".repeat(MENTIONS + 1), None).unwrap_err().to_string().contains("limit of 10000"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn mentions_spell_their_names_and_never_overlap(
        names in prop::collection::vec("[aAé京İ .\u{301}]{0,3}", 0..6),
        text in "[aAeé京İ .\n\u{301}]{0,40}",
    ) {
        let linker = Linker::new(names.iter().map(|name| Name { id: name.trim().into(), name: name.clone() })).unwrap();
        for Sentence { text, mentions, .. } in linker.link(&text, None).unwrap() {
            prop_assert!(mentions.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
            for mention in mentions {
                prop_assert_eq!(Folded::new(&text[mention.span]).bytes, Folded::new(&mention.id).bytes);
            }
        }
    }
}
