//! OpenNRE's JSON Lines: `h`, `t`, `relation`, and either `text` or `token`.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;

use super::example::Example;
use crate::data::{Mention, Sentence};
use crate::formats::corpus::jsonl::{Id, from_line};
use crate::formats::scan::{CodePoints, Line, Parsed};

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

pub(crate) fn parse(line: Line) -> Parsed<Example> {
    let Record { text, token, h, t, relation, anno_relation_list } = from_line(line)?;
    let (text, head_span, tail_span) = match (text, token) {
        (Some(text), _) => {
            let points = CodePoints::new(&text);
            (text, points.bytes(h.pos)?, points.bytes(t.pos)?)
        }
        (None, Some(tokens)) => {
            let mut text = String::with_capacity(line.text.len());
            tokens.iter().for_each(|token| text.extend([&*token.0, " "]));
            text.pop();
            (text, token_span(&tokens, h.pos)?, token_span(&tokens, t.pos)?)
        }
        (None, None) => return Err("the object has neither text nor token".into()),
    };
    let id = |entity: Entity| entity.id.or(entity.name).ok_or("an entity has neither id nor name")?.entity();
    let (head, tail) = (id(h)?, id(t)?);
    let relations = anno_relation_list.or(relation.map(|relation| vec![relation])).ok_or("missing field `relation`")?;
    if relations.iter().any(|relation| relation.trim().is_empty()) {
        return Err("the relation, which is NA where there is none, is empty".into());
    }
    let mentions = vec![Mention::new(&head, head_span), Mention::new(&tail, tail_span)];
    Ok(Example { head, tail, relations, sentence: Some(Sentence::new(text, mentions)), ..Example::default() })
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
