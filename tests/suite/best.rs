//! The default model, and the counts that it reads.

use proptest::prelude::*;
use ugre::bag::{Bags, Dataset, Feature, Stored};
use ugre::data::{Fact, Pair, Seed, Sentence};
use ugre::graph::{Graph, PathSearch};
use ugre::infer::Overlap;
use ugre::model::CountsConfig;
use ugre::pipeline::Recipe;
use ugre::synthetic::World;

use crate::fixtures::{DATASET, WORLD, scores, seeded, sentence, train};

const RELATIONS: [&str; 3] = ["near", "owns", "zaps"];

fn features(config: &CountsConfig, facts: Vec<Fact>, sentences: &[Sentence], pair: &Pair) -> Vec<Feature> {
    let graph = Graph::new(facts, sentences.to_vec()).unwrap();
    let counts = config.init(&graph, &RELATIONS.map(String::from)[..2]);
    let bags = Bags::new(&graph, std::slice::from_ref(pair), &PathSearch::default(), Stored::Everything, Seed(0));
    bags.unwrap().with_features(Some(&*counts)).features(0).to_vec()
}

/// A configuration for each family of counts, with that family alone.
fn families() -> [CountsConfig; 7] {
    std::array::from_fn(|family| {
        let routes = CountsConfig::default().with_profiles(family == 0).with_two_hops(family == 1);
        let context = routes.with_three_hops(family == 2).with_placement(family == 3).with_siblings(family == 4);
        context.with_stems(family == 5).with_spelling(family == 6)
    })
}

fn fact((head, relation, tail): (u32, usize, u32)) -> Fact {
    Fact::new(format!("E{head}"), RELATIONS[relation], format!("E{tail}"))
}

/// A sentence of one of three documents, whose mentions are not spelt as their ids.
fn mentioning(entities: &[u32]) -> Sentence {
    let words: Vec<String> = entities.iter().map(|entity| format!("Name{entity}")).collect();
    let mut sentence = sentence(&words.join(" beside "));
    sentence.mentions.iter_mut().zip(entities).for_each(|(mention, entity)| mention.id = format!("E{entity}"));
    Sentence { source: Some(format!("doc{}", entities[0] % 3)), ..sentence }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn no_count_shares_a_key_or_depends_on_a_fact_between_the_pair(
        facts in prop::collection::vec((0..7u32, 0..3usize, 0..7u32), 0..30),
        sentences in prop::collection::vec(prop::collection::vec(0..7u32, 2..5), 0..8),
        between in prop::collection::vec((0..3usize, any::<bool>()), 1..4),
        brings_sentence: bool,
    ) {
        let apart: Vec<Fact> = facts.into_iter().filter(|&(head, _, tail)| head + tail != 1).map(fact).collect();
        let between = between.into_iter().map(|(relation, forwards)| fact((u32::from(!forwards), relation, u32::from(forwards))));
        let joined: Vec<Fact> = apart.iter().cloned().chain(between).collect();
        let sentences: Vec<Sentence> = sentences.iter().map(|entities| mentioning(entities)).collect();
        let pair = Pair { sentences: Vec::from_iter(brings_sentence.then(|| mentioning(&[0, 2, 1]))), ..Pair::new("E0", "E1") };
        for family in families() {
            let all = features(&family, joined.clone(), &sentences, &pair);
            let distinct = std::collections::BTreeSet::from_iter(all.iter().map(|feature| (feature.key, feature.slot)));
            prop_assert_eq!(distinct.len(), all.len(), "two features share a key");
            prop_assert_eq!(features(&family, apart.clone(), &sentences, &pair), features(&family, joined.clone(), &sentences, &pair));
        }
    }
}

#[test]
fn sampled_counts_of_crowded_entities_do_not_depend_on_a_fact_between_them() {
    let around = (2..20_000).flat_map(|other| [(0, 0, other), (other, 1, 1), (other, 2, 2 + other % 7)]);
    let apart: Vec<Fact> = around.map(fact).collect();
    let (all, pair) = (CountsConfig::default(), Pair::new("E0", "E1"));
    let expected = features(&all, apart.clone(), &[], &pair);
    assert!(!expected.is_empty());
    assert_eq!(features(&all, [apart, vec![fact((0, 1, 1))]].concat(), &[], &pair), expected);
}

#[test]
fn every_family_counts_something() {
    let facts: Vec<Fact> = [(0, 0, 2), (2, 1, 1), (2, 0, 3), (3, 1, 1)].map(fact).into();
    for family in families() {
        assert!(
            !features(&family, facts.clone(), &[mentioning(&[0, 2, 1])], &Pair::new("E0", "E1")).is_empty(),
            "{family:?}"
        );
    }
}

#[test]
fn two_hop_routes_are_counted_by_their_relations() {
    let facts = (2..5).flat_map(|middle| [(0, 0, middle), (middle, 1, 1)]).map(fact).collect();
    let found = features(&families()[1], facts, &[], &Pair::new("E0", "E1"));
    // Three routes in all, and three of "near, then owns"; a count is given as half the log of one more than it.
    assert_eq!(found.iter().filter(|feature| feature.slot == 0 && feature.value == 0.5 * 4f32.ln()).count(), 2);
}

#[test]
fn it_learns_the_planted_rules_and_nothing_from_shuffled_labels() {
    let (world, recipe) = (World::new(300, Seed(2)), Recipe::default().with_members(Some(2)));
    let ranking = |dataset: &Dataset| train(&recipe, dataset).evaluate(&world.test, Overlap::Exclude).unwrap().ranking;
    let mut dataset = Dataset::synthetic(&world).unwrap();
    let learnt = ranking(&dataset).auc();
    assert!(learnt > 0.7, "{learnt}");

    for pairs in [&mut dataset.train, &mut dataset.valid] {
        let mut labels: Vec<_> =
            (0..).zip(&*pairs).map(|(at, pair)| (Seed(3).at(at).0, pair.relations.clone())).collect();
        labels.sort();
        pairs.iter_mut().zip(labels).for_each(|(pair, (_, relations))| pair.relations = relations);
    }
    let shuffled = ranking(&dataset);
    let base_rate = shuffled.facts() as f64 / shuffled.candidates() as f64;
    assert!(shuffled.auc() < 2.5 * base_rate, "{} against a base rate of {base_rate}", shuffled.auc());
}

#[test]
fn its_scores_depend_neither_on_threads_nor_on_other_pairs() {
    for filters in [None, Some(5)] {
        let recipe = Recipe::default().with_members(Some(2)).with_epochs(Some(2)).with_filters(filters);
        let on = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| train(&recipe, &DATASET))
        };
        let model = on(1);
        assert_eq!(scores(&model), scores(&on(4)));

        let brought = |pair: &Pair| {
            let own = Sentence {
                source: Some("one document".into()),
                ..sentence(&format!("{} blocks {}", pair.head, pair.tail))
            };
            pair.clone().with_sentence(own)
        };
        let pairs: Vec<Pair> = WORLD.test.iter().map(brought).collect();
        let alone = pairs.chunks(1).flat_map(|pair| model.predict(pair).unwrap().scores);
        assert_eq!(model.predict(&pairs).unwrap().scores, Vec::from_iter(alone));
    }
}
