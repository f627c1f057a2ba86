//! The encoder beside Burn's stock layers, and attention, at the paper's sizes for NYT10.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};
use ugre::bag::Evidence;
use ugre::burn::nn::PaddingConfig1d;
use ugre::burn::nn::conv::Conv1dConfig;
use ugre::burn::prelude::*;
use ugre::data::Seed;
use ugre::model::*;
use ugre::ops::{Pooling, conv_max};

use crate::devices;

const FILTERS: usize = 230;
const TOKENS: usize = 38;
const WORDS: usize = 50_000;

/// Times `forward` on each backend, alone and with its backward pass. `prepare` builds it for a device.
pub fn forward_and_backward<F: Fn() -> Tensor<2> + Sync>(
    group: &mut BenchmarkGroup<WallTime>,
    case: &str,
    prepare: impl Fn(&Device) -> F,
) {
    group.sampling_mode(SamplingMode::Flat);
    for (name, device) in devices() {
        for (pass, device) in [("forward", device.clone()), ("forward+backward", device.autodiff())] {
            let forward = prepare(&device);
            let run = || {
                let output = forward();
                std::hint::black_box(output.is_autodiff().then(|| output.clone().sum().backward()));
                device.sync().expect("the device works");
            };
            group.bench_function(format!("{pass}/{name}/{case}"), |bencher| {
                // Inside the pool, as training and prediction are.
                bencher.iter_custom(|runs| {
                    rayon::scope(|_| {
                        let start = Instant::now();
                        (0..runs).for_each(|_| run());
                        start.elapsed()
                    })
                });
            });
        }
    }
}

/// Sentences of equal length, so that the stock layer computes no padding. Their words follow Zipf's law, on which
/// the fused encoder's gain depends, since it projects each distinct word once.
fn sentences(count: usize) -> Evidence {
    let word = |at: usize| (WORDS as f64).powf(Seed(0).at(at as u64).0 as f64 / u64::MAX as f64) as u32 - 1;
    let words: Vec<u32> = (0..count * TOKENS).map(word).collect();
    let distinct = Vec::from_iter(BTreeSet::from_iter(&words));
    let mut evidence = Evidence::default();
    evidence.rows = (0..distinct.len() as u32).collect();
    for words in words.chunks(TOKENS) {
        let tokens: Vec<u32> =
            words.iter().map(|word| distinct.partition_point(|&other| other < word) as u32).collect();
        Arc::make_mut(&mut evidence.hops).push(&tokens, [5, 20]);
    }
    evidence.items = Arc::new((0..count as u32).map(|hop| [hop]).collect());
    evidence
}

/// Sequences a second. The fused encoder starts from the vectors of the distinct words, and the stock one from those of the tokens.
pub fn encoder(criterion: &mut Criterion) {
    let (mut group, tables) = (criterion.benchmark_group("encoder"), TablesConfig::default());
    for count in [32, 256, 4096] {
        group.throughput(Throughput::Elements(count as u64));
        forward_and_backward(&mut group, &format!("fused/{count}"), |device| {
            // A table of the batch's words alone, as a training step gathers it.
            let (sentences, mut blueprint) = (sentences(count), Blueprint::default());
            (blueprint.rows, blueprint.max_tokens) = (sentences.rows.len(), 120);
            let encoder = CnnMaxConfig::new(tables.token_width(), FILTERS).init(Seed(0), device);
            let tables = tables.init(&blueprint, Seed(1), device).expect("the default settings");
            move || {
                let positions = [tables.from_start.val(), tables.from_end.val()];
                let hops =
                    conv_max(tables.tokens.val(), positions, encoder.weight.val(), &sentences.hops, Pooling::Whole);
                encoder.pool(hops, &sentences)
            }
        });
        // On ndarray, the stock layer would take minutes over the largest batch.
        if count > 256 {
            continue;
        }
        forward_and_backward(&mut group, &format!("conv1d/{count}"), |device| {
            let width = tables.token_width();
            let conv = Conv1dConfig::new(width, FILTERS, 3).with_padding(PaddingConfig1d::Same).init(device);
            let input = normal([count, width * TOKENS], 0.1, Seed(0), device);
            move || {
                conv.forward(input.val().reshape([count, width, TOKENS])).max_dim(2).tanh().reshape([count, FILTERS])
            }
        });
    }
}

/// Paths a second through the three groups of the ranked attention, at 30 paths a bag.
pub fn attention(criterion: &mut Criterion) {
    let (mut group, width) = (criterion.benchmark_group("attention"), TablesConfig::default().width);
    for bags in [4, 160] {
        group.throughput(Throughput::Elements(30 * bags as u64));
        forward_and_backward(&mut group, &bags.to_string(), |device| {
            let mut evidence = Evidence::default();
            evidence.sizes = vec![30; bags];
            evidence.complexity = (0..30 * bags as u32).map(|path| [20 + path * 37 % 90, 15]).collect();
            let (paths, queries) =
                (normal([30 * bags, FILTERS], 0.5, Seed(0), device), normal([bags, width], 0.1, Seed(1), device));
            let attention = BagAttentionConfig::new(FILTERS, width).init(Seed(2), device);
            let ranking = ComplexityRankedAttentionConfig::default().init();
            move || ranking.forward(&attention, paths.val(), queries.val(), &evidence).vectors
        });
    }
}
