//! Which sentences go into a bag, where a pair has more than it holds.

use super::pair::locate;
use crate::data::Seed;
use crate::graph::{Graph, Hop, SentenceView};
use crate::reading::is_denial;

/// Sentences are ordered by a hash of this many bytes around their two mentions, so a long one costs no more.
const HASHED: usize = 1024;

/// A pair's own sentences, which come first, and the graph's, which count only if their text is another.
pub(super) struct Choice<'a> {
    pub graphs: &'a [Graph; 2],
    pub own: &'a [Hop],
    pub linked: &'a [Hop],
    pub limit: usize,
}

impl Choice<'_> {
    fn view(&self, hop: Hop) -> Option<SentenceView<'_>> {
        let (side, hop) = locate(self.graphs, hop);
        SentenceView::new(&self.graphs[side], &self.graphs[0], hop)
    }

    fn is_new(&self, hop: Hop) -> bool {
        let text = |hop| self.view(hop).map(|view| view.text());
        self.own.iter().all(|&other| text(other) != text(hop))
    }

    /// A sample by the sentences' places in the corpus, as the paper's model takes it.
    pub fn by_place(&self, mut seed: Seed) -> Vec<Hop> {
        let mut chosen =
            Vec::from_iter(seed.sample(self.own.len(), self.limit).into_iter().map(|index| self.own[index]));
        let more =
            seed.sample(self.linked.len(), self.limit - chosen.len()).into_iter().map(|index| self.linked[index]);
        chosen.extend(more.filter(|&hop| self.is_new(hop)));
        chosen
    }

    /// All of the pair's own, since any may be the one that states a fact, and a sample of the graph's by a hash of
    /// their text, which the corpus's order cannot change. Apart from those come the denials that were met, which so take no other sentence's place.
    pub fn by_text(&self, seed: Seed) -> [Vec<Hop>; 2] {
        let hash = |view: SentenceView| {
            let stretches = view.around_ends(HASHED).map(|stretch| &view.text()[stretch]);
            stretches.fold(seed.named(view.source().unwrap_or_default()), Seed::named).0
        };
        let [own, linked] = [self.own, self.linked].map(|hops| {
            let mut hops = hops.to_vec();
            hops.sort_by_cached_key(|&hop| self.view(hop).map(hash));
            hops
        });
        let mut both = [Vec::new(), Vec::new()];
        for (at, hop) in own.into_iter().chain(linked.into_iter().filter(|&hop| self.is_new(hop))).enumerate() {
            if at >= self.own.len() && both[0].len() >= self.limit {
                break;
            }
            both[usize::from(self.view(hop).is_some_and(is_denial))].push(hop);
        }
        both[1].truncate(self.limit);
        both
    }
}
