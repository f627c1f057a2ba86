//! A fine-tuned transformer as the default model's second reader.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use tempfile::tempdir;
use ugre::bag::{Dataset, Stored, Tokenizer};
use ugre::data::{Mention, Pair, Sentence};
use ugre::graph::Graph;
use ugre::infer::{Finding, Query};
use ugre::pipeline::{Recipe, Variant};
use ugre::pretrained::Pretrained;
use ugre::train::{Event, FineTuning};
use ugre::{Curriculum, Error, Extractor};

use crate::fixtures::{assert_close, assert_refused, contents, cpu, devices};
use crate::pretrained::tiny;
use crate::reading::{pair, world};

static DATASET: LazyLock<Dataset> = LazyLock::new(|| {
    let (facts, sentences) = world(600, 4);
    Dataset::distant(Graph::new(facts, sentences).unwrap(), &[], None).unwrap().0
});
static MODEL: LazyLock<Extractor> = LazyLock::new(|| train(&recipe("bert").curriculum(), &mut ()).unwrap());

fn recipe(family: &str) -> Recipe {
    let tuning = FineTuning::new(Pretrained::open(tiny(family)).unwrap()).with_epochs(Some(3)).with_pairs(200);
    Recipe::default().with_members(Some(2)).with_epochs(Some(2)).with_fine_tuning(Some(tuning.with_rate(0.01)))
}

fn train(curriculum: &Curriculum, observer: &mut dyn ugre::train::Observer) -> ugre::Result<Extractor> {
    curriculum.train(&Recipe::default().architecture(), &DATASET, &cpu(), observer)
}

fn scores(model: &Extractor) -> Vec<f64> {
    model.predict(&Vec::from_iter((0..80).map(pair))).unwrap().scores
}

#[test]
fn each_family_learns_on_no_more_pairs_than_it_may_after_an_estimate_of_the_time() {
    for family in ["bert", "distilbert", "roberta"] {
        let (mut losses, mut estimated) = (Vec::new(), false);
        let mut observer = |event: Event| {
            match event {
                Event::Note(note) => estimated |= note.contains("30 epochs of 200 pairs: about"),
                Event::Step { .. } => assert!(estimated),
                Event::Epoch(epoch) if epoch.stage == "transformer" => losses.push((epoch.loss, epoch.bags)),
                _ => {}
            }
            ControlFlow::Continue(())
        };
        let mut curriculum = recipe(family).curriculum();
        curriculum.fine_tuning = curriculum.fine_tuning.map(|tuning| tuning.with_epochs(Some(30)));
        train(&curriculum, &mut observer).unwrap();
        assert!(matches!(losses[..], [(first, 200), .., (last, 200)] if last < 0.9 * first), "{family}: {losses:?}");
    }
}

#[test]
fn the_transformer_moves_the_scores_and_the_folder_holds_it_once() {
    let without = train(&recipe("bert").with_fine_tuning(None).curriculum(), &mut ()).unwrap();
    assert!(without.transformer().is_none() && scores(&without) != scores(&MODEL));
    let folder = tempdir().unwrap();
    MODEL.save(&folder).unwrap();
    let (_, weights) = contents(folder.path()).into_iter().find(|(name, _)| name.contains("weights")).unwrap();
    assert_eq!(String::from_utf8_lossy(&weights).matches(".words\"").count(), 1);
    for device in devices() {
        let loaded: Extractor = Extractor::load(&folder, &device).unwrap();
        assert_eq!(loaded.transformer().unwrap().config().layers, 3);
        assert_close(&scores(&loaded), &scores(&MODEL), 1e-6, "the scores");
    }
}

#[test]
fn a_pairs_scores_depend_neither_on_other_pairs_nor_on_what_was_read_before() {
    let folder = tempdir().unwrap();
    MODEL.save(&folder).unwrap();
    let (fresh, all) = (Extractor::<ugre::model::Builtin>::load(&folder, &cpu()).unwrap(), scores(&MODEL));
    for index in (0..80).rev() {
        assert_eq!(fresh.predict(&[pair(index)]).unwrap().scores, all[2 * index..][..2]);
    }
    assert_eq!(scores(&fresh), all);
}

#[test]
fn a_short_list_is_the_start_of_the_list_for_which_everything_is_read() {
    let discover = |query: Query| MODEL.discover(&query.with_evidence(1)).unwrap();
    let all = discover(Query::default().with_top(usize::MAX));
    assert!(all.len() > 500);
    // A fact conflicts only with those that are known or on the same list.
    let first = |count: usize| {
        let mut list = all[..count].to_vec();
        for Finding { head, tail, conflicts_with, alternatives, .. } in &mut list {
            conflicts_with.retain(|other| {
                all[..count].iter().any(|it| [&it.head, &it.relation, &it.tail] == [&*head, other, &*tail])
                    || alternatives.iter().any(|it| it.relation == *other && it.known)
            });
        }
        list
    };
    for top in [1, 30, 200] {
        assert_eq!(discover(Query::default().with_top(top)), first(top));
    }
    let floor = all[40].score;
    let above = all.iter().take_while(|finding| finding.score >= floor).count();
    assert_eq!(discover(Query::default().with_top(usize::MAX).with_min_score(floor)), first(above));
    let extract = |top| {
        let found = MODEL.extract(
            "Drug0002 lowered the level of Gene0002 .",
            None,
            Stored::Everything,
            &Query::default().with_top(top),
        );
        found.unwrap().first().map(|best| (best.relation.clone(), best.score)).unwrap()
    };
    assert_eq!(extract(1), extract(usize::MAX));
}

#[test]
fn an_encoder_that_has_learnt_extracts_the_relation_that_a_sentence_states() {
    let mut curriculum = recipe("bert").curriculum();
    curriculum.fine_tuning = curriculum.fine_tuning.map(|tuning| tuning.with_epochs(Some(100)));
    let model = train(&curriculum, &mut ()).unwrap();
    for (verb, relation) in [("lowered", "lowers level"), ("raised", "raises level")] {
        let text = format!("Drug0002 {verb} the level of Gene0002 .");
        let found = model.extract(&text, None, Stored::Nothing, &Query::default()).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.relation)), [relation]);
    }
}

#[test]
fn a_run_that_is_stopped_again_and_again_on_other_threads_gives_the_same_bits() {
    let folder = tempdir().unwrap();
    let (curriculum, mut stops) = (recipe("bert").curriculum().with_checkpoints(Some(folder.path().into())), 0);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let model = loop {
        let mut steps = 0;
        let mut observer = |event: Event| {
            steps += usize::from(matches!(event, Event::Step { stage: "transformer", .. }));
            if steps > 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        match pool.install(|| train(&curriculum, &mut observer)) {
            Err(Error::Stopped) if stops < 20 => stops += 1,
            result => break result.unwrap(),
        }
        assert_refused(
            train(&recipe("roberta").curriculum().with_checkpoints(Some(folder.path().into())), &mut ()),
            "encoder",
        );
    };
    assert!(stops >= 3);
    assert_eq!(scores(&model), scores(&MODEL));
    model.save(&folder).unwrap();
    assert_eq!(contents(folder.path()).len(), 3, "the checkpoints are gone");
}

#[test]
fn further_training_keeps_the_transformer() {
    let curriculum = recipe("bert").with_fine_tuning(None).curriculum();
    assert!(curriculum.train_from(&MODEL, &DATASET, &cpu(), &mut ()).unwrap().transformer().is_some());
}

#[test]
fn a_variant_that_does_not_read_refuses_an_encoder() {
    let recipe = recipe("bert").with_variant(Variant::Sent);
    assert_refused(recipe.train(DATASET.clone(), &cpu(), &mut ()), "`encoder` is for the variant best");
    assert_refused(recipe.curriculum().train(&recipe.architecture(), &DATASET, &cpu(), &mut ()), "a model that reads");
}

#[test]
fn a_long_sentence_is_cut_around_its_pair_and_never_through_a_mention() {
    let encoder = Pretrained::open(tiny("bert")).unwrap();
    let (tokenizer, filler) = (encoder.tokenizer(), " unpronounceable words".repeat(300));
    let ids = |text: &str| Vec::from_iter(tokenizer.encode(text).unwrap().iter().map(|token| token.id));
    for (name, read_as) in [("acetylsalicylic acid", "acetylsalicylic acid"), (&"x".repeat(90), "drug")] {
        let text = format!("{filler} {name} raised{filler} of cox 1{filler}");
        let mention = |id: &str, words: &str, kind: &str| {
            let mut mention = Mention::new(id, text.find(words).map(|start| start..start + words.len()).unwrap());
            mention.kind = Some(kind.into());
            mention
        };
        let sentence = Sentence::new(&text, vec![mention("D", name, "Drug"), mention("G", "cox 1", "Gene")]);
        let bags = MODEL.bags(&[Pair::new("G", "D").with_sentence(sentence)]).unwrap();
        let mut tokens = Vec::new();
        let [head, tail] = tokenizer.tokenize(bags.get(0).sentence(bags.get(0).sentences[0]).unwrap(), &mut tokens);
        assert!(tokens.len() <= 96);
        for (start, words) in [(tail, format!("# {read_as} # raised")), (head, "@ cox 1 @".into())] {
            let expected = ids(&words);
            assert!(tokens[start..].starts_with(&expected[1..expected.len() - 1]), "{words} in {tokens:?}");
        }
    }
}
