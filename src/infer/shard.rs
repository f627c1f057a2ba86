//! A share of the pairs, for one of several workers.

use std::str::FromStr;

use crate::bag::pair_key;
use crate::data::Seed;
use crate::{Error, Result};

/// One of `count` shares into which pairs fall by a hash, so workers need not agree on anything but `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    count: u64,
}

impl Default for Shard {
    /// All pairs.
    fn default() -> Self {
        Self { number: 1, count: 1 }
    }
}

impl Shard {
    /// The `number`-th of `count`, counted from 1.
    pub fn new(number: u64, count: u64) -> Result<Self> {
        Error::unless_within("a shard's number", number, 1..=count).map(|()| Self { number, count })
    }

    /// Whether the pair, in either order, is in this share.
    pub fn contains(self, head: &str, tail: &str) -> bool {
        self.count == 1 || Seed(pair_key(head, tail)).named("shard").0 % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = Error;

    /// Reads `I/N`.
    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
        let (number, count) =
            numbers.ok_or_else(|| Error::Config(format!("a shard is written I/N, such as 1/4, not {text:?}")))?;
        Self::new(number, count)
    }
}
