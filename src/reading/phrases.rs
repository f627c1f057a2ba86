//! An outline as words again, for a reader that has been pretrained on plain text.

use super::outline::Outline;

/// The words that are read on the outer side of each of the two mentions. Twice as many are read on the inner side.
pub(crate) const REACH: usize = 6;
/// The most bytes of a mention that is spelt out.
const LONGEST_NAME: usize = 320;

pub(crate) enum Phrase<'a> {
    Word(&'a str),
    /// The head (`side` 0) or the tail, with its own words unless they are very long, and the word for its type.
    End {
        side: usize,
        name: Option<&'a str>,
        kind: &'a str,
    },
}

/// The last word of a type, as "person" is of `/people/person`.
fn word_for(kind: &str) -> &str {
    kind.rsplit(['/', '#', ':']).find(|part| !part.is_empty()).unwrap_or("something")
}

impl Outline<'_> {
    /// The two mentions, with the words within `reach` of them. Any other mention is the word for its type.
    pub fn phrases(&self, reach: usize) -> impl Iterator<Item = Phrase<'_>> {
        let (ends, mentions) = (self.ends(), self.sentence.ends());
        let (first, second) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let (cut, resume) = (first + 2 * reach + 1, second.saturating_sub(2 * reach));
        let phrase = move |at: usize| {
            let token = &self.tokens[at];
            match ends.iter().position(|&end| end == at) {
                Some(side) => {
                    let name = Some(&self.sentence.text()[mentions[side].span.clone()]);
                    let kind = word_for(token.kind.unwrap_or_default());
                    Phrase::End { side, name: name.filter(|name| name.len() <= LONGEST_NAME), kind }
                }
                None if at == cut && cut + 1 < resume => Phrase::Word("…"),
                None => Phrase::Word(token.kind.map_or(&token.text, word_for)),
            }
        };
        let around = first.saturating_sub(reach)..self.tokens.len().min(second + reach + 1);
        around.filter(move |&at| at <= cut || at >= resume).map(phrase)
    }
}
