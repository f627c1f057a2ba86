//! The release of Dai et al. (2021): Lin's six columns, then a KG path, a textual path and a hybrid path.

use super::example::Example;
use super::lin;
use crate::data::{GivenPath, Mention, PathKind, Sentence};
use crate::formats::scan::{Parsed, clean, tab_cells};

/// A cell that holds this is empty.
pub(crate) const EMPTY: &str = "PADDING";

const HOPS: [(&str, &str); 3] = [("<s1>", "</s1>"), ("<s2>", "</s2>"), ("<s3>", "</s3>")];

/// The tokens that mark a hop's ends. They also serve as the ends' ids, which the release does not give.
const ENDS: [&str; 2] = ["<e1>", "<e2>"];

/// Building the paths is half of the work, and a corpus has no use for them.
pub(crate) fn parse(line: &str, with_paths: bool) -> Parsed<Example> {
    let [head, tail, head_name, tail_name, relation, tokens, kg, textual, hybrid] = tab_cells(line)?;
    let [(head, head_kind), (tail, tail_kind)] = [head, tail].map(|id| typed(id.trim()));
    let is_filled = |cell: &str| !cell.trim().is_empty() && !cell.contains(EMPTY);
    let mut example = lin::example([head, tail, head_name, tail_name, relation], is_filled(tokens).then_some(tokens))?;
    for mention in example.sentence.iter_mut().flat_map(|sentence| &mut sentence.mentions) {
        mention.kind = if mention.id == example.head { head_kind } else { tail_kind }.map(Into::into);
    }
    for (kind, cell) in [(PathKind::Kg, kg), (PathKind::Textual, textual), (PathKind::Hybrid, hybrid)] {
        if with_paths && is_filled(cell) {
            match hops(&clean(cell)) {
                Some(hops) => example.paths.push(GivenPath { kind, hops }),
                None => example.irregular.push("paths left out for a hop that lacks its marks"),
            }
        }
    }
    Ok(example)
}

/// The id and the type in `C0004057_T121`. The biomedical release writes UMLS's semantic type after each concept.
fn typed(id: &str) -> (&str, Option<&str>) {
    let is_code = |code: &str, letter: char| {
        code.strip_prefix(letter).is_some_and(|rest| rest.len() >= 3 && rest.bytes().all(|byte| byte.is_ascii_digit()))
    };
    match id.split_once('_') {
        Some((id, kind)) if !kind.is_empty() && (is_code(id, 'C') || is_code(kind, 'T')) => (id, Some(kind)),
        _ => (id, None),
    }
}

fn hops(mut path: &str) -> Option<Vec<Sentence>> {
    let mut hops = Vec::with_capacity(HOPS.len());
    for (open, close) in HOPS {
        let Some(start) = find(path, open) else { break };
        let rest = &path[start + open.len()..];
        let (text, after) = rest.split_at(find(rest, close)?);
        let text = text.trim();
        let [start, end] = ENDS.map(|mark| find(text, mark).map(|at| Mention::new(mark, at..at + mark.len())));
        hops.push(Sentence::new(text, vec![start?, end?]));
        path = &after[close.len()..];
    }
    (!hops.is_empty()).then_some(hops)
}

/// Where `tag` first stands. Tags are rare and short, so looking for their `<` beats a substring search.
fn find(text: &str, tag: &str) -> Option<usize> {
    memchr::memchr_iter(b'<', text.as_bytes()).find(|&at| text[at..].starts_with(tag))
}
