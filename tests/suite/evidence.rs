//! What a pair's scores rest on: its own evidence and the graph's, and no other pair.

use ugre::bag::{Dataset, Stored};
use ugre::data::{GivenPath, Pair, PathKind, Sentence};
use ugre::graph::{Graph, PathSearch};

use crate::fixtures::{DATASET, MODEL, WORLD, assert_close, assert_refused, recipe, scores, sentence, train};

fn score(pair: &Pair) -> Vec<f64> {
    MODEL.predict(std::slice::from_ref(pair)).unwrap().scores
}

/// A test pair with sentences and paths in the graph.
fn linked_pair() -> Pair {
    let support = MODEL.predict(&WORLD.test).unwrap().support;
    WORLD.test[support.iter().position(|support| support.sentences > 0 && support.paths > 0).unwrap()].clone()
}

fn saying(pair: Pair, words: &str) -> Pair {
    let text = format!("{} {words} {}", pair.head, pair.tail);
    pair.with_sentence(sentence(&text))
}

#[track_caller]
fn assert_independent(model: &ugre::Extractor, pairs: &[Pair]) {
    let together = model.predict(pairs).unwrap();
    for (index, pair) in pairs.chunks(1).enumerate() {
        assert_close(together.of(index), &model.predict(pair).unwrap().scores, 1e-9, &format!("pair {index}"));
    }
}

#[test]
fn a_pairs_scores_do_not_depend_on_the_other_pairs() {
    let pairs = [&WORLD.test[..], &[Pair::new("nobody", "nothing")], &WORLD.train[..9], &WORLD.test[..1]].concat();
    assert_independent(&MODEL, &pairs);
    assert_independent(&train(&recipe().with_members(Some(3)), &DATASET), &pairs);
}

#[test]
fn pairs_that_bring_the_same_text_do_not_see_each_others_mentions() {
    let whole = sentence("compound:1 strongly inhibits protein:2 and protein:3");
    let pair = |tail: usize| {
        let mentions = vec![whole.mentions[0].clone(), whole.mentions[tail].clone()];
        Pair::new(&mentions[0].id, &mentions[1].id).with_sentence(Sentence::new(&whole.text, mentions))
    };
    assert_independent(&MODEL, &[pair(1), pair(2)]);
}

#[test]
fn which_of_too_many_own_sentences_are_read_does_not_depend_on_other_pairs() {
    let dataset = DATASET.clone().with_search(PathSearch::default().with_max_sentences(1));
    let says = |phrases: &[&str]| phrases.iter().fold(linked_pair(), |pair, words| saying(pair, words));
    assert_independent(&train(&recipe(), &dataset), &[says(&["drives"]), says(&["often causes", "drives"])]);
}

#[test]
fn stored_says_which_of_the_graphs_evidence_joins_a_pairs_own() {
    let (bare, pair) = ([linked_pair()], [saying(saying(linked_pair(), "drives"), "drives")]);
    let read = |pair: &[Pair], stored| {
        let support = MODEL.predict_with(pair, stored).unwrap().support[0];
        [support.sentences, support.paths]
    };
    let [sentences, paths] = read(&bare, Stored::Everything);
    assert_eq!(read(&pair, Stored::Everything), [sentences + 1, paths]);
    assert_eq!(read(&pair, Stored::Paths), [1, paths]);
    assert_eq!(read(&pair, Stored::Nothing), [1, 0]);
}

#[test]
fn sentences_score_alike_from_the_graph_and_as_a_pairs_own_and_count_once_as_both() {
    let (mut pair, expected) = ([linked_pair()], score(&linked_pair()));
    let about =
        |sentence: &&Sentence| [&sentence.mentions[0].id, &sentence.mentions[1].id] == [&pair[0].head, &pair[0].tail];
    pair[0].sentences = WORLD.sentences.iter().filter(about).cloned().collect();
    for stored in [Stored::Paths, Stored::Everything] {
        assert_close(&MODEL.predict_with(&pair, stored).unwrap().scores, &expected, 1e-6, "the scores");
    }
}

#[test]
fn a_ready_made_path_is_read() {
    let (mut pair, before) = (Pair::new("A", "C"), score(&Pair::new("A", "C")));
    pair.paths.push(GivenPath { kind: PathKind::Textual, hops: ["A inhibits B", "B drives C"].map(sentence).into() });
    assert_ne!(score(&pair), before);
    pair.paths[0].hops.push(sentence("C alone"));
    assert_refused(MODEL.predict(&[pair]), "two mentions each");
}

#[test]
fn an_own_sentence_that_lacks_one_of_the_pair_is_refused() {
    assert_refused(MODEL.predict(&[Pair::new("A", "B").with_sentence(sentence("A met C"))]), "does not mention both");
}

#[test]
fn a_model_trains_on_own_sentences_alone() {
    let pair = |index: usize| {
        let (relation, words) = [("likes", "is fond of"), ("NA", "stood next to")][index % 2];
        saying(Pair::new(format!("H{index}"), format!("T{index}")).with_relation(relation), words)
    };
    let dataset = Dataset::new(Graph::new([], Vec::new()).unwrap(), (0..64).map(pair).collect(), Vec::new());
    let model =
        train(&recipe().with_epochs(Some(30)).with_learning_rate(Some(0.02)), &dataset.with_stored(Stored::Nothing));
    let scores = model.predict(&[pair(100), pair(101)]).unwrap().scores;
    assert!(scores[0] > 0.5 && scores[1] < 0.5, "{scores:?}");
}

#[test]
fn unknown_words_and_entities_share_a_vector_and_known_words_still_count() {
    let of = |head: &str, words: &str| score(&saying(Pair::new(head, "protein:1"), words));
    assert_eq!(of("Stranger", "zzz drives"), of("Newcomer", "qqq drives"));
    assert_ne!(of("Stranger", "zzz drives"), of("Stranger", "zzz strongly"));
}

#[test]
fn pairs_with_no_evidence_get_the_same_finite_scores() {
    let pairs =
        [Pair::new("nobody", "nothing"), Pair::new("protein:1", "nothing"), Pair::new("protein:1", "protein:1")];
    let predictions = MODEL.predict(&pairs).unwrap();
    assert!(predictions.scores.iter().all(|&score| 0.0 < score && score < 1.0));
    assert!(predictions.of(0) == predictions.of(1) && predictions.of(0) == predictions.of(2));
    let support = predictions.support.iter().map(|s| (s.sentences + s.paths, s.unknown_head, s.unknown_tail));
    assert_eq!(support.collect::<Vec<_>>(), [(0, true, true), (0, false, true), (0, false, false)]);
    assert!(MODEL.predict(&[]).unwrap().scores.is_empty());
}

#[test]
fn newer_data_that_renumbers_every_word_and_entity_changes_no_unrelated_score() {
    let sentences = [&[sentence("Aardvark aaa Abacus")], &WORLD.sentences[..]].concat();
    let model = train(&recipe(), &DATASET).with_graph(Graph::new(WORLD.facts.clone(), sentences).unwrap());
    assert_eq!(scores(&model), scores(&MODEL));
    assert_eq!(model.predict(&[Pair::new("Aardvark", "Abacus")]).unwrap().support[0].sentences, 1);
}
