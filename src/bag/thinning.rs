//! Which pairs a sample takes, and the weights by which calibration undoes that.

use hashbrown::HashMap;

use super::pair_key;
use crate::data::{Pair, Seed};

/// How many pairs each training pair stands for.
#[derive(Clone, Debug)]
pub(crate) struct Thinning {
    /// Those with no relation: of the pairs that share a sentence, and of the others.
    pub unrelated: [f64; 2],
    /// Those of each relation that was thinned. A pair goes by the rarest that it has.
    pub related: HashMap<String, f64>,
    /// The same for the validation pairs that are related, and for those that are not.
    pub validation: [f64; 2],
}

impl Default for Thinning {
    fn default() -> Self {
        Self { unrelated: [1.0; 2], related: HashMap::new(), validation: [1.0; 2] }
    }
}

impl Thinning {
    pub fn validation_weight(&self, pair: &Pair) -> f64 {
        self.validation[usize::from(pair.relations.is_empty())]
    }

    /// `is_apart` if the pair shares no sentence.
    pub fn weight(&self, pair: &Pair, is_apart: bool) -> f64 {
        let weights = pair.relations.iter().map(|relation| self.related.get(relation).copied().unwrap_or(1.0));
        weights.reduce(f64::min).unwrap_or(self.unrelated[usize::from(is_apart)])
    }
}

/// Whether two entities, in either order, are among the one pair in so `many` that are drawn. Those that are drawn
/// among more are drawn among fewer too.
pub(super) fn is_drawn(head: &str, tail: &str, many: f64) -> bool {
    many <= 1.0 || Seed(pair_key(head, tail)).named("thinning").0 as f64 * many <= u64::MAX as f64
}
