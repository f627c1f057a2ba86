//! The default model's reader: stances, denials, `extract`, calibration, and training by document.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex};

use ugre::bag::{Dataset, Feature, Featurizer, Needs, PairView, Stored};
use ugre::burn::prelude::Device;
use ugre::data::{Fact, Pair, Seed, Sentence};
use ugre::graph::Graph;
use ugre::infer::{Finding, Query, Stance};
use ugre::model::{Architecture, BestConfig, BestModel, Blueprint};
use ugre::pipeline::Recipe;
use ugre::train::Loader;
use ugre::{Caveat, Extractor};

use crate::fixtures::{cpu, sentence};

const RAISES: [&str; 2] = ["A raised the level of B .", "in mice , A raises B strongly ."];
const LOWERS: [&str; 2] = ["A lowered the level of B .", "in mice , A lowers B strongly ."];
const NEITHER: [&str; 3] = ["A was shelved beside B .", "we paid for A , then for B .", "the list has A before B ."];

pub fn pair(index: usize) -> Pair {
    Pair::new(format!("Drug{index:04}"), format!("Gene{index:04}"))
}

fn said(form: &str, index: usize, source: &str) -> Sentence {
    let Pair { head, tail, .. } = pair(index);
    let mut said = sentence(&form.replace('A', &head).replace('B', &tail));
    said.mentions.iter_mut().for_each(|mention| mention.kind = Some(mention.id[..4].into()));
    Sentence { source: Some(source.into()), ..said }
}

/// `count` pairs of a document each, of which one in `rarity` is raised and as many are lowered. The KG lacks a fifth of those.
pub fn world(count: usize, rarity: usize) -> (Vec<Fact>, Vec<Sentence>) {
    let (mut facts, mut sentences) = (Vec::new(), Vec::new());
    for index in 0..count {
        let (relation, forms) =
            [("raises level", &RAISES[..]), ("lowers level", &LOWERS), ("", &NEITHER)][2.min(index % rarity)];
        sentences.push(said(forms[index / rarity % forms.len()], index, &format!("paper {index}")));
        let Pair { head, tail, .. } = pair(index);
        facts.extend(
            (!relation.is_empty() && !(index / rarity).is_multiple_of(5)).then(|| Fact::new(head, relation, tail)),
        );
    }
    (facts, sentences)
}

fn trained((facts, sentences): (Vec<Fact>, Vec<Sentence>)) -> Extractor {
    let (dataset, _) = Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], None).unwrap();
    Recipe::default().with_members(Some(2)).train(dataset, &cpu(), &mut ()).unwrap()
}

static MODEL: LazyLock<Extractor> = LazyLock::new(|| trained(world(600, 4)));

fn finding(model: &Extractor, pair: &Pair, relation: &str) -> Finding {
    model.explain(pair).unwrap().findings.into_iter().find(|finding| finding.relation == relation).unwrap()
}

/// A copy of the model over its own world and these further sentences.
fn with_sentences(more: Vec<Sentence>, arrange: impl Fn(&mut Vec<Sentence>)) -> Extractor {
    let (folder, (facts, mut sentences)) = (tempfile::tempdir().unwrap(), world(600, 4));
    MODEL.save(&folder).unwrap();
    sentences.extend(more);
    arrange(&mut sentences);
    Extractor::load(&folder, &cpu()).unwrap().with_graph(Graph::new(facts, sentences).unwrap())
}

#[test]
fn each_sentence_has_a_stance_for_the_fact() {
    let forms = [RAISES[0], LOWERS[0], "A never raised the level of B ."];
    let asked = (0..).zip(forms).fold(pair(2), |pair, (at, form)| pair.with_sentence(said(form, 2, &at.to_string())));
    let found = finding(&MODEL, &asked, "raises level");
    let stance = |source: &str| {
        found.evidence.iter().find(|piece| piece.hops[0].source.as_deref() == Some(source)).unwrap().stance
    };
    assert_eq!(
        ["0", "1", "2", "paper 2"].map(stance),
        [Stance::States, Stance::Mentions, Stance::Denies, Stance::Mentions].map(Some)
    );
    assert!(found.stated.unwrap() > 0.5 && finding(&MODEL, &pair(2), "raises level").stated.unwrap() < 0.5);
    assert_eq!(MODEL.explain(&asked).unwrap().support.sentences, 4);
}

#[test]
fn a_denial_never_raises_a_score() {
    let pairs = Vec::from_iter((0..40).map(pair).chain([Pair::new("Drug0001", "Gene0002")]));
    let denial = |(index, pair): (usize, &Pair)| Sentence {
        source: Some(format!("paper {index}")),
        ..sentence(&format!("{} did not raise the level of {} .", pair.head, pair.tail))
    };
    let denied = with_sentences(pairs.iter().enumerate().map(denial).collect(), |_| ());
    let [before, after] = [&*MODEL, &denied].map(|model| model.predict(&pairs).unwrap().scores);
    assert!(before.iter().zip(&after).all(|(before, after)| after < before), "{before:?} {after:?}");
    for pair in &pairs {
        let found = finding(&denied, pair, "raises level");
        assert!(found.evidence.iter().find(|piece| piece.stance == Some(Stance::Denies)).unwrap().weight < 0.0);
    }
}

#[test]
fn extract_lists_what_the_text_states_and_nothing_else() {
    // The model's own corpus and KG both say that the pair is raised.
    for stored in [Stored::Everything, Stored::Paths, Stored::Nothing] {
        let listed = |form: &str| {
            let text = said(form, 4, "").text.replace("Drug", "drug ").replace("Gene", "gene ");
            let found = named().extract(&text, None, stored, &Query::default()).unwrap();
            assert!(stored != Stored::Nothing || found.iter().all(|finding| finding.score > 0.5));
            assert!(found.iter().all(|finding| finding.known == (finding.relation == "raises level")));
            Vec::from_iter(found.into_iter().map(|finding| finding.relation))
        };
        assert_eq!(
            (listed(RAISES[0]), listed(LOWERS[0])),
            (vec!["raises level".into()], vec!["lowers level".into()]),
            "{stored:?}"
        );
        for form in [NEITHER[0], "A did not raise the level of B .", "A and the level of B were noted ."] {
            assert_eq!(listed(form), [""; 0], "{form}");
        }
    }
}

/// The model with names by which to link text.
fn named() -> &'static Extractor {
    static NAMED: LazyLock<Extractor> = LazyLock::new(|| {
        let names = tempfile::NamedTempFile::with_suffix(".tsv").unwrap();
        std::fs::write(&names, "Drug0004\tdrug 0004\nGene0004\tgene 0004\n").unwrap();
        let mut inputs = ugre::formats::Inputs::default();
        inputs.names.push(names.path().into());
        with_sentences(Vec::new(), |_| ()).with_inputs(inputs).unwrap().0
    });
    &NAMED
}

#[test]
fn a_very_long_sentence_is_read_and_shown_around_its_pair() {
    let text =
        format!("{} , drug 0004 raised the level of gene 0004 , {}", "é and on ".repeat(5000), "on and ".repeat(5000));
    let found = named().extract(&text, None, Stored::Nothing, &Query::default().with_top(1)).unwrap();
    let step = &found[0].best_sentence().unwrap().hops[0];
    let shown = Vec::from_iter(step.text.as_ref().unwrap().chars());
    assert!(shown.len() < 5000);
    assert_eq!(
        step.spans.unwrap().map(|[start, end]| String::from_iter(&shown[start..end])),
        ["drug 0004", "gene 0004"]
    );
}

#[test]
fn no_score_depends_on_the_order_of_the_corpus() {
    // More sentences than a bag holds, in long documents and short ones, with other pairs among them.
    let forms = [NEITHER[0], RAISES[1], "A never raises B .", NEITHER[1]];
    let more = (0..200)
        .map(|at| said(&format!("on day {at} , {}", forms[at / 50]), 2 + at % 3 / 2, &format!("book {}", at % 7 % 3)));
    let pairs = Vec::from_iter((0..8).map(pair));
    let scores = |arrange: fn(&mut Vec<Sentence>)| {
        with_sentences(more.clone().collect(), arrange).predict(&pairs).unwrap().scores
    };
    let plain = scores(|_| ());
    assert_eq!(plain, scores(|all| all.reverse()));
    assert_eq!(plain, scores(|all| all.sort_by_key(|sentence| Seed(0).named(&sentence.text).0)));
    assert_ne!(plain, MODEL.predict(&pairs).unwrap().scores);
}

#[test]
fn the_scores_of_a_rare_relation_add_up_to_about_its_facts() {
    let (model, pairs) = (trained(world(3000, 100)), Vec::from_iter((0..3000).map(pair)));
    let predictions = model.predict(&pairs).unwrap();
    let total: f64 = predictions.scores.iter().sum();
    assert!((36.0..60.0).contains(&total), "{total} for 48 facts");
    assert!((2..3000).filter(|at| at % 100 > 1).flat_map(|at| predictions.of(at)).all(|&score| score < 0.02));
}

#[test]
fn a_model_says_when_it_was_checked_on_too_little_or_is_no_better_than_chance() {
    assert_eq!((MODEL.caveat(), trained(world(40, 4)).caveat()), (None, Some(Caveat::FewFacts(16))));
    let drawn = |at: &usize| Seed(5).at(*at as u64).0.is_multiple_of(4);
    let facts = (0..600).filter(drawn).map(pair).map(|pair| Fact::new(pair.head, "luck", pair.tail));
    let sentences = (0..600).flat_map(|at| [said(NEITHER[0], at, &at.to_string())]);
    let (graph, label) = (Graph::new(facts, sentences.collect()).unwrap(), |at: usize| {
        pair(at).with_relation(if drawn(&at) { "luck" } else { "NA" })
    });
    let model = Recipe::default().with_members(Some(2)).train(
        Dataset::split(graph, (0..600).map(label).collect()),
        &cpu(),
        &mut (),
    );
    assert_eq!(model.unwrap().caveat(), Some(Caveat::Chance));
}

/// A hundred documents, in each of which one drug acts on three genes and leaves a fourth alone.
fn documents() -> Dataset {
    let (mut facts, mut sentences, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for (document, gene) in (0..100).flat_map(|document| (0..4).map(move |gene| (document, gene))) {
        let (head, tail) = (format!("Drug{document}"), format!("Gene{document}x{gene}"));
        sentences.push(Sentence { source: Some(head.clone()), ..sentence(&format!("{head} meets {tail}")) });
        facts.extend((gene > 0).then(|| Fact::new(&head, "acts", &tail)));
        pairs.push(Pair::new(head, tail).with_relation(if gene > 0 { "acts" } else { "NA" }));
    }
    Dataset::split(Graph::new(facts, sentences).unwrap(), pairs)
}

#[test]
fn validation_is_cut_by_document() {
    let dataset = documents();
    let [train, valid] =
        [&dataset.train, &dataset.valid].map(|pairs| BTreeSet::from_iter(pairs.iter().map(|pair| &pair.head)));
    assert!(train.is_disjoint(&valid) && (3..20).contains(&valid.len()));
}

/// Records, for each pair, how many facts its head has in the graph that it is shown.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
struct Watcher {
    #[serde(skip)]
    seen: Arc<Mutex<Vec<usize>>>,
}

impl Featurizer for Watcher {
    fn features(&self, pair: PairView, _: &mut Vec<Feature>) {
        self.seen.lock().unwrap().push(pair.graph.links(pair.ends[0].unwrap()).map(|(_, link)| link.facts.len()).sum());
    }
}

impl Architecture for Watcher {
    type Model = BestModel;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> ugre::Result<BestModel> {
        BestConfig::default().init(blueprint, seed, device)
    }

    fn needs(&self) -> Needs {
        BestConfig::default().needs()
    }

    fn featurizer(&self, _: &Graph, _: &[String]) -> Option<Box<dyn Featurizer>> {
        Some(Box::new(self.clone()))
    }
}

#[test]
fn three_quarters_of_the_training_pairs_see_none_of_their_documents_facts() {
    let (mut dataset, watcher) = (documents(), Watcher::default());
    dataset.train.append(&mut dataset.valid);
    Loader::new(&watcher, &dataset, Seed(0), &cpu()).unwrap();
    let seen = watcher.seen.lock().unwrap();
    let [none, all] = [0, 3].map(|facts| seen.iter().filter(|&&seen| seen == facts).count());
    assert!(none + all == 400 && (260..340).contains(&none), "{none} and {all}");
}

#[test]
fn one_statement_among_more_mentions_than_a_bag_holds_is_found_and_shown() {
    let mut text =
        Vec::from_iter((0..600).map(|day| format!("On day {day} we paid for drug 0004, then for gene 0004.")));
    text.insert(300, "Drug 0004 lowered the level of gene 0004.".into());
    let found = named().extract(&text.join(" "), None, Stored::Everything, &Query::default().with_evidence(1)).unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|finding| &finding.relation)), ["lowers level"]);
    assert_eq!(found[0].best_sentence().unwrap().hops[0].text.as_ref(), Some(&text[300]));
}

#[test]
fn a_pair_with_nothing_but_a_denial_is_not_discovered() {
    let listed = |form: &str| {
        let found =
            with_sentences(vec![said(form, 700, "new")], |_| ()).discover(&Query::default().with_top(usize::MAX));
        found.unwrap().iter().any(|finding| finding.head == "Drug0700")
    };
    assert!(listed(NEITHER[0]) && !listed("A never raised the level of B ."));
}
