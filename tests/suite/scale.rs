//! Corpora that are indexed in parts, kept on disk, and sampled for training.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;
use ugre::bag::Dataset;
use ugre::data::{Fact, Sink};
use ugre::formats::Inputs;
use ugre::graph::{Graph, GraphBuilder};
use ugre::infer::Query;
use ugre::pipeline::{Job, Recipe, add_to_model, write_index};
use ugre::{Extractor, Result};

use crate::adding::described;
use crate::fixtures::{WORLD, assert_refused, contents, cpu, scores, sentence};

/// Writes the world, and its corpus as three files of which the last repeats some of the first. Gives their paths.
fn three_parts(folder: &Path) -> [PathBuf; 3] {
    WORLD.write(folder).unwrap();
    let corpus = fs::read_to_string(folder.join("corpus.jsonl")).unwrap();
    let lines = Vec::from_iter(corpus.lines());
    let (third, mut names) = (lines.len() / 3, 0..);
    [&lines[..third], &lines[third..2 * third], &[&lines[2 * third..], &lines[..9]].concat()].map(|lines| {
        let path = folder.join(format!("{}.jsonl", names.next().unwrap()));
        fs::write(&path, lines.join("\n")).unwrap();
        path
    })
}

fn indexed(part: &Path) -> PathBuf {
    write_index(part.with_extension("ugre"), Inputs::default().with_corpus(part)).unwrap();
    part.with_extension("ugre")
}

fn inputs(folder: &Path, corpus: &[PathBuf]) -> Inputs {
    corpus.iter().fold(Inputs::default().with_kg(folder.join("kg.tsv")), Inputs::with_corpus)
}

fn job(inputs: Inputs) -> Job {
    Job::new(inputs).with_recipe(Recipe::default().with_members(Some(2)).with_epochs(Some(1)))
}

#[test]
fn indexes_give_the_graph_and_the_model_that_their_documents_give() {
    let folder = tempdir().unwrap();
    let parts = three_parts(folder.path());
    let mixed = [indexed(&parts[0]), parts[1].clone(), indexed(&parts[2])];
    let [(plain, read), (merged, again)] = [&parts, &mixed].map(|it| Graph::read(&inputs(folder.path(), it)).unwrap());
    assert_eq!(described(&merged), described(&plain));
    assert_eq!((again.sentences, again.linked_sentences), (read.sentences, read.linked_sentences));

    let [plain, merged] = [("plain", &parts), ("merged", &mixed)].map(|(name, corpus)| {
        job(inputs(folder.path(), corpus)).run(folder.path().join(name), &cpu(), &mut ()).unwrap();
        contents(&folder.path().join(name))
    });
    assert!(plain == merged);
}

#[test]
fn an_index_can_be_added_to_a_model() {
    let folder = tempdir().unwrap();
    let (parts, model) = (three_parts(folder.path()), folder.path().join("model"));
    let trained = job(inputs(folder.path(), &parts[..2])).run(&model, &cpu(), &mut ()).unwrap();
    let before = trained.graph().sentence_count();
    let added = add_to_model(&model, Inputs::default().with_corpus(indexed(&parts[2]))).unwrap();
    let whole = trained.with_inputs(inputs(folder.path(), &parts)).unwrap().0;
    assert_eq!(before + added.sentences, whole.graph().sentence_count());
    assert_eq!(scores(&<Extractor>::load(&model, &cpu()).unwrap()), scores(&whole));
}

#[test]
fn an_index_holds_no_fact_and_is_refused_under_other_settings_or_if_damaged() {
    let folder = tempdir().unwrap();
    let (parts, index) = (three_parts(folder.path()), folder.path().join("part.ugre"));
    assert_refused(write_index(folder.path().join("part.bin"), inputs(folder.path(), &parts)), "must end in .ugre");
    write_index(&index, inputs(folder.path(), &parts)).unwrap();
    let read = |inputs: Inputs| -> Result<Graph> { Ok(Graph::read(&inputs.with_corpus(&index))?.0) };
    assert!(read(Inputs::default()).unwrap().facts().is_empty());
    assert_refused(read(Inputs::default().with_skipped_type("Gene")), "was indexed with other");
    assert_refused(Inputs::default().with_corpus(&index).propose_names(), "needs the documents themselves");

    let whole = fs::read(&index).unwrap();
    let mut altered = whole.clone();
    altered[whole.len() - 100] ^= 1;
    for bytes in [&altered[..], &whole[..whole.len() / 2], b""] {
        fs::write(&index, bytes).unwrap();
        assert_refused(read(Inputs::default()), "part.ugre: is no index, or is damaged");
    }
}

#[test]
fn an_index_is_checked_against_the_graph_as_its_documents_are() {
    let folder = tempdir().unwrap();
    let (parts, model) = (three_parts(folder.path()), folder.path().join("model"));
    let types = |part: PathBuf| {
        format!(
            "{:?}",
            inputs(folder.path(), &[part])
                .check()
                .unwrap()
                .mention_types
                .iter()
                .map(|it| (&it.kind, it.mentions, it.known))
                .collect::<std::collections::BTreeSet<_>>()
        )
    };
    assert_eq!(types(indexed(&parts[0])), types(parts[0].clone()));

    let trained = job(inputs(folder.path(), &parts[..1])).run(&model, &cpu(), &mut ()).unwrap();
    let graph = trained.graph();
    let known =
        graph.facts().iter().find_map(|it| Some((graph.entity_id(it.head), graph.entity_kind(it.head)?))).unwrap();
    for (id, kind, cause) in
        [("stranger", known.1.into(), "no id is shared"), (known.0, known.1.to_uppercase(), "which the model spells")]
    {
        let row = serde_json::json!({"text": "a", "mentions": [{"id": id, "type": kind, "span": [0, 1]}]});
        fs::write(&parts[1], row.to_string()).unwrap();
        assert_refused(add_to_model(&model, Inputs::default().with_corpus(indexed(&parts[1]))), cause);
    }
    assert_refused(
        inputs(folder.path(), &parts).with_scratch(Some(folder.path().join("typo"))).check(),
        "is not a folder",
    );
}

#[test]
fn a_corpus_on_disk_gives_the_graph_that_it_gives_in_memory_and_leaves_no_file() {
    let (folder, filler) = (tempdir().unwrap(), "word ".repeat(2000));
    let said = |at: usize| sentence(&format!("A{} {filler}met B{} .", at % 50, at % 1999));
    let [on_disk, in_memory] = [GraphBuilder::on_disk(&folder), GraphBuilder::default()].map(|mut builder| {
        builder.sentences((0..2000).chain(0..5).map(said).collect()).unwrap();
        builder.build().unwrap()
    });
    assert_eq!(on_disk.sentence_count(), 2000);
    assert!(described(&on_disk) == described(&in_memory));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

/// 40,000 pairs, each with a sentence. About 4,000 have the relation `common`, and 160 have `rare`.
fn large_graph() -> Graph {
    let ends = |at: usize| [format!("A{}", at % 200), format!("B{}", at / 200)];
    let kind = |at: usize| ugre::data::Seed(1).at(at as u64).0 % 1000;
    let relation = |at: usize| [("rare", 0..4), ("common", 4..104)].into_iter().find(|it| it.1.contains(&kind(at)));
    let facts = (0..40_000).filter_map(|at| Some(Fact::new(&ends(at)[0], relation(at)?.0, &ends(at)[1])));
    let said = |at: usize| sentence(&ends(at).join(if relation(at).is_some() { " binds " } else { " and " }));
    Graph::new(facts, (0..40_000).map(said).collect()).unwrap()
}

#[test]
fn a_sample_thins_the_common_relations_and_calibration_undoes_it() {
    let graph = large_graph();
    let rare = graph.facts().iter().filter(|fact| graph.relation_name(fact.relation) == "rare").count();
    let dataset = Dataset::distant_under(graph, &[], None, &[], 3000).unwrap().0;
    let mut counts = BTreeMap::<&str, usize>::new();
    dataset.train.iter().for_each(|pair| *counts.entry(pair.relations.first().map_or("NA", |it| it)).or_default() += 1);
    assert!((2700..3300).contains(&dataset.train.len()) && dataset.valid.len() < 600, "{counts:?}");
    let related = dataset.valid.iter().filter(|pair| !pair.relations.is_empty()).count();
    assert!((130..200).contains(&related), "a third of validation is related, and not {related}");
    assert!(counts["rare"] * 10 > rare * 7 && (750..1000).contains(&counts["common"]), "{counts:?}");

    // Nothing tells the two relations apart, so a related pair has the rare one four times in a hundred.
    let model = Recipe::default().with_members(Some(2)).train(dataset, &cpu(), &mut ()).unwrap();
    let graph = model.graph();
    let pairs = graph.facts().iter().map(|&fact| graph.fact(fact)).map(|it| ugre::data::Pair::new(it.head, it.tail));
    let pairs = Vec::from_iter(pairs);
    let predicted = model.predict(&pairs).unwrap();
    let expected: f64 = predicted.iter().filter(|it| it.relation == "rare").map(|it| it.score).sum();
    assert!((0.6..1.6).contains(&(expected / rare as f64)), "{expected} for {rare}");
}

#[test]
fn a_short_list_for_which_one_member_looks_first_is_the_start_of_the_whole_list() {
    let (facts, sentences) = crate::reading::world(3000, 4);
    let dataset = Dataset::distant_under(Graph::new(facts, sentences).unwrap(), &[], None, &[], 600).unwrap().0;
    let model = Recipe::default().with_epochs(Some(2)).train(dataset, &cpu(), &mut ()).unwrap();
    let discover = |top: usize| {
        let found = model.discover(&Query::default().with_top(top).with_evidence(0)).unwrap();
        Vec::from_iter(found.into_iter().map(|it| (it.head, it.relation, it.tail, it.score)))
    };
    let all = discover(usize::MAX);
    for top in [1, 25] {
        assert_eq!(discover(top), all[..top]);
    }
}

/// The fixture is never written again.
#[test]
fn an_index_of_the_first_format_opens() {
    let index = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-4/part.ugre");
    let graph = Graph::read(&Inputs::default().with_corpus(index)).unwrap().0;
    let said = ugre::data::Sentence { source: Some("paper".into()), ..sentence("Ann met Bob .") };
    assert_eq!(Vec::from_iter(graph.sentences()), [said]);
}
