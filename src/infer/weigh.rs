//! A pair's findings, with each piece of evidence weighed.
//!
//! Attention says where a model looks, not what moves its score, and counted features bypass it. So each piece is
//! weighed by scoring the pair again without it.

use super::scores::of_text;
use super::{Attention, Finding, Piece, Stance, Step};
use crate::bag::{Bag, Bags, Stored};
use crate::data::{Pair, PathKind};
use crate::graph::Hop;
use crate::model::Architecture;
use crate::{Extractor, Result};

/// A sentence or a path that is to be weighed.
struct Item {
    path_kind: Option<PathKind>,
    hops: Vec<Hop>,
    attention: Option<f32>,
    /// How far a sentence that was read states each relation.
    stated: Option<Vec<f32>>,
}

impl<A: Architecture> Extractor<A> {
    /// The findings of the `index`-th bag for the relations at `columns`, each with at most `limit` pieces.
    pub(super) fn findings(
        &self,
        bags: &Bags,
        index: usize,
        pair: &Pair,
        columns: &[usize],
        limit: usize,
        stored: Stored,
    ) -> Result<Vec<Finding>> {
        let (bag, featurizer) = (bags.get(index), self.retriever().featurizer.as_deref());
        // A sentence's reading depends on that sentence alone, so each is read once.
        let whole = self
            .reads()
            .then(|| bags.without(index, &[Vec::new()], featurizer).with_wording(&self.retriever().scratch));
        let whole = whole.transpose()?;
        let read =
            whole.as_ref().map(|whole| self.opinions(whole, |_| pair).map(|opinions| (whole, opinions))).transpose()?;
        let readings = read.as_ref().map(|(whole, opinions)| Vec::from_iter(opinions.of_sentences(whole, 0)));
        let stated = read.as_ref().map(|(whole, opinions)| self.stated(whole, opinions, 0));

        let members = self.judge(pair).map_or(self.members(), |judge| &self.members()[judge..=judge]);
        let attention = (limit > 0).then(|| Self::attention_of(&self.batcher(bags), &[index], members).remove(0));
        let items =
            attention.map(|attention| self.items(bag, readings.as_deref(), &attention, columns)).unwrap_or_default();
        let hidden = Vec::from_iter([Vec::new()].into_iter().chain(items.iter().map(|item| item.hops.clone())));
        let probabilities = match &read {
            Some((_, opinions)) if items.is_empty() => opinions.probabilities.clone(),
            _ => self.opinions(&bags.without(index, &hidden, featurizer), |_| pair)?.probabilities,
        };
        let (priors, form) = (self.priors(), self.form(pair, bag, stored));
        let text_without = |hidden: &Vec<Hop>| {
            let shown = bag.sentences.iter().zip(readings.as_ref()?).filter(|(hop, _)| !hop.shares_edge_with(hidden));
            let denials = bag.denials.iter().filter(|hop| !hop.shares_edge_with(hidden)).count();
            Some(of_text(shown.map(|(_, &readings)| readings), denials, &priors))
        };
        let copies = Vec::from_iter(probabilities.chunks(priors.len()).zip(hidden.iter().map(text_without)));

        let is_new = |id: &&String| self.graph().entity(id).is_none_or(|it| !self.graph().has_facts(it));
        let new_entities = Vec::from_iter([&pair.head, &pair.tail].into_iter().filter(is_new).cloned());
        let finding = |&column: &usize| {
            let scores = copies
                .iter()
                .map(|(row, text)| self.score(form, column, row[column], text.as_ref().map(|text| text[column])));
            let (scores, relation, graph) = (Vec::from_iter(scores), &self.relations()[column], self.graph());
            let weights = scores[1..].iter().map(|without| scores[0] - without);
            Finding {
                head: pair.head.clone(),
                relation: relation.clone(),
                tail: pair.tail.clone(),
                score: scores[0],
                head_name: bag.readable(&pair.head).into(),
                relation_name: graph.readable(relation).into(),
                tail_name: bag.readable(&pair.tail).into(),
                known: graph.has_fact(&pair.head, relation, &pair.tail),
                new_entities: new_entities.clone(),
                stated: stated.as_ref().map(|stated| stated[column]),
                evidence: pieces(bag, items.iter().zip(weights).collect(), column, limit),
                ..Finding::default()
            }
        };
        Ok(columns.iter().map(finding).collect())
    }

    /// A bag's sentences, denials and paths. Of more sentences than a graph would give, it takes those that most state
    /// one of the relations at `columns`.
    fn items(&self, bag: Bag, readings: Option<&[&[f32]]>, attention: &Attention, columns: &[usize]) -> Vec<Item> {
        let sentence = |(at, &hop): (usize, &Hop)| Item {
            path_kind: None,
            hops: vec![hop],
            attention: attention.sentences.get(at).map(|&(_, weight)| weight),
            stated: readings.and_then(|readings| Some(self.stated_by(readings.get(at)?))),
        };
        let mut items = Vec::from_iter(bag.sentences.iter().enumerate().map(sentence));
        if items.len() > self.retriever().search.max_sentences {
            let most = |item: &Item| {
                item.stated.iter().flat_map(|all| columns.iter().map(|&column| all[column])).fold(0.0, f32::max)
            };
            items.sort_by(|a, b| most(b).total_cmp(&most(a)));
            items.truncate(self.retriever().search.max_sentences);
        }
        items.extend((bag.sentences.len()..).zip(bag.denials).map(sentence));
        items.extend(bag.paths_of(self.retriever().path_kinds()).map(|path| Item {
            path_kind: Some(path.kind()),
            hops: path.hops().to_vec(),
            attention: attention.paths.iter().find(|(other, _)| other == path).map(|&(_, weight)| weight),
            stated: None,
        }));
        items
    }
}

/// The `limit` weightiest of `items` as evidence for the relation at `column`, and the best sentence in any case,
/// since that is what a curator reads first.
fn pieces(bag: Bag, mut items: Vec<(&Item, f64)>, column: usize, limit: usize) -> Vec<Piece> {
    let given = |item: &Item| item.hops.iter().all(|&hop| bag.is_own(hop));
    let stance = |item: &Item| match &item.stated {
        Some(stated) => Some(if stated[column] >= Stance::STATED_FROM { Stance::States } else { Stance::Mentions }),
        None => (item.path_kind.is_none() && bag.denials.contains(&item.hops[0])).then_some(Stance::Denies),
    };
    items.sort_by(|a, b| b.1.total_cmp(&a.1));
    let sentences = (0..items.len()).filter(|&rank| items[rank].0.path_kind.is_none());
    let best = sentences.min_by_key(|&rank| (!given(items[rank].0), stance(items[rank].0) != Some(Stance::States)));
    let piece = |(_, &(item, weight)): (usize, &(&Item, f64))| Piece {
        kind: if item.path_kind.is_some() { "path" } else { "sentence" },
        path_kind: item.path_kind,
        stance: stance(item),
        weight,
        attention: item.attention,
        given: given(item),
        hops: item.hops.iter().map(|&hop| Step::new(bag, hop)).collect(),
    };
    items.iter().enumerate().filter(|&(rank, _)| rank < limit || Some(rank) == best).map(piece).collect()
}
