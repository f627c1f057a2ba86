//! The format of Lin et al. (2016): head id, tail id, head name, tail name, relation, tokens, `###END###`.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::example::{Example, NO_ENTITY};
use crate::data::{Mention, Sentence, on_word_boundaries};
use crate::formats::scan::{Parsed, clean, occurrences, overlap, tab_cells};

pub(crate) const END: &str = "###END###";

pub(crate) fn parse(line: &str) -> Parsed<Example> {
    // Names may hold spaces only where tabs part the fields.
    let (fields, tokens) = match memchr_iter(b'\t', line.as_bytes()).nth(4) {
        Some(end) => (tab_cells(&line[..end])?, &line[end + 1..]),
        None if line.trim_end().ends_with(END) => {
            let mut rest = line;
            let fields = [(); 5].map(|()| {
                let (field, after) = rest.trim_start().split_once([' ', '\t']).unwrap_or_default();
                rest = after;
                field
            });
            (fields, rest)
        }
        None => return Err(format!("expected head id, tail id, head name, tail name, relation, tokens and {END}")),
    };
    example(fields, Some(tokens))
}

/// A row from its first five fields, and its sentence if it has one.
pub(crate) fn example(fields: [&str; 5], tokens: Option<&str>) -> Parsed<Example> {
    let fields = fields.map(clean);
    if let Some(place) = fields.iter().position(|field| field.is_empty()) {
        return Err(format!("the {} is empty", ["head id", "tail id", "head name", "tail name", "relation"][place]));
    }
    let [head, tail, head_name, tail_name, relation] = fields;
    let mut example =
        Example { head: head.into(), tail: tail.into(), relations: vec![relation.into()], ..Example::default() };
    let Some(tokens) = tokens.map(clean) else { return Ok(example) };
    let text = tokens.strip_suffix(END).unwrap_or(&tokens).trim_end();
    if memchr(b'#', text.as_bytes()).is_some() && text.contains(END) {
        return Err(format!("the row goes on after {END}"));
    }

    let names = [&*head_name, &*tail_name];
    let mut found = names.map(|name| as_token(text, name));
    let is_missing = found.each_ref().map(Vec::is_empty);
    set_apart(&mut found, names);
    let are_tokens = !found.iter().any(Vec::is_empty);
    if !are_tokens {
        for side in (0..2).filter(|&side| is_missing[side] || !is_missing[1 - side]) {
            found[side] = as_words(text, names[side]);
        }
        set_apart(&mut found, names);
    }
    let [heads, tails] = found;
    if heads.is_empty() || tails.is_empty() {
        example.irregular.push(NO_ENTITY);
        return Ok(example);
    }
    if !are_tokens {
        example.irregular.push("sentences whose entity was found as words, not as a token");
    }
    let mut mentions = Vec::with_capacity(heads.len() + tails.len());
    for (id, spans) in [(&example.head, heads), (&example.tail, tails)] {
        mentions.extend(spans.into_iter().map(|span| Mention::new(id, span)));
    }
    example.sentence = Some(Sentence::new(text, mentions));
    Ok(example)
}

/// Takes from the places of the head's and the tail's names those where one name is only a part of the other.
fn set_apart([heads, tails]: &mut [Vec<Range<usize>>; 2], [head, tail]: [&str; 2]) {
    // Two entities of one name: the first occurrence is the head.
    if head == tail {
        heads.truncate(1);
    }
    let (longer, shorter) = if head.len() >= tail.len() { (heads, tails) } else { (tails, heads) };
    shorter.retain(|span| {
        let next = longer.get(longer.partition_point(|other| other.end <= span.start));
        next.is_none_or(|other| !overlap(span, other))
    });
}

fn as_token(text: &str, name: &str) -> Vec<Range<usize>> {
    let is_gap = |at: usize| text.as_bytes().get(at).is_none_or(u8::is_ascii_whitespace);
    occurrences(text, name, |span| is_gap(span.start.wrapping_sub(1)) && is_gap(span.end))
}

/// Finds a name with punctuation attached, as in GIDS, or with only some of its underscores, as in NYT10.
fn as_words(text: &str, name: &str) -> Vec<Range<usize>> {
    let text = text.replace('_', " ");
    occurrences(&text, &name.replace('_', " "), |span| on_word_boundaries(&text, span))
}
