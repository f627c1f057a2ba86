//! What a crate outside this one can add: an encoder with a tokenizer of its own, and a featurizer that reads the sentence.

use serde::{Deserialize, Serialize};
use ugre::bag::{Batch, Dataset, Feature, Featurizer, Needs, PairView, Tokenizer};
use ugre::burn::module::Param;
use ugre::burn::optim::{AdamWConfig, GradientsParams};
use ugre::burn::{self, prelude::*};
use ugre::data::{Fact, Mention, Pair, Seed, Sentence};
use ugre::graph::{Graph, SentenceView};
use ugre::infer::Overlap;
use ugre::model::*;
use ugre::train::Loader;
use ugre::{Curriculum, Extractor};

/// A token for each byte, so it keeps the capitals that the built-in tokens lose.
#[derive(Debug)]
struct Bytes;

impl Tokenizer for Bytes {
    fn rows(&self) -> usize {
        256
    }

    fn tokenize(&self, sentence: SentenceView, tokens: &mut Vec<u32>) -> [usize; 2] {
        tokens.extend(sentence.text().bytes().map(u32::from));
        sentence.ends().map(|mention| mention.span.start)
    }
}

/// The journal that each sentence is from, and how many mentions it has.
#[derive(Debug)]
struct Journal;

impl Featurizer for Journal {
    fn features(&self, pair: PairView, features: &mut Vec<Feature>) {
        for sentence in pair.sentences() {
            let journal = sentence.source().and_then(|source| source.split(':').next()).unwrap_or_default();
            features.push(Feature::new(Seed(0).named(journal).0 as u32, sentence.mentions().len() as f32));
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Settings;

#[derive(Module, Debug)]
struct Model {
    bytes: Param<Tensor<2>>,
    positions: [Param<Tensor<2>>; 2],
    encoder: CnnMax,
    attention: BagAttention,
    journals: FeatureEmbedding,
    classifier: RelationClassifier,
}

impl Architecture for Settings {
    type Model = Model;

    fn init(&self, blueprint: &Blueprint, seed: Seed, device: &Device) -> ugre::Result<Model> {
        let classifier = RelationClassifierConfig::new(16 + 4, blueprint.relations + 1).with_dropout(0.0);
        Ok(Model {
            bytes: normal([Bytes.rows(), 8], 0.5, seed.at(0), device),
            positions: [1, 2].map(|at| normal([21, 2], 0.1, seed.at(at), device)),
            encoder: CnnMaxConfig::new(8 + 2 * 2, 16).init(seed.at(3), device),
            attention: BagAttentionConfig::new(16, 4).init(seed.at(4), device),
            journals: FeatureEmbedding::new(blueprint.features, 4, 0.1, seed.at(5), device),
            classifier: classifier.init(seed.at(6), device),
        })
    }

    fn needs(&self) -> Needs {
        Needs::default().with_kinds(Vec::new()).with_facts_per_bag(0)
    }

    fn featurizer(&self, _: &Graph, _: &[String]) -> Option<Box<dyn Featurizer>> {
        Some(Box::new(Journal))
    }

    fn tokenizer(&self) -> Option<Box<dyn Tokenizer>> {
        Some(Box::new(Bytes))
    }
}

impl RelationModel for Model {
    fn logits(&self, batch: &Batch, pass: &Pass) -> Tensor<2> {
        let (sentences, positions) = (&batch.sentences, self.positions.each_ref().map(Param::val));
        let hops = self.encoder.forward_ids(pass.rows(&self.bytes, &sentences.rows), positions, &sentences.hops);
        let rows = Tensor::<1, Int>::from_data(sentences.items.values(), &hops.device());
        let journals = self.journals.forward(&batch.features, pass);
        let bags = self.attention.forward(hops.select(0, rows), journals.clone(), &sentences.sizes);
        self.classifier.forward(vec![bags.vectors, journals], pass)
    }
}

/// One relation shows only in a capital letter, and the other only in the sentence's source.
fn data() -> (Dataset, Vec<Pair>) {
    let (mut sentences, mut pairs) = (Vec::new(), Vec::new());
    for index in 0..600 {
        let (head, tail, relation) =
            (format!("h{index:03}"), format!("t{index:03}"), ["NA", "loud", "cited"][index % 3]);
        let text = format!("{head} {} {tail}", if relation == "loud" { "X" } else { "x" });
        let source = Some(format!("{}:{index}", if relation == "cited" { "cell" } else { "blog" }));
        sentences.push(Sentence {
            source,
            text,
            mentions: vec![Mention::new(&head, 0..4), Mention::new(&tail, 7..11)],
        });
        pairs.push(Pair::new(head, tail).with_relation(relation));
    }
    let test = pairs.split_off(500);
    (Dataset::split(Graph::new([Fact::new("a", "near", "b")], sentences).unwrap(), pairs), test)
}

fn check(model: Extractor<Settings>, test: &[Pair]) {
    let folder = tempfile::tempdir().unwrap();
    model.save(&folder).unwrap();
    let loaded = Extractor::<Settings>::load(&folder, &ugre::device("cpu").unwrap()).unwrap();
    assert_eq!(loaded.predict(test).unwrap().scores, model.predict(test).unwrap().scores);
    assert!(loaded.evaluate(test, Overlap::Exclude).unwrap().ranking.auc() > 0.99);
    for pair in test.iter().filter(|pair| !pair.relations.is_empty()).take(2) {
        let best = &loaded.explain(pair).unwrap().findings[0];
        assert_eq!((&best.relation, best.evidence[0].attention), (&pair.relations[0], None));
        assert!(
            best.evidence[0].hops[0].text.as_ref().unwrap().starts_with(&pair.head) && best.evidence[0].weight > 0.1
        );
    }
}

#[test]
fn an_outside_model_is_trained_saved_loaded_and_explained() {
    let ((dataset, test), curriculum) = (data(), Curriculum::plain(15).with_batch(16).with_patience(None));
    check(curriculum.train(&Settings, &dataset, &ugre::device("cpu").unwrap(), &mut ()).unwrap(), &test);
}

#[test]
fn so_is_one_that_its_callers_own_loop_trains() {
    let ((dataset, test), device) = (data(), ugre::device("cpu").unwrap().autodiff());
    let loader = Loader::new(&Settings, &dataset, Seed(0), &device).unwrap();
    let (mut model, mut optimizer) =
        (Settings.init(loader.blueprint(), Seed(0), &device).unwrap(), AdamWConfig::new().init());
    let untrained = loader.validation_auc(&model).unwrap();
    for batch in (0..8).flat_map(|epoch| loader.batches(16, Seed(epoch))) {
        let loss = model.loss(&batch, model.logits(&batch, &Pass::training(Seed(0))));
        let gradients = GradientsParams::from_grads(loss.backward(), &model);
        model = optimizer.step(1e-2, model, gradients);
    }
    assert!(untrained < 90.0 && loader.validation_auc(&model).unwrap() > 99.0);
    check(loader.into_extractor(model), &test);
}
