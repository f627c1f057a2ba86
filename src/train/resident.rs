//! The training bags' tokens and features, kept on a GPU so that a step uploads only where its own lie.

use std::sync::Arc;

use burn::prelude::Device;

use crate::bag::{Batch, Batcher, Feature};
use crate::ops::pool::{Origin, Pool, PoolBuilder};

pub(crate) struct Resident {
    pool: Arc<Pool>,
    /// Where each edge's tokens start.
    edges: Vec<u32>,
    /// Where each bag's features start, and where those with the relations do.
    features: Vec<[u32; 2]>,
}

impl Resident {
    /// `None` where there is too much to keep, which is found out before anything is uploaded.
    pub fn new(batcher: &Batcher, device: &Device) -> Option<Self> {
        Self::fill(batcher, PoolBuilder::default()).and_then(|_| Self::fill(batcher, PoolBuilder::new(device)))
    }

    fn fill(batcher: &Batcher, mut pool: PoolBuilder) -> Option<Self> {
        let (bags, mut edges, mut features) = (batcher.bags, Vec::new(), Vec::new());
        for hop in bags.hops_read(&batcher.retriever.needs) {
            edges.resize(hop.edge(), 0);
            edges.push(pool.push(&batcher.rows_of(hop))?);
        }
        for index in (0..bags.len()).filter(|_| bags.has_features()) {
            let starts = batcher.entries(&[index]).map(|entries| pool.push(&Vec::from_iter(Feature::words(&entries))));
            features.push([starts[0]?, starts[1]?]);
        }
        Some(Self { pool: pool.finish(), edges, features })
    }

    /// Tells the kernels where to find the tokens and features of `batch`, which holds the bags at `indices`.
    pub fn locate(&self, batcher: &Batcher, indices: &[usize], batch: &mut Batch) {
        let sentences = batcher.retriever.tokenizer.is_none().then_some(&mut batch.sentences);
        for evidence in sentences.into_iter().chain([&mut batch.paths]) {
            let hops = Arc::make_mut(&mut evidence.hops);
            let runs = evidence.ids.iter().zip(&hops.spans).map(|(hop, span)| (self.edges[hop.edge()], span.range()));
            hops.origin = Some(Origin::new(&self.pool, runs, &evidence.rows, 1));
        }
        let parts = [&mut batch.features, &mut batch.relation_features].into_iter().enumerate();
        for (part, features) in parts.filter(|_| !self.features.is_empty()) {
            let entries = Arc::make_mut(&mut features.entries);
            let per_bag = entries.len() / indices.len();
            let runs = indices.iter().enumerate().map(|(bag, &index)| {
                let (first, last) = (entries.range(bag * per_bag), entries.range((bag + 1) * per_bag - 1));
                (self.features[index][part], Feature::WORDS * first.start..Feature::WORDS * last.end)
            });
            entries.origin = Some(Origin::new(&self.pool, runs, &features.rows, Feature::WORDS));
        }
    }
}
