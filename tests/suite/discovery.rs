//! What `discover`, `explain` and `extract` may say, and that they agree with `predict`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ugre::Extractor;
use ugre::bag::{Dataset, Stored};
use ugre::data::{Fact, Name, Pair, Sink};
use ugre::graph::{Graph, GraphBuilder};
use ugre::infer::{Finding, Query, Shard};
use ugre::model::{BestConfig, Builtin};
use ugre::pipeline::Recipe;

use crate::fixtures::{WORLD, assert_close, assert_refused, cpu, recipe, sentence, train};

/// A model trained by distant supervision, with one of the KG's facts and one other among the judged.
fn distant(config: BestConfig) -> Extractor {
    let relations = ["inhibits", "treats", "drives"].map(String::from);
    let (dataset, _) = Dataset::distant(Graph::synthetic(&WORLD).unwrap(), &relations, None).unwrap();
    let judged = vec![inhibits(&WORLD.facts).clone(), inhibits(&WORLD.hidden).clone()];
    let curriculum = Recipe::default().with_members(Some(2)).with_epochs(Some(1)).curriculum();
    curriculum.train(&Builtin::Best(config), &dataset.with_judged(judged), &cpu(), &mut ()).unwrap()
}

static MODEL: LazyLock<Extractor> = LazyLock::new(|| distant(BestConfig::default()));
/// With no reader, `extract` gives every fact that a text's pairs could have, whatever the text says.
static UNREAD: LazyLock<Extractor> = LazyLock::new(|| distant(BestConfig::default().with_reader(None)));
static FOUND: LazyLock<Vec<Finding>> = LazyLock::new(|| MODEL.discover(&everything()).unwrap());

fn inhibits(facts: &[Fact]) -> &Fact {
    facts.iter().find(|fact| fact.relation == "inhibits").unwrap()
}

fn everything() -> Query {
    Query::default().with_top(usize::MAX)
}

fn facts<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Fact> {
    findings.into_iter().map(|found| Fact::new(&found.head, &found.relation, &found.tail)).collect()
}

fn scores(findings: &[Finding]) -> Vec<f64> {
    findings.iter().map(|found| found.score).collect()
}

fn name(id: &str) -> &str {
    &WORLD.names.iter().find(|name| name.id == id).unwrap().name
}

#[test]
fn the_candidates_are_the_new_unjudged_facts_of_the_right_types_whose_pair_shares_a_sentence() {
    let mut expected = BTreeSet::new();
    for pair in [&WORLD.train, &WORLD.valid, &WORLD.test].into_iter().flatten() {
        for (head, relation, tail) in
            [("compound", "inhibits", "protein"), ("compound", "treats", "disorder"), ("protein", "drives", "disorder")]
        {
            let fits = pair.head.starts_with(head) && pair.tail.starts_with(tail);
            expected.extend(fits.then(|| Fact::new(&pair.head, relation, &pair.tail)));
        }
    }
    expected.retain(|fact| !WORLD.facts.contains(fact) && fact != inhibits(&WORLD.hidden));
    assert_eq!(BTreeSet::from_iter(facts(&*FOUND)), expected);
    assert_eq!(FOUND.len(), expected.len());
    assert!(FOUND.is_sorted_by(|a, b| a.score >= b.score - 1e-6));
}

/// A model of a chain `N0 within N1 within N2 …` of entities of one type. Its KG has every other link.
fn chain() -> Extractor {
    let facts = (0..24).step_by(2).map(|n| Fact::new(format!("N{n}"), "within", format!("N{}", n + 1)));
    let sentences = (0..24).map(|n| sentence(&format!("N{n} lies within N{}", n + 1)));
    let (dataset, _) = Dataset::distant(Graph::new(facts, sentences.collect()).unwrap(), &[], None).unwrap();
    train(&recipe(), &dataset)
}

#[test]
fn a_one_way_relation_is_never_offered_against_the_kg_nor_in_both_directions() {
    let model = chain();
    // Every entity is now both a head and a tail, so only direction can rule a fact out.
    let rungs = (0..25).map(|n| Fact::new(format!("N{n}"), "within", format!("N{}", (n + 7) % 25)));
    let known: Vec<Fact> = model.graph().facts().iter().map(|&fact| model.graph().fact(fact)).chain(rungs).collect();
    let graph = Graph::new(known.clone(), model.graph().sentences().collect()).unwrap();
    let found = facts(&model.with_graph(graph).discover(&everything()).unwrap());
    assert_eq!(found.len(), 12);
    for fact in &found {
        let reversed = Fact::new(&fact.tail, "within", &fact.head);
        assert!(!known.contains(&reversed) && !found.contains(&reversed), "{fact:?}");
    }
}

#[test]
fn predict_explain_and_discover_give_a_fact_the_same_score() {
    for found in FOUND.iter() {
        let pairs = [Pair::new(&found.head, &found.tail)];
        let predicted = MODEL.predict(&pairs).unwrap().iter().find(|one| one.relation == found.relation).unwrap().score;
        let explained = MODEL.explain(&pairs[0]).unwrap().findings;
        let explained = explained.iter().find(|one| one.relation == found.relation).unwrap().score;
        assert_close(&[predicted, explained], &[found.score; 2], 1e-6, &found.head);
    }
}

#[test]
fn evidence_runs_from_head_to_tail_by_true_facts_and_marked_mentions() {
    let pieces = || FOUND.iter().flat_map(|found| found.evidence.iter().map(move |piece| (found, piece)));
    assert!(pieces().any(|(_, piece)| piece.hops.iter().any(|step| step.is_backwards())));
    for (found, piece) in pieces() {
        let mut at = &found.head;
        for step in &piece.hops {
            assert_eq!(&step.from, at);
            at = &step.to;
            if let Some(fact) = &step.fact {
                assert!(WORLD.facts.contains(fact));
                continue;
            }
            let text = step.text.as_ref().unwrap();
            assert_eq!(step.spans.unwrap().map(|[start, end]| &text[start..end]), [name(&step.from), name(&step.to)]);
            assert!(WORLD.sentences.iter().any(|said| said.text == *text && said.source == step.source));
        }
        assert_eq!(at, &found.tail);
    }
}

#[test]
fn the_limit_on_evidence_spares_the_best_sentence_and_changes_no_score() {
    let [none, one] = [0, 1].map(|limit| MODEL.discover(&everything().with_evidence(limit)).unwrap());
    assert!(none.iter().all(|found| found.evidence.is_empty()));
    assert!(one.iter().all(|found| found.evidence.len() <= 2 && found.best_sentence().is_some()));
    assert_close(&scores(&none), &scores(&FOUND), 1e-6, "without evidence");
}

#[test]
fn filters_keep_their_part_of_the_whole_ranking() {
    let found = |query: Query| facts(&MODEL.discover(&query).unwrap());
    assert_eq!(found(everything().with_top(5)), facts(&FOUND[..5]));
    assert_eq!(found(everything().with_top(0)), []);
    assert_eq!(found(everything().with_min_score((FOUND[3].score + FOUND[4].score) / 2.0)), facts(&FOUND[..4]));
    assert_eq!(found(everything().with_judged(facts(&FOUND[..2])).with_top(3)), facts(&FOUND[2..5]));
    let treats = FOUND.iter().filter(|found| found.relation == "treats");
    assert_eq!(found(everything().with_relations(vec!["treats".into()])), facts(treats));
}

#[test]
fn a_query_that_cannot_be_met_is_refused() {
    assert_refused(MODEL.discover(&everything().with_relations(vec!["cures".into()])), "does not predict \"cures\"");
    assert_refused(MODEL.discover(&everything().with_entities(vec!["nobody".into()])), "no entity has");
    for score in [50.0, -1.0, f64::NAN] {
        assert_refused(MODEL.discover(&everything().with_min_score(score)), "from 0 to 1");
    }
}

#[test]
fn a_named_entity_is_also_paired_by_paths_alone() {
    let id = "compound:0";
    let found = MODEL.discover(&everything().with_entities(vec![name(id).to_uppercase()])).unwrap();
    let (stated, by_paths): (Vec<_>, Vec<_>) = found.iter().partition(|found| found.best_sentence().is_some());
    assert_eq!(facts(stated), facts(FOUND.iter().filter(|found| found.head == id)));
    assert!(!by_paths.is_empty() && by_paths.iter().all(|found| found.head == id && !found.evidence.is_empty()));
}

#[test]
fn a_name_in_its_own_case_picks_one_of_two_entities() {
    let mut builder = GraphBuilder::default();
    builder.fact(Fact::new("gene", "of", "animal")).unwrap();
    for (id, name) in [("gene", "CAT"), ("animal", "cat")] {
        builder.name(Name { id: id.into(), name: name.into() }).unwrap();
    }
    let graph = builder.build().unwrap();
    assert_eq!(
        ["CAT", "cat", "dog"].map(|name| graph.find(name).unwrap()),
        ["gene", "animal", ""].map(|id| graph.entity(id))
    );
    assert_refused(graph.find("Cat"), "names several entities");
}

#[test]
fn merged_shards_equal_the_whole() {
    let shards = [1, 2, 3].map(|n| MODEL.discover(&everything().with_shard(Shard::new(n, 3).unwrap())).unwrap());
    assert!(shards.iter().all(|shard| !shard.is_empty()));
    let mut merged = shards.concat();
    merged.sort_by(|a, b| b.score.total_cmp(&a.score));
    assert_eq!(facts(&merged), facts(&*FOUND));
    assert_close(&scores(&merged), &scores(&FOUND), 1e-6, "merged");
}

#[test]
fn threads_that_share_a_model_get_the_same_answer() {
    let expected = &*FOUND;
    std::thread::scope(|scope| {
        let threads = [(); 3].map(|()| scope.spawn(|| MODEL.discover(&everything()).unwrap()));
        threads.into_iter().for_each(|thread| assert_eq!(&thread.join().unwrap(), expected));
    });
}

fn extract(fact: &Fact, stored: Stored, query: Query) -> Vec<Finding> {
    let text = format!("Über all, {} halts {}. Nothing else does.", name(&fact.head), name(&fact.tail));
    UNREAD.extract(&text, Some("note"), stored, &query).unwrap()
}

#[test]
fn extract_reads_the_new_text_with_as_much_stored_evidence_as_is_asked_for() {
    let mut candidates = FOUND.iter().filter(|found| found.evidence.iter().any(|piece| piece.path_kind.is_some()));
    let fact = facts(candidates.next()).remove(0);
    let [nothing, paths, all] = [Stored::Nothing, Stored::Paths, Stored::Everything].map(|stored| {
        let found = extract(&fact, stored, everything().with_evidence(usize::MAX));
        assert_eq!(facts(&found), std::slice::from_ref(&fact));
        let sentences = found[0].evidence.iter().filter(|piece| piece.path_kind.is_none()).count();
        assert!(found[0].sources().contains(&"note"));
        (sentences > 1, found[0].evidence.len() > sentences)
    });
    assert_eq!([nothing, paths, all], [(false, false), (false, true), (true, true)]);
    let step = &extract(&fact, Stored::Nothing, everything())[0].evidence[0].hops[0];
    assert_eq!(step.spans.unwrap()[0], [10, 10 + name(&fact.head).len()]);
    assert_eq!(MODEL.extract("No name is here.", None, Stored::Everything, &everything()).unwrap(), []);
}

#[test]
fn extract_shows_the_new_sentence_even_where_stored_ones_weigh_more() {
    for fact in facts(&FOUND[..10]) {
        let found = extract(&fact, Stored::Everything, everything().with_evidence(1));
        assert_eq!(found[0].best_sentence().unwrap().hops[0].source.as_deref(), Some("note"));
    }
}

#[test]
fn extract_marks_a_fact_of_the_kg_even_if_it_was_once_judged() {
    let found = extract(inhibits(&WORLD.facts), Stored::Nothing, everything());
    assert_eq!(facts(&found), [inhibits(&WORLD.facts).clone()]);
    assert!(found[0].known);
    assert_eq!(extract(inhibits(&WORLD.hidden), Stored::Nothing, everything()), []);
}

#[test]
fn extract_marks_a_fact_of_the_kg_whichever_way_the_model_leans() {
    let model = chain();
    let facts = (0..4).map(|n| Fact::new(format!("N{n}"), "within", format!("N{}", (n + 1) % 4)));
    let mut builder = GraphBuilder::default();
    for fact in facts {
        builder.name(Name { id: fact.head.clone(), name: fact.head.clone() }).unwrap();
        builder.fact(fact).unwrap();
    }
    let model = model.with_graph(builder.build().unwrap());
    for text in ["N0 lies within N1", "N1 lies within N0"] {
        let found = model.extract(text, None, Stored::Nothing, &everything()).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|found| (&*found.head, found.known))), [("N0", true)], "{text}");
    }
}

#[test]
fn extract_gives_a_fact_in_one_shard_only() {
    let fact = facts(&FOUND[..1]).remove(0);
    let found = |n| extract(&fact, Stored::Nothing, everything().with_shard(Shard::new(n, 2).unwrap())).len();
    assert_eq!(found(1) + found(2), 1);
}

#[test]
fn a_fact_from_an_entity_to_itself_does_not_let_facts_be_reversed() {
    let known = (0..30).map(|at| Fact::new(format!("D{at}"), "treats", format!("X{at}")));
    let helps = (0..30).map(|at| sentence(&format!("D{at} helps with X{at}")));
    let sentences = helps.chain((0..10).map(|at| sentence(&format!("D{at} stood by X{}", at + 1)))).collect();
    let graph = Graph::new(known.chain([Fact::new("D0", "treats", "D0")]), sentences).unwrap();
    let (dataset, _) = Dataset::distant(graph, &[], None).unwrap();
    let model = train(&Recipe::default().with_members(Some(1)).with_epochs(Some(1)), &dataset);
    let found = model.discover(&everything()).unwrap();
    assert!(found.len() == 10 && found.iter().all(|found| found.head.starts_with('D')), "{:?}", facts(&found));
}
