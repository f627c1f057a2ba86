//! Two graphs as one, without reading or tokenising their sentences again.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::builder::within_limit;
use super::copies::hash_of_words;
use super::lexicon::commonest_kinds;
use super::{
    Corpus, EntityId, Graph, GraphBuilder, Lexicon, Links, Names, RelationId, StoredMention, TextEdge, Triple,
};
use crate::Result;
use crate::data::{Array, Interner, Name, Ragged, Sink, Strings};

/// The earlier graph, the later one, and the patch: a small graph of the sentences that both have, and of the relations' names.
type Parts<'a> = [&'a Graph; 3];
const PATCH: usize = 2;

/// Consecutive sentences of one of the parts.
type Run = (usize, Range<usize>);

impl Graph {
    /// The graph of this one's facts, names and sentences, followed by those of a `later` one. It is the graph that
    /// reading all of their files in that order would give, but takes a small part of the time.
    ///
    /// The sentences that `later` adds become the graph's latest addition, which [`Query::new`](crate::infer::Query::new)
    /// asks about.
    pub fn merged(&self, later: &Self) -> Result<Self> {
        let names = merged_names(self, later);
        let (patch, runs) = patch(self, later, &names)?;
        let parts = [self, later, &patch];
        let union = |of: fn(&Lexicon) -> &Strings| Strings::union(parts.map(|part| of(&part.lexicon)));
        let (entities, entity_places) = union(|lexicon| &lexicon.entities);
        let (words, word_places) = union(|lexicon| &lexicon.words);
        let (relations, relation_places) = union(|lexicon| &lexicon.relations);
        let (kinds, kind_places) = union(|lexicon| &lexicon.kinds);
        within_limit("tokens", entities.len() + words.len())?;
        let tokens = [0, 1, 2].map(|part| {
            let words = word_places[part].iter().map(|place| entities.len() as u32 + place);
            Vec::from_iter(entity_places[part].iter().copied().chain(words))
        });

        let (mut facts, mut kind_counts) = (Vec::with_capacity(self.facts.len() + later.facts.len()), Vec::new());
        for part in 0..PATCH {
            let entity = |entity: EntityId| EntityId(entity_places[part][entity.index()]);
            facts.extend(parts[part].facts.iter().map(|fact| Triple {
                head: entity(fact.head),
                relation: RelationId(relation_places[part][fact.relation.index()]),
                tail: entity(fact.tail),
            }));
            let counts = parts[part].kind_counts().into_iter();
            kind_counts.extend(
                counts.map(|[own, kind, count]| [entity(EntityId(own)).0, kind_places[part][kind as usize], count]),
            );
        }
        // A stable sort merges runs that are in order already.
        facts.sort();
        facts.dedup();

        let corpus = joined(parts, runs.iter().flatten(), &tokens);
        within_limit("tokens", corpus.tokens.values().len())?;
        within_limit("hops", 2 * (facts.len() + corpus.edges.len()))?;
        let (entity_kinds, kind_counts) = commonest_kinds(kind_counts, entities.len(), &kinds);
        let mentioned = corpus.first_mentions(entities.len()).map(|(entity, text)| (entities.get(entity), text));
        let names = Names::new(&names, mentioned);
        let mut relation_tokens = Ragged::default();
        let of_patch = &patch.lexicon.relation_tokens;
        relation_tokens.append_rows(of_patch, 0..of_patch.len(), |&token| tokens[PATCH][token as usize]);

        let earlier = runs[0].iter().map(|(_, run)| run.len()).sum::<usize>() as u32;
        let starts = self.additions().iter().map(|&start| start.min(earlier));
        let additions = Array::from_iter(starts.chain((corpus.texts.len() as u32 > earlier).then_some(earlier)));
        let links = Links::new(entities.len(), &facts, &corpus);
        let lexicon = Lexicon { entities, entity_kinds, kind_counts, kinds, words, relations, relation_tokens, names };
        Ok(Self {
            lexicon: Arc::new(lexicon),
            corpus: Arc::new(corpus),
            facts: Arc::new(facts.into()),
            links: Arc::new(links),
            additions: Some(Arc::new(additions)),
        })
    }

    /// An entity, a type and a number of mentions. Where those were not kept, all mentions count for the entity's type.
    fn kind_counts(&self) -> Vec<[u32; 3]> {
        let assumed = || {
            let mut counts = vec![0; self.entity_count()];
            self.corpus.mentions.values().iter().for_each(|mention| counts[mention.entity.index()] += 1);
            let typed = self.entities().filter(|&entity| self.entity_kind(entity).is_some());
            typed.map(|entity| [entity.0, self.lexicon.entity_kinds[entity.index()], counts[entity.index()]]).collect()
        };
        self.lexicon.kind_counts.as_ref().map_or_else(assumed, |counts| counts.to_vec())
    }
}

/// The given names of both graphs. One that the later repeats counts once.
fn merged_names(earlier: &Graph, later: &Graph) -> Vec<Name> {
    let is_new = |name: &Name| !earlier.lexicon.names.of(&name.id).any(|known| known == name.name);
    earlier.names().chain(later.names().filter(is_new)).collect()
}

/// Builds the patch, in which the copies of a sentence meet as they would in one reading. Also gives the runs that
/// take the place of the earlier graph's sentences, and those for the later graph's.
fn patch(earlier: &Graph, later: &Graph, names: &[Name]) -> Result<(Graph, [Vec<Run>; 2])> {
    let mut builder = GraphBuilder::default();
    let relations: HashSet<&str> = earlier.relations().chain(later.relations()).collect();
    relations.iter().for_each(|relation| builder.relation(relation));
    names.iter().filter(|name| relations.contains(&*name.id)).try_for_each(|name| builder.name(name.clone()))?;

    let hashes = [earlier, later].map(|graph| -> Vec<u64> {
        let count = if later.sentence_count() == 0 { 0 } else { graph.sentence_count() };
        let hash = |buffer: &mut Vec<u8>, index| hash_of_words(graph.corpus.texts.get(index), buffer);
        (0..count).into_par_iter().with_min_len(1024).map_init(Vec::new, hash).collect()
    });
    let mut is_shared: HashMap<u64, bool> = hashes[1].iter().map(|&hash| (hash, false)).collect();
    let (mut runs, mut patched) = ([Vec::new(), Vec::new()], 0);
    for (part, graph) in [earlier, later].into_iter().enumerate() {
        let mut start = 0;
        for (index, hash) in hashes[part].iter().enumerate() {
            let Some(shared) = is_shared.get_mut(hash).filter(|shared| part == 0 || **shared) else { continue };
            *shared = true;
            runs[part].push((part, std::mem::replace(&mut start, index + 1)..index));
            if builder.sentence(&graph.corpus.sentence(index, &graph.lexicon))? == Some(patched as u32) {
                runs[part].push((PATCH, patched..patched + 1));
                patched += 1;
            }
        }
        runs[part].push((part, start..graph.sentence_count()));
    }
    Ok((builder.build()?, runs))
}

/// The corpus of `runs`, where `tokens` has the new number of each token of each part.
fn joined<'a>(parts: Parts, runs: impl Iterator<Item = &'a Run>, tokens: &[Vec<u32>; 3]) -> Corpus {
    // The earlier graph's sources keep their numbers, so only the few others are looked up.
    let (mut corpus, mut added) =
        (Corpus { sources: parts[0].corpus.sources.clone(), ..Corpus::default() }, Interner::default());
    let numbers =
        [1, PATCH].map(|part| Vec::from_iter(parts[part].corpus.sources.iter().map(|source| added.intern(source))));
    let mut places = vec![None; added.strings.len()];
    for (place, source) in (0..).zip(corpus.sources.iter()) {
        added.get(source).inspect(|&number| places[number as usize] = Some(place));
    }
    for (place, source) in places.iter_mut().zip(added.strings.iter()).filter(|(place, _)| place.is_none()) {
        *place = Some(corpus.sources.len() as u32);
        corpus.sources.push(source);
    }
    for (part, run) in runs.filter(|(_, run)| !run.is_empty()) {
        let (own, tokens, first) = (&parts[*part].corpus, &tokens[*part], corpus.texts.len());
        let source = |&source: &u32| {
            part.checked_sub(1).and_then(|at| places[numbers[at][source as usize] as usize]).unwrap_or(source)
        };
        let mention =
            |mention: &StoredMention| StoredMention { entity: EntityId(tokens[mention.entity.index()]), ..*mention };
        corpus.texts.append_rows(&own.texts, run.clone());
        corpus.tokens.append_rows(&own.tokens, run.clone(), |&token| tokens[token as usize]);
        corpus.mentions.append_rows(&own.mentions, run.clone(), mention);
        corpus.source_of.to_mut().extend(own.source_of[run.clone()].iter().map(source));
        let edges = own.edges[own.edges.partition_point(|edge| (edge.sentence as usize) < run.start)..].iter();
        let moved = |edge: &TextEdge| TextEdge { sentence: edge.sentence - run.start as u32 + first as u32, ..*edge };
        corpus.edges.to_mut().extend(edges.take_while(|edge| run.contains(&(edge.sentence as usize))).map(moved));
    }
    corpus
}
