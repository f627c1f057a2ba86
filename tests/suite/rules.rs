//! Facts that a knowledge graph implies, relations that conflict, and what verdicts teach.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ugre::Extractor;
use ugre::bag::{Dataset, Stored};
use ugre::data::{Decision, Fact, Pair, Rule, Verdict};
use ugre::graph::{Graph, Through};
use ugre::infer::{Finding, Query};
use ugre::pipeline::Recipe;

use crate::fixtures::{assert_refused, cpu, sentence, train};

fn fact(row: &str) -> Fact {
    let [head, relation, tail] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
    Fact::new(head, relation, tail)
}

/// Each of 40 numbers has a sentence for each relation, and the first 30 have the facts. `binds` is stored both ways for
/// a fifth of those, `in` has the inverse `has` for half, and each `X` is a kind of its `Y`.
static GRAPH: LazyLock<Graph> = LazyLock::new(|| {
    let (mut facts, mut sentences) = (Vec::new(), Vec::new());
    for n in 0..40 {
        let stated = [
            format!("A{n} binds B{n}"),
            format!("P{n} in W{n}"),
            format!("D{n} raises X{n}"),
            format!("D{n} lowers Z{n}"),
        ];
        let others = [format!("D{n} raises Y{n}"), format!("A{n} beside B{}", (n + 1) % 40)];
        sentences.extend(stated.iter().chain(&others).map(|text| sentence(text)));
        facts.extend(stated.iter().filter(|_| n < 30).map(|row| fact(row)));
        facts.extend((n < 6).then(|| fact(&format!("B{n} binds A{n}"))));
        facts.extend((n < 30 && n % 2 == 0).then(|| fact(&format!("W{n} has P{n}"))));
        facts.push(fact(&format!("X{n} is_a Y{n}")));
    }
    // So that types rule out no fact.
    sentences.iter_mut().flat_map(|said| &mut said.mentions).for_each(|mention| mention.kind = Some("Thing".into()));
    Graph::new(facts, sentences).unwrap()
});

fn dataset() -> Dataset {
    let relations = ["binds", "has", "in", "lowers", "raises"].map(String::from);
    Dataset::distant(GRAPH.clone(), &relations, Some(Vec::new())).unwrap().0
}

fn trained(dataset: &Dataset) -> Extractor {
    train(&Recipe::default().with_members(Some(1)).with_epochs(Some(6)), dataset)
}

static MODEL: LazyLock<Extractor> = LazyLock::new(|| trained(&dataset()));

fn everything() -> Query {
    Query::default().with_top(usize::MAX).with_evidence(0)
}

fn rows(findings: &[Finding]) -> BTreeSet<String> {
    findings.iter().map(|found| format!("{} {} {}", found.head, found.relation, found.tail)).collect()
}

fn labels<'a>(dataset: &'a Dataset, head: &str, tail: &str) -> Vec<&'a [String]> {
    dataset.train.iter().filter(|pair| pair.head == head && pair.tail == tail).map(|pair| &pair.relations[..]).collect()
}

#[test]
fn an_implied_fact_is_never_a_negative_example() {
    let dataset = dataset();
    assert_eq!(labels(&dataset, "B9", "A9"), [["binds"]]);
    assert_eq!(labels(&dataset, "W9", "P9"), [["has"]]);
    assert!(labels(&dataset, "D9", "Y9").is_empty());
    assert_eq!(labels(&dataset, "D39", "Y39"), [[""; 0]]);
}

#[test]
fn implied_facts_are_left_out_and_counted_or_shown_with_what_implies_them() {
    let (new, all) =
        (MODEL.discoveries(&everything()).unwrap(), MODEL.discover(&everything().with_implied(true)).unwrap());
    let implied = Vec::from_iter(all.iter().filter(|found| found.implied_by.is_some()).cloned());
    let mut expected = BTreeSet::from_iter((6..30).map(|n| format!("B{n} binds A{n}")));
    expected.extend((1..30).step_by(2).map(|n| format!("W{n} has P{n}")));
    expected.extend((0..30).map(|n| format!("D{n} raises Y{n}")));
    // A one-way relation is offered only in its likelier order, which for these is the implied one.
    assert_eq!(rows(&implied), expected);
    assert_eq!((new.implied, rows(&new.findings)), (expected.len(), &rows(&all) - &expected));
    for (head, tail, by, through) in [
        ("B9", "A9", "A9 binds B9", Through::Symmetry),
        ("W9", "P9", "P9 in W9", Through::Inverse),
        ("D9", "Y9", "D9 raises X9", Through::Hierarchy),
    ] {
        let explained = MODEL.explain(&Pair::new(head, tail)).unwrap().findings;
        let implied = Vec::from_iter(explained.into_iter().filter_map(|found| found.implied_by));
        assert_eq!(Vec::from_iter(implied.into_iter().map(|it| (it.fact, it.through))), [(fact(by), through)]);
    }
}

#[test]
fn a_fact_and_its_mirror_are_listed_once_and_judged_together() {
    let listed = rows(&MODEL.discover(&everything()).unwrap());
    for both in [["A35 binds B35", "B35 binds A35"], ["P35 in W35", "W35 has P35"]] {
        assert_eq!(both.iter().filter(|&&row| listed.contains(row)).count(), 1, "{both:?}");
        for judged in both {
            let rest = rows(&MODEL.discover(&everything().with_judged(vec![fact(judged)])).unwrap());
            assert!(rest.len() + 1 == listed.len() && both.iter().all(|&row| !rest.contains(row)), "{judged}");
        }
    }
    let found = MODEL.extract("B9 binds A9", None, Stored::Everything, &everything()).unwrap();
    assert!(found.iter().filter(|found| found.relation == "binds").count() <= 1);
}

#[test]
fn a_given_rule_overrules_the_graphs_and_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    MODEL.save(&folder).unwrap();
    let load = || <Extractor>::load(&folder, &cpu()).unwrap();
    assert_refused(load().with_rules(&[Rule::Symmetric("bins".into())]), "which the KG lacks");
    load().with_rules(&[Rule::Plain("is_a".into())]).unwrap().overwrite(&folder).unwrap();
    assert!(rows(&load().discover(&everything()).unwrap()).contains("D9 raises Y9"));
    assert_eq!(load().schema().inverse("in"), Some("has"));
}

#[test]
fn a_conflict_with_the_list_or_the_graph_is_marked() {
    let only = |relations: &[&str]| {
        MODEL.discover(&everything().with_relations(relations.iter().map(|&name| name.into()).collect())).unwrap()
    };
    let conflicts = |findings: &[Finding], head: &str, tail: &str| {
        let own = findings.iter().find(|it| it.relation == "lowers" && it.head == head && it.tail == tail).unwrap();
        assert!(own.alternatives.iter().any(|other| other.relation == "raises" && other.conflicts));
        own.conflicts_with.clone()
    };
    let both = only(&["lowers", "raises"]);
    let is_known = |it: &Finding| it.alternatives.iter().any(|other| other.known);
    let has_rival = |it: &&Finding| {
        it.relation == "lowers" && !is_known(it) && rows(&both).contains(&format!("{} raises {}", it.head, it.tail))
    };
    let Finding { head, tail, .. } = both.iter().find(has_rival).unwrap();
    assert_eq!(conflicts(&both, head, tail), ["raises"]);
    assert_eq!(conflicts(&only(&["lowers"]), head, tail), [""; 0]);
    assert_eq!(conflicts(&only(&["lowers"]), "D5", "X5"), ["raises"]);
}

#[test]
fn a_verdict_sets_a_label_in_both_orders_and_outweighs_a_distant_one() {
    let decisions = [
        ("A35 binds B35", Verdict::Accepted),
        ("A9 binds B9", Verdict::Rejected),
        ("A1 binds Nobody", Verdict::Accepted),
    ];
    let taught = dataset().with_decisions(&decisions.map(|(row, verdict)| Decision::new(fact(row), verdict)));
    for (head, tail, expected) in
        [("A35", "B35", &["binds"][..]), ("B35", "A35", &["binds"]), ("A9", "B9", &[]), ("B9", "A9", &[])]
    {
        let copies = labels(&taught, head, tail);
        assert!(copies.len() > 1 && copies.iter().all(|labels| *labels == expected), "{head} {tail}: {copies:?}");
    }
    assert!(labels(&taught, "A1", "Nobody").is_empty() && labels(&taught, "A8", "B8").len() == 1);
}

#[test]
fn rejections_lower_the_scores_of_facts_like_them() {
    let rejected =
        Vec::from_iter((30..39).map(|n| Decision::new(fact(&format!("D{n} lowers Z{n}")), Verdict::Rejected)));
    let score = |model: &Extractor| {
        let pairs = [Pair::new("D39", "Z39")];
        model.predict(&pairs).unwrap().iter().find(|one| one.relation == "lowers").unwrap().score
    };
    let (before, after) = (score(&MODEL), score(&trained(&dataset().with_decisions(&rejected))));
    assert!(after < before - 0.05, "{before} became {after}");
}
