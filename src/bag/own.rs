//! Evidence that pairs bring with them, kept apart from the graph.

use std::sync::Arc;

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use crate::data::{Mention, Pair, Ragged, Sentence};
use crate::graph::{Graph, GraphBuilder, Hop, MAX_HOPS, Path, StoredMention, TextEdge};
use crate::{Error, Result};

/// The pairs' own sentences and paths, as a graph with no links. Its hops are numbered after the main graph's.
pub(super) struct Own {
    pub graph: Graph,
    pub sentences: Ragged<Hop>,
    pub paths: Ragged<Path>,
}

impl Own {
    /// The sentences that the graph of a new `text` has for `pairs`, whose entities are all in `main`. Nothing is copied.
    pub fn of_text(main: &Graph, text: &Graph, pairs: &[Pair]) -> Self {
        let sentences = pairs.iter().map(|pair| {
            let link = text.entity(&pair.head).zip(text.entity(&pair.tail)).map(|(head, tail)| text.link(head, tail));
            link.unwrap_or_default().sentences.iter().map(|hop| Hop(main.hop_count() as u32 + hop.0))
        });
        Self { graph: text.clone(), sentences: sentences.collect(), paths: pairs.iter().map(|_| []).collect() }
    }

    /// Also holds each entity of `pairs` that `main` lacks, so that every pair's ends have a token.
    pub fn new(main: &Graph, pairs: &[Pair], strangers: impl Iterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut builder = GraphBuilder::default();
        strangers.for_each(|id| builder.entity(id.as_ref()));
        let (mut indices, mut added) = (Vec::new(), HashMap::new());
        for pair in pairs {
            for sentence in pair.sentences.iter().chain(pair.paths.iter().flat_map(|path| &path.hops)) {
                indices.push(match added.entry((&sentence.text, &sentence.mentions)) {
                    Entry::Occupied(index) => *index.get(),
                    Entry::Vacant(index) => *index.insert(builder.sentence(sentence)?),
                });
            }
        }
        // Were the copies of a text merged, one pair's mentions would change what another pair reads.
        let mut part = builder.into_part()?;
        let (lexicon, corpus) = (&part.lexicon, &part.corpus);
        let (mut indices, mut edges, mut known) = (indices.into_iter(), Vec::new(), HashMap::new());
        // The hop between the closest two mentions that `from` and `to` accept, in the next sentence.
        let mut hop = |from: &dyn Fn(&StoredMention) -> bool, to: &dyn Fn(&StoredMention) -> bool| {
            let sentence = indices.next()??;
            let mentions = &corpus.mentions[sentence as usize];
            let starts = mentions.iter().filter(|a| from(a));
            let both = starts.flat_map(|a| mentions.iter().filter(|b| to(b)).map(|b| (a.token, b.token)));
            let (a, b) = both.min_by_key(|&(a, b)| (a == b, a.abs_diff(b), a.min(b)))?;
            let ends = [a.min(b), a.max(b)];
            let edge = *known.entry((sentence, ends)).or_insert_with(|| {
                edges.push(TextEdge { sentence, ends });
                edges.len() - 1
            });
            Some(Hop::new(main.hop_count() / 2 + edge, a > b))
        };
        let of = |id: &str| {
            let entity = lexicon.entities.find(id);
            move |stored: &StoredMention| Some(stored.entity.0) == entity
        };
        let at = |mention: &Mention| {
            let (same_entity, span) = (of(&mention.id), mention.span.clone());
            move |stored: &StoredMention| same_entity(stored) && stored.span() == span
        };
        let (mut sentences, mut paths) = (Ragged::default(), Ragged::default());
        for pair in pairs {
            let refuse = |cause: &str| Error::Data(format!("the pair ({:?}, {:?}) has {cause}", pair.head, pair.tail));
            let found =
                pair.sentences.iter().map(|_| hop(&of(&pair.head), &of(&pair.tail))).collect::<Option<Vec<_>>>();
            let found = found.ok_or_else(|| refuse("a sentence that does not mention both"))?;
            // In the pair's order, since the order of hop ids depends on the pairs before it.
            let mut texts = HashSet::new();
            let distinct = found.into_iter().zip(&pair.sentences).filter(|(_, sentence)| texts.insert(&sentence.text));
            sentences.push(distinct.map(|(hop, _)| hop));
            let mut step = |sentence: &Sentence| match &sentence.mentions[..] {
                [from, to] => hop(&at(from), &at(to)),
                _ => None,
            };
            let found = pair.paths.iter().map(|path| {
                let hops = path.hops.iter().map(&mut step).collect::<Option<Vec<_>>>()?;
                (1..=MAX_HOPS).contains(&hops.len()).then(|| Path::new(path.kind, hops))
            });
            let found = found.collect::<Option<Vec<_>>>();
            paths.push(found.ok_or_else(|| refuse("a path that is not one to four hops of two mentions each"))?);
        }
        Arc::get_mut(&mut part.corpus).expect("nothing else has it").edges = edges.into();
        Ok(Self { graph: Graph::unlinked(part), sentences, paths })
    }
}
