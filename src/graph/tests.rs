//! The tokens that the encoder reads of a hop.

use super::*;
use crate::data::{Fact, Mention, Sentence, Sink};

/// The graph of one sentence, with a mention of each `(id, first byte, text)`.
fn graph_of(text: &str, mentions: &[(&str, usize, &str)]) -> Graph {
    let mention = |&(id, start, name): &(&str, usize, &str)| {
        assert!(text[start..].starts_with(name));
        Mention::new(id, start..start + name.len())
    };
    Graph::new([], vec![Sentence::new(text, mentions.iter().map(mention).collect())]).unwrap()
}

/// The tokens of the only hop between two entities, with `>` at its start and `<` at its end.
fn read(graph: &Graph, [from, to]: [&str; 2], limit: usize) -> String {
    let link = graph.link(graph.entity(from).unwrap(), graph.entity(to).unwrap());
    let [hop] = [link.facts, link.sentences].concat()[..] else { panic!("not one hop: {link:?}") };
    let spell = |&token: &u32| match (token as usize).checked_sub(graph.entity_count()) {
        None => graph.entity_id(EntityId(token)).to_owned(),
        Some(word) => graph.tokens().words.get(word).to_owned(),
    };
    let mut words = Vec::new();
    let [start, end] = graph.hop_tokens(hop, limit, |tokens| words.extend(tokens.iter().map(spell)));
    words[start].insert(0, '>');
    words[end].push('<');
    words.join(" ")
}

#[test]
fn a_fact_reads_as_head_relation_tail_and_backwards_exchanges_only_its_ends() {
    let graph = Graph::new([Fact::new("A", "place_of_birth", "B")], Vec::new()).unwrap();
    assert_eq!(read(&graph, ["A", "B"], 120), ">A place of birth B<");
    assert_eq!(read(&graph, ["B", "A"], 120), "A< place of birth >B");
    assert_eq!(read(&graph, ["A", "B"], 3), ">A place B<");
}

#[test]
fn an_entity_that_occurs_twice_gives_one_edge_from_the_closest_mentions() {
    let graph = graph_of("Ann said that Bob met Ann", &[("A", 0, "Ann"), ("B", 14, "Bob"), ("A", 22, "Ann")]);
    assert_eq!(read(&graph, ["A", "B"], 120), "A said that B< met >A");
}

#[test]
fn three_entities_give_an_edge_for_each_pair_and_one_text() {
    let graph = graph_of("Ann, Bob and Cy", &[("C", 13, "Cy"), ("A", 0, "Ann"), ("B", 5, "Bob")]);
    assert_eq!(read(&graph, ["A", "B"], 120), ">A , B< and C");
    assert_eq!(read(&graph, ["A", "C"], 120), ">A , B and C<");
    assert_eq!(read(&graph, ["C", "B"], 120), "A , B< and >C");
    assert_eq!(graph.sentence_count(), 1);
}

#[test]
fn spans_decide_where_one_name_lies_inside_another() {
    let text = "New York is not York";
    let apart = graph_of(text, &[("NY", 0, "New York"), ("Y", 16, "York")]);
    assert_eq!(read(&apart, ["NY", "Y"], 120), ">NY is not Y<");
    let nested = graph_of(text, &[("Y", 4, "York"), ("NY", 0, "New York")]);
    assert_eq!(edges(&nested), [""; 0]);
    let both = graph_of(text, &[("Y", 4, "York"), ("NY", 0, "New York"), ("Y", 16, "York")]);
    assert_eq!(read(&both, ["NY", "Y"], 120), ">NY Y is not Y<");
}

#[test]
fn a_long_sentence_keeps_both_entities_and_loses_its_middle_if_it_must() {
    let graph = graph_of("a b c X d e f g h Y i j k", &[("X", 6, "X"), ("Y", 18, "Y")]);
    assert_eq!(read(&graph, ["X", "Y"], 9), "c >X d e f g h Y< i");
    assert_eq!(read(&graph, ["X", "Y"], 7), ">X d e f g h Y<");
    assert_eq!(read(&graph, ["Y", "X"], 4), "X< d h >Y");
    assert_eq!(read(&graph, ["X", "Y"], 2), ">X Y<");
}

#[test]
fn a_window_at_a_sentences_edge_is_filled_from_the_other_side() {
    let graph = graph_of("a b c d e X Y", &[("X", 10, "X"), ("Y", 12, "Y")]);
    assert_eq!(read(&graph, ["X", "Y"], 5), "c d e >X Y<");
}

#[test]
fn chinese_text_is_split_around_its_mentions() {
    let graph = graph_of("北京是中国的首都。", &[("B", 0, "北京"), ("C", 9, "中国")]);
    assert_eq!(read(&graph, ["B", "C"], 120), ">B 是 C< 的 首 都 。");
    assert_eq!(graph.readable("C"), "中国");
}

/// Each pair of entities that sentences join, with the number of those.
fn edges(graph: &Graph) -> Vec<String> {
    let pairs = graph.entities().flat_map(|a| graph.links(a).map(move |(b, link)| (a, b, link.sentences.len())));
    let written = |(a, b, count)| format!("{}{} {count}", graph.entity_id(a), graph.entity_id(b));
    pairs.filter(|(a, b, _)| a < b).map(written).collect()
}

#[test]
fn the_ids_of_one_mention_are_not_joined_however_often_it_occurs() {
    let twice = [("A", 0, "E1/2"), ("B", 0, "E1/2"), ("C", 8, "Z"), ("A", 14, "E1/2"), ("B", 14, "E1/2")];
    assert_eq!(edges(&graph_of("E1/2 or Z and E1/2", &twice)), ["AC 1", "BC 1"]);
    let apart = graph_of("E1/2: E1 binds E2", &[("A", 0, "E1/2"), ("B", 0, "E1/2"), ("A", 6, "E1"), ("B", 15, "E2")]);
    assert_eq!(edges(&apart), ["AB 1"]);
}

/// The graph of sentences given as text, source, and for each of "x", "y" and "z" in the text its id or a space.
fn graph_of_copies(copies: &[(&str, &str, &str)]) -> Graph {
    let sentence = |&(text, source, ids): &(&str, &str, &str)| {
        let marks = text.match_indices(['x', 'y', 'z']).zip(ids.chars()).filter(|&(_, id)| id != ' ');
        let mentions = marks.map(|((at, _), id)| Mention::new(id, at..at + 1)).collect();
        Sentence { text: text.into(), mentions, source: Some(source.into()) }
    };
    Graph::new([], copies.iter().map(sentence).collect()).unwrap()
}

#[test]
fn the_same_words_about_other_entities_are_another_sentence() {
    let rows = ["AB", "CD", "AD", "BA", "EF", "CD", "AB", "AD"].map(|ids| ("x hits y", "1", ids));
    assert_eq!(edges(&graph_of_copies(&rows)), ["AB 2", "AD 1", "CD 1", "EF 1"]);
    let graph = graph_of_copies(&[("x hits y", "1", "AB"), ("x hits y", "2", "CD")]);
    assert_eq!(graph.sentences().map(|sentence| sentence.source.unwrap()).collect::<Vec<_>>(), ["1", "2"]);
}

#[test]
fn only_copies_that_are_known_to_be_one_sentence_pool_their_mentions() {
    let with = |source, ids| edges(&graph_of_copies(&[("x y z", "1", "AB "), ("x y z", source, ids)]));
    assert_eq!(with("1", "  C"), ["AB 1", "AC 1", "BC 1"]);
    assert_eq!(with("2", "  C"), ["AB 1"]);
    assert_eq!(with("2", "A C"), ["AB 1", "AC 1"]);
    assert_eq!(with("2", "ABC"), ["AB 1", "AC 1", "BC 1"]);
}

#[test]
fn copies_that_differ_in_spaces_or_the_last_stop_are_one_sentence() {
    let copies = ["x hits y, z.", " x  hits y , z . ", "x\u{a0}hits y, z", "x hits\ty,z。"];
    let mut rows = copies.map(|text| (text, "1", "AB ")).to_vec();
    rows.push(("x   hits y  ,  z", "1", "A C"));
    let graph = graph_of_copies(&rows);
    let mentions = vec![Mention::new("A", 0..1), Mention::new("B", 7..8), Mention::new("C", 10..11)];
    assert_eq!(
        graph.sentences().collect::<Vec<_>>(),
        [Sentence { source: Some("1".into()), ..Sentence::new(copies[0], mentions) }]
    );
    assert_eq!(edges(&graph_of_copies(&[("x hits y.", "1", "AB"), ("x hits y?", "1", "AB")])), ["AB 2"]);
}

#[test]
fn an_exact_copy_adds_nothing_to_another_sentence_with_its_words() {
    let said = |source: &str, at: usize| Sentence {
        source: Some(source.into()),
        ..Sentence::new("x y x y", vec![Mention::new("X", at..at + 1), Mention::new("Y", at + 2..at + 3)])
    };
    let graph = Graph::new([], vec![said("1", 0), said("2", 4), said("2", 0)]).unwrap();
    assert_eq!(Vec::from_iter(graph.sentences()), [said("1", 0), said("2", 4)]);
}

#[test]
fn a_denial_is_kept_apart_and_takes_no_stated_fact_away() {
    let (mut builder, facts) = (GraphBuilder::default(), [Fact::new("A", "r", "B"), Fact::new("A", "r", "C")]);
    builder.fact(facts[0].clone()).unwrap();
    facts.iter().for_each(|fact| builder.denial(fact.clone()).unwrap());
    assert_eq!(builder.denied(), facts);
    let graph = builder.build().unwrap();
    assert!(graph.has_fact("A", "r", "B") && graph.entity("C").is_none());
}
