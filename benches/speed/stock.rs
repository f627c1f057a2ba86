//! Each piece that Burn also has, beside Burn's, at the sizes of a training step.

use criterion::Criterion;
use ugre::burn::nn::LinearConfig;
use ugre::burn::prelude::*;
use ugre::data::{Ragged, Seed};
use ugre::model::{Dense, normal};
use ugre::ops::{Activation, cross_entropy, log_loss, plainly};

use crate::modules::forward_and_backward;

/// The attention's keys, and the classifier.
pub fn dense(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("stock/dense");
    for [rows, inputs, outputs] in [[2400, 230, 50], [160, 920, 53]] {
        let input = |device: &Device| normal([rows, inputs], 1.0, Seed(0), device);
        forward_and_backward(&mut group, &format!("ours/{rows}"), |device| {
            let (layer, input) = (Dense::new(inputs, outputs, Activation::Tanh, Seed(1), device), input(device));
            move || layer.forward(input.val())
        });
        forward_and_backward(&mut group, &format!("burn/{rows}"), |device| {
            let (layer, input) = (LinearConfig::new(inputs, outputs).init(device), input(device));
            move || layer.forward(input.val()).tanh()
        });
    }
}

/// The softmax over a knowledge graph's relations, and the default model's sigmoids.
pub fn losses(criterion: &mut Criterion) {
    let (mut group, labels) = (criterion.benchmark_group("stock/loss"), &Ragged::from_iter([[3]; 128]));
    let softmax = |logits| cross_entropy(logits, -1.0, &[3; 640]);
    let losses: [(_, _, &(dyn Fn(Tensor<2>) -> Tensor<2> + Sync)); 2] =
        [("softmax", [640, 1324], &softmax), ("sigmoids", [128, 53], &|logits| log_loss(logits, labels))];
    for (name, shape, loss) in losses {
        for whose in ["ours", "burn"] {
            forward_and_backward(&mut group, &format!("{whose}/{name}"), |device| {
                let logits = normal(shape, 1.0, Seed(0), device);
                move || if whose == "ours" { loss(logits.val()) } else { plainly(|| loss(logits.val())) }
            });
        }
    }
}
