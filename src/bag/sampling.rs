//! The sample of a graph's pairs that is trained and validated on.

use hashbrown::HashMap;

use super::Dataset;
use super::thinning::is_drawn;
use crate::data::Pair;

/// Training keeps this many NA pairs for each related one, or `MIN_NA` if that is more: of the pairs that share a
/// sentence, and of those that share only a document.
const NA_RATIO: [usize; 2] = [8, 3];
const MIN_NA: [usize; 2] = [50_000, 8_000];
/// Where not all of those fit, the related pairs may take this share of the room.
const RELATED_SHARE: f64 = 1.0 / 3.0;
/// Validation gets one pair for so many that training has room for.
const VALIDATION_ONE_IN: usize = 6;

impl Dataset {
    /// Keeps about `most` training pairs at most. The unrelated ones were drawn as [`thinning`](Self::thinning) says.
    pub(super) fn thin_training(&mut self, most: usize) {
        let (graph, mut counts, mut labels) = (&self.graph, [[0; 2]; 2], HashMap::<&String, f64>::new());
        let is_apart = |pair: &Pair| {
            let ends = graph.entity(&pair.head).zip(graph.entity(&pair.tail));
            ends.is_none_or(|(head, tail)| graph.link(head, tail).sentences.is_empty())
        };
        let groups = Vec::from_iter(self.train.iter().map(is_apart));
        for (&group, pair) in groups.iter().zip(&self.train) {
            counts[usize::from(group)][usize::from(pair.relations.is_empty())] += 1;
            pair.relations.iter().for_each(|label| *labels.entry(label).or_default() += 1.0);
        }
        let wanted =
            [0, 1].map(|group| counts[group][1].min(MIN_NA[group].max(NA_RATIO[group] * counts[group][0])) as f64);
        let (most, unrelated) = (most as f64, wanted[0] + wanted[1]);
        let related = ((counts[0][0] + counts[1][0]) as f64).min((most - unrelated).max(most * RELATED_SHARE));

        let rarest = self.train.iter().filter_map(|pair| pair.relations.iter().map(|it| labels[it]).reduce(f64::min));
        let each = level(rarest.collect(), related);
        let thinned = labels.into_iter().filter(|&(_, count)| count > each);
        self.thinning.related = thinned.map(|(label, count)| (label.clone(), count / each)).collect();
        for group in (0..2).filter(|&group| wanted[group] > 0.0) {
            let kept = wanted[group] * ((most - related) / unrelated).min(1.0);
            self.thinning.unrelated[group] *= counts[group][1] as f64 / kept;
        }
        let (thinning, mut groups) = (&self.thinning, groups.into_iter());
        self.train.retain(|pair| is_drawn(&pair.head, &pair.tail, thinning.weight(pair, groups.next() == Some(true))));
    }

    /// Keeps validation pairs in proportion to `most` training pairs. The unrelated ones were drawn as the training pairs were.
    pub(super) fn thin_validation(&mut self, most: usize) {
        let (least, room) =
            (self.thinning.unrelated[0].max(self.thinning.unrelated[1]), (most / VALIDATION_ONE_IN) as f64);
        self.valid.retain(|pair| !pair.relations.is_empty() || is_drawn(&pair.head, &pair.tail, least));
        let unrelated = self.valid.iter().filter(|pair| pair.relations.is_empty()).count() as f64;
        let related = self.valid.len() as f64 - unrelated;
        let kept = related.min((room - unrelated).max(room * RELATED_SHARE));
        self.thinning.validation = [(related / kept).max(1.0), least * (unrelated / (room - kept)).max(1.0)];
        self.valid.retain(|pair| is_drawn(&pair.head, &pair.tail, self.thinning.validation_weight(pair)));
    }
}

/// The number of pairs to keep of each relation that has more, so that `total` are kept in all. `sizes` has, for each
/// pair, the number of pairs of its rarest relation.
fn level(mut sizes: Vec<f64>, total: f64) -> f64 {
    sizes.sort_unstable_by(f64::total_cmp);
    let mut shares: f64 = sizes.iter().map(|size| size.recip()).sum();
    for (whole, size) in sizes.iter().enumerate().filter(|_| total < sizes.len() as f64) {
        let level = (total - whole as f64) / shares;
        if level < *size {
            return level;
        }
        shares -= size.recip();
    }
    f64::INFINITY
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rare_relations_stay_whole_and_common_ones_share_the_rest() {
        let sizes = Vec::from_iter([10, 100, 1000].into_iter().flat_map(|size| vec![size as f64; size]));
        assert_eq!([110.0, 310.0, 15.0].map(|total| level(sizes.clone(), total).round()), [50.0, 200.0, 5.0]);
        assert_eq!(level(sizes, 1110.0), f64::INFINITY);
    }
}
