//! What training learns, what it may see, and that a seed fixes it.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use ugre::Curriculum;
use ugre::bag::Dataset;
use ugre::data::{Pair, PathKind, Seed};
use ugre::graph::Graph;
use ugre::infer::Overlap;
use ugre::pipeline::{Recipe, Variant};
use ugre::synthetic::World;
use ugre::train::{Epoch, Event, Rates};

use crate::fixtures::{DATASET, MODEL, WORLD, assert_close, assert_refused, cpu, devices, recipe, scores, train};
use crate::spy::{spy_on, tiny};

fn epochs(recipe: &Recipe, curriculum: &Curriculum) -> (ugre::Extractor, Vec<Epoch>) {
    let mut epochs = Vec::new();
    let mut record = |event: Event| {
        if let Event::Epoch(epoch) = event {
            epochs.push(epoch.clone());
        }
        ControlFlow::Continue(())
    };
    let model = curriculum.train(&recipe.architecture(), &DATASET, &cpu(), &mut record).unwrap();
    (model, epochs)
}

#[test]
fn paths_reveal_a_relation_that_sentences_cannot() {
    let world = World::new(400, Seed(1));
    let dataset = Dataset::synthetic(&world).unwrap();
    // An entity's own vector can tell a disorder, or a compound that treats something. It takes a path to tell what.
    let treats = world.facts.iter().chain(&world.hidden).filter(|fact| fact.relation == "treats");
    let drugs: BTreeSet<&String> = treats.map(|fact| &fact.head).collect();
    let fits = |pair: &&Pair| drugs.contains(&pair.head) && pair.tail.starts_with("disorder");
    let pairs: Vec<Pair> = world.test.iter().filter(fits).cloned().collect();
    let chance = pairs.iter().filter(|pair| pair.relations == ["treats"]).count() as f64 / pairs.len() as f64;
    let [sent, ug] = [Variant::Sent, Variant::SentUg].map(|variant| {
        let recipe = Recipe::new(variant).with_filters(Some(48)).with_width(Some(16)).with_batch(Some(32));
        let model = train(&recipe.with_epochs(Some(12)), &dataset);
        model.evaluate(&pairs, Overlap::Exclude).unwrap().by_relation["treats"].auc()
    });
    println!("AUC of treats on {} pairs: chance {chance:.3}, sent {sent:.3}, sent+ug {ug:.3}", pairs.len());
    assert!(sent < chance + 0.12 && ug > 0.85);
}

#[test]
fn a_seed_gives_the_same_bits_on_1_2_and_4_threads() {
    // Large enough that every kernel splits its work.
    let world = World::new(150, Seed(2));
    let recipe =
        Recipe::new(Variant::RankingPretrain).with_filters(Some(40)).with_batch(Some(400)).with_epochs(Some(1));
    for device in devices() {
        let [one, two, four] = [1, 2, 4].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let dataset = Dataset::synthetic(&world).unwrap();
                let model = recipe.curriculum().train(&recipe.architecture(), &dataset, &device, &mut ()).unwrap();
                model.predict(&world.test).unwrap().scores
            })
        });
        assert!(one == two && one == four, "on {device:?}");
    }
}

#[test]
fn another_seed_gives_another_model() {
    assert_ne!(scores(&train(&recipe().with_seed(Seed(1)), &DATASET)), scores(&MODEL));
}

#[test]
fn the_backends_train_the_same_model() {
    for device in devices() {
        let model = recipe().curriculum().train(&recipe().architecture(), &DATASET, &device, &mut ()).unwrap();
        assert_close(&scores(&model), &scores(&MODEL), 1e-4, &format!("{device:?}"));
    }
}

#[test]
fn pretraining_reads_each_kind_of_path_in_turn_and_only_the_last_stage_is_validated() {
    let bags = MODEL.bags(&WORLD.train).unwrap();
    let count = |kind| bags.iter().flat_map(|bag| bag.paths).filter(|path| path.kind() == kind).count();
    let [textual, hybrid, kg] = PathKind::ALL.map(count);
    let all = ("all", textual + hybrid + kg, true);
    let (_, got) = epochs(&recipe(), &recipe().curriculum());
    assert_eq!(
        got.iter().map(|epoch| (&*epoch.stage, epoch.paths, epoch.valid_auc.is_some())).collect::<Vec<_>>(),
        [("textual", textual, false), ("hybrid", hybrid, false), ("kg", kg, false), all, all]
    );
    for (variant, paths) in [(Variant::Sent, 0), (Variant::SentKg, kg)] {
        let recipe = recipe().with_variant(variant);
        assert_eq!(epochs(&recipe, &recipe.curriculum()).1[0].paths, paths, "{variant}");
    }
}

#[test]
fn interleaved_pretraining_takes_three_unranked_steps_on_each_batch() {
    let (_, log) = spy_on(tiny(), &Curriculum::interleaved(1, 1).with_batch(1000), &DATASET, &cpu());
    let paths: Vec<_> =
        log.steps.iter().map(|(batch, _)| (batch.paths.items.len(), batch.paths.complexity.len())).collect();
    let [(textual, 0), (hybrid, 0), (kg, 0), (all, ranked)] = paths[..] else { panic!("{paths:?}") };
    assert_eq!([textual + hybrid + kg, ranked], [all, all]);
}

#[test]
fn the_best_validation_epoch_is_kept_and_patience_ends_the_run() {
    let curriculum = Curriculum::plain(200).with_rates(Some(Rates::uniform(0.05))).with_patience(Some(2));
    let (model, epochs) = epochs(&recipe(), &curriculum);
    let aucs: Vec<f64> = epochs.iter().map(|epoch| epoch.valid_auc.unwrap()).collect();
    let best = aucs.iter().copied().fold(0.0, f64::max);
    assert_eq!(aucs.iter().position(|&auc| auc == best), Some(aucs.len() - 3), "{aucs:?}");
    assert_eq!(100.0 * model.evaluate(&WORLD.valid, Overlap::Exclude).unwrap().ranking.auc(), best);
}

#[test]
fn each_pair_is_held_out_by_exactly_one_member() {
    let (model, epochs) = epochs(&recipe(), &Curriculum::plain(1).with_members(3));
    assert_eq!((model.members().len(), epochs.len()), (3, 3));
    assert_eq!(epochs.iter().map(|epoch| WORLD.train.len() - epoch.bags).sum::<usize>(), WORLD.train.len());
}

#[test]
fn a_pair_with_two_relations_is_an_example_of_each() {
    let pair = WORLD.train[0].clone();
    let unrelated = Pair::new(&pair.head, "nobody");
    let train = vec![Pair::new(pair.head, pair.tail).with_relation("a").with_relation("b"), unrelated];
    let (_, log) =
        spy_on(tiny(), &Curriculum::plain(1), &Dataset::new(DATASET.graph.clone(), train, Vec::new()), &cpu());
    assert_eq!(BTreeSet::from_iter(log.steps[0].0.classes()), BTreeSet::from([0, 1, 2]));
}

#[test]
fn validation_facts_are_absent_in_training_and_present_afterwards() {
    let between_valid = |head: &str, tail: &str| WORLD.valid.iter().any(|pair| pair.head == head && pair.tail == tail);
    let held: Vec<_> = WORLD.hidden.iter().filter(|fact| between_valid(&fact.head, &fact.tail)).cloned().collect();
    let reversed = held.iter().map(|fact| ugre::data::Fact::new(&fact.tail, &fact.relation, &fact.head));
    let held: Vec<_> = reversed.chain(held.clone()).collect();
    let graph = Graph::new([&WORLD.facts[..], &held].concat(), WORLD.sentences.clone()).unwrap();
    let dataset = Dataset::new(graph.clone(), WORLD.train.clone(), WORLD.valid.clone());
    let (model, log) = spy_on(tiny(), &Curriculum::plain(2), &dataset, &cpu());

    let spelt = |graph: &Graph| graph.facts().iter().map(|&fact| graph.fact(fact)).collect::<BTreeSet<_>>();
    assert!(!held.is_empty());
    assert_eq!(spelt(&log.graphs[0]), BTreeSet::from_iter(WORLD.facts.clone()));
    assert_eq!(spelt(model.graph()), spelt(&graph));

    let row = |id: &str| model.vocabulary().entity(id).unwrap();
    let allowed: BTreeSet<_> = WORLD.facts.iter().map(|fact| (row(&fact.head), row(&fact.tail))).collect();
    let drawn =
        log.steps.iter().flat_map(|(batch, _)| batch.facts.heads.iter().copied().zip(batch.facts.tails.clone()));
    assert_eq!(drawn.collect::<BTreeSet<_>>(), allowed);
}

#[test]
fn pairs_that_were_trained_on_are_left_out_of_an_evaluation_and_counted() {
    let (example, fact) = (WORLD.train.iter().find(|pair| pair.relations.is_empty()).unwrap(), &WORLD.facts[0]);
    let others = WORLD.train.iter().filter(|pair| (&pair.head, &pair.tail) != (&fact.head, &fact.tail));
    let model = train(&recipe(), &Dataset::new(DATASET.graph.clone(), others.cloned().collect(), Vec::new()));
    let seen =
        [Pair::new(&example.tail, &example.head), Pair::new(&fact.head, &fact.tail).with_relation(&fact.relation)];
    let (pairs, clean) = ([&seen[..], &WORLD.test].concat(), model.evaluate(&WORLD.test, Overlap::Exclude).unwrap());

    let [without, with] = [Overlap::Exclude, Overlap::Keep].map(|overlap| model.evaluate(&pairs, overlap).unwrap());
    assert_eq!([clean.overlapping, without.overlapping, with.overlapping], [0, 2, 2]);
    assert_eq!([without.pairs, with.pairs], [WORLD.test.len(), pairs.len()]);
    assert_eq!(without.ranking, clean.ranking);
    assert_refused(model.evaluate(&seen, Overlap::Exclude), "`keep_overlap`");
}

#[test]
fn a_relation_that_training_never_saw_counts_as_missed() {
    let mut pairs = WORLD.test.clone();
    let before = MODEL.evaluate(&pairs, Overlap::Exclude).unwrap().ranking;
    pairs[0].relations.push("unheard of".into());
    let after = MODEL.evaluate(&pairs, Overlap::Exclude).unwrap();
    assert_eq!(after.unseen_relations["unheard of"], 1);
    let facts = before.facts() as f64;
    assert_close(&[after.ranking.auc()], &[before.auc() * facts / (facts + 1.0)], 1e-12, "the AUC");
}

#[test]
fn data_and_settings_that_cannot_serve_are_refused() {
    let attempt =
        |recipe: Recipe, dataset: &Dataset| recipe.curriculum().train(&recipe.architecture(), dataset, &cpu(), &mut ());
    let of = |pair: Pair| Dataset::new(DATASET.graph.clone(), vec![pair], Vec::new());
    assert_refused(attempt(recipe(), &of(Pair::new("compound:1", "protein:1"))), "nothing to learn");
    assert_refused(attempt(recipe(), &of(Pair::new("x", "y").with_relation("r"))), "share no id");
    assert_refused(attempt(recipe(), &DATASET.clone().with_relations(vec!["cures".into()])), "cures");
    assert_refused(attempt(recipe().with_batch(Some(0)), &DATASET), "batch size");
    assert_refused(attempt(recipe().with_filters(Some(0)), &DATASET), "filters");
    assert_refused(attempt(recipe().with_learning_rate(Some(f32::NAN)), &DATASET), "learning rate");
}

#[test]
fn a_member_scores_the_models_batch_as_predict_does() {
    use ugre::model::{Pass, RelationModel};
    let (pairs, member) = (&WORLD.test[..5], &MODEL.members()[0]);
    let logits = member.forward(&MODEL.batch(&MODEL.bags(pairs).unwrap()), &Pass::inference()).logits;
    let (logits, relations) = (logits.into_data().try_into_vec_as::<f32>().unwrap(), MODEL.relations().len());
    let mut scores = vec![0.0; pairs.len() * relations];
    for (logits, scores) in logits.chunks(relations + 1).zip(scores.chunks_mut(relations)) {
        member.probabilities(logits, scores);
    }
    assert_eq!(scores, MODEL.predict(pairs).unwrap().scores);
}

#[test]
fn a_recipe_trains_with_its_own_search_for_paths() {
    let model = recipe().with_paths_per_kind(Some(1)).train(DATASET.clone(), &cpu(), &mut ()).unwrap();
    let most = |model: &ugre::Extractor| model.bags(&WORLD.train).unwrap().iter().map(|bag| bag.paths.len()).max();
    assert!(most(&model) <= Some(3) && most(&MODEL) > Some(3));
}

#[test]
fn discover_and_predict_agree_on_how_much_of_the_graph_is_evidence() {
    let model = train(&recipe(), &DATASET.clone().with_stored(ugre::bag::Stored::Paths));
    let findings = model.discover(&Default::default()).unwrap();
    assert!(!findings.is_empty());
    for finding in findings {
        let (pairs, column) =
            ([Pair::new(finding.head, finding.tail)], model.resolve_relation(&finding.relation).unwrap());
        assert_eq!(model.predict(&pairs).unwrap().scores[column], finding.score);
    }
}
