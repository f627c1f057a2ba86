//! Training bags whose features are taken as they will be on new documents, whose facts the graph lacks.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Result;
use crate::bag::{Bags, Dataset, Retriever, document_keys, groups_of_facts};
use crate::data::{Pair, RaggedSpool, Seed, Shelf};
use crate::extractor::Settings;
use crate::model::Architecture;

/// Documents are hidden in this many groups, so that the graph lacks few other facts than a pair's own documents'.
/// Each costs a copy of the graph's links.
const GROUPS: usize = 8;

/// The training pairs in the order of their bags, with the hash of each one's document, and the bags.
pub(super) fn training_bags<'a, A: Architecture>(
    dataset: &'a Dataset,
    settings: &Settings<A>,
    retriever: &Retriever,
) -> Result<(Cow<'a, [Pair]>, Vec<u64>, Bags)> {
    let (graph, percent) = (&retriever.graph, u64::from(retriever.needs.uncurated));
    let keys = document_keys(graph, &dataset.train);
    let Some(featurizer) = retriever.featurizer.as_deref().filter(|_| percent > 0) else {
        return Ok(((&dataset.train).into(), keys, retriever.bags(&dataset.train, None, dataset.stored)?));
    };
    let group = |key: u64| (Seed(key).named("group").0 % GROUPS as u64) as usize;
    let hidden =
        |at: usize| (settings.seed.named("uncurated").at(at as u64).0 % 100 < percent).then(|| group(keys[at]));
    let mut order = Vec::from_iter((0..keys.len()).map(|at| (hidden(at), at)));
    order.sort_unstable();
    let pairs = Vec::from_iter(order.iter().map(|&(_, at)| dataset.train[at].clone()));
    let (mut bags, facts) = (retriever.gather(&pairs, None, dataset.stored)?, groups_of_facts(graph, group));
    let mut features = RaggedSpool::new(&retriever.scratch);
    for run in order.chunk_by(|a, b| a.0 == b.0) {
        let thinner = run[0].0.map(|hidden| {
            let mut groups = facts.iter();
            graph.retain_facts(|_| groups.next() != Some(&Some(hidden)), &graph.scratch)
        });
        let thinner = thinner.transpose()?;
        let own = thinner.as_ref().and_then(|graph| settings.architecture.featurizer(graph, &settings.relations));
        bags.write_features(
            run.len(),
            own.as_deref().unwrap_or(featurizer),
            thinner.as_ref().unwrap_or(graph),
            &mut features,
        );
    }
    bags.features = Arc::new(Shelf::new(features)?);
    let bags = retriever.require_fit(bags, &pairs)?;
    Ok((pairs.into(), order.into_iter().map(|(_, at)| keys[at]).collect(), bags))
}
