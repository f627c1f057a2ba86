//! From a folder of plain documents and a small knowledge graph.

use std::collections::HashSet;
use std::fs;

use serde_json::Value;
use tempfile::{TempDir, tempdir};
use ugre::bag::Dataset;
use ugre::data::{Fact, Seed, Sentence};
use ugre::graph::Graph;
use ugre::infer::Query;
use ugre::pipeline::Recipe;

use crate::cli::{json_lines, ugre};
use crate::fixtures::{cpu, sentence};

const DOCUMENTS: u64 = 300;

fn drug(number: u64) -> String {
    let syllable = |at: u64| ["ba", "ce", "do", "fu", "gi", "lo", "mu", "ne", "pi", "ra"][(at % 10) as usize];
    format!("{}{}{}nib", syllable(number), syllable(number / 10), syllable(number / 100))
}

fn protein(number: u64) -> String {
    format!("{}-{}", ["KIN", "CDK", "MAP"][(number % 3) as usize], number / 3)
}

fn is_known(number: u64) -> bool {
    Seed(1).at(number).0.is_multiple_of(2)
}

fn hidden() -> impl Iterator<Item = u64> {
    (0..DOCUMENTS).filter(|&number| !is_known(number))
}

/// In each document, one drug inhibits one protein. The KG has half of these facts.
fn folder() -> TempDir {
    let (folder, mut kg) = (tempdir().unwrap(), String::new());
    fs::create_dir(folder.path().join("docs")).unwrap();
    for number in 0..DOCUMENTS {
        let other = |label: &str| Seed(number).named(label).0 % DOCUMENTS;
        let (own, target, second, third) = (drug(number), protein(number), drug(other("a")), protein(other("b")));
        let text = format!(
            "# Results\n\nWe found that {own} strongly\ninhibits {target} in cultured cells. The samples held {second} \
             as well as {third} after storage. Several laboratories repeated this work.\n"
        );
        fs::write(folder.path().join(format!("docs/{number}.md")), text).unwrap();
        kg.extend(is_known(number).then(|| format!("{own}\tinhibits\t{target}\n")));
    }
    fs::write(folder.path().join("kg.tsv"), kg).unwrap();
    folder
}

#[test]
fn proposed_names_lead_to_the_facts_about_entities_that_the_kg_lacks() {
    let folder = folder();
    let unlinked = &json_lines(&folder, "check --read-only --kg kg.tsv --corpus docs")[0]["unlinked"];
    assert!((0.35..0.6).contains(&unlinked["share"].as_f64().unwrap()), "half of the names are missing: {unlinked}");

    let table = ugre(&folder, "names --kg kg.tsv --corpus docs").output().unwrap().stdout;
    fs::write(folder.path().join("names.tsv"), &table).unwrap();
    let table = String::from_utf8(table).unwrap();
    let proposed = HashSet::<&str>::from_iter(table.lines().skip(1).map(|row| row.split('\t').nth(1).unwrap()));
    let missing = Vec::from_iter(hidden().flat_map(|number| [drug(number), protein(number)]));
    let right = missing.iter().filter(|name| proposed.contains(name.as_str())).count();
    assert!(right >= 200 && right + 10 >= proposed.len(), "{right} of {} are names", proposed.len());

    json_lines(&folder, "train --kg kg.tsv --corpus docs --names names.tsv --out model --members 2");
    let found = json_lines(&folder, "discover model --top 50");
    let is_hidden = |fact: &&Value| hidden().any(|at| fact["head"] == drug(at) && fact["tail"] == protein(at));
    let hidden = Vec::from_iter(found.iter().filter(is_hidden));
    assert!(hidden.len() >= 45, "{}", hidden.len());
    assert!(hidden.iter().all(|fact| fact["new_entities"].as_array().unwrap().len() == 2));
    let shown = ugre(&folder, "discover model --top 1").output().unwrap().stdout;
    assert!(String::from_utf8_lossy(&shown).contains("(new entity: "));
}

/// Document `n` says that drug `n` hurts an organ, and that the damage of that organ shows as sign `n`. A quarter also
/// say outright what the drug causes. The KG has that fact for all but the last 30.
fn indirect() -> Graph {
    let (mut facts, mut sentences) = (Vec::new(), Vec::new());
    for n in 0..200 {
        let mut texts = vec![
            format!("drug:{n} damages the organ:{n} of rats"),
            format!("damage of the organ:{n} showed as sign:{n} later"),
            format!("sign:{} was seen in earlier years", (n * 7 + 3) % 200),
            format!("drug:{} was the control for sign:{}", (n * 11 + 5) % 200, (n * 13 + 2) % 200),
        ];
        texts.extend((n % 4 == 0).then(|| format!("so drug:{n} causes sign:{n} in rats")));
        sentences.extend(texts.iter().map(|text| Sentence { source: Some(format!("{n}")), ..sentence(text) }));
        facts.extend((n < 170).then(|| Fact::new(format!("drug:{n}"), "causes", format!("sign:{n}"))));
    }
    Graph::new(facts, sentences).unwrap()
}

#[test]
fn a_fact_with_no_sentence_is_found_by_a_path_through_its_document() {
    let (dataset, supervision) = Dataset::distant(indirect(), &[], None).unwrap();
    assert!(supervision.facts_across > 120, "{supervision}");
    let model = Recipe::default().with_members(Some(2)).train(dataset, &cpu(), &mut ()).unwrap();
    let found = model.discover(&Query::default().with_top(30)).unwrap();
    let number = |id: &str| id.split_once(':').unwrap().1.to_owned();
    let across = found.iter().filter(|fact| number(&fact.head) == number(&fact.tail) && fact.best_sentence().is_none());
    let across = Vec::from_iter(across);
    assert!(across.len() >= 18, "{} of the 23 facts that have no sentence", across.len());
    for fact in across {
        let is_within = |hops: &[ugre::infer::Step]| hops.iter().all(|hop| hop.source == Some(number(&fact.head)));
        assert!(fact.evidence.iter().any(|piece| piece.hops.len() == 2 && is_within(&piece.hops)), "{fact:?}");
    }
}

#[test]
fn the_pairs_across_sentences_grow_no_faster_than_a_documents_entities() {
    let pairs = |entities: usize| {
        let texts = (0..60).map(|at| Vec::from_iter((0..entities / 60).map(|n| format!("e:{at}.{n}"))).join(" and "));
        let sentences = texts.map(|text| Sentence { source: Some("one".into()), ..sentence(&text) }).collect();
        let facts =
            (1..60).flat_map(|at| [format!("e:{at}.0"), format!("e:{at}.1")].map(|tail| Fact::new("e:0.0", "r", tail)));
        let facts = facts.chain((0..9).map(|at| Fact::new(format!("e:{at}.0"), "r", format!("e:{at}.1"))));
        let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], Some(Vec::new())).unwrap();
        let sentence_of = |id: &str| id.split('.').next().map(String::from);
        dataset.train.iter().filter(|pair| sentence_of(&pair.head) != sentence_of(&pair.tail)).count()
    };
    assert!((118..=12 * 600).contains(&pairs(600)), "{}", pairs(600));
}

#[test]
fn more_examples_of_one_relation_do_not_cut_the_others() {
    for common in [19, 20, 40] {
        let rows =
            (0..common + 5).map(|n| (format!("a:{n}"), if n < common { "common" } else { "rare" }, format!("b:{n}")));
        let sentences = rows.clone().map(|(head, _, tail)| sentence(&format!("{head} with {tail}"))).collect();
        let graph = Graph::new(rows.map(|(head, relation, tail)| Fact::new(head, relation, tail)), sentences).unwrap();
        assert_eq!(Dataset::distant(graph, &[], Some(Vec::new())).unwrap().0.relations, ["common", "rare"]);
    }
}
