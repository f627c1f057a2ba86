use tempfile::TempDir;

use super::{Benchmark, BenchmarkFiles};
use crate::Result;
use crate::bag::{Bags, Stored};
use crate::data::{Pair, Seed};
use crate::pipeline::Preset;
use crate::synthetic::World;

/// Head, tail, relation, and the words between the two.
type Row = (String, String, &'static str, &'static str);

/// Person `p{i}` was born in town `t{i}`, twice over for the first, and one pair has a relation that is not listed.
fn training_rows() -> Vec<Row> {
    let born = (0..40).chain([0]).map(|at| (format!("p{at}"), format!("t{at}"), "/born", "hails from"));
    born.chain([("p1".into(), "t2".into(), "/odd", "saw"), ("p3".into(), "t4".into(), "NA", "quietly left")]).collect()
}

/// A new pair, and a training pair in the very sentence that training has.
fn test_rows() -> Vec<Row> {
    vec![("p1".into(), "t9".into(), "/born", "secretly hails from"), ("p3".into(), "t4".into(), "NA", "quietly left")]
}

fn lin((head, tail, relation, words): &Row) -> String {
    format!("{head}\t{tail}\t{head}\t{tail}\t{relation}\t{head} {words} {tail} ###END###")
}

fn opennre((head, tail, relation, words): &Row) -> String {
    let text = format!("{head} {words} {tail}");
    let entity =
        |id: &str, start: usize| serde_json::json!({ "id": format!("/guid/{id}"), "pos": [start, start + id.len()] });
    serde_json::json!({ "text": text, "relation": relation, "h": entity(head, 0), "t": entity(tail, text.len() - tail.len()) })
        .to_string()
}

fn release(row: &Row) -> String {
    format!("{}\t<s1> <e1> lives in <e2> </s1> <s2> <e1> is near <e2> </s2>\tPADDING\tPADDING", lin(row))
}

/// With the relation last. The first two facts join a test pair.
const KG: &str = "p1\tt9\t/born\nt9\tp1\t/home_of\np1\tt1\t/born\nt1\tt9\t/near\n";

fn folder(form: fn(&Row) -> String, prefix: &str, others: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    for (name, rows) in [("train.txt", training_rows()), ("test.txt", test_rows())] {
        write(&format!("{prefix}{name}"), &rows.iter().map(|row| form(row) + "\n").collect::<String>());
    }
    others.iter().for_each(|(name, text)| write(name, text));
    folder
}

fn read(folder: &TempDir) -> Result<Benchmark> {
    BenchmarkFiles::new(folder.path()).read(&mut ())
}

fn found(benchmark: &Benchmark) -> Vec<usize> {
    benchmark.census.counts.iter().map(|count| count.found).collect()
}

fn three_forms() -> [Benchmark; 3] {
    let ids: String = (0..40).map(|at| format!("/guid/p{at}\tp{at}\n/guid/t{at}\tt{at}\n")).collect();
    let open = folder(
        opennre,
        "nyt10_",
        &[("nyt10_rel2id.json", r#"{"NA": 0, "/born": 1}"#), ("fb60k.triples", KG), ("ids.tsv", &ids)],
    );
    [
        read(&folder(lin, "", &[("relation2id.txt", "2\nNA 0\n/born 1\n"), ("fb60k.triples", KG)])),
        BenchmarkFiles::new(open.path()).with_id_map(Some(open.path().join("ids.tsv"))).read(&mut ()),
        read(&folder(
            release,
            "text/",
            &[
                ("text/relation2id.txt", "NA\t0\n/born\t1\n"),
                ("kg/train.txt", KG),
                ("text/vec.txt", "1 2\nfrom 0.5 1\n"),
            ],
        )),
    ]
    .map(Result::unwrap)
}

#[test]
fn the_three_forms_give_the_same_pairs_and_counts() {
    let [lin, opennre, release] = three_forms();
    assert_eq!(found(&lin), [2, 42, 2, 41, 1, 43, 2]);
    assert_eq!(found(&opennre), found(&lin));
    assert_eq!(found(&release), [2, 42, 2, 41, 1, 43, 2, 42, 2]);
    assert_eq!(
        (&lin.dataset.train, &lin.dataset.valid, &lin.test),
        (&opennre.dataset.train, &opennre.dataset.valid, &opennre.test)
    );
    assert!((1..10).contains(&lin.dataset.valid.len()));
    assert_eq!(release.dataset.relations, ["/born"]);
    assert_eq!(release.dataset.word_vectors.unwrap().words, ["from"]);
}

#[test]
fn no_test_sentence_or_fact_reaches_the_graph_or_a_training_bag() {
    for Benchmark { dataset, test, .. } in three_forms() {
        let graph = &dataset.graph;
        let own = |pairs: &[Pair]| -> Vec<String> {
            pairs.iter().flat_map(|pair| &pair.sentences).map(|s| s.text.clone()).collect()
        };
        let stored: Vec<String> = graph.sentences().map(|sentence| sentence.text).collect();
        assert_eq!(own(&test), ["p1 secretly hails from t9", "p3 quietly left t4"]);
        assert!(
            [stored.clone(), own(&dataset.train), own(&dataset.valid)]
                .concat()
                .iter()
                .all(|text| !own(&test).contains(text))
        );
        assert!(own(&dataset.valid).iter().all(|text| !stored.contains(text)));
        assert!(!graph.has_fact("p1", "/born", "t9") && !graph.has_fact("t9", "/home_of", "p1"));
        assert_eq!(graph.facts().len(), 2);
    }
}

#[test]
fn the_release_reads_its_own_paths_and_the_other_forms_search() {
    for (Benchmark { dataset, test, census }, is_release) in three_forms().into_iter().zip([false, false, true]) {
        let bags = Bags::new(&dataset.graph, &test, &dataset.search, dataset.stored, Seed(0)).unwrap();
        let bag = bags.get(0);
        assert!(bag.sentences.len() == 1 && !bag.paths.is_empty());
        let is_searched = |&hop| bag.locate(hop).0.facts().len() == 2;
        assert!(bag.paths.iter().flat_map(|path| path.hops()).all(|hop| is_searched(hop) != is_release));
        assert_eq!(census.paper, Some(Preset::Nyt10));
        assert!(census.differences[0].contains("differ from Table 1"));
        assert_eq!(census.differences.iter().any(|cause| cause.contains("ClueWeb12")), !is_release);
    }
}

#[test]
fn a_dataset_folder_loses_its_test_facts_and_is_never_comparable() {
    let (mut world, folder) = (World::new(20, Seed(1)), tempfile::tempdir().unwrap());
    world.facts.extend(world.hidden.clone());
    world.write(folder.path()).unwrap();
    let Benchmark { dataset, test, census } = read(&folder).unwrap();
    let holds = |pair: &Pair| pair.relations.iter().any(|name| dataset.graph.has_fact(&pair.head, name, &pair.tail));
    assert!(dataset.train.iter().any(holds) && !test.iter().any(holds));
    assert_eq!((dataset.valid, dataset.stored, test), (world.valid, Stored::Everything, world.test));
    assert_eq!((census.paper, census.differences.len()), (None, 1));
}

#[test]
fn errors_name_what_is_missing_and_the_flag_for_it() {
    let error = |folder: TempDir| read(&folder).unwrap_err().to_string();
    assert!(error(tempfile::tempdir().unwrap()).contains("has no train.tsv, train.txt"));
    assert!(error(folder(lin, "", &[])).contains("`kg`"));
    assert!(error(folder(opennre, "nyt10_", &[("fb60k.triples", KG)])).contains("`id_maps`"));
    let bad_list = folder(lin, "", &[("fb60k.triples", KG), ("relation2id.txt", "NA 0\n/born\n")]);
    assert!(error(bad_list).ends_with("relation2id.txt:2: expected a relation and its number"));
}

#[test]
fn the_biomedical_release_numbers_its_files() {
    let folder = folder(release, "text/", &[("kg/train.txt", KG)]);
    let (before, text) = (found(&read(&folder).unwrap()), folder.path().join("text"));
    for set in ["train", "test"] {
        std::fs::rename(text.join(format!("{set}.txt")), text.join(format!("{set}0.txt"))).unwrap();
    }
    assert_eq!(found(&read(&folder).unwrap()), before);
}
