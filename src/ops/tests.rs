//! Each CPU kernel against its plain definition, on every backend and instruction set at hand.

use std::sync::Arc;

use burn::prelude::*;
use pulp::Arch;
use rand::RngExt;

use super::route::Route;
use super::*;
use crate::data::{Feature, Ragged, Seed};

pub(super) const ACTIVATIONS: [Activation; 3] = [Activation::Tanh, Activation::Relu, Activation::Identity];

fn instruction_sets() -> Vec<Arch> {
    #[cfg(target_arch = "x86_64")]
    let wide = [pulp::x86::V3::try_new().map(Arch::V3), pulp::x86::V4::try_new().map(Arch::V4)];
    #[cfg(not(target_arch = "x86_64"))]
    let wide = [Some(Arch::new())];
    wide.into_iter().flatten().chain([Arch::Scalar]).collect()
}

fn devices() -> impl Iterator<Item = Device> {
    ["flex", "ndarray"].into_iter().filter_map(|name| crate::device(name).ok())
}

fn on_each_instruction_set(mut check: impl FnMut(Arch)) {
    for arch in instruction_sets() {
        cpu::FORCED.set(Some(arch));
        check(arch);
    }
    cpu::FORCED.set(None);
}

pub(super) fn random(shape: [usize; 2], seed: Seed, device: &Device) -> Tensor<2> {
    let mut rng = seed.rng();
    matrix((0..shape[0] * shape[1]).map(|_| rng.random_range(-1.0..1.0)).collect(), shape, device)
}

/// The tolerance follows the largest value, since a sum's rounding follows its terms and not its result.
#[track_caller]
pub(super) fn assert_close(got: &[f32], expected: &[f32], what: &str) {
    assert_eq!(got.len(), expected.len(), "{what}");
    let tolerance = 5e-5 * expected.iter().fold(1e-2, |peak, value| value.abs().max(peak));
    for (at, (got, expected)) in got.iter().zip(expected).enumerate() {
        assert!((got - expected).abs() <= tolerance, "{what}: element {at} is {got}, not {expected}");
    }
}

/// Compares the output, with and without autodiff, and each input's gradient, for random inputs of these shapes.
#[track_caller]
fn assert_matches_definition<const N: usize>(shapes: [[usize; 2]; N], operation: impl Fn([Tensor<2>; N]) -> Tensor<2>) {
    let inputs = |device: &Device| std::array::from_fn(|at| random(shapes[at], Seed(at as u64), device));
    let differentiate = |device: &Device| {
        let leaves: [Tensor<2>; N] = inputs(&device.clone().autodiff()).map(Tensor::require_grad);
        let output = operation(leaves.clone());
        let gradients = (output.clone() * random(output.dims(), Seed(99), &output.device())).sum().backward();
        (floats(output), leaves.map(|leaf| floats(leaf.grad(&gradients).expect("each input has a gradient"))))
    };
    for device in devices() {
        let tracked = random([1, 1], Seed(0), &device.clone().autodiff());
        assert!(Route::of(&tracked).is_some() && plainly(|| Route::of(&tracked)).is_none(), "one route runs twice");
        let (expected, expected_gradients) = plainly(|| differentiate(&device));
        on_each_instruction_set(|arch| {
            let (case, (output, gradients)) = (format!("{shapes:?} on {device:?}, {arch:?}"), differentiate(&device));
            assert_close(&output, &expected, &format!("the output for {case}"));
            assert_eq!(floats(operation(inputs(&device))), output, "autodiff changes the output for {case}");
            for (input, (got, expected)) in gradients.iter().zip(&expected_gradients).enumerate() {
                assert_close(got, expected, &format!("the gradient of input {input} for {case}"));
            }
        });
    }
}

/// Sequences of these lengths over `WORDS` words, with ends anywhere: in either order, or in one place.
fn sequences(lengths: impl IntoIterator<Item = usize>) -> Arc<Sequences> {
    let (mut sequences, mut seed) = (Sequences::default(), Seed(7));
    for length in lengths {
        let tokens: Vec<u32> = (0..length).map(|_| seed.below(WORDS) as u32).collect();
        sequences.push(&tokens, [seed.below(length), seed.below(length)]);
    }
    Arc::new(sequences)
}

const WORDS: usize = 37;

/// The position tables reach 6 places, so longer sequences run off them.
#[track_caller]
fn check_conv_max(sequences: &Arc<Sequences>, [word, position, filters]: [usize; 3], window: usize, pooling: Pooling) {
    let shapes = [[WORDS, word], [13, position], [13, position], [window * (word + 2 * position), filters]];
    assert_matches_definition(shapes, |[words, from_start, from_end, weight]| {
        conv_max(words, [from_start, from_end], weight, sequences, pooling)
    });
}

#[test]
fn conv_max_matches_at_odd_widths_with_each_window_and_pooling() {
    let sequences = sequences([1, 2, 3, 17, 1, 5, 30, 4]);
    for widths in [[1, 1, 1], [7, 3, 5], [16, 8, 32], [33, 5, 19], [50, 5, 67]] {
        for (window, pooling) in [3, 5].into_iter().flat_map(|k| [(k, Pooling::Whole), (k, Pooling::Piecewise)]) {
            check_conv_max(&sequences, widths, window, pooling);
        }
    }
}

#[test]
fn conv_max_matches_on_thousands_of_sequences() {
    let sequences = sequences((0..2101).map(|index| 1 + index % 5));
    check_conv_max(&sequences, [15, 2, 9], 3, Pooling::Whole);
    check_conv_max(&sequences, [3, 1, 3], 5, Pooling::Piecewise);
}

#[test]
fn conv_max_matches_on_sequences_of_hundreds_of_tokens() {
    check_conv_max(&sequences([3, 700, 255, 2]), [9, 2, 17], 3, Pooling::Piecewise);
}

#[test]
fn max_over_hops_matches_with_shared_and_unused_hops_and_more_hops_than_places() {
    for (hops, count, width) in [(1, 1, 1), (9, 6, 5), (40, 31, 48), (300, 400, 131)] {
        let mut seed = Seed(3);
        let items = (0..count).map(|item| (0..=item % 4).map(|_| seed.below(hops) as u32).collect::<Vec<_>>());
        let items = Arc::new(items.collect::<Ragged<u32>>());
        for (activation, places) in ACTIVATIONS.into_iter().zip([4, 2, 1]) {
            assert_matches_definition([[hops, width], [places, width]], |[hops, places]| {
                max_over_hops(hops, places, &items, activation)
            });
        }
    }
}

/// Bags that are empty, at either end too, or larger than a vector; whole, and in groups of which some are empty.
fn groupings() -> [(Groups, [usize; 3]); 2] {
    let sizes: Vec<usize> = [0, 1, 3, 0, 0, 37].into_iter().chain((0..90).map(|bag| bag % 7)).chain([0]).collect();
    let (items, mut seed) = (sizes.iter().sum(), Seed(5));
    let members = (0..items).map(|_| seed.below(8) as u32).collect();
    [(Groups::whole(&sizes), [items, sizes.len(), 1]), (Groups::new(&sizes, 3, members), [items, sizes.len(), 3])]
}

#[test]
fn attention_weights_match_with_empty_bags_and_groups() {
    for (groups, [items, bags, _]) in groupings() {
        for width in [1, 16, 51] {
            assert_matches_definition([[items, width], [bags, width]], |[keys, queries]| {
                attention_weights(keys, queries, &groups)
            });
        }
    }
}

#[test]
fn attention_weights_match_where_plain_exponentials_would_overflow() {
    let groups = Groups::whole(&[4, 0, 19]);
    assert_matches_definition([[23, 1]], |[keys]| {
        attention_weights(keys.clone() + 100.0, Tensor::ones([3, 1], &keys.device()), &groups)
    });
}

#[test]
fn weighted_sums_match_with_empty_bags() {
    for (groups, [items, _, count]) in groupings() {
        for width in [1, 16, 231] {
            assert_matches_definition([[items, width], [items, count]], |[values, weights]| {
                weighted_sums(values, weights, &groups)
            });
        }
    }
}

#[test]
fn bags_that_are_all_empty_sum_to_zero() {
    for device in devices() {
        let (groups, none) = (Groups::whole(&[0, 0]), Tensor::zeros([0, 3], &device));
        let weights = attention_weights(none.clone(), random([2, 3], Seed(0), &device), &groups);
        assert_eq!(floats(weighted_sums(none, weights, &groups)), [0.0; 6]);
    }
}

#[test]
fn linear_matches_at_sizes_that_fill_no_tile() {
    for [rows, inputs, outputs] in [[1, 1, 1], [7, 5, 3], [12, 16, 64], [203, 101, 67]] {
        for activation in ACTIVATIONS {
            assert_matches_definition([[rows, inputs], [inputs, outputs], [1, outputs]], |[input, weight, bias]| {
                linear(input, weight, bias, activation)
            });
        }
    }
}

#[test]
fn kernels_read_transposed_sliced_and_broadcast_inputs() {
    assert_matches_definition([[5, 7], [9, 6], [1, 1]], |[input, weight, bias]| {
        linear(input.transpose(), weight.narrow(0, 2, 5), bias.expand([1, 6]), Activation::Tanh).transpose()
    });
}

#[test]
fn distances_match() {
    for [points, centres, width] in [[1, 1, 3], [7, 5, 16], [150, 131, 51]] {
        assert_matches_definition([[points, width], [centres, width]], |[points, centres]| distances(points, centres));
    }
}

#[test]
fn cross_entropy_matches_at_either_sign_and_at_large_scales() {
    for (rows, width, scale) in [(1, 2, 1.0), (9, 16, -1.0), (150, 133, 1.0), (9, 5, 200.0)] {
        let classes: Vec<u32> = (0..rows).map(|row| (row * 7 % width) as u32).collect();
        assert_matches_definition([[rows, width]], |[logits]| cross_entropy(logits, scale, &classes));
    }
}

/// Rows with no label, with one, and with several.
pub(super) fn labels(rows: usize, width: usize) -> Ragged<u32> {
    (0..rows).map(|row| (0..row % 4).map(move |at| ((row * 7 + at * 3) % width) as u32)).collect()
}

#[test]
fn log_loss_matches_also_where_powers_would_overflow() {
    for (rows, width, scale) in [(1, 1, 1.0), (21, 53, 3.0), (9, 5, 200.0)] {
        assert_matches_definition([[rows, width]], |[logits]| log_loss(logits * scale, &labels(rows, width)));
    }
}

#[test]
fn dropout_matches() {
    assert_matches_definition([[13, 37]], |[input]| dropout(input, 0.3, Seed(1)));
}

#[test]
fn dropout_zeroes_its_share_keeps_the_mean_and_follows_its_seed() {
    for device in devices() {
        let dropped = |seed| floats(dropout(Tensor::ones([100, 100], &device), 0.2, Seed(seed)));
        let (one, other) = (dropped(1), dropped(2));
        assert!(one.iter().all(|value| [0.0, 1.25].contains(value)));
        // Binomial counts of 2,000 ± 40 and, for independent masks, 400 ± 20.
        assert!((1850..2150).contains(&one.iter().filter(|&&value| value == 0.0).count()));
        assert!((320..480).contains(&one.iter().zip(&other).filter(|(a, b)| *a + *b == 0.0).count()));
    }
}

#[test]
fn sparse_sums_match_with_empty_rows_and_repeated_keys() {
    let feature = |at: usize| Feature::new((at * at % 11) as u32, at as f32 / 50.0 - 1.0);
    let features = Arc::new((0..90).map(|row| (row..row + row % 9).map(feature)).collect());
    for width in [1, 16, 35] {
        assert_matches_definition([[12, width]], |[vectors]| sparse_sums(vectors, &features));
    }
}

#[test]
fn gathered_rows_are_the_tables_rows() {
    for device in devices() {
        let table = matrix(vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0], [3, 2], &device);
        assert_eq!(floats(gather_rows(table.clone(), &[2, 0, 2], None)), [4.0, 5.0, 0.0, 1.0, 4.0, 5.0]);
        assert_eq!(gather_rows(table, &[], None).dims(), [0, 2]);
    }
}

/// Takes three steps, on rows that repeat within and across lookups and then on all, beside the textbook rule.
fn check_update(shape @ [rows, width]: [usize; 2], adam: bool, device: &Device) {
    let rule = Rule { rate: 0.1, keep: 0.99 };
    let mut values = random(shape, Seed(0), device);
    let mut moments = adam.then(|| [values.zeros_like(), values.zeros_like()]);
    let mut expected: Vec<[f64; 3]> =
        floats(values.clone()).into_iter().map(|value| [value.into(), 0.0, 0.0]).collect();
    for step in 1..=3 {
        let mut seed = Seed(step);
        let mut some = |count| (0..count).map(|_| seed.below(rows) as u32).chain([0, rows as u32 - 1]).collect();
        let lookups: Vec<Vec<u32>> =
            if step < 3 { vec![some(rows / 2), some(3)] } else { vec![(0..rows as u32).collect()] };
        let with_gradient =
            |rows: Vec<u32>| (rows.clone(), random([rows.len(), width], seed.at(rows.len() as u64), device));
        let mut lookups: Vec<_> = lookups.into_iter().map(with_gradient).collect();

        let mut sums = vec![None; rows * width];
        for (rows, gradient) in &lookups {
            for (at, gradient) in floats(gradient.clone()).into_iter().enumerate() {
                *sums[rows[at / width] as usize * width + at % width].get_or_insert(0.0) += f64::from(gradient);
            }
        }
        for ([value, mean, square], gradient) in expected.iter_mut().zip(sums) {
            let Some(gradient) = gradient else { continue };
            (*mean, *square) = (0.9 * *mean + 0.1 * gradient, 0.999 * *square + 0.001 * gradient * gradient);
            *value = 0.99 * *value - 0.1 * if adam { *mean / (square.sqrt() + 1e-8) } else { gradient };
        }

        let gradient = if step < 3 { Gradient::Rows(lookups) } else { Gradient::Dense(lookups.remove(0).1) };
        (values, moments) = update(values, moments, gradient, rule);
        for (part, got) in [&values].into_iter().chain(moments.iter().flatten()).enumerate() {
            let expected: Vec<f32> = expected.iter().map(|parts| parts[part] as f32).collect();
            assert_close(&floats(got.clone()), &expected, &format!("part {part} of {shape:?} after step {step}"));
        }
    }
}

#[test]
fn sgd_and_adam_move_the_rows_that_were_read_and_no_others() {
    for device in devices() {
        for (shape, adam) in [[1, 1], [9, 16], [1031, 35]].into_iter().flat_map(|shape| [(shape, false), (shape, true)])
        {
            plainly(|| check_update(shape, adam, &device));
            on_each_instruction_set(|_| check_update(shape, adam, &device));
        }
    }
}

#[test]
fn the_transformers_operations_match_at_odd_sizes() {
    for shape @ [_, width] in [[1, 2], [5, 7], [70, 384], [300, 67]] {
        assert_matches_definition([shape], |[input]| gelu(input * 6.0));
        assert_matches_definition([shape, shape, [1, width], [1, width]], |[a, b, gain, bias]| {
            add_norm([a, b], gain, bias, 1e-2)
        });
    }
    for (attention, shapes) in self_attentions() {
        assert_matches_definition(shapes, |[queries, tokens]| self_attention(queries * 3.0, tokens, &attention));
    }
}

/// Sequences of one token and of more than a vector holds, with as many queries or fewer, and the shapes of their inputs.
pub(super) fn self_attentions() -> [(SelfAttention, [[usize; 2]; 2]); 3] {
    let sizes = [[1, 1], [7, 7], [3, 40], [3, 2], [67, 67]];
    let [queries, tokens] = [0, 1].map(|side| sizes.iter().map(|size| size[side]).sum::<usize>());
    [(1, 1), (3, 15), (2, 64)]
        .map(|(heads, width)| (SelfAttention::new(sizes, heads), [[queries, width], [tokens, 2 * width]]))
}
