//! Each kernel's output and gradients.

use std::sync::Arc;

use burn::prelude::*;

use super::{adapter, cpu, is_alone};
use crate::data::{Feature, Ragged, Seed};
use crate::ops::attention::{AttentionWeights, WeightedSums};
use crate::ops::autodiff::Reverse;
use crate::ops::conv_max::ConvMax;
use crate::ops::linear::Linear;
use crate::ops::max_over_hops::MaxOverHops;
use crate::ops::operation::Operation;
use crate::ops::sparse_sums::SparseSums;
use crate::ops::tests::{self, ACTIVATIONS, labels, random};
use crate::ops::{self, Activation, Gradient, Groups, Pooling, Rule, Sequences, floats, gpu, matrix, plainly};

/// Bags that are ragged, very large, all but empty, and empty.
const BAGS: [&[usize]; 4] = [&[3, 0, 1, 33, 128, 129, 0], &[2, 20_000, 0, 5], &[0, 1, 0], &[0, 0]];

#[track_caller]
fn assert_close(actual: &[Vec<f32>], expected: &[Vec<f32>]) {
    assert_eq!(actual.len(), expected.len());
    for (tensor, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        tests::assert_close(actual, expected, &format!("tensor {tensor}"));
    }
}

/// Compares the output, with and without autodiff, and the gradient of each input.
#[track_caller]
fn check<const N: usize>(shapes: [[usize; 2]; N], operation: impl Fn([Tensor<2>; N]) -> Tensor<2>) {
    let results = |device: Device| {
        let values: [Tensor<2>; N] = std::array::from_fn(|input| random(shapes[input], Seed(input as u64), &device));
        let inputs = values.clone().map(|value| value.autodiff().require_grad());
        let output = operation(inputs.clone());
        let mut results = vec![floats(operation(values)), floats(output.clone())];
        if !shapes.as_flattened().contains(&0) && !results[0].is_empty() {
            let gradients = (random(output.dims(), Seed(N as u64), &output.device()) * output).sum().backward();
            results.extend(inputs.map(|input| floats(input.grad(&gradients).expect("every input has a gradient"))));
        }
        results
    };
    assert!(gpu::serves(&random([1, 1], Seed(0), &adapter().autodiff())));
    assert_close(&results(adapter()), &plainly(|| results(cpu())));
}

/// Sequences of these lengths, in which the first word is as frequent as all the others.
fn sequences(lengths: impl IntoIterator<Item = usize>, words: usize) -> Arc<Sequences> {
    let (mut sequences, mut seed) = (Sequences::default(), Seed(1));
    for len in lengths {
        let tokens: Vec<u32> = (0..len).map(|_| (seed.below(2) * seed.below(words)) as u32).collect();
        sequences.push(&tokens, [seed.below(len), seed.below(len)]);
    }
    Arc::new(sequences)
}

#[track_caller]
fn check_conv(
    sequences: &Arc<Sequences>,
    words: usize,
    rows: [usize; 2],
    window: usize,
    filters: usize,
    pooling: Pooling,
) {
    check([[words, 6], [rows[0], 2], [rows[1], 3], [window * 11, filters]], |[words, from_start, from_end, weight]| {
        ops::conv_max(words, [from_start, from_end], weight, sequences, pooling)
    });
}

#[test]
fn conv_max_matches_on_ragged_sequences() {
    let ragged = sequences([1, 2, 3, 17, 40, 1, 8, 32], 30);
    for pooling in [Pooling::Whole, Pooling::Piecewise] {
        // Position tables that reach every distance, and ones that do not.
        check_conv(&ragged, 30, [101, 101], 3, 70, pooling);
        check_conv(&ragged, 30, [9, 4], 5, 7, pooling);
    }
    check_conv(&ragged, 30, [1, 3], 7, 1, Pooling::Whole);
    check_conv(&sequences([1], 1), 1, [5, 5], 1, 4, Pooling::Whole);
    check_conv(&sequences([], 1), 3, [5, 5], 3, 4, Pooling::Whole);
}

#[test]
fn conv_max_matches_where_filters_go_in_blocks() {
    let (words, filters) = (9000, 21);
    assert!(words * 3 * filters > 2 * gpu::SCRATCH);
    let lengths = [700].into_iter().chain((0..255).map(|at| 1 + at % 5)).chain((0..400).map(|at| 1 + at % 23));
    check_conv(&sequences(lengths, words), words, [41, 41], 3, filters, Pooling::Piecewise);
}

#[test]
fn max_over_hops_matches() {
    let mut seed = Seed(2);
    // The first hop is in very many items, and the last in none.
    let mut items = |count: usize| -> Ragged<u32> {
        (0..count).map(|item| Vec::from_iter((0..=item % 5).map(|_| (seed.below(2) * seed.below(39)) as u32))).collect()
    };
    for (count, places, activation) in [(9, 3, 0), (9, 1, 1), (3000, 3, 2), (0, 3, 0)] {
        let items = Arc::new(items(count));
        check([[40, 37], [places, 37]], |[hops, places]| {
            ops::max_over_hops(hops, places, &items, ACTIVATIONS[activation])
        });
    }
}

#[test]
fn attention_weights_match() {
    for sizes in BAGS {
        let items = sizes.iter().sum();
        // The third group is empty in most bags.
        let members = (0..items).map(|item| 1 | u32::from(item % 3 == 0) << 1 | u32::from(item % 100 == 7) << 2);
        for groups in [Groups::whole(sizes), Groups::new(sizes, 3, members.collect())] {
            let width = if items > 1000 { 3 } else { 50 };
            check([[items, width], [sizes.len(), width]], |[keys, queries]| {
                ops::attention_weights(keys, queries, &groups)
            });
        }
    }
}

#[test]
fn attention_weights_survive_scores_whose_powers_overflow() {
    let scores = matrix(vec![500.0, 500.0, -500.0, -900.0], [4, 1], &adapter());
    let weights = ops::attention_weights(scores, Tensor::ones([2, 1], &adapter()), &Groups::whole(&[3, 1]));
    assert_close(&[floats(weights)], &[vec![0.5, 0.5, 0.0, 1.0]]);
}

#[test]
fn weighted_sums_match() {
    for sizes in BAGS {
        let (items, groups) = (sizes.iter().sum(), Groups::whole(sizes));
        let width = if items > 1000 { 3 } else { 45 };
        check([[items, width], [items, 3]], |[values, weights]| ops::weighted_sums(values, weights, &groups));
    }
}

#[test]
fn sparse_sums_match() {
    let mut seed = Seed(3);
    for sizes in &BAGS[..3] {
        let mut feature = |_| Feature::new(seed.below(59) as u32, seed.below(9) as f32 / 4.0 - 1.1);
        let features = Arc::new(sizes.iter().map(|&size| Vec::from_iter((0..size).map(&mut feature))).collect());
        check([[60, 13]], |[vectors]| ops::sparse_sums(vectors, &features));
    }
}

/// The gradient of each of `keys` vectors, where the `i`-th row has `entries[i]` and the gradient `slopes[i]`.
fn key_gradients(keys: usize, entries: &[(u32, f32)], slopes: Vec<f32>) -> Vec<f32> {
    let vectors = Tensor::ones([keys, 1], &adapter().autodiff()).require_grad();
    let features = Arc::new(entries.iter().map(|&(key, value)| [Feature::new(key, value)]).collect());
    let sums = ops::sparse_sums(vectors.clone(), &features) * matrix(slopes, [entries.len(), 1], &vectors.device());
    floats(vectors.grad(&sums.sum().backward()).unwrap())
}

#[test]
fn fixed_point_sums_neither_overflow_nor_lose_small_terms() {
    for unit in [1e-20, 1.0, -1e20] {
        let mut entries = vec![(0, 4.0); 1024];
        entries.extend([(1, 1.0), (2, -1.0), (2, 1.0)]);
        let slopes = [vec![unit; 1024], vec![1e-8 * unit, 0.75 * unit, 0.25 * unit]].concat();
        let sums = key_gradients(4, &entries, slopes);
        for (sum, expected) in sums.iter().zip([4096.0, 1e-8, -0.5, 0.0]) {
            assert!((sum / unit - expected).abs() <= 1e-6 * f32::abs(expected), "{sums:?} in units of {unit}");
        }
    }
    assert_eq!(key_gradients(1, &[(0, 1.0)], vec![0.0]), [0.0]);
    assert!(key_gradients(1, &[(0, 1.0); 2], vec![1.0, f32::NAN])[0].is_nan());
}

#[test]
fn linear_matches() {
    for ([rows, inputs, outputs], activation) in [[1, 1, 1], [70, 130, 65], [900, 17, 3]].into_iter().zip(ACTIVATIONS) {
        check([[rows, inputs], [inputs, outputs], [1, outputs]], |[input, weight, bias]| {
            ops::linear(input, weight, bias, activation)
        });
    }
}

#[test]
fn strided_inputs_are_read_as_their_values() {
    check([[7, 5], [9, 8], [1, 3]], |[input, weight, bias]| {
        ops::linear(input.transpose(), weight.narrow(0, 2, 7).narrow(1, 4, 3), bias, Activation::Tanh).transpose()
    });
}

#[test]
fn distances_match() {
    for [points, centres, width] in [[1, 1, 4], [70, 300, 50]] {
        check([[points, width], [centres, width]], |[points, centres]| ops::distances(points, centres));
    }
}

#[test]
fn cross_entropy_matches() {
    for (rows, width, scale) in [(1, 2, 1.0), (21, 100, -1.0), (9, 5, 100.0)] {
        let classes: Vec<u32> = (0..rows).map(|row| (row * 7 % width) as u32).collect();
        check([[rows, width]], |[logits]| ops::cross_entropy(logits, scale, &classes));
    }
}

#[test]
fn log_loss_matches() {
    for (rows, width, scale) in [(1, 1, 1.0), (21, 53, 3.0), (9, 5, 200.0)] {
        check([[rows, width]], |[logits]| ops::log_loss(logits * scale, &labels(rows, width)));
    }
}

#[test]
fn dropout_drops_the_same_elements() {
    check([[33, 47]], |[input]| ops::dropout(input, 0.3, Seed(0xdead_beef)));
}

#[test]
fn a_launch_can_have_more_cubes_than_fit_one_dimension() {
    let (rows, width) = (4100, 4099);
    assert!(rows * width > 65_535 * gpu::buffer::UNITS);
    let row = random([1, width], Seed(0), &adapter());
    let last = ops::gather_rows(row.clone(), &vec![0; rows], None).narrow(0, rows - 1, 1);
    assert_eq!(floats(last), floats(row));
}

/// Launches an operation's kernels of both passes, and none of Burn's.
fn both_passes<const N: usize>(operation: impl Operation<N> + gpu::Kernel<N>, shapes: [[usize; 2]; N]) {
    let (shape, inputs) = (operation.shape(shapes), shapes.map(|shape| random(shape, Seed(0), &adapter())));
    let (output, recorded) = gpu::forward(operation, inputs, shape, true);
    for gradient in recorded.backward(output) {
        floats(gradient);
    }
}

#[test]
fn batches_of_new_shapes_compile_nothing() {
    // CubeCL reports the launches of the whole process.
    if !is_alone("batches_of_new_shapes_compile_nothing", &[]) {
        return;
    }
    let shaders = |words: usize, sizes: &[usize]| {
        let (launched, bags, count) = (cubecl::launched::LaunchedKernels::new(), sizes.len(), sizes.iter().sum());
        let (sequences, activation) = (sequences((0..count).map(|at| 1 + at % words), words), Activation::Tanh);
        both_passes(ConvMax { sequences, pieces: 1 }, [[words, 6], [9, 2], [9, 2], [30, 8]]);
        let items = Arc::new((0..count as u32).map(|hop| [hop, 0]).collect());
        both_passes(MaxOverHops { items, activation }, [[count, 8], [2, 8]]);
        let features = Arc::new(sizes.iter().map(|&size| vec![Feature::new(1, 0.5); size]).collect());
        both_passes(SparseSums(features), [[words, 8]]);
        both_passes(Linear { activation }, [[count, 8], [8, 4], [1, 4]]);
        both_passes(AttentionWeights(Groups::whole(sizes)), [[count, 4], [bags, 4]]);
        both_passes(WeightedSums(Groups::whole(sizes)), [[count, 8], [count, 1]]);
        launched.finish()
    };
    let first = shaders(40, &[300, 0, 4, 16]);
    assert!(first.len() > 15);
    for (words, sizes) in [(7, &[3, 2][..]), (33, &[150, 1, 0]), (64, &[32, 32, 32, 32, 1])] {
        assert!(shaders(words, sizes).is_subset(&first), "{words} words in bags of {sizes:?}");
    }
}

#[test]
fn gathering_matches() {
    for rows in [&[4, 0, 4, 299][..], &[]] {
        let gathered = |device: Device| [floats(ops::gather_rows(random([300, 50], Seed(0), &device), rows, None))];
        assert_close(&gathered(adapter()), &plainly(|| gathered(cpu())));
    }
}

#[test]
fn updates_match_and_leave_a_clone_alone() {
    let shape = [300, 11];
    // The last lookups are too large to join in one buffer.
    for (adam, read) in [(false, 0), (false, 1000), (true, 0), (true, 1000), (false, gpu::SCRATCH as u32 / 11)] {
        let (lookups, sparse) = ([vec![7, 299, 0], (0..read).map(|at| at % 2 * (at % 37)).collect()], read > 0);
        let results = |device: Device| {
            let original = random(shape, Seed(0), &device);
            let mut state = (original.clone(), adam.then(|| [original.zeros_like(), original.zeros_like()]));
            for step in 1..3 {
                let lookup = |rows: &Vec<u32>| (rows.clone(), random([rows.len(), shape[1]], Seed(step), &device));
                let gradient = match sparse {
                    true => Gradient::Rows(lookups.iter().map(lookup).collect()),
                    false => Gradient::Dense(random(shape, Seed(step), &device)),
                };
                state = ops::update(state.0, state.1, gradient, Rule { rate: 0.01, keep: 0.99 });
            }
            Vec::from_iter([original, state.0].into_iter().chain(state.1.into_iter().flatten()).map(floats))
        };
        assert_close(&results(adapter()), &plainly(|| results(cpu())));
    }
}

#[test]
fn the_transformers_operations() {
    for shape @ [_, width] in [[1, 2], [5, 7], [300, 67]] {
        check([shape], |[input]| ops::gelu(input * 6.0));
        check([shape, shape, [1, width], [1, width]], |[a, b, gain, bias]| ops::add_norm([a, b], gain, bias, 1e-2));
    }
    for (attention, shapes) in tests::self_attentions() {
        check(shapes, |[queries, tokens]| ops::self_attention(queries * 3.0, tokens, &attention));
    }
}
