//! Cuts of the pairs that keep a document's pairs together, and graphs in which some documents look uncurated.
//!
//! Pairs of one document share sentences and facts. A model that is tested on some of them after training on the
//! others looks far better than it will be on new documents.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::pair_key;
use crate::data::{Pair, Seed};
use crate::graph::{Graph, SentenceView, Triple};

/// Where one document has more than a tenth of the pairs, a cut by document would be too uneven to serve.
const FEWEST_DOCUMENTS: usize = 10;

/// For each pair, a hash of its document, or of the first by that hash if it has several. A pair with no document is
/// hashed by its entities, as all are where there are too few documents. A pair's two orders get the same hash.
pub(crate) fn document_keys(graph: &Graph, pairs: &[Pair]) -> Vec<u64> {
    let documents = graph.documents();
    let of = |pair: &Pair| {
        let ends = graph.entity(&pair.head).zip(graph.entity(&pair.tail));
        let linked = ends.map(|(head, tail)| graph.link(head, tail));
        let across = || Some(documents.keys[graph.documents_across(ends?.into()).next()?]);
        let stored =
            linked.unwrap_or_default().sentences.iter().filter_map(|&hop| SentenceView::new(graph, graph, hop));
        let own =
            pair.sentences.iter().map(|sentence| Seed(0).named(sentence.source.as_ref().unwrap_or(&sentence.text)).0);
        let by_entities = pair_key(&pair.head, &pair.tail);
        (
            by_entities,
            stored.map(|view| documents.key(view.index)).chain(own).min().or_else(across).unwrap_or(by_entities),
        )
    };
    let (keys, mut first, mut sizes) = (pairs.par_iter().map(of).collect::<Vec<_>>(), HashMap::new(), HashMap::new());
    for &(pair, document) in &keys {
        first.entry(pair).and_modify(|first| *first = document.min(*first)).or_insert(document);
        *sizes.entry(document).or_insert(0) += 1;
    }
    let is_even = sizes.values().all(|size| size * FEWEST_DOCUMENTS <= pairs.len());
    keys.into_iter().map(|(pair, _)| if is_even { first[&pair] } else { pair }).collect()
}

/// For each fact, the group of the documents that mention both of its entities, if there are some and `group` puts
/// them all in one. Had nobody curated that group, the graph would lack the fact.
pub(crate) fn groups_of_facts(graph: &Graph, group: impl Fn(u64) -> usize + Sync) -> Vec<Option<usize>> {
    let keys = &graph.documents().keys;
    let of_fact = |fact: &Triple| {
        let mut groups =
            graph.shared_documents([fact.head, fact.tail], usize::MAX).map(|document| group(keys[document]));
        groups.next().filter(|&first| groups.all(|other| other == first))
    };
    graph.facts().par_iter().map(of_fact).collect()
}
