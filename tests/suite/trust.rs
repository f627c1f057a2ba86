//! No silent wrong result: data that cannot teach, rare and missing types, newer data, and a model's files.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use assert_cmd::assert::OutputAssertExt;
use tempfile::tempdir;
use ugre::Extractor;
use ugre::bag::{Dataset, Stored};
use ugre::data::{Fact, Pair, Seed, Sentence};
use ugre::formats::Inputs;
use ugre::graph::Graph;
use ugre::infer::{Finding, Query};
use ugre::pipeline::{Existing, Job, Recipe};
use ugre::synthetic::World;
use ugre::train::Event;

use crate::cli::{assert_fails, ugre, workspace};
use crate::fixtures::{DATASET, MODEL, WORLD, assert_refused, contents, cpu, recipe, scores, sentence, train};

/// A sentence whose mentions have the type that their ids spell before a colon.
fn typed(text: &str) -> Sentence {
    let mut sentence = sentence(text);
    sentence.mentions.iter_mut().for_each(|at| at.kind = at.id.split_once(':').map(|(kind, _)| kind.into()));
    sentence
}

fn everything() -> Query {
    Query::default().with_top(usize::MAX).with_evidence(0)
}

fn quick() -> Recipe {
    Recipe::default().with_members(Some(1)).with_epochs(Some(1))
}

/// The pairs that distant supervision takes as examples for one relation.
fn examples(graph: &Graph, relation: &str) -> BTreeSet<(String, String)> {
    let (dataset, _) = Dataset::distant(graph.clone(), &[relation.into()], Some(Vec::new())).unwrap();
    dataset.train.into_iter().map(|pair| (pair.head, pair.tail)).collect()
}

/// What a command that succeeds prints on standard error.
#[track_caller]
fn notes(folder: impl AsRef<Path>, arguments: &str) -> String {
    String::from_utf8(ugre(folder, arguments).assert().success().get_output().stderr.clone()).unwrap()
}

#[test]
fn labels_with_no_unrelated_pair_are_refused() {
    let check = |pairs: Vec<Pair>| Dataset::new(DATASET.graph.clone(), pairs, Vec::new()).check();
    let related = Vec::from_iter(WORLD.train.iter().filter(|pair| !pair.relations.is_empty()).cloned());
    assert_refused(check(related.clone()), "no training pair is unrelated");
    let reversed = related.iter().map(|pair| Pair::new(&pair.tail, &pair.head));
    assert_refused(check(related.iter().cloned().chain(reversed).collect()), "no training pair is unrelated");
    // The pairs of a relation that is not predicted count as unrelated.
    Dataset::new(DATASET.graph.clone(), related, Vec::new()).with_relations(vec!["drives".into()]).check().unwrap();
}

#[test]
fn a_corpus_in_which_every_pair_is_a_fact_is_refused() {
    for tail in ["ill", "drug"] {
        let facts = (0..30).map(|n| Fact::new(format!("drug:{n}"), "helps", format!("{tail}:x{n}")));
        let sentences = (0..30).map(|n| typed(&format!("drug:{n} helps {tail}:x{n}"))).collect();
        let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], None).unwrap();
        assert_refused(dataset.check(), "add sentences to `corpus`");
    }
}

#[test]
fn check_and_train_list_the_labels_and_the_slips() {
    let folder = workspace();
    let slips = (0..300).map(|n| format!("compound:{}\tinhibits\tunseen:{n}\n", n % 16)).collect::<String>();
    let kg = fs::read_to_string(folder.path().join("kg.tsv")).unwrap() + &slips;
    fs::write(folder.path().join("kg.tsv"), kg + "protein:0\tinhibits\tprotein:0\n").unwrap();
    let labels = fs::read_to_string(folder.path().join("train.tsv")).unwrap();
    fs::write(folder.path().join("train.tsv"), labels + "symptom:0\tinhibits\tprotein:1\n").unwrap();
    let count = |pairs: &[Pair], label: &[&str]| pairs.iter().filter(|pair| pair.relations == label).count();
    for command in ["check", "train --out new --members 1 --epochs 1"] {
        let said =
            notes(&folder, &format!("{command} --kg kg.tsv --corpus corpus.jsonl --train train.tsv --valid valid.tsv"));
        for line in [
            format!("  NA: {}, {}\n", count(&WORLD.train, &[]), count(&WORLD.valid, &[])),
            format!("  drives: {}, {}\n", count(&WORLD.train, &["drives"]), count(&WORLD.valid, &["drives"])),
            "  inhibits: 1 from an entity to itself\n".into(),
            "  inhibits: 1 from Symptom to Protein\n".into(),
        ] {
            assert!(said.contains(&line), "{line:?} is not in: {said}");
        }
    }
}

#[test]
fn the_page_shows_a_models_caveat() {
    let folder = workspace();
    notes(&folder, "discover model --top 1 --report page.html");
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(MODEL.caveat().is_some() && page.contains("scores cannot be trusted"));
    let mut plain = Vec::new();
    ugre::report::CurationPage::new(&[]).write(&mut plain).unwrap();
    assert!(!String::from_utf8(plain).unwrap().contains("Caution:"));
}

#[test]
fn triples_carry_the_same_comments_whether_or_not_a_page_needs_the_evidence() {
    let folder = workspace();
    notes(&folder, "train --kg kg.tsv --corpus corpus.jsonl --out new --members 1 --epochs 1");
    notes(&folder, "discover new --out plain.nt");
    notes(&folder, "discover new --out paged.nt --report page.html");
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("plain.nt").starts_with("# stated 0.") && read("plain.nt") == read("paged.nt"));
    assert!(read("page.html").contains("synthetic:"));
}

/// 600 drugs, 6 devices and one gene treat an illness each, and three more entities of each type stand by an illness.
fn with_rare_types() -> (Vec<Fact>, Vec<Sentence>) {
    let (mut facts, mut sentences) = (Vec::new(), Vec::new());
    for (kind, count) in [("drug", 600), ("device", 6), ("gene", 1)] {
        facts.extend((0..count).map(|n| Fact::new(format!("{kind}:{n}"), "treats", format!("ill:{n}"))));
        sentences.extend((0..count).map(|n| typed(&format!("{kind}:{n} treats ill:{n}"))));
        sentences.extend((0..3).map(|n| typed(&format!("{kind}:new{n} stood by ill:{n}"))));
    }
    (facts, sentences)
}

#[test]
fn a_rare_pair_of_types_with_several_facts_is_trained_on_and_discovered() {
    let (facts, sentences) = with_rare_types();
    let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], Some(Vec::new())).unwrap();
    let kind = |id: &str| id.split(':').next().unwrap().to_owned();
    let unrelated = dataset.train.iter().filter(|pair| pair.relations.is_empty()).map(|pair| kind(&pair.head));
    let expected = BTreeSet::from(["device", "drug"].map(String::from));
    assert_eq!(BTreeSet::from_iter(unrelated), expected);
    let found = train(&quick(), &dataset).discover(&everything()).unwrap();
    assert_eq!(BTreeSet::from_iter(found.iter().map(|found| kind(&found.head))), expected);
}

#[test]
fn an_entity_that_is_mentioned_by_its_id_is_linked_in_new_text() {
    let (facts, sentences) = with_rare_types();
    let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], None).unwrap();
    let model = train(&recipe().with_epochs(Some(1)), &dataset);
    let found = model.extract("Then device:new0 treats ill:7.", None, Stored::Nothing, &everything()).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|found| (&*found.head, &*found.tail))), [("device:new0", "ill:7")]);
}

#[test]
fn a_type_whose_facts_all_lead_to_untyped_entities_is_admitted() {
    let (mut facts, sentences) = with_rare_types();
    facts.extend((0..5).map(|n| Fact::new("gene:0", "treats", format!("unmentioned{n}"))));
    let graph = Graph::new(facts, sentences).unwrap();
    assert!(examples(&graph, "treats").contains(&("gene:new0".into(), "ill:0".into())));
}

#[test]
fn a_relation_that_is_mutual_between_rare_types_is_offered_in_reverse_there() {
    let (mut facts, mut sentences) = with_rare_types();
    for n in 0..4 {
        let [a, b] = ["a", "b"].map(|end| format!("pal:{end}{n}"));
        sentences.push(typed(&format!("{a} treats {b}")));
        facts.push(Fact::new(&a, "treats", &b));
        facts.extend((n > 0).then(|| Fact::new(&b, "treats", &a)));
    }
    let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], Some(Vec::new())).unwrap();
    let found = train(&quick(), &dataset).discover(&everything()).unwrap();
    assert!(found.iter().any(|found| found.head == "pal:b0" && found.tail == "pal:a0"));
}

/// The demo's world with no types and with ids that say nothing, and with some more sentences.
fn untyped(world: &World, more: &[&str]) -> Graph {
    let facts =
        world.facts.iter().map(|fact| Fact::new(name(world, &fact.head), &fact.relation, name(world, &fact.tail)));
    let mut sentences = world.sentences.clone();
    for mention in sentences.iter_mut().flat_map(|sentence| &mut sentence.mentions) {
        (mention.id, mention.kind) = (name(world, &mention.id), None);
    }
    sentences.extend(more.iter().map(|text| sentence(text)));
    Graph::new(facts, sentences).unwrap()
}

fn name(world: &World, id: &str) -> String {
    world.names.iter().find(|name| name.id == id).unwrap().name.clone()
}

#[test]
fn an_entity_with_no_type_and_no_fact_takes_only_the_roles_of_those_like_it() {
    for seed in 0..3 {
        let world = World::new(300, Seed(seed));
        let graph = untyped(&world, &[]);
        for (head, relation, tail) in
            [("nib", "inhibits", "rase"), ("nib", "treats", "losis"), ("losis", "causes", "algia")]
        {
            let examples = examples(&graph, relation);
            let wrong =
                Vec::from_iter(examples.iter().filter(|pair| !pair.0.ends_with(head) || !pair.1.ends_with(tail)));
            assert!(wrong.is_empty(), "{relation}: {wrong:?}");
            for fact in world.hidden.iter().filter(|fact| fact.relation == relation) {
                assert!(examples.contains(&(name(&world, &fact.head), name(&world, &fact.tail))), "{fact:?}");
            }
        }
    }
}

#[test]
fn a_new_entity_is_kept_where_its_name_and_its_words_say_nothing_or_disagree() {
    let more = ["lately Qux outdid Zed somehow", "Oddlosis strongly inhibits Newrase ."];
    let examples = examples(&untyped(&World::new(300, Seed(0)), &more), "inhibits");
    for (head, tail) in [("Qux", "Zed"), ("Oddlosis", "Newrase")] {
        assert!(examples.contains(&(head.into(), tail.into())), "{head}");
    }
}

/// What the saved model of a workspace discovers with newer files, and the hints about them.
fn discover_in(folder: &Path, kg: &str, corpus: &str) -> ugre::Result<(Vec<Finding>, Vec<String>)> {
    let paths = ["newer.tsv", "newer.jsonl"].map(|name| folder.join(name));
    paths.iter().zip([kg, corpus]).for_each(|(path, text)| fs::write(path, text).unwrap());
    let model: Extractor = Extractor::load(folder.join("model"), &cpu())?;
    let (model, reading) = model.with_inputs(Inputs::new(&paths[0], &paths[1]))?;
    Ok((model.discover(&everything())?, reading.hints))
}

#[test]
fn newer_data_is_read_in_the_models_terms_or_refused() {
    let folder = workspace();
    let [kg, corpus] = ["kg.tsv", "corpus.jsonl"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    let discover = |kg: &str, corpus: &str| discover_in(folder.path(), kg, corpus);
    let with_relations = |change: fn(&str) -> String| -> String {
        WORLD.facts.iter().map(|fact| format!("{}\t{}\t{}\n", fact.head, change(&fact.relation), fact.tail)).collect()
    };
    let same = discover(&kg, &corpus).unwrap();
    assert!(!same.0.is_empty());
    let lower = corpus.replace("\"Compound\"", "\"compound\"").replace("\"Protein\"", "\"PROTEIN\"");
    assert_eq!(discover(&with_relations(str::to_uppercase), &lower).unwrap(), same);
    assert_refused(discover(&with_relations(|name| format!("is_{name}")), &corpus), "none of the model's relations");
    assert_refused(discover("", &corpus), "holds no fact");

    let (_, hints) = discover(&kg.replace("drives", "moves"), &corpus.replace("\"Protein\"", "\"Gene\"")).unwrap();
    assert!(
        ["no fact of \"drives\"", "the types \"Gene\""].iter().all(|words| hints.concat().contains(words)),
        "{hints:?}"
    );
}

#[test]
fn a_name_that_the_model_has_in_two_other_cases_is_refused() {
    let (folder, twins) = (workspace(), ["Binds", "BINDS"].map(|name| Fact::new("a", name, "b")));
    let model: Extractor = Extractor::load(folder.path().join("model"), &cpu()).unwrap();
    let model = model.with_graph(Graph::new(twins, Vec::new()).unwrap());
    model.overwrite(folder.path().join("model")).unwrap();
    assert_refused(discover_in(folder.path(), "a\tbinds\tb\n", ""), "could be any of");
}

#[cfg(unix)]
#[test]
fn every_file_that_replaces_a_private_model_or_checkpoint_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = workspace();
    let files = |model: &Path| Vec::from_iter(contents(model).into_keys().map(|name| model.join(name)));
    let modes = |model: &Path| {
        Vec::from_iter(files(model).iter().map(|file| file.metadata().unwrap().permissions().mode() & 0o777))
    };
    let inputs = Inputs::new(folder.path().join("kg.tsv"), folder.path().join("corpus.jsonl"));
    let job = Job::new(inputs).with_recipe(recipe()).with_existing(Existing::Overwrite);
    let [finished, unfinished] = ["model", "stopped"].map(|name| folder.path().join(name));
    let mut stop =
        |event: Event| if let Event::Epoch(_) = event { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_refused(job.run(&unfinished, &cpu(), &mut stop), "stopped");
    for model in [finished, unfinished] {
        files(&model).iter().for_each(|file| fs::set_permissions(file, PermissionsExt::from_mode(0o600)).unwrap());
        let mut seen = BTreeSet::new();
        let mut watch = |event: Event| {
            if let Event::Epoch(_) = event {
                seen.extend(modes(&model));
            }
            ControlFlow::Continue(())
        };
        job.run(&model, &cpu(), &mut watch).unwrap();
        assert_eq!((seen, modes(&model)), (BTreeSet::from([0o600]), vec![0o600; 3]));
    }
}

fn data_file(model: &Path) -> PathBuf {
    model.join(contents(model).into_keys().find(|name| name.starts_with("model-data")).unwrap())
}

#[cfg(unix)]
#[test]
fn saving_a_loaded_model_again_leaves_its_mapped_files_in_place_and_mends_a_damaged_one() {
    use std::os::unix::fs::MetadataExt;
    let folder = tempdir().unwrap();
    MODEL.save(&folder).unwrap();
    let (data, before) = (data_file(folder.path()), contents(folder.path()));
    let inode = data.metadata().unwrap().ino();
    let loaded: Extractor = Extractor::load(&folder, &cpu()).unwrap();
    loaded.overwrite(&folder).unwrap();
    assert_eq!((data.metadata().unwrap().ino(), scores(&loaded)), (inode, scores(&MODEL)));
    drop(loaded);
    fs::write(&data, "damaged").unwrap();
    MODEL.overwrite(&folder).unwrap();
    assert!(contents(folder.path()) == before);
}

/// Starts a command that reads the pipe `pipe`, and returns it with the pipe's other end once it has opened that.
#[cfg(unix)]
fn waiting_on_a_pipe(folder: &Path, arguments: &str) -> (std::process::Child, fs::File) {
    std::process::Command::new("mkfifo").arg(folder.join("pipe")).assert().success();
    let child = ugre(folder, arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    (child, fs::File::create(folder.join("pipe")).unwrap())
}

#[cfg(unix)]
#[test]
fn a_model_that_is_cut_short_while_in_use_gives_an_error() {
    let folder = workspace();
    let (child, pipe) = waiting_on_a_pipe(folder.path(), "extract model pipe");
    fs::write(data_file(&folder.path().join("model")), "").unwrap();
    drop(pipe);
    assert_fails(child.wait_with_output().unwrap().assert(), 1, "cut short");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_stopped_before_its_first_checkpoint_does_not_advise_resuming() {
    use std::io::{BufRead, BufReader, Read, Write};
    let folder = workspace();
    let command = "train --kg kg.tsv --corpus corpus.jsonl --train pipe --out model --overwrite";
    let (mut child, mut pipe) = waiting_on_a_pipe(folder.path(), command);
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).assert().success();
    let (mut errors, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    errors.read_line(&mut said).unwrap();
    pipe.write_all(&fs::read(folder.path().join("train.tsv")).unwrap()).unwrap();
    drop(pipe);
    errors.read_to_string(&mut said).unwrap();
    assert!(!child.wait().unwrap().success() && said.contains("start again") && !said.contains("resume"), "{said}");
}

#[test]
fn the_librarys_messages_name_no_flag_and_only_settings_that_the_command_has() {
    fn sources(folder: &Path) -> Vec<String> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let read = |path: PathBuf| match path.extension() {
            _ if path.ends_with("bin") || path.ends_with("tests") || path.ends_with("tests.rs") => Vec::new(),
            None => sources(&path),
            Some(extension) => Vec::from_iter((extension == "rs").then(|| fs::read_to_string(&path).unwrap())),
        };
        paths.flat_map(read).collect()
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (library, arguments) = (sources(&root).concat(), sources(&root.join("bin/ugre")).concat());
    // An argument's id is its field's name.
    let fields = arguments.lines().filter_map(|line| Some(line.trim().trim_start_matches("pub ").split_once(": ")?.0));
    let fields = BTreeSet::from_iter(fields);
    // Assertions and attributes speak to programmers.
    let is_message = |line: &&str| !["//", "#[", "assert"].iter().any(|start| line.starts_with(start));
    let mut settings = 0;
    for line in library.lines().map(str::trim).filter(is_message) {
        assert!(!line.split("--").skip(1).any(|rest| rest.starts_with(char::is_alphabetic)), "{line}");
        for setting in line.split('`').skip(1).step_by(2).filter(|setting| !setting.starts_with('{')) {
            assert!(fields.contains(setting), "{line}");
            settings += 1;
        }
    }
    assert!(settings > 20);
}
