//! OpenNRE's JSON Lines: `h`, `t`, `relation`, and either `text` or `token`.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;

use super::example::{Example, NO_ENTITY};
use crate::data::{Mention, Sentence};
use crate::formats::corpus::jsonl::{Id, from_line};
use crate::formats::scan::{CodePoints, Line, Parsed, Unit, overlap};

#[derive(Deserialize)]
struct Record<'a> {
    text: Option<String>,
    #[serde(borrow)]
    token: Option<Vec<Token<'a>>>,
    h: Entity,
    t: Entity,
    relation: Option<String>,
    /// The labels that people gave NYT10m's test set, which overrule `relation`.
    anno_relation_list: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Token<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(expecting = "an object with id and pos")]
struct Entity {
    /// The supervised sets, such as TACRED and SemEval, have only names.
    id: Option<Id>,
    name: Option<Id>,
    pos: [usize; 2],
}

/// A corpus needs no labels, since text to predict on has none.
pub(crate) fn parse(line: Line, needs_label: bool) -> Parsed<Example> {
    let Record { text, token, h, t, relation, anno_relation_list } = from_line(line)?;
    let (unit, head_span, tail_span, text) = match (text, token) {
        (Some(text), _) => {
            let points = CodePoints::new(&text);
            (points.unit(&text, [h.pos, t.pos].into_iter()), points.bytes(h.pos)?, points.bytes(t.pos)?, text)
        }
        (None, Some(tokens)) => {
            let mut text = String::with_capacity(line.text.len());
            tokens.iter().for_each(|token| text.extend([&*token.0, " "]));
            text.pop();
            (Unit::Unknown, token_span(&tokens, h.pos)?, token_span(&tokens, t.pos)?, text)
        }
        (None, None) => return Err("the object has neither text nor token".into()),
    };
    let id = |entity: Entity| entity.id.or(entity.name).ok_or("an entity has neither id nor name")?.entity();
    let (head, tail) = (id(h)?, id(t)?);
    let relations = match anno_relation_list.or(relation.map(|relation| vec![relation])) {
        _ if !needs_label => Vec::new(),
        relations => relations.ok_or("the row has no relation, which is NA where there is none")?,
    };
    if relations.iter().any(|relation| relation.trim().is_empty()) {
        return Err("the relation, which is NA where there is none, is empty".into());
    }
    if overlap(&head_span, &tail_span) {
        return Ok(Example { head, tail, relations, irregular: vec![NO_ENTITY], ..Example::default() });
    }
    let mentions = vec![Mention::new(&head, head_span), Mention::new(&tail, tail_span)];
    Ok(Example { head, tail, relations, sentence: Some(Sentence::new(text, mentions)), unit, ..Example::default() })
}

/// The bytes of the tokens `start..end`, once all are joined by spaces.
fn token_span(tokens: &[Token], [start, end]: [usize; 2]) -> Parsed<Range<usize>> {
    let bytes = |tokens: &[Token]| tokens.iter().map(|token| token.0.len() + 1).sum::<usize>();
    match tokens.get(start..end).map(bytes) {
        Some(length @ 2..) => {
            let offset = bytes(&tokens[..start]);
            Ok(offset..offset + length - 1)
        }
        _ => Err(format!("pos [{start}, {end}] is empty or passes the end of the {} tokens", tokens.len())),
    }
}
