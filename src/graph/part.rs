//! Some of a graph's records, numbered by themselves.

use std::sync::Arc;

use super::{Corpus, EntityId, Lexicon, Triple};
use crate::data::{Array, Census, columns, limits};

/// Records that are indexed but not linked. Its sentences are as they were read, so some may be copies of others.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub lexicon: Arc<Lexicon>,
    pub corpus: Arc<Corpus>,
    pub facts: Arc<Array<Triple>>,
}
columns!(Part { lexicon, corpus, facts } if is_sound);

impl Part {
    /// Whether arrays that were mapped from a file can be read without an index going astray.
    pub(super) fn is_sound(&self) -> bool {
        let (entities, relations) = (self.lexicon.entities.len(), self.lexicon.relations.len());
        entities.max(self.corpus.len()).max(2 * (self.facts.len() + self.corpus.edges.len())) <= limits::ITEMS
            && self.facts.iter().all(|it| it.head.max(it.tail).index() < entities && it.relation.index() < relations)
            && self.corpus.is_sound(entities)
    }

    pub fn census(&self) -> Census {
        let kinds =
            (0..self.lexicon.entities.len() as u32).map(|at| self.lexicon.kind(EntityId(at)).unwrap_or_default());
        Census { ids: self.lexicon.entities.clone(), kinds: kinds.collect(), mentions: self.mention_counts().into() }
    }

    fn mention_counts(&self) -> Vec<u32> {
        let mut counts = vec![0u32; self.lexicon.entities.len()];
        for mention in self.corpus.mentions.values() {
            counts[mention.entity.index()] = counts[mention.entity.index()].saturating_add(1);
        }
        counts
    }

    /// An entity, a type and a number of mentions. Where those were not kept, all mentions count for the entity's type.
    pub(super) fn kind_counts(&self) -> Vec<[u32; 3]> {
        let lexicon = &self.lexicon;
        let assumed = || {
            let all = (0..)
                .zip(&*lexicon.entity_kinds)
                .zip(self.mention_counts())
                .map(|((entity, &kind), count)| [entity, kind, count]);
            all.filter(|&[_, kind, _]| !lexicon.kinds.get(kind as usize).is_empty()).collect()
        };
        lexicon.kind_counts.as_ref().map_or_else(assumed, |counts| counts.to_vec())
    }
}
