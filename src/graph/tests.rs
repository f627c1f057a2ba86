//! The tokens that the encoder reads of a hop.

use super::*;
use crate::data::{Fact, Mention, Sentence};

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
        Some(word) => graph.lexicon.words.get(word).to_owned(),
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
    assert_eq!(read(&nested, ["NY", "Y"], 120), ">NY Y< is not york");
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
