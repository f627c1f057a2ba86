//! UKG-RE's sentences: head id, text with `[HEAD]` and `[TAIL]`, tail id.

use memchr::memchr_iter;

use super::example::{Example, NO_ENTITY};
use crate::data::limits::LINE_BYTES;
use crate::data::{Mention, Sentence, check_mention_count};
use crate::formats::scan::{Parsed, clean, tab_cells};

pub(crate) const MARKS: [&str; 2] = ["[HEAD]", "[TAIL]"];

/// The ids take the marks' places in the text, so that the sentences of different pairs stay different.
pub(crate) fn parse(line: &str) -> Parsed<Example> {
    let [head, marked, tail] = tab_cells(line)?.map(clean);
    if head.is_empty() || tail.is_empty() {
        return Err("expected head id, text and tail id, but an id is empty".into());
    }
    let ids = [&*head, &*tail];
    let mut sentence = Sentence::new(String::with_capacity(line.len()), Vec::with_capacity(2));
    let (mut copied, mut found) = (0, [false; 2]);
    for at in memchr_iter(b'[', marked.as_bytes()) {
        if let Some(side) = MARKS.iter().position(|mark| marked[at..].starts_with(mark)) {
            let Sentence { text, mentions, .. } = &mut sentence;
            text.push_str(&marked[copied..at]);
            mentions.push(Mention::new(ids[side], text.len()..text.len() + ids[side].len()));
            text.push_str(ids[side]);
            (copied, found[side]) = (at + MARKS[side].len(), true);
            check_mention_count(mentions.len())?;
            if text.len() > LINE_BYTES {
                return Err("with its ids in place, the text is longer than a line may be".into());
            }
        }
    }
    sentence.text.push_str(&marked[copied..]);
    Ok(match found {
        [true, true] => Example { sentence: Some(sentence), ..Example::default() },
        [false, false] => return Err("the text has neither [HEAD] nor [TAIL]".into()),
        _ => Example { irregular: vec![NO_ENTITY], ..Example::default() },
    })
}
