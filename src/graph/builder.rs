//! From a stream of facts, names and sentences to a [`Graph`].

use std::sync::Arc;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::copies::Sentences;
use super::corpus::renumber_words;
use super::lexicon::commonest_kinds;
use super::{Corpus, EntityId, Graph, Lexicon, Links, Names, RelationId, StoredMention, Triple};
use crate::data::{Fact, Interner, Name, Ragged, Sentence, Sink, Tokenizer, limits};
use crate::{Error, Result};

/// Collects records, as a [`Sink`], into a [`Graph`].
///
/// A repeated fact counts once. So does a repeated sentence, even if its copies differ in their spaces or their last
/// stop: it gets the mentions of them all, and the text and the source of the first. Copies in which the same words
/// name different entities stay apart.
#[derive(Debug, Default)]
pub struct GraphBuilder {
    entities: Interner,
    relations: Interner,
    sources: Interner,
    kinds: Interner,
    facts: Vec<[u32; 3]>,
    names: Vec<Name>,
    denied: Vec<Fact>,
    sentences: Sentences,
    /// Mentions by entity and type.
    kind_counts: HashMap<(u32, u32), u64>,
    /// Whether each copy of a text is a sentence of its own, with only its own mentions.
    keeps_copies: bool,
}

impl Sink for GraphBuilder {
    fn fact(&mut self, fact: Fact) -> Result<()> {
        let (head, tail) = (self.entities.intern(&fact.head), self.entities.intern(&fact.tail));
        self.facts.push([head, self.relations.intern(&fact.relation), tail]);
        within_limit("hops", 2 * self.facts.len())
    }

    fn denial(&mut self, fact: Fact) -> Result<()> {
        self.denied.push(fact);
        Ok(())
    }

    fn name(&mut self, name: Name) -> Result<()> {
        self.names.push(name);
        Ok(())
    }

    fn sentences(&mut self, sentences: Vec<Sentence>) -> Result<()> {
        sentences.iter().try_for_each(|sentence| self.sentence(sentence).map(drop))
    }
}

impl GraphBuilder {
    /// The facts that were denied, in the order read. A denial adds nothing to the graph and takes nothing from
    /// it, so a fact that is also stated stays. Put these in [`Dataset::judged`](crate::bag::Dataset::judged), so
    /// that they are never discovered.
    pub fn denied(&self) -> &[Fact] {
        &self.denied
    }

    /// A builder that does not merge the copies of a text.
    pub(crate) fn keeping_copies() -> Self {
        Self { keeps_copies: true, ..Self::default() }
    }

    /// Adds an entity that may have no edge.
    pub(crate) fn entity(&mut self, id: &str) {
        self.entities.intern(id);
    }

    /// Adds a relation that may have no fact.
    pub(super) fn relation(&mut self, code: &str) {
        self.relations.intern(code);
    }

    /// Gives each entity the type that it has in `older`, unless its own mentions state one.
    pub(super) fn inherit_kinds(&mut self, older: &Graph) {
        for (entity, id) in (0..).zip(self.entities.strings.iter()) {
            if let Some(kind) = older.entity(id).and_then(|known| older.entity_kind(known)) {
                self.kind_counts.entry((entity, self.kinds.intern(kind))).or_default();
            }
        }
    }

    /// Adds a sentence and returns its index; `None` if it mentions nothing, and so is not kept.
    pub(crate) fn sentence(&mut self, sentence: &Sentence) -> Result<Option<u32>> {
        let refuse = |cause: String| {
            let start: String = sentence.text.chars().take(40).collect();
            Error::Data(format!("the sentence that starts {start:?} {cause}"))
        };
        if sentence.text.len() > limits::LINE_BYTES || sentence.mentions.len() > limits::MENTIONS {
            return Err(refuse(format!("is over the limit of 16 MiB or {} mentions", limits::MENTIONS)));
        }
        if let Some(bad) = sentence.mentions.iter().find(|mention| sentence.text.get(mention.span.clone()).is_none()) {
            return Err(refuse(format!("has no bytes {:?} on character boundaries for {:?}", bad.span, bad.id)));
        }
        if sentence.mentions.is_empty() {
            return Ok(None);
        }
        let mut mentions = Vec::with_capacity(sentence.mentions.len());
        for mention in &sentence.mentions {
            let entity = self.entities.intern(&mention.id);
            let (start, end) = (mention.span.start as u32, mention.span.end as u32);
            mentions.push(StoredMention { start, end, entity: EntityId(entity), token: 0 });
            if let Some(kind) = &mention.kind {
                *self.kind_counts.entry((entity, self.kinds.intern(kind))).or_default() += 1;
            }
        }
        mentions.sort_unstable();
        mentions.dedup();
        let source = self.sources.intern(sentence.source.as_deref().unwrap_or_default());
        let add = if self.keeps_copies { Sentences::push } else { Sentences::merge };
        let index = add(&mut self.sentences, &sentence.text, &mentions, source);
        within_limit("tokens", self.sentences.mention_count())?;
        within_limit("entities", self.entities.strings.len())?;
        Ok(Some(index))
    }

    /// Tokenises the sentences and links the entities.
    pub fn build(self) -> Result<Graph> {
        let (lexicon, corpus, facts) = self.into_parts()?;
        let links = Links::new(lexicon.entities.len(), &facts, &corpus);
        let facts = Arc::new(facts.into());
        Ok(Graph {
            lexicon: Arc::new(lexicon),
            corpus: Arc::new(corpus),
            facts,
            links: Arc::new(links),
            additions: None,
        })
    }

    pub(crate) fn into_parts(mut self) -> Result<(Lexicon, Corpus, Vec<Triple>)> {
        let (entities, entity_places) = self.entities.sorted();
        let (relations, relation_places) = self.relations.sorted();
        let entity = |old: u32| EntityId(entity_places[old as usize]);
        let triple = |&[head, relation, tail]: &[u32; 3]| Triple {
            head: entity(head),
            relation: RelationId(relation_places[relation as usize]),
            tail: entity(tail),
        };
        let mut facts: Vec<Triple> = self.facts.iter().map(triple).collect();
        facts.par_sort_unstable();
        facts.dedup();

        self.kinds.intern("");
        let (kinds, kind_places) = self.kinds.sorted();
        let counts = self.kind_counts.iter().map(|(&(old, kind), &count)| {
            [entity(old).0, kind_places[kind as usize], count.try_into().unwrap_or(u32::MAX)]
        });
        let (entity_kinds, kind_counts) = commonest_kinds(counts.collect(), entities.len(), &kinds);

        let mut corpus = self.sentences.into_corpus(self.sources.strings, |old| entity(old.0));
        let (first_word, mut words) = (entities.len() as u32, Interner::default());
        corpus.tokenize(first_word, &mut words);
        within_limit("tokens", corpus.tokens.values().len().max(entities.len() + words.strings.len()))?;
        within_limit("hops", 2 * (facts.len() + corpus.edges.len()))?;

        let names = Names::new(
            &self.names,
            corpus.first_mentions(entities.len()).map(|(entity, text)| (entities.get(entity), text)),
        );
        let (mut relation_tokens, mut tokenizer) = (Ragged::default(), Tokenizer::default());
        for code in relations.iter() {
            let name = names.first(code).unwrap_or(code);
            relation_tokens
                .push_with(|tokens| tokenizer.split(name, |word| tokens.push(first_word + words.intern(word))));
        }
        let (words, mut word_tokens) = words.sorted();
        word_tokens.iter_mut().for_each(|place| *place += first_word);
        renumber_words(corpus.tokens.values_mut(), first_word, &word_tokens);
        renumber_words(relation_tokens.values_mut(), first_word, &word_tokens);

        Ok((
            Lexicon { entities, entity_kinds, kind_counts, kinds, words, relations, relation_tokens, names },
            corpus,
            facts,
        ))
    }
}

pub(super) fn within_limit(what: &str, count: usize) -> Result<()> {
    if count > limits::ITEMS {
        return Err(Error::Data(format!("the graph has more than 2^32 {what}; split the data")));
    }
    Ok(())
}
