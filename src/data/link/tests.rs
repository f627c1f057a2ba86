use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::data::Spelling;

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
    assert_eq!(links(&[("fish", "mmp9"), ("human", "MMP-9")], "MMP9, mmp-9"), ["MMP9=fish", "mmp-9=human"]);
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
fn a_name_matches_however_it_is_printed() {
    let names = [("f", "cystic fibrosis"), ("t", "TNF-alpha"), ("n", "TNF"), ("i", "IL-6"), ("p", "Parkinson Disease")];
    let forms = ["cystic ﬁ\u{ad}brosis", "cystic fibro-\nsis", "TNFα", "TNF-\nα", "IL6", "IL 6", "Parkinson’s disease"];
    for (form, id) in forms.into_iter().zip(["f", "f", "t", "t", "i", "i", "p"]) {
        assert_eq!(links(&names, &format!("Of {form}¹² we read.")), [format!("{form}={id}")]);
    }
    let names = [("t", "therapist"), ("u", "the end"), ("a", "AND1"), ("n", "CYP12")];
    assert_eq!(links(&names, "the rapist and 1 CYP1-2"), [""; 0]);
}

#[test]
fn plurals_and_an_indexs_order_match_but_a_surname_is_no_plural() {
    let names = [("n", "Neoplasms"), ("a", "allergy"), ("s", "NSAID"), ("r", "Robert"), ("c", "Carcinoma, Renal Cell")];
    let found = links(&names, "Roberts saw a neoplasm, allergies, NSAIDs and renal cell carcinomas");
    assert_eq!(found, ["neoplasm=n", "allergies=a", "NSAIDs=s", "renal cell carcinomas=c"]);
}

#[test]
fn a_short_form_stands_for_its_long_form_throughout_its_document() {
    let names = [("gene", "ER"), ("organelle", "endoplasmic reticulum"), ("receptor", "AR"), ("TCD", "TCD")];
    let text =
        "The endoplasmic reticulum (ER) in allergic rhinitis (AR) under tricyclic drugs (TCD). Then the ER and AR.";
    assert_eq!(links(&names, text), ["endoplasmic reticulum=organelle", "ER=organelle", "TCD=TCD", "ER=organelle"]);
    assert_eq!(links(&names, "Then the ER and AR."), ["ER=gene", "AR=receptor"]);
}

#[test]
fn the_document_and_the_facts_choose_between_the_ids_of_a_name() {
    let names =
        [("fr", "Paris"), ("tx", "Paris"), ("tx", "Paris, Texas"), ("s", "Seine"), ("l", "Lamar"), ("e", "Louvre")];
    let linker = linker(&names).with_facts([["s", "crosses", "fr"], ["tx", "in", "l"]]);
    let last = |text: &str| linker.link(text, None).unwrap().pop().unwrap().mentions.pop().map(|mention| mention.id);
    let found = ["The Seine. In Paris", "Lamar. In Paris", "Paris, Texas. In Paris", "The Louvre. In Paris"].map(last);
    assert_eq!(found.each_ref().map(Option::as_deref), [Some("fr"), Some("tx"), Some("tx"), None]);
}

#[test]
fn plain_words_are_not_linked_to_a_mere_heading_unless_the_graph_is_a_hierarchy() {
    let linker = linker(&[("d", "Disease"), ("g", "gout"), ("a", "An")]);
    let count = |facts: &[[&str; 3]]| {
        linker.clone().with_facts(facts.iter().copied()).link("An old disease, gout", None).unwrap()[0].mentions.len()
    };
    let facts = [["g", "is_a", "d"], ["x", "treats", "g"], ["y", "treats", "g"], ["y", "treats", "d"]];
    assert_eq!([1, 3, 4].map(|known| count(&facts[..known])), [2, 1, 2]);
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
                prop_assert_eq!(Spelling::new(&text[mention.span]).whole().to_owned(), Spelling::new(&mention.id).whole().to_owned());
            }
        }
    }
}
