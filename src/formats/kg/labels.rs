//! Names in several languages, of which one is kept: the French for bread would otherwise link the English "pain".

use std::collections::BTreeMap;

use crate::Result;
use crate::data::Name;
use crate::formats::account::Tally;

/// Names that show which language a file is in.
const SAMPLE: usize = 10_000;

/// Passes on one file's names. An id's first name is the one shown, so aliases come last.
pub(super) struct Labels {
    language: Option<String>,
    /// Until the language is known: each name's own, and whether it is an alias.
    waiting: Vec<(Name, String, bool)>,
    aliases: Vec<Name>,
}

/// A language's code in lower case, with UMLS's code for English as RDF has it.
fn code(tag: &str) -> String {
    if tag.eq_ignore_ascii_case("eng") { "en".into() } else { tag.to_ascii_lowercase() }
}

impl Labels {
    pub fn new(tally: &Tally) -> Self {
        Self { language: tally.inputs.language.as_deref().map(code), waiting: Vec::new(), aliases: Vec::new() }
    }

    /// `tag` is the name's language, which may be empty.
    #[inline]
    pub fn add(&mut self, name: Name, tag: &str, is_alias: bool, tally: &mut Tally) -> Result<()> {
        if tag.is_empty() && !is_alias { tally.name(name) } else { self.sort(name, tag, is_alias, tally) }
    }

    fn sort(&mut self, name: Name, tag: &str, is_alias: bool, tally: &mut Tally) -> Result<()> {
        // Wikidata's `mul` stands for every language that has no label of its own.
        let is_kept = matches!(tag, "" | "mul") || {
            let Some(language) = &self.language else {
                self.waiting.push((name, code(tag), is_alias));
                return if self.waiting.len() < SAMPLE { Ok(()) } else { self.choose(tally) };
            };
            tag == language
                || code(tag).strip_prefix(language).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        if !is_kept {
            tally.count_irregular("names left out for being in another language");
        } else if is_alias || tag == "mul" {
            self.aliases.push(name);
        } else {
            tally.name(name)?;
        }
        Ok(())
    }

    /// Chooses English, unless another language has more than twice as many names.
    fn choose(&mut self, tally: &mut Tally) -> Result<()> {
        let waiting = std::mem::take(&mut self.waiting);
        let mut counts = BTreeMap::<&str, usize>::new();
        waiting.iter().for_each(|(_, tag, _)| *counts.entry(tag.split('-').next().unwrap_or(tag)).or_default() += 1);
        let english = counts.get("en").copied().unwrap_or(0);
        let other = counts.into_iter().max_by_key(|&(_, count)| count).filter(|&(_, count)| count > 2 * english);
        self.language.get_or_insert_with(|| other.map_or("en", |(language, _)| language).into());
        waiting.into_iter().try_for_each(|(name, tag, is_alias)| self.add(name, &tag, is_alias, tally))
    }

    pub fn finish(mut self, tally: &mut Tally) -> Result<()> {
        self.choose(tally)?;
        self.aliases.into_iter().try_for_each(|name| tally.name(name))
    }
}
