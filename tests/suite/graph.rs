//! The universal graph, and the paths that a search finds in it.

use std::collections::BTreeSet;

use proptest::prelude::*;
use ugre::bag::{Bags, Stored};
use ugre::data::{Fact, Mention, Pair, PathKind, Seed, Sentence};
use ugre::graph::{Graph, Hop, Path, PathSearch};

use crate::fixtures::{assert_refused, seeded, sentence};

/// Facts and sentences among the entities `E0`, `E1` and so on, with loops and repeats.
fn sources() -> impl Strategy<Value = (Vec<Fact>, Vec<Sentence>)> {
    (3..14usize).prop_flat_map(|entities| {
        let entity = || (0..entities).prop_map(|index| format!("E{index}"));
        let fact = (entity(), "[rs]", entity()).prop_map(|(head, relation, tail)| Fact::new(head, relation, tail));
        let text =
            (prop::collection::vec(entity(), 1..4), " [a-c] ").prop_map(|(ids, word)| sentence(&ids.join(&word)));
        (prop::collection::vec(fact, 0..40), prop::collection::vec(text, 0..25))
    })
}

fn searches() -> impl Strategy<Value = PathSearch> {
    (2..=4usize, 1..6usize, 1..4usize).prop_map(|(hops, paths, sentences)| {
        PathSearch::default().with_max_hops(hops).with_paths_per_kind(paths).with_max_sentences(sentences)
    })
}

/// A hop in words that mean the same in any graph of the same sentences.
fn describe(graph: &Graph, hop: Hop) -> String {
    let [from, to] = graph.hop_ends(hop);
    let sentence = graph.link(from, to).sentences.iter().position(|&other| other == hop);
    let fact = graph.hop_fact(hop).map(|fact| graph.fact(fact));
    format!("{} to {} by {fact:?} {sentence:?}", graph.entity_id(from), graph.entity_id(to))
}

/// The sentences of the pair (`E0`, `E1`), then its paths.
fn evidence(facts: &[Fact], sentences: &[Sentence], search: &PathSearch, seed: Seed) -> Vec<Vec<String>> {
    let graph = Graph::new(facts.to_vec(), sentences.to_vec()).unwrap();
    let bags = Bags::new(&graph, &[Pair::new("E0", "E1")], search, Stored::Everything, seed).unwrap();
    let items = bags.get(0).sentences.chunks(1).chain(bags.get(0).paths.iter().map(Path::hops));
    items.map(|hops| hops.iter().map(|&hop| describe(&graph, hop)).collect()).collect()
}

fn with_own_edges(facts: &[Fact]) -> [Vec<Fact>; 2] {
    [Fact::new("E0", "r", "E1"), Fact::new("E1", "a new relation", "E0")].map(|own| [facts, &[own]].concat())
}

/// The entities along a path, each hop of which is checked against what the graph was built from.
fn walk<'a>(graph: &'a Graph, path: &Path, facts: &[Fact], sentences: &[Sentence]) -> Vec<&'a str> {
    let mut entities = vec![graph.entity_id(graph.hop_ends(path.hops()[0])[0])];
    for &hop in path.hops() {
        let [from, to] = graph.hop_ends(hop).map(|entity| graph.entity_id(entity));
        assert_eq!(entities.last(), Some(&from), "the path is broken");
        if let Some(fact) = graph.hop_fact(hop) {
            let [head, tail] = if hop.is_backwards() { [to, from] } else { [from, to] };
            assert!(facts.contains(&Fact::new(head, graph.relation_name(fact.relation), tail)));
        } else {
            let has = |sentence: &Sentence, id: &str| sentence.mentions.iter().any(|mention| mention.id == id);
            assert!(sentences.iter().any(|sentence| has(sentence, from) && has(sentence, to)));
        }
        entities.push(to);
    }
    entities
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_path_is_a_real_simple_path_of_its_kind((facts, sentences) in sources(), search in searches(), seed: u64) {
        let graph = Graph::new(facts.clone(), sentences.clone()).unwrap();
        for (head, tail) in graph.entities().take(3).flat_map(|head| graph.entities().map(move |tail| (head, tail))) {
            let paths = search.find(&graph, head, tail, Seed(seed)).unwrap();
            for (at, path) in paths.iter().enumerate() {
                let (entities, hops) = (walk(&graph, path, &facts, &sentences), path.hops().len());
                prop_assert_eq!([entities[0], entities[hops]], [graph.entity_id(head), graph.entity_id(tail)]);
                prop_assert_eq!(BTreeSet::from_iter(&entities).len(), hops + 1);
                prop_assert!((2..=search.max_hops).contains(&hops));
                let kind = match path.hops().iter().filter(|&&hop| graph.hop_fact(hop).is_some()).count() {
                    0 => PathKind::Textual,
                    facts if facts == hops => PathKind::Kg,
                    _ => PathKind::Hybrid,
                };
                prop_assert_eq!(path.kind(), kind);
                prop_assert!(!paths[..at].contains(path), "a path is listed twice");
                prop_assert!(paths.iter().filter(|other| other.kind() == kind).count() <= search.paths_per_kind);
            }
        }
    }

    #[test]
    fn a_fact_between_a_pair_changes_none_of_its_evidence((mut facts, sentences) in sources(), search in searches(), seed: u64) {
        facts.retain(|fact| BTreeSet::from([&*fact.head, &*fact.tail]) != BTreeSet::from(["E0", "E1"]));
        let before = evidence(&facts, &sentences, &search, Seed(seed));
        for facts in with_own_edges(&facts) {
            prop_assert_eq!(&evidence(&facts, &sentences, &search, Seed(seed)), &before);
        }
    }

    #[test]
    fn the_order_of_the_facts_changes_no_evidence((mut facts, sentences) in sources(), search in searches()) {
        let before = evidence(&facts, &sentences, &search, Seed(0));
        facts.reverse();
        prop_assert_eq!(evidence(&facts, &sentences, &search, Seed(0)), before);
    }
}

#[test]
fn a_fact_between_two_hubs_changes_none_of_their_evidence() {
    // More neighbours than a step looks through. Some sort before the pair, and some after.
    let spokes = (0..5000).map(|index| format!("{}{index}", ["A", "Z", "Z"][index % 3]));
    let facts: Vec<Fact> = spokes.flat_map(|spoke| ["E0", "E1"].map(|hub| Fact::new(hub, "r", &spoke))).collect();
    let evidence = |facts: &[Fact]| evidence(facts, &[], &PathSearch::default(), Seed(3));
    let before = evidence(&facts);
    assert_eq!(before.len(), 10);
    with_own_edges(&facts).iter().for_each(|facts| assert_eq!(evidence(facts), before));
}

#[test]
fn the_one_path_of_each_length_and_kind_is_found_from_either_end() {
    let facts = [("H", "A"), ("T", "A"), ("B", "C"), ("H", "T")].map(|(head, tail)| Fact::new(head, "r", tail));
    let sentences = ["H x B", "T x C", "H x D", "E x D", "E x F", "F x T"].map(sentence);
    let graph = Graph::new(facts.clone(), sentences.to_vec()).unwrap();
    let found = |from: &str, to: &str, hops: usize| {
        let [from, to] = [from, to].map(|id| graph.entity(id).unwrap());
        // A walk of four hops can turn back on itself, so several seeds are asked.
        let search = PathSearch::default().with_max_hops(hops);
        let paths = (0..20).flat_map(|seed| search.find(&graph, from, to, Seed(seed)).unwrap());
        let paths = paths.map(|path| format!("{:?} {}", path.kind(), walk(&graph, &path, &facts, &sentences).concat()));
        Vec::from_iter(paths.collect::<BTreeSet<_>>())
    };
    assert_eq!(found("H", "T", 2), ["Kg HAT"]);
    assert_eq!(found("H", "T", 3), ["Hybrid HBCT", "Kg HAT"]);
    assert_eq!(found("T", "H", 4), ["Hybrid TCBH", "Kg TAH", "Textual TFEDH"]);
}

#[test]
fn a_sentence_given_once_for_each_pair_or_label_is_one_piece_of_evidence() {
    let whole = sentence("A met B and C");
    let part = |ids: [usize; 2]| Sentence::new(&whole.text, ids.map(|at| whole.mentions[at].clone()).into());
    let graph = Graph::new([], vec![part([0, 1]), part([0, 2]), part([0, 1])]).unwrap();
    assert_eq!(graph.sentences().collect::<Vec<_>>(), [whole]);
    for entity in graph.entities() {
        assert_eq!(graph.links(entity).map(|(_, link)| link.sentences.len()).collect::<Vec<_>>(), [1, 1]);
    }
}

#[test]
fn each_of_a_thousand_mentions_is_linked_to_its_nearest_64() {
    let ids: Vec<String> = (0..1000).map(|index| format!("E{index:03}")).collect();
    let graph = Graph::new([], vec![sentence(&ids.join(" , "))]).unwrap();
    let near = graph.neighbours(graph.entity("E500").unwrap()).iter().map(|&entity| graph.entity_id(entity));
    assert_eq!(near.collect::<Vec<_>>(), [&ids[468..500], &ids[501..533]].concat());
    assert_eq!(graph.sentence_count(), 1);
}

#[test]
fn a_huge_bag_is_cut_to_distinct_sentences() {
    let sentences: Vec<Sentence> = (0..3000).map(|index| sentence(&format!("E0 {index} E1"))).collect();
    let bag = evidence(&[], &sentences, &PathSearch::default(), Seed(0));
    assert_eq!((bag.len(), BTreeSet::from_iter(&bag).len()), (50, 50));
}

#[test]
fn a_span_outside_the_text_or_inside_a_character_is_refused() {
    for span in [0..9, 1..3] {
        assert_refused(Graph::new([], vec![Sentence::new("北京", vec![Mention::new("B", span)])]), "北京");
    }
}
