//! Whether a graph that was mapped from a file can be read without an index going astray.

use rayon::prelude::*;

use super::{EntityId, Graph, TextEdge};
use crate::data::{all_below, limits};

/// Sentences, edges or entities that one task checks at least.
const TASK: usize = 1 << 12;

impl Graph {
    pub(super) fn is_sound(&self) -> bool {
        self.has_sound_ids() && self.has_sound_corpus() && self.has_sound_links()
    }

    fn has_sound_ids(&self) -> bool {
        let (lexicon, entities) = (&self.lexicon, self.entity_count());
        self.token_count().max(self.hop_count()) <= limits::ITEMS
            && lexicon.entity_kinds.len() == entities
            && all_below(&lexicon.entity_kinds, lexicon.kinds.len())
            && lexicon
                .kind_counts
                .iter()
                .flat_map(|all| all.iter())
                .all(|&[entity, kind, _]| (entity as usize) < entities && (kind as usize) < lexicon.kinds.len())
            && lexicon.relation_tokens.len() == lexicon.relations.len()
            && all_below(lexicon.relation_tokens.values(), self.token_count())
            && self.facts.iter().all(|fact| {
                fact.head.max(fact.tail).index() < entities && fact.relation.index() < lexicon.relations.len()
            })
    }

    fn has_sound_corpus(&self) -> bool {
        let (corpus, sentences, entities) = (&self.corpus, self.sentence_count(), self.entity_count());
        let has_its_mentions = |sentence: usize| {
            let (text, tokens, mentions) =
                (corpus.texts.get(sentence), &corpus.tokens[sentence], &corpus.mentions[sentence]);
            mentions.is_sorted_by(|a, b| a.token < b.token)
                && mentions.iter().all(|mention| {
                    mention.entity.index() < entities
                        && tokens.get(mention.token as usize) == Some(&mention.entity.0)
                        && text.get(mention.span()).is_some()
                })
        };
        let joins_mentions = |&TextEdge { sentence, ends }: &TextEdge| {
            let is_mention = |end| corpus.mentions[sentence as usize].binary_search_by_key(end, |at| at.token).is_ok();
            (sentence as usize) < sentences && ends.iter().all(is_mention)
        };
        [corpus.tokens.len(), corpus.mentions.len(), corpus.source_of.len()] == [sentences; 3]
            && all_below(corpus.tokens.values(), self.token_count())
            && all_below(&corpus.source_of, corpus.sources.len())
            && (0..sentences).into_par_iter().with_min_len(TASK).all(has_its_mentions)
            && corpus.edges.par_iter().with_min_len(TASK).all(joins_mentions)
    }

    fn has_sound_links(&self) -> bool {
        let (neighbours, hops, entities) = (&self.links.neighbours, &self.links.hops, self.entity_count());
        // A walk that arrives at an entity can leave it again.
        let leads_on = |near: &EntityId| near.index() < entities && !neighbours.range(near.index()).is_empty();
        let is_sound = |near: &[EntityId]| near.is_sorted_by(|a, b| a < b) && near.iter().all(leads_on);
        neighbours.len() == entities
            && hops.len() == neighbours.values().len()
            && all_below(bytemuck::cast_slice(hops.values()), self.hop_count())
            && (0..entities).into_par_iter().with_min_len(TASK).all(|entity| is_sound(&neighbours[entity]))
    }
}
