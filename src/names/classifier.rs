//! How like the known names each phrase is, by logistic regression.
//!
//! Most names are not known, and count as examples of no name. So a phrase is scored by weights that never saw it.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::phrases::{Phrases, Run};
use crate::data::Seed;

const FOLDS: usize = 4;
const WEIGHTS: usize = 1 << 18;
const EPOCHS: usize = 3;
const RATE: f32 = 0.12;
/// The most runs that an epoch learns from, of those that touch a mention and of the others.
const EXAMPLES: usize = 150_000;

/// For each feature, its weight in each fold.
struct Classifier(Vec<[f32; FOLDS]>);

impl Classifier {
    fn logits(&self, features: &[u32]) -> [f32; FOLDS] {
        let add = |sums: [f32; FOLDS], &feature: &u32| {
            let weights = self.0[feature as usize % WEIGHTS];
            std::array::from_fn(|fold| sums[fold] + weights[fold])
        };
        features.iter().fold([-3.0; FOLDS], add)
    }
}

/// Each phrase's mean log-odds of being a known name.
pub(super) fn scores(all: &Phrases) -> Vec<f32> {
    let fold_of = |run: &Run| all.phrases[run.phrase].key as usize % FOLDS;
    let learns = |run: &&Run| run.is_mention || !all.phrases[run.phrase].is_known;
    let pools: (Vec<&Run>, Vec<&Run>) = all.runs.iter().filter(learns).partition(|run| run.touches_mention);
    let (mut classifier, mut squares) = (Classifier(vec![[0.0; FOLDS]; WEIGHTS]), vec![[1.0f32; FOLDS]; WEIGHTS]);
    let (mut seed, mut features) = (Seed(0), Vec::new());
    for _ in 0..EPOCHS {
        let mut examples = Vec::<&Run>::new();
        let count = pools.0.len().min(EXAMPLES);
        for pool in [&pools.0, &pools.1] {
            examples.extend(seed.sample(pool.len(), count).into_iter().map(|at| pool[at]));
        }
        examples.shuffle(&mut seed.rng());
        for run in examples {
            all.features(*run, &mut features);
            // A frequent name would otherwise outweigh the rare ones, which most of those to be found are.
            let weight = (all.phrases[run.phrase].count as f32).sqrt().recip();
            let errors =
                classifier.logits(&features).map(|logit| 1.0 / (1.0 + (-logit).exp()) - f32::from(run.is_mention));
            let errors: [f32; FOLDS] =
                std::array::from_fn(|fold| errors[fold] * weight * f32::from(fold != fold_of(run)));
            // AdaGrad.
            for at in features.iter().map(|&feature| feature as usize % WEIGHTS) {
                for ((weight, square), error) in classifier.0[at].iter_mut().zip(&mut squares[at]).zip(errors) {
                    *square += error * error;
                    *weight -= RATE * error / square.sqrt();
                }
            }
        }
    }
    let logit = |features: &mut Vec<u32>, run: &Run| {
        all.features(*run, features);
        classifier.logits(features)[fold_of(run)]
    };
    let logits: Vec<f32> = all.runs.par_iter().with_min_len(1024).map_init(Vec::new, logit).collect();
    let mut means = vec![0.0; all.phrases.len()];
    all.runs
        .iter()
        .zip(logits)
        .for_each(|(run, logit)| means[run.phrase] += logit / all.phrases[run.phrase].count as f32);
    means
}
