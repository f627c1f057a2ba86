use super::{Logic, Through};
use crate::data::Rule::*;
use crate::data::{Fact, Rule, Seed};
use crate::graph::Graph;

fn fact(head: usize, relation: &str, tail: usize) -> Fact {
    Fact::new(format!("e{head}"), relation, format!("e{tail}"))
}

fn learnt(facts: impl IntoIterator<Item = Fact>) -> Vec<Rule> {
    Logic::new(&Graph::new(facts, Vec::new()).unwrap(), &[], &[]).schema.rules().into()
}

/// So many random facts among so many entities.
fn random(relation: &str, facts: usize, entities: usize) -> Vec<Fact> {
    let mut seed = Seed(1).named(relation);
    (0..facts).map(|_| fact(seed.below(entities), relation, seed.below(entities))).collect()
}

fn mirrored(facts: &[Fact], relation: &str, one_in: usize) -> Vec<Fact> {
    facts.iter().step_by(one_in).map(|fact| Fact::new(&fact.tail, relation, &fact.head)).collect()
}

#[test]
fn a_relation_is_symmetric_if_more_of_it_is_mirrored_than_slips_or_chance_explain() {
    let facts = random("r", 400, 400);
    for (one_in, is_symmetric) in [(1, true), (10, true), (50, false)] {
        let rules = learnt([facts.clone(), mirrored(&facts, "r", one_in)].concat());
        assert_eq!(rules, Vec::from_iter(is_symmetric.then(|| Symmetric("r".into()))), "{one_in}");
    }
    // A third of these hold in reverse, since a third of all pairs have a fact.
    assert_eq!(learnt(random("r", 400, 30)), []);
}

#[test]
fn an_inverse_mirrors_much_of_both_relations() {
    let facts = random("in", 400, 400);
    let (has, rare) = (mirrored(&facts, "has", 2), mirrored(&facts, "rare", 20));
    assert_eq!(learnt([facts.clone(), has, rare.clone()].concat()), [Inverse("has".into(), "in".into())]);
    assert_eq!(learnt([facts, rare].concat()), []);
}

#[test]
fn a_hierarchy_is_known_by_its_shape_or_its_name() {
    let tree = Vec::from_iter((1..100).map(|child| fact(child, "r", child / 3)));
    assert_eq!(learnt(tree.clone()), [Broader("r".into())]);
    assert_eq!(learnt(mirrored(&tree, "r", 1)), [Narrower("r".into())]);
    let ring = (0..10).map(|at| fact(at, "r", (at + 1) % 10));
    assert_eq!(learnt(ring.chain((10..100).map(|child| fact(child, "r", child % 10)))), []);
    let flat = |relation| (10..100).map(move |child| fact(child, relation, child % 10));
    assert_eq!(learnt(flat("made_by")), []);
    assert_eq!(learnt(flat("rdfs:subClassOf")), [Broader("rdfs:subClassOf".into())]);
}

#[test]
fn relations_conflict_by_their_names_or_by_never_sharing_a_pair() {
    let names = ["increases^activation", "decreases^activation", "decreases^size", "marker/mechanism", "therapeutic"];
    let together = names.iter().flat_map(|name| (0..30).map(|at| fact(at, name, 100 + at)));
    let graph = Graph::new(together.chain((0..30).map(|at| fact(at, "apart", 200 + at))), Vec::new()).unwrap();
    let logic = Logic::new(&graph, &[], &[]);
    let conflicts = names.iter().enumerate().flat_map(|(at, one)| {
        let logic = &logic;
        (0..at).filter(move |&other| logic.conflict(one, names[other])).map(move |other| [other, at])
    });
    assert_eq!(Vec::from_iter(conflicts), [[0, 1], [3, 4]]);
    assert!(logic.conflict("apart", "therapeutic"));
    assert!(!Logic::new(&graph, &[], &[Plain("apart".into())]).conflict("apart", "therapeutic"));
}

#[test]
fn a_fact_is_implied_upwards_and_in_its_mirror_but_never_downwards() {
    let rows = "aspirin is_a nsaid, nsaid is_a drug, aspirin is_a acid, migraine is_a headache, aura is_a migraine, \
        aspirin treats migraine, aspirin binds cox, cox is_a enzyme, pain eased_by aspirin";
    let facts = rows.split(", ").map(|row| Vec::from_iter(row.split(' '))).map(|row| Fact::new(row[0], row[1], row[2]));
    let graph = Graph::new(facts, Vec::new()).unwrap();
    let logic = Logic::new(&graph, &[], &[Symmetric("binds".into()), Inverse("eases".into(), "eased_by".into())]);
    for (head, tail, expected) in [
        ("drug", "headache", Some(("treats", Through::Hierarchy, "aspirin"))),
        ("aspirin", "headache", Some(("treats", Through::Hierarchy, "aspirin"))),
        ("aspirin", "drug", Some(("is_a", Through::Hierarchy, "nsaid"))),
        ("cox", "aspirin", Some(("binds", Through::Symmetry, "aspirin"))),
        ("enzyme", "nsaid", Some(("binds", Through::Hierarchy, "aspirin"))),
        ("aspirin", "pain", Some(("eases", Through::Inverse, "pain"))),
        ("aspirin", "migraine", None),
        ("aspirin", "aura", None),
        ("headache", "drug", None),
        ("nsaid", "acid", None),
        ("drug", "aspirin", None),
    ] {
        let implied = logic.implied(graph.entity(head).unwrap(), graph.entity(tail).unwrap());
        let found = Vec::from_iter(implied.iter().map(|it| (it.relation, it.through, graph.entity_id(it.by.head))));
        assert_eq!(found, Vec::from_iter(expected), "{head} {tail}");
    }
}
