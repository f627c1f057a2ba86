//! What a knowledge graph's relations mean for one another.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::Fact;

/// The rules of each sort that a summary lists, at most.
const SHOWN: usize = 10;

/// The names of hierarchies that lead to the broader, and of those that lead to the narrower, in letters and digits alone.
const HIERARCHIES: [&[&str]; 2] = [
    &["isa", "subclassof", "broader", "hasbroader", "kindof", "subtypeof", "p279"],
    &["inverseisa", "hassubclass", "superclassof", "narrower", "hasnarrower", "hassubtype"],
];

/// If a relation's English name says that it is a hierarchy: whether the narrower is the head (0) or the tail (1).
pub(crate) fn narrower_side(name: &str) -> Option<usize> {
    let last = name.rsplit(['/', '#', ':']).next().unwrap_or(name);
    let plain = last.to_lowercase().replace(|sign: char| !sign.is_alphanumeric(), "");
    HIERARCHIES.iter().position(|names| names.contains(&&*plain))
}

/// Something that holds of one relation or of two.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rule {
    /// A fact of this relation also holds from its tail to its head, as with `interacts_with`.
    Symmetric(String),
    /// Each of the two says from tail to head what the other says from head to tail, as `part_of` and `has_part` do.
    Inverse(String, String),
    /// The relation forms a hierarchy in which the tail is the broader, as with `is_a`.
    Broader(String),
    /// The relation forms a hierarchy in which the tail is the narrower, as with `has_subclass`.
    Narrower(String),
    /// The two conflict on one pair of entities, as `increases` and `decreases` do.
    Opposite(String, String),
    /// None of the earlier rules holds of this relation.
    Plain(String),
}

impl Rule {
    /// The relations that it is about. A rule on one relation gives that twice.
    pub(crate) fn relations(&self) -> [&str; 2] {
        match self {
            Self::Symmetric(one) | Self::Broader(one) | Self::Narrower(one) | Self::Plain(one) => [one, one],
            Self::Inverse(one, other) | Self::Opposite(one, other) => [one, other],
        }
    }

    /// The same rule on the relations that `rename` gives.
    pub(crate) fn renamed<E>(mut self, rename: impl Fn(&str) -> Result<String, E>) -> Result<Self, E> {
        match &mut self {
            Self::Symmetric(one) | Self::Broader(one) | Self::Narrower(one) | Self::Plain(one) => *one = rename(one)?,
            Self::Inverse(one, other) | Self::Opposite(one, other) => (*one, *other) = (rename(one)?, rename(other)?),
        }
        Ok(self)
    }

    /// Whether an `earlier` rule cannot stand beside this one.
    fn replaces(&self, earlier: &Self) -> bool {
        let shared = self.relations().map(|relation| earlier.relations().contains(&relation));
        match (self, earlier) {
            (Self::Plain(_), _) => shared[0],
            (Self::Opposite(..), Self::Opposite(..)) => shared == [true; 2],
            (Self::Opposite(..), _) | (_, Self::Opposite(..) | Self::Plain(_)) => false,
            (Self::Inverse(..), Self::Broader(_) | Self::Narrower(_)) => false,
            (Self::Broader(_) | Self::Narrower(_), Self::Inverse(..)) => false,
            _ => shared.contains(&true),
        }
    }
}

/// The rules that hold in a knowledge graph. It displays as a summary for people.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    rules: Vec<Rule>,
}

impl FromIterator<Rule> for Schema {
    /// A rule takes the place of the earlier ones that contradict it.
    fn from_iter<I: IntoIterator<Item = Rule>>(all: I) -> Self {
        let mut rules = Vec::new();
        for rule in all {
            rules.retain(|earlier| !rule.replaces(earlier));
            rules.push(rule);
        }
        Self { rules }
    }
}

impl Schema {
    /// The rules that stand.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The relation that says from tail to head what this one says from head to tail. That of a symmetric relation is itself.
    pub fn inverse(&self, relation: &str) -> Option<&str> {
        let mirrors = self.rules.iter().filter(|rule| matches!(rule, Rule::Symmetric(_) | Rule::Inverse(..)));
        mirrors.map(Rule::relations).find_map(|both| Some(both[1 - both.iter().position(|&one| one == relation)?]))
    }

    /// The same fact, said from its tail to its head.
    pub(crate) fn mirror(&self, fact: &Fact) -> Option<Fact> {
        self.inverse(&fact.relation).map(|inverse| Fact::new(&fact.tail, inverse, &fact.head))
    }
}

impl Display for Schema {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut lists = [const { Vec::new() }; 4];
        for rule in &self.rules {
            match rule {
                Rule::Symmetric(one) => lists[0].push(format!("{one} is symmetric")),
                Rule::Inverse(one, other) => lists[1].push(format!("{one} is the inverse of {other}")),
                Rule::Broader(one) => lists[2].push(format!("{one} is a hierarchy, with the broader as the tail")),
                Rule::Narrower(one) => lists[2].push(format!("{one} is a hierarchy, with the broader as the head")),
                Rule::Opposite(one, other) => lists[3].push(format!("{one} is the opposite of {other}")),
                Rule::Plain(_) => {}
            }
        }
        if lists.iter().all(Vec::is_empty) {
            return out.write_str("No relation is taken to be symmetric, an inverse, a hierarchy or an opposite");
        }
        out.write_str("Rules of the relations:")?;
        for list in lists {
            list.iter().take(SHOWN).try_for_each(|line| write!(out, "\n  {line}"))?;
            if list.len() > SHOWN {
                write!(out, "\n  and {} more of that sort", list.len() - SHOWN)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Rule::*;
    use super::*;

    #[test]
    fn a_later_rule_replaces_only_those_that_contradict_it() {
        let [a, b, c] = ["a", "b", "c"].map(|name| move || name.to_owned());
        let rules = [Symmetric(a()), Opposite(a(), c()), Inverse(b(), a()), Broader(b()), Narrower(b())];
        let schema = Schema::from_iter(rules.clone());
        assert_eq!(schema.rules(), [Opposite(a(), c()), Inverse(b(), a()), Narrower(b())]);
        assert_eq!(["a", "b", "c"].map(|name| schema.inverse(name)), [Some("b"), Some("a"), None]);
        assert_eq!(Schema::from_iter(rules.into_iter().chain([Plain(a())])).rules(), [Narrower(b()), Plain(a())]);
    }
}
