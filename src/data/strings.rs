//! Many strings in one buffer.

use std::ops::Range;

use hashbrown::HashTable;
use itertools::Itertools;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Ragged, RaggedSpool, Scratch, columns};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub(crate) struct Strings {
    bytes: Ragged<u8>,
}
columns!(Strings { bytes } if is_sound);

impl Strings {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    fn is_sound(&self) -> bool {
        (0..self.len()).into_par_iter().with_min_len(1 << 12).all(|index| str::from_utf8(&self.bytes[index]).is_ok())
    }

    #[allow(unsafe_code, reason = "checking a long sentence again for each of its pairs takes quadratic time")]
    pub fn get(&self, index: usize) -> &str {
        // SAFETY: a row is either pushed from a `str` or mapped from a file, and `is_sound` checks each mapped one.
        unsafe { str::from_utf8_unchecked(&self.bytes[index]) }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn push(&mut self, text: &str) {
        self.bytes.push_with(|bytes| bytes.extend_from_slice(text.as_bytes()));
    }

    /// The distinct strings of sorted `lists`, sorted, and the place among them of each string of each list.
    pub fn union(lists: &[&Self]) -> (Self, Vec<Vec<u32>>) {
        let (mut all, mut places, mut latest) = (Self::default(), vec![Vec::new(); lists.len()], None);
        for (text, list) in lists.iter().enumerate().map(|(at, list)| list.iter().map(move |text| (text, at))).kmerge()
        {
            if latest.replace(text) != Some(text) {
                all.push(text);
            }
            places[list].push(all.len() as u32 - 1);
        }
        (all, places)
    }

    /// Looks `text` up in strings that are sorted. A mapped file then needs no index built at load time.
    pub fn find(&self, text: &str) -> Option<u32> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.bytes[middle].cmp(text.as_bytes()) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(middle as u32),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(texts: I) -> Self {
        let mut strings = Self::default();
        texts.into_iter().for_each(|text| strings.push(text.as_ref()));
        strings
    }
}

/// [`Strings`] that are being written.
#[derive(Debug)]
pub(crate) struct StringsSpool(RaggedSpool<u8>);

impl StringsSpool {
    pub fn new(scratch: &Scratch) -> Self {
        Self(RaggedSpool::new(scratch))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, text: &str) {
        self.0.push(text.as_bytes());
    }

    /// Adds some of the strings of `other`.
    pub fn append_rows(&mut self, other: &Strings, rows: Range<usize>) {
        self.0.append_rows(&other.bytes, rows, |&byte| byte);
    }

    pub fn finish(self) -> Result<Strings> {
        Ok(Strings { bytes: self.0.finish()? })
    }
}

/// Numbers distinct strings in order of first sight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Interner {
    pub strings: Strings,
    /// Each id with half of its string's hash, so that growing the table reads no string.
    ids: HashTable<(u32, u32)>,
}

#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &str) -> u32 {
        let (hash, strings) = (xxh3_64(text.as_bytes()) as u32, &mut self.strings);
        let same = |&(id, other): &(u32, u32)| other == hash && strings.bytes[id as usize] == *text.as_bytes();
        let entry = self.ids.entry(spread(hash), same, |&(_, hash)| spread(hash));
        let added = entry.or_insert_with(|| {
            strings.push(text);
            (strings.len() as u32 - 1, hash)
        });
        added.get().0
    }

    /// The id of a string that has been interned.
    pub fn get(&self, text: &str) -> Option<u32> {
        let hash = xxh3_64(text.as_bytes()) as u32;
        let same = |&(id, other): &(u32, u32)| other == hash && self.strings.get(id as usize) == text;
        self.ids.find(spread(hash), same).map(|&(id, _)| id)
    }

    /// The strings in sorted order, and each old id's place among them.
    pub fn sorted(&self) -> (Strings, Vec<u32>) {
        let mut order: Vec<(&str, u32)> = self.strings.iter().zip(0..).collect();
        order.par_sort_unstable();
        let mut places = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &(_, id))| places[id as usize] = place);
        (order.iter().map(|(text, _)| text).collect(), places)
    }
}
