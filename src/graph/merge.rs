//! Parts as one graph, without reading their sentences again. Memory follows the entities and the facts, since
//! whatever grows with the text is streamed.

use std::sync::Arc;

use itertools::Itertools;

use super::builder::within_limit;
use super::copies::{Copies, Occurrence};
use super::lexicon::commonest_kinds;
use super::placed::Placed;
use super::writer::Writer;
use super::{Corpus, EntityId, Graph, Lexicon, Names, Part, RelationId, StoredMention, Triple};
use crate::Result;
use crate::data::{Array, Scratch, Sorted, Strings};

/// A sentence's index among all parts, then the span and the entity of a mention that it gains from a copy.
type Change = [u32; 4];
/// What follows the index of a sentence that is a copy itself.
const DROPPED: u32 = u32::MAX;

impl Graph {
    /// The graph of this one's facts, names and sentences, followed by those of a `later` one. It is the graph that
    /// reading all of their files in that order would give, but takes a small part of the time.
    ///
    /// The sentences that `later` adds become the graph's latest addition, which [`Query::new`](crate::infer::Query::new)
    /// asks about.
    pub fn merged(&self, later: &Self) -> Result<Self> {
        self.followed_by(vec![later.part()], &self.scratch)
    }

    pub(super) fn followed_by(&self, mut parts: Vec<Part>, scratch: &Scratch) -> Result<Self> {
        parts.insert(0, self.part());
        let earlier = self.sentence_count();
        let mut merged = Self::linked(Part::merged(parts, earlier, scratch)?, scratch)?;
        let latest = (merged.sentence_count() > earlier).then_some(earlier as u32);
        let additions = Array::from_iter(self.additions().iter().copied().chain(latest));
        merged.additions = Some(Arc::new(additions));
        Ok(merged)
    }
}

impl Part {
    /// The records of `parts` in that order, each once. The first `distinct` sentences are no copies of one another.
    pub(super) fn merged(parts: Vec<Self>, distinct: usize, scratch: &Scratch) -> Result<Self> {
        let union =
            |of: fn(&Lexicon) -> &Strings| Strings::union(&Vec::from_iter(parts.iter().map(|it| of(&it.lexicon))));
        let (entities, entity_places) = union(|lexicon| &lexicon.entities);
        let (relations, relation_places) = union(|lexicon| &lexicon.relations);
        let (kinds, kind_places) = union(|lexicon| &lexicon.kinds);
        within_limit("entities", entities.len())?;

        let (mut facts, mut kind_counts) = (Vec::new(), Vec::new());
        for (at, part) in parts.iter().enumerate() {
            let entity = |entity: EntityId| EntityId(entity_places[at][entity.index()]);
            facts.extend(part.facts.iter().map(|fact| Triple {
                head: entity(fact.head),
                relation: RelationId(relation_places[at][fact.relation.index()]),
                tail: entity(fact.tail),
            }));
            let counts = part.kind_counts().into_iter();
            kind_counts.extend(
                counts.map(|[own, kind, count]| [entity(EntityId(own)).0, kind_places[at][kind as usize], count]),
            );
        }
        // A stable sort merges runs that are in order already.
        facts.sort();
        facts.dedup();
        let (entity_kinds, kind_counts) = commonest_kinds(kind_counts, entities.len(), &kinds);

        let all = Corpora::new(&parts, &entity_places)?;
        let corpus = all.joined(&all.changes(distinct, scratch)?, scratch)?;
        within_limit("hops", 2 * (facts.len() + corpus.edges.len()))?;
        let names = parts.iter().flat_map(|part| part.lexicon.names.given_texts()).unique();
        let names = Names::new(names, &entities, &corpus);
        let lexicon = Lexicon { entities, entity_kinds, kind_counts, kinds, relations, names };
        Ok(Self { lexicon: Arc::new(lexicon), corpus: Arc::new(corpus), facts: Arc::new(facts.into()) })
    }
}

/// The parts' sentences, numbered through.
struct Corpora<'a>(Vec<Stretch<'a>>);

struct Stretch<'a> {
    corpus: &'a Corpus,
    /// The number of its first sentence.
    first: usize,
    /// The place of each of its entities among those of all parts.
    places: &'a [u32],
}

impl<'a> Stretch<'a> {
    fn occurrence(&self, sentence: usize) -> Occurrence<'a> {
        let Self { corpus, first, places } = *self;
        let mentions = corpus.mentions[sentence].iter().map(|it| StoredMention { token: 0, ..it.renumbered(places) });
        let (text, source) = (corpus.texts.get(sentence), corpus.source(sentence));
        Occurrence { index: (first + sentence) as u32, text, source, mentions: mentions.collect() }
    }
}

impl<'a> Corpora<'a> {
    fn new(parts: &'a [Part], places: &'a [Vec<u32>]) -> Result<Self> {
        let (mut stretches, mut first) = (Vec::new(), 0);
        for (part, places) in parts.iter().zip(places) {
            stretches.push(Stretch { corpus: &part.corpus, first, places });
            first += part.corpus.len();
        }
        within_limit("sentences", first).map(|()| Self(stretches))
    }

    /// Brings the copies of each sentence together, by sorting their hashes, and notes what becomes of them.
    fn changes(&self, distinct: usize, scratch: &Scratch) -> Result<Sorted<Change>> {
        let hashes =
            self.0.iter().flat_map(|it| (0..it.corpus.len()).map(|at| [it.corpus.hash(at), (it.first + at) as u64]));
        let (hashes, mut changes) = (scratch.sorted(hashes)?, scratch.sorter());
        let (mut hashes, mut group) = (hashes.iter().peekable(), None::<Copies>);
        while let Some([hash, index]) = hashes.next() {
            let has_more = hashes.peek().is_some_and(|next| next[0] == hash);
            if has_more || group.is_some() {
                let (index, copies) = (index as usize, group.get_or_insert_default());
                let stretch = &self.0[self.0.partition_point(|stretch| stretch.first <= index) - 1];
                if let Some((earlier, new)) = copies.add(stretch.occurrence(index - stretch.first), index < distinct) {
                    changes.push([index as u32, DROPPED, 0, 0]);
                    new.iter()
                        .for_each(|mention| changes.push([earlier, mention.start, mention.end, mention.entity.0]));
                }
                group.take_if(|_| !has_more);
            }
        }
        changes.finish()
    }

    fn joined(&self, changes: &Sorted<Change>, scratch: &Scratch) -> Result<Corpus> {
        let (mut writer, mut changes) = (Writer::new(scratch), changes.iter().peekable());
        for stretch @ &Stretch { corpus, first, places } in &self.0 {
            let mut done = 0;
            while let Some(change) = changes.next_if(|change| (change[0] as usize) < first + corpus.len()) {
                let sentence = change[0] as usize - first;
                writer.append(corpus, std::mem::replace(&mut done, sentence + 1)..sentence, places);
                if change[1] != DROPPED {
                    let Occurrence { text, source, mut mentions, .. } = stretch.occurrence(sentence);
                    let gained = [change].into_iter().chain(changes.peeking_take_while(|next| next[0] == change[0]));
                    mentions.extend(gained.map(|[_, start, end, entity]| StoredMention {
                        start,
                        end,
                        entity: EntityId(entity),
                        token: 0,
                    }));
                    writer.push(text, corpus.hash(sentence), source, &Placed::new(text, mentions));
                }
            }
            writer.append(corpus, done..corpus.len(), places);
        }
        writer.finish()
    }
}
