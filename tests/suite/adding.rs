//! Merging graphs, and adding documents to a saved model.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use tempfile::tempdir;
use ugre::Extractor;
use ugre::data::{Fact, Name, Sentence, Sink};
use ugre::formats::Inputs;
use ugre::graph::{Graph, GraphBuilder};
use ugre::infer::Query;
use ugre::pipeline::{Job, add_to_model};

use crate::fixtures::{WORLD, assert_close, assert_refused, contents, cpu, recipe, scores, seeded, sentence};

type Records = (Vec<Fact>, Vec<Name>, Vec<Sentence>);

/// Records among few entities and words, so that two sets of them share sentences, sources and ids of differing types.
fn records() -> impl Strategy<Value = Records> {
    let entity = || "E[0-5]";
    let fact = (entity(), "[rst]", entity()).prop_map(|(head, relation, tail)| Fact::new(head, relation, tail));
    let said = (prop::collection::vec(entity(), 1..4), " {1,2}[a-b] ", "(doc[0-3])?", "[xy]?");
    let said = said.prop_map(|(ids, word, source, kind)| {
        let mut said = Sentence { source: Some(source).filter(|it| !it.is_empty()), ..sentence(&ids.join(&word)) };
        said.mentions.iter_mut().for_each(|mention| mention.kind = Some(kind.clone()).filter(|it| !it.is_empty()));
        said
    });
    let names = prop::collection::btree_map("E[0-5]|[rs]", any::<u32>(), 0..4);
    let names = names.prop_map(|all| all.into_iter().map(|(id, n)| Name { id, name: format!("name {n}") }).collect());
    (prop::collection::vec(fact, 0..12), names, prop::collection::vec(said, 0..20))
}

fn built<'a>(parts: impl IntoIterator<Item = &'a Records>) -> Graph {
    let mut builder = GraphBuilder::default();
    for (facts, names, sentences) in parts {
        facts.iter().for_each(|fact| builder.fact(fact.clone()).unwrap());
        names.iter().for_each(|name| builder.name(name.clone()).unwrap());
        builder.sentences(sentences.clone()).unwrap();
    }
    builder.build().unwrap()
}

/// All that can be asked of a graph.
pub fn described(graph: &Graph) -> String {
    let entities = graph.entities().map(|entity| {
        let id = graph.entity_id(entity);
        (id, graph.readable(id), graph.entity_kind(entity), Vec::from_iter(graph.links(entity)))
    });
    let facts = Vec::from_iter(graph.facts().iter().map(|&fact| graph.fact(fact)));
    format!("{:?}", (Vec::from_iter(entities), facts, Vec::from_iter(graph.names()), Vec::from_iter(graph.sentences())))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn merged_graphs_are_the_graph_of_all_their_records(parts in [records(), records(), records()]) {
        let [first, second, third] = parts.each_ref().map(|part| built([part]));
        prop_assert_eq!(described(&first.merged(&second).unwrap().merged(&third).unwrap()), described(&built(&parts)));
    }
}

#[test]
fn a_later_copy_of_a_sentence_gives_it_more_mentions() {
    let copy = |kept: [usize; 2]| {
        let said = sentence("A and B and C");
        (Vec::new(), Vec::new(), vec![Sentence { mentions: kept.map(|at| said.mentions[at].clone()).into(), ..said }])
    };
    let parts = [copy([0, 1]), copy([0, 2])];
    let merged = built([&parts[0]]).merged(&built([&parts[1]])).unwrap();
    assert_eq!(Vec::from_iter(merged.sentences()), [sentence("A and B and C")]);
    assert_eq!(described(&merged), described(&built(&parts)));
}

/// Writes the world, with its corpus also cut into `0.jsonl`, `1.jsonl` and `2.jsonl`, and trains on the first part.
fn prepare(folder: &Path) {
    WORLD.write(folder).unwrap();
    let corpus = fs::read_to_string(folder.join("corpus.jsonl")).unwrap();
    // The first sentences are about facts that the KG lacks.
    let lines = Vec::from_iter(corpus.lines().rev());
    fs::write(folder.join("corpus.jsonl"), lines.join("\n")).unwrap();
    for (part, lines) in
        [&lines[..lines.len() - 30], &lines[lines.len() - 30..][..15], &lines[lines.len() - 15..]].iter().enumerate()
    {
        fs::write(folder.join(format!("{part}.jsonl")), lines.join("\n")).unwrap();
    }
    let job = Job::new(Inputs::new(folder.join("kg.tsv"), folder.join("0.jsonl"))).with_recipe(recipe());
    job.run(folder.join("model"), &cpu(), &mut ()).unwrap();
    fs::remove_file(folder.join("0.jsonl")).unwrap();
}

#[test]
fn added_documents_are_scored_as_in_a_graph_of_all_and_can_be_asked_about() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let add = |name: &str| add_to_model(path("model"), Inputs::default().with_corpus(path(name))).unwrap().sentences;
    let load = || <Extractor>::load(path("model"), &cpu()).unwrap();
    let query = |new| Query::default().with_top(usize::MAX).with_evidence(1).with_new(new);
    prepare(folder.path());
    assert_refused(load().discover(&query(1)), "none have been added");
    let whole = load().with_inputs(Inputs::default().with_corpus(path("corpus.jsonl"))).unwrap().0;
    assert_eq!(["1.jsonl", "2.jsonl", "2.jsonl"].map(add), [15, 15, 0]);
    assert_close(&scores(&load()), &scores(&whole), 1e-6, "added");

    let all = whole.discover(&query(0).with_evidence(usize::MAX)).unwrap();
    for (new, count) in [(1, 15), (2, 30)] {
        let added = Vec::from_iter(WORLD.sentences.iter().take(count).filter_map(|said| said.source.as_deref()));
        let mut expected = Vec::from_iter(all.iter().map(|found| {
            let own = found.sources_where(|piece| piece.path_kind.is_none());
            (&found.head, &found.relation, &found.tail, Vec::from_iter(own.into_iter().filter(|it| added.contains(it))))
        }));
        expected.retain(|(.., sources)| !sources.is_empty());
        let found = load().discover(&query(new)).unwrap();
        let found = found.iter().map(|it| (&it.head, &it.relation, &it.tail, it.sources_where(|piece| piece.is_new())));
        assert!(!expected.is_empty());
        assert_eq!(Vec::from_iter(found), expected);
    }
    assert_refused(load().discover(&query(3)), "has had 2");
}

#[test]
fn an_addition_that_fails_leaves_the_model_as_it_was() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    prepare(folder.path());
    fs::write(path("2.jsonl"), fs::read_to_string(path("2.jsonl")).unwrap() + "\n{\"text\": ").unwrap();
    let (before, inputs) = (contents(&path("model")), Inputs::default().with_corpus(path("2.jsonl")));
    assert_refused(add_to_model(path("model"), inputs.clone()), "2.jsonl:16");
    assert!(contents(&path("model")) == before);
    assert_refused(add_to_model(path("absent"), inputs), "is not a model folder");
    assert!(!path("absent").exists());
}

#[test]
fn a_model_of_any_format_takes_an_addition() {
    for name in ["format-1/paper", "format-1/best", "format-2/best", "format-3/best", "format-4/best"] {
        let (original, folder) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name), tempdir().unwrap());
        contents(&original).into_iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        let before = <Extractor>::load(&original, &cpu()).unwrap();
        let id = before.graph().entity_id(before.graph().facts()[0].head);
        let mentions = serde_json::json!([{"id": id, "span": [0, 1]}, {"id": "novel", "span": [6, 7]}]);
        fs::write(
            folder.path().join("new.jsonl"),
            serde_json::json!({"text": "a and b", "mentions": mentions}).to_string(),
        )
        .unwrap();
        let inputs = Inputs::default().with_corpus(folder.path().join("new.jsonl"));
        add_to_model(&folder, inputs.clone()).unwrap();
        let merged = before.graph().merged(&Graph::read(&inputs).unwrap().0).unwrap();
        let after = <Extractor>::load(&folder, &cpu()).unwrap();
        assert_eq!(
            after.graph().entity_kind(after.graph().facts()[0].head),
            before.graph().entity_kind(before.graph().facts()[0].head)
        );
        assert_eq!(scores(&after), scores(&before.with_graph(merged)), "{name}");
    }
}
