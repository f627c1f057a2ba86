//! The five modules and their assembly, against the naive equations and finite differences.

use std::collections::BTreeSet;
use std::sync::Arc;

use ugre::Curriculum;
use ugre::bag::{Batch, Evidence};
use ugre::burn::prelude::*;
use ugre::data::Seed;
use ugre::model::*;
use ugre::ops::Activation;
use ugre::pipeline::{Departure, Recipe, Variant};
use ugre::train::{Optimizer, Rates};

use crate::fixtures::{DATASET, assert_close, devices};
use crate::naive::{Hop, Naive, bags, dot, softmax};
use crate::spy::{spy_on, tiny};
use crate::weights::{Matrix, Weights, gradients, moved, random, tensor, values, weights, with_weights};

const LABEL_COUNTS: [u64; 4] = [900, 50, 3, 20];
const TOLERANCE: f64 = 2e-5;

/// Bags of items of indices into a fixed list of hops, of which two have one token and one outruns the position tables.
fn evidence(bags: &[&[&[u32]]]) -> Evidence {
    let hops: [(&[u32], [usize; 2]); 7] = [
        (&[0], [0, 0]),
        (&[1, 2, 3], [0, 2]),
        (&[1, 2, 3], [2, 0]),
        (&[4, 5, 4, 6, 7, 2, 8, 0, 3], [7, 1]),
        (&[6, 6, 6, 8], [1, 2]),
        (&[5, 7], [0, 1]),
        (&[8], [0, 0]),
    ];
    let mut evidence = Evidence::default();
    hops.iter().for_each(|(tokens, ends)| Arc::make_mut(&mut evidence.hops).push(tokens, *ends));
    evidence.rows = vec![9, 2, 7, 4, 0, 11, 3, 10, 5];
    evidence.items = Arc::new(bags.iter().copied().flatten().map(|item| item.iter().copied()).collect());
    evidence.sizes = bags.iter().map(|bag| bag.len()).collect();
    let counts = |item: Vec<Hop>| {
        let tokens: Vec<u32> = item.into_iter().flat_map(|hop| hop.0).collect();
        [tokens.len() as u32, BTreeSet::from_iter(tokens).len() as u32]
    };
    evidence.complexity = self::bags(&evidence).into_iter().flatten().map(counts).collect();
    evidence
}

/// Five pairs. They have no sentence, no path or neither; and fewer paths than `j` = 2, as many, or more than twice as many.
fn batch() -> Batch {
    let mut batch = Batch::default();
    (batch.heads, batch.tails) = (vec![2, 3, 4, 2, 6], vec![4, 5, 9, 7, 1]);
    batch.sentences = evidence(&[&[&[1], &[3], &[0]], &[], &[], &[&[6]], &[&[2], &[4]]]);
    batch.paths = evidence(&[
        &[&[1, 3], &[0, 6], &[5, 2, 4], &[4, 1], &[1, 4], &[3, 5, 0, 2]],
        &[&[2, 5]],
        &[],
        &[],
        &[&[0], &[3, 1, 6]],
    ]);
    batch.labels = [vec![1], vec![], vec![0], vec![2], vec![]].into_iter().collect();
    (batch.facts.heads, batch.facts.tails) = (vec![2, 3, 8, 2, 6], vec![4, 9, 3, 5, 7]);
    batch.facts.relations = vec![0, 2, 1, 2, 0];
    batch
}

fn ranked() -> PaperConfig {
    tiny().with_ranking(Some(ComplexityRankedAttentionConfig::default().with_top(2)))
}

/// The paper's model with and without ranking, with separate entities, and with the authors' departures.
fn configs() -> [PaperConfig; 4] {
    let departed = ranked().with_activation(Activation::Relu).with_attention_activation(Activation::Identity);
    [
        ranked(),
        tiny().with_ranking(None),
        ranked().with_tables(tiny().tables.with_separate_entities(true)),
        departed.with_kg_loss(KgLoss::Hinge { margin: 1.0 }).with_class_weight_power(-0.05),
    ]
}

/// Calls `check` for each configuration and backend, with a model whose every weight and bias is random.
fn for_each_model(check: impl Fn(&PaperModel, Naive, &Device)) {
    let mut blueprint = Blueprint::default();
    (blueprint.rows, blueprint.relations, blueprint.kg_relations, blueprint.max_tokens) = (12, 3, 3, 5);
    blueprint.label_counts = LABEL_COUNTS.into();
    for (config, device) in devices().flat_map(|device| configs().map(|config| (config, device.clone().autodiff()))) {
        let model = config.init(&blueprint, Seed(0), &device).unwrap();
        let mut weights = weights(&model);
        for (name, matrix) in &mut weights {
            // Halved, so that tanh does not saturate and hide errors behind it.
            *matrix = random([matrix.len(), matrix[0].len()], Seed(1).named(name));
            matrix.iter_mut().flatten().for_each(|value| *value /= 2.0);
        }
        let naive = Naive { config: &config, weights: &weights, label_counts: &LABEL_COUNTS };
        check(&with_weights(model, &weights), naive, &device);
    }
}

fn loss(model: &PaperModel, batch: &Batch) -> Tensor<1> {
    let pass = Pass::training(Seed(0));
    model.loss(batch, model.forward(batch, &pass).logits) + model.kg_loss(&batch.facts, &pass).unwrap()
}

/// The slope of `loss` as the parameter called `name` moves in `direction`, by central differences.
fn slope(weights: &Weights, name: &str, direction: &Matrix, step: f64, loss: impl Fn(&Weights) -> f64) -> f64 {
    (loss(&moved(weights, name, direction, step)) - loss(&moved(weights, name, direction, -step))) / (2.0 * step)
}

/// Cuts a matrix with a row for each item into its bags.
fn by_bag<'a>(mut rows: &'a [Vec<f64>], sizes: &[usize]) -> Vec<&'a [Vec<f64>]> {
    sizes.iter().map(|&size| rows.split_off(..size).unwrap()).collect()
}

#[test]
fn trans_e_follows_equations_1_to_3() {
    for_each_model(|model, naive, device| {
        let (Batch { facts, .. }, pass) = (batch(), Pass::inference());
        let latent = model.kg.latent(&model.tables, &facts.heads, &facts.tails, &pass);
        let expected: Matrix = facts.heads.iter().zip(&facts.tails).map(|(&h, &t)| naive.latent(h, t)).collect();
        assert_close(&values(latent.clone()), &expected.concat(), TOLERANCE, "equation 2");

        let mut biased = TransEConfig::new(3, 4).with_bias(7.0).init(Seed(0), device);
        biased.relations = model.kg.relations.clone();
        let expected: Vec<f64> = expected.iter().flat_map(|latent| naive.plausibility(latent, 7.0)).collect();
        assert_close(&values(biased.forward(latent)), &expected, TOLERANCE, "equation 1");

        let loss = model.kg.loss(&model.tables, &facts, &pass);
        assert_close(&values(loss), &[naive.kg_loss(&facts)], TOLERANCE, "equation 3");
    });
}

fn encoded(encoder: &CnnMax, model: &PaperModel, evidence: &Evidence) -> Tensor<2> {
    encoder.pool(encoder.encode(&model.tables, evidence, &Pass::inference()), evidence)
}

#[test]
fn cnn_max_on_plain_tensors_is_burns_convolution_and_reads_no_padding() {
    for device in devices().map(Device::autodiff) {
        let (cnn, lengths) = (CnnMaxConfig::new(6, 5).init(Seed(0), &device), [7, 1, 4]);
        let tokens = tensor(&random([21, 6], Seed(1)), &device).reshape([3, 7, 6]).detach().require_grad();
        let mut conv =
            nn::conv::Conv1dConfig::new(6, 5, 3).with_padding(nn::PaddingConfig1d::Same).with_bias(false).init(&device);
        conv.weight = conv.weight.map(|_| cnn.weight.val().reshape([3, 6, 5]).swap_dims(0, 2));
        let stock = |at: usize| {
            conv.forward(tokens.clone().narrow(0, at, 1).narrow(1, 0, lengths[at]).swap_dims(1, 2)).max_dim(2).tanh()
        };
        let expected = Tensor::cat((0..3).map(stock).collect(), 0).reshape([3, 5]);
        let [got, expected] = [cnn.forward(tokens.clone(), &lengths), expected].map(|output: Tensor<2>| {
            let all = output.clone().square().sum().backward();
            [values(output), values(tokens.grad(&all).unwrap()), values(cnn.weight.grad(&all).unwrap())].concat()
        });
        assert_close(&got, &expected, TOLERANCE, "the output and the gradients");
    }
}

#[test]
fn slices_that_are_too_short_stand_for_no_weight_no_label_and_no_rank() {
    let (device, logits) = (crate::fixtures::cpu(), random([3, 4], Seed(0)));
    let loss = |weights: &[f32], rows: usize, classes: &[u32]| {
        let classifier = RelationClassifierConfig::new(1, 4).with_class_weights(weights.into()).init(Seed(0), &device);
        values(classifier.loss(tensor(&logits[..rows].to_vec(), &device), classes))
    };
    assert_eq!(loss(&[0.5], 3, &[0, 3, 2]), loss(&[0.5, 1.0, 1.0, 1.0], 3, &[0, 3, 2]));
    assert_eq!((loss(&[], 3, &[1, 3]), loss(&[], 3, &[])), (loss(&[], 2, &[1, 3]), vec![0.0]));

    let groups = ComplexityRankedAttentionConfig::default().with_top(1).init().groups(&[3, 1], &[2.0, 1.0]);
    let weights = ugre::ops::attention_weights(Tensor::zeros([4, 1], &device), Tensor::ones([2, 1], &device), &groups);
    assert_eq!(values(weights.narrow(1, 1, 2)), [1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn cnn_max_follows_equations_10_and_11() {
    for_each_model(|model, naive, _| {
        let Batch { sentences, paths, .. } = batch();
        let encoders =
            [("sentence_encoder", &model.sentence_encoder, sentences), ("path_encoder", &model.path_encoder, paths)];
        for (name, encoder, evidence) in encoders {
            let expected: Vec<f64> =
                bags(&evidence).iter().flatten().flat_map(|item| naive.cnn_max(name, item)).collect();
            let got = encoded(encoder, model, &evidence);
            assert_close(&values(got), &expected, TOLERANCE, name);
        }
    });
}

#[test]
fn exchanging_a_paths_hops_or_reversing_one_changes_its_vector() {
    for_each_model(|model, _, _| {
        let vector = |path: &[u32]| values(encoded(&model.path_encoder, model, &evidence(&[&[path]])));
        for other in [[5, 1], [2, 5]] {
            let gap = vector(&[1, 5]).iter().zip(vector(&other)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
            assert!(gap > 0.01, "{other:?} is within {gap}");
        }
    });
}

#[test]
fn bag_attention_follows_equations_4_and_5() {
    for_each_model(|model, naive, device| {
        let (sizes, items, queries) = ([0, 3, 1, 0, 6], random([10, 5], Seed(2)), random([5, 4], Seed(3)));
        let got = model.attention.forward(tensor(&items, device), tensor(&queries, device), &sizes);
        let (weights, sums): (Matrix, Matrix) =
            by_bag(&items, &sizes).into_iter().zip(&queries).map(|(items, query)| naive.attend(items, query)).unzip();
        assert_close(&values(got.weights), &weights.concat(), TOLERANCE, "the weights");
        assert_close(&values(got.vectors), &sums.concat(), TOLERANCE, "the sums");
    });
}

#[test]
fn ranked_attention_follows_equation_8() {
    for_each_model(|model, naive, device| {
        let (paths, vectors, queries) = (batch().paths, random([9, 5], Seed(2)), random([5, 4], Seed(3)));
        // At 3, the line between the groups runs between two paths of equal complexity.
        for (top, weights) in [(1, [0.7, 0.3]), (3, [0.7, 0.3]), (50, [0.7, 0.3]), (2, [-0.2, 1.0])] {
            let ranking = ComplexityRankedAttentionConfig::default().with_top(top).with_weights(weights);
            let got =
                ranking.init().forward(&model.attention, tensor(&vectors, device), tensor(&queries, device), &paths);
            let naive = Naive { config: &naive.config.clone().with_ranking(Some(ranking)), ..naive };
            let each = bags(&paths).into_iter().zip(by_bag(&vectors, &paths.sizes)).zip(&queries);
            let expected: Vec<f64> =
                each.flat_map(|((paths, vectors), query)| naive.paths(&paths, vectors, query)).collect();
            assert_close(&values(got.vectors), &expected, TOLERANCE, &format!("j = {top}"));
        }
    });
}

#[test]
fn the_classifier_follows_equations_6_7_and_9() {
    for_each_model(|model, naive, device| {
        let inputs = random([3, naive.weights["classifier.output.weight"].len()], Seed(2));
        let parts = tensor(&inputs, device).split_with_sizes(vec![5, inputs[0].len() - 5], 1);
        let logits = model.classifier.forward(parts, &Pass::inference());
        let expected: Matrix = inputs.iter().map(|input| naive.classify(input)).collect();
        assert_close(&values(logits.clone()), &expected.concat(), TOLERANCE, "the logits");
        let loss = model.classifier.loss(logits, &[2, 0, 3]);
        assert_close(&values(loss), &[naive.text_loss(&expected, &[2, 0, 3])], TOLERANCE, "the loss");

        let mut probabilities = [0.0; 3];
        model.probabilities(&[1.0, -2.0, 0.5, 3.0], &mut probabilities);
        assert_close(&probabilities, &softmax(&[1.0, -2.0, 0.5, 3.0])[1..], 1e-12, "the probabilities");
    });
}

#[test]
fn the_models_loss_and_every_gradient_follow_the_equations() {
    let without = |sentences: bool, paths: bool| {
        let (mut batch, mut none) = (batch(), Evidence::default());
        none.sizes = vec![0; batch.len()];
        batch.sentences = if sentences { none.clone() } else { batch.sentences };
        batch.paths = if paths { none } else { batch.paths };
        batch
    };
    for_each_model(|model, naive, _| {
        for batch in [batch(), without(true, false), without(false, true), without(true, true)] {
            let logits = model.forward(&batch, &Pass::inference()).logits;
            assert_close(&values(logits), &naive.logits(&batch).concat(), TOLERANCE, "the logits");
            let loss = loss(model, &batch);
            assert_close(&values(loss.clone()), &[naive.loss(&batch)], TOLERANCE, "the loss");
            for (name, got) in gradients(model, &loss.backward()) {
                let width = got[0].len();
                let partial = |at: usize| {
                    let mut axis = vec![vec![0.0; width]; got.len()];
                    axis[at / width][at % width] = 1.0;
                    slope(naive.weights, &name, &axis, 1e-6, |weights| Naive { weights, ..naive }.loss(&batch))
                };
                let expected: Vec<f64> = (0..got.len() * width).map(partial).collect();
                assert_close(&got.concat(), &expected, TOLERANCE, &name);
            }
        }
    });
}

#[test]
fn each_gradient_matches_finite_differences_of_the_model_itself() {
    for_each_model(|model, naive, _| {
        let batch = batch();
        for (name, gradient) in gradients(model, &loss(model, &batch).backward()) {
            let length = dot(&gradient.concat(), &gradient.concat()).sqrt();
            // With no tanh after it, the keys' bias adds the same to every score in a bag.
            let cancels = name == "attention.key.bias" && naive.config.attention_activation == Activation::Identity;
            assert_eq!(length < 1e-5, cancels, "the gradient of {name} has length {length}");
            if cancels {
                continue;
            }
            let loss = |weights: &Weights| values(loss(&with_weights(model.clone(), weights), &batch))[0];
            let got = slope(naive.weights, &name, &gradient, 2e-3 / length, loss) / length;
            assert_close(&[got], &[length], 0.02 * length + 2e-4, &name);
        }
    });
}

#[test]
fn a_step_of_the_curriculum_goes_down_the_equations_gradient() {
    let rates = Rates::uniform(0.5).with_tables(2.0).with_kg_weight(0.25);
    let curriculum = Curriculum::plain(1).with_optimizer(Optimizer::Sgd).with_rates(Some(rates)).with_batch(1000);
    for device in devices() {
        let (trained, log) = spy_on(ranked(), &curriculum, &DATASET, &device);
        let [(batch, before)] = &log.steps[..] else { panic!("{} steps", log.steps.len()) };
        let loss = |weights: &Weights| {
            let naive = Naive { config: &ranked(), weights, label_counts: &log.label_counts };
            naive.loss(batch) - 0.75 * naive.kg_loss(&batch.facts)
        };
        for (name, after) in weights(&trained.members()[0].paper) {
            let direction = random([after.len(), after[0].len()], Seed(4));
            let along = |matrix: &Matrix| dot(&matrix.concat(), &direction.concat());
            let rate = if name == "tables.tokens" { 2.0 } else { 0.5 };
            let expected = slope(before, &name, &direction, 1e-7, loss);
            assert_close(
                &[(along(&before[&name]) - along(&after)) / rate],
                &[expected],
                2e-6 + 1e-3 * expected.abs(),
                &name,
            );
        }
    }
}

#[test]
fn adams_first_step_moves_a_weight_by_the_learning_rate() {
    let curriculum = Curriculum::plain(1).with_rates(Some(Rates::uniform(0.01))).with_batch(1000);
    for device in devices() {
        let (trained, log) = spy_on(tiny(), &curriculum, &DATASET, &device);
        let name = "classifier.output.bias";
        let (before, after) = (&log.steps[0].1[name][0], &weights(&trained.members()[0].paper)[name][0]);
        let moves: Vec<f64> = before.iter().zip(after).map(|(before, after)| (before - after).abs()).collect();
        assert_close(&moves, &vec![0.01; moves.len()], 1e-4, name);
    }
}

#[test]
fn each_departure_switches_its_own_setting() {
    let paper = PaperConfig::default;
    let recipe = |departure| Recipe::new(Variant::RankingPretrain).with_departures(vec![departure]);
    for (departure, config) in [
        (Departure::Relu, paper().with_activation(Activation::Relu)),
        (Departure::LinearAttention, paper().with_attention_activation(Activation::Identity)),
        (Departure::Hinge, paper().with_kg_loss(KgLoss::Hinge { margin: 1.0 })),
        (Departure::ClassWeights, paper().with_class_weight_power(-0.05)),
        (Departure::Interleaved, paper()),
    ] {
        assert_eq!(recipe(departure).architecture(), Builtin::Paper(config));
        assert_eq!(recipe(departure).curriculum().stages[0].rounds.len() == 3, departure == Departure::Interleaved);
    }
}
