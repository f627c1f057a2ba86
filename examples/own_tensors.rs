//! The five modules on tensors of your own, trained with Burn's `AdamW`.
//!
//! `cargo run --release --example own_tensors -- [cpu|ndarray|wgpu] [STEPS]`

use std::sync::Arc;
use std::time::Instant;

use ugre::burn::module::Param;
use ugre::burn::optim::{AdamWConfig, GradientsParams};
use ugre::burn::{self, prelude::*};
use ugre::data::Seed;
use ugre::model::*;
use ugre::ops::Sequences;

const WORDS: usize = 4000;
const CLASSES: usize = 10;
const BAGS: usize = 160;
const PATHS: usize = 20;
const TOKENS: usize = 38;

#[derive(Module, Debug)]
struct Model {
    words: Param<Tensor<2>>,
    positions: [Param<Tensor<2>>; 2],
    kg: TransE,
    encoder: CnnMax,
    attention: BagAttention,
    ranking: ComplexityRankedAttention,
    classifier: RelationClassifier,
}

/// Random paths, in which a bag's class shows as one word of its first path.
fn batch(seed: Seed) -> (Sequences, Vec<u32>) {
    let draw = |at: usize, bound: usize| (seed.at(at as u64).0 % bound as u64) as u32;
    let (mut paths, classes) = (Sequences::default(), Vec::from_iter((0..BAGS).map(|bag| draw(bag, CLASSES))));
    for path in 0..BAGS * PATHS {
        let mut tokens = Vec::from_iter((0..TOKENS).map(|at| 10 + draw(BAGS + path * TOKENS + at, WORDS - 10)));
        tokens[9] = if path % PATHS == 0 { classes[path / PATHS] } else { tokens[9] };
        paths.push(&tokens, [5, 20]);
    }
    (paths, classes)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let device = ugre::device(arguments.next().as_deref().unwrap_or("cpu"))?.autodiff();
    let steps = arguments.next().map_or(Ok(100), |steps| steps.parse())?;
    let mut model = Model {
        words: normal([WORDS, 50], 0.1, Seed(0), &device),
        positions: [1, 2].map(|seed| normal([2 * TOKENS + 1, 5], 0.1, Seed(seed), &device)),
        kg: TransEConfig::new(CLASSES, 50).init(Seed(3), &device),
        encoder: CnnMaxConfig::new(50 + 2 * 5, 230).init(Seed(4), &device),
        attention: BagAttentionConfig::new(230, 50).init(Seed(5), &device),
        ranking: ComplexityRankedAttentionConfig::default().init(),
        classifier: RelationClassifierConfig::new(3 * 230, CLASSES).init(Seed(6), &device),
    };
    let (mut optimizer, started) = (AdamWConfig::new().init(), Instant::now());
    let complexity = Vec::from_iter((0..BAGS * PATHS).map(|path| (path % PATHS) as f64));
    // Inside rayon's pool, where handing work to another thread costs least.
    rayon::scope(|_| {
        for step in 0..steps {
            let (paths, classes) = batch(Seed(step));
            // Any vectors can stand for the entities. Here they are rows of the word table.
            let [heads, tails] = [10, 10 + BAGS].map(|first| model.words.val().narrow(0, first, BAGS));
            let positions = model.positions.each_ref().map(Param::val);
            let paths = model.encoder.forward_ids(model.words.val(), positions, &Arc::new(paths));
            let queries = tails.clone() - heads.clone();
            let bags = model.ranking.forward_by(&model.attention, paths, queries, &[PATHS; BAGS], &complexity);
            let logits = model.classifier.forward(vec![bags.vectors], Seed(step));
            let relations = Vec::from_iter((0..BAGS).map(|fact| (fact % CLASSES) as u32));
            let loss = model.classifier.loss(logits, &classes) + model.kg.loss_of(heads, &relations, tails);
            let gradients = GradientsParams::from_grads(loss.backward(), &model);
            model = optimizer.step(5e-3, model, gradients);
            if step % 20 == 0 || step + 1 == steps {
                println!("step {step:>3}  loss {:.3}", loss.into_scalar::<f32>());
            }
        }
    });
    let tokens = steps as usize * BAGS * PATHS * TOKENS;
    println!("{:.0} ns a token", started.elapsed().as_nanos() as f64 / tokens as f64);
    Ok(())
}
