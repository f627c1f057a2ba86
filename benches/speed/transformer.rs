//! The transformer at the sizes of all-MiniLM-L6-v2. Its time does not depend on its weights, so they are random.

use criterion::{Criterion, Throughput};
use ugre::data::Seed;
use ugre::model::{Pass, TransformerConfig};
use ugre::ops::Sequences;

use crate::modules::forward_and_backward;

/// Tokens a second, for every token's state in sentences of 16 to 64 tokens. The table of words learns, but it is small.
pub fn transformer(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("transformer");
    for count in [1, 32] {
        let mut sentences = Sequences::default();
        let lengths = (0..count).map(|at: u32| 16 + (24 + 19 * at) % 49);
        lengths.clone().for_each(|length| sentences.push(&Vec::from_iter(0..length), [1, 2]));
        group.throughput(Throughput::Elements(lengths.sum::<u32>().into()));
        forward_and_backward(&mut group, &count.to_string(), |device| {
            let encoder = TransformerConfig::new(64, 384, 6, 12).init(Seed(0), device).expect("the sizes fit");
            let sentences = sentences.clone();
            move || encoder.forward(&sentences, &Pass::inference())
        });
    }
}
