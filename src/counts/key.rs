//! What names a count: a hash for the model, or words for a person.

use std::fmt::Display;

use crate::data::Seed;

/// A family's name followed by its parts. Hashes are stored in models, so a count that changes needs a new name.
pub(super) trait Key: Clone {
    fn of(family: &str) -> Self;

    /// Adds a part, which is hashed as `code` and spelt as `name`.
    fn and(self, code: u64, name: impl Display) -> Self;

    fn hash(&self) -> u64;

    /// Adds the place of a choice among `names`.
    #[inline]
    fn one_of(self, choice: usize, names: &[&str]) -> Self {
        self.and(choice as u64, names[choice])
    }

    #[inline]
    fn side(self, side: usize) -> Self {
        self.one_of(side, &["head", "tail"])
    }

    #[inline]
    fn order(self, [head, tail]: [usize; 2]) -> Self {
        self.one_of((head < tail).into(), &["tail first", "head first"])
    }

    #[inline]
    fn word(self, word: &str) -> Self {
        self.and(hash_of(word), word)
    }
}

/// FNV-1a, which the compiler works out for a literal.
#[inline]
pub(super) fn hash_of(name: &str) -> u64 {
    name.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

impl Key for u64 {
    #[inline]
    fn of(family: &str) -> Self {
        hash_of(family)
    }

    #[inline]
    fn and(self, code: u64, _: impl Display) -> Self {
        Seed(self).at(code).0
    }

    #[inline]
    fn hash(&self) -> u64 {
        *self
    }
}

impl Key for (u64, String) {
    fn of(family: &str) -> Self {
        (hash_of(family), family.into())
    }

    fn and(self, code: u64, name: impl Display) -> Self {
        (self.0.and(code, ""), format!("{}, {name}", self.1))
    }

    fn hash(&self) -> u64 {
        self.0
    }
}
