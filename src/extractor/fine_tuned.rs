//! A fine-tuned transformer with its tokenizer, which reads each passage once.

use std::sync::{Mutex, PoisonError};

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bag::Bags;
use crate::model::{Pass, TransformerReader};
use crate::ops::floats;
use crate::pretrained::{Passage, Subwords};
use crate::reading::Outline;

/// The tokens in a batch on the CPU, where they should stay in a core's cache, and on a GPU.
const BATCH_TOKENS: [usize; 2] = [768, 16_384];
/// The readings that are remembered are forgotten when they take about this many bytes.
const MEMORY: usize = 128 << 20;

/// A transformer moves the log-odds of a sentence's reading `trust` of the way to its own, but up by no more than
/// `lift`. That bounds a score before the transformer has read anything.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blend {
    trust: f32,
    pub lift: f32,
}

impl Blend {
    /// That of new models.
    const USUAL: Self = Self { trust: 0.8, lift: 3.0 };
    /// That of the models of format 3, which did not save it.
    pub(super) const FORMAT_3: Self = Self { trust: 0.8, lift: 3.0 };

    pub fn apply(self, reading: f32, transformers: f32) -> f32 {
        reading + (self.trust * (transformers - reading)).clamp(f32::MIN, self.lift)
    }

    pub(super) fn is_sound(self) -> bool {
        (0.0..=1.0).contains(&self.trust) && (0.0..=99.0).contains(&self.lift)
    }
}

#[derive(Debug)]
pub(crate) struct FineTuned {
    pub blend: Blend,
    pub reader: TransformerReader,
    pub tokenizer: Subwords,
    /// The readings of the passages that it has met, so that weighing a finding's evidence encodes nothing again.
    memory: Mutex<HashMap<Passage, Vec<f32>>>,
}

impl FineTuned {
    pub fn new(reader: TransformerReader, tokenizer: Subwords) -> Self {
        Self { blend: Blend::USUAL, reader, tokenizer, memory: Mutex::default() }
    }

    /// The log-odds of each relation for each sentence of `bags`; `None` for a hop that is no sentence.
    pub fn readings(&self, bags: &Bags, room: Option<usize>) -> Vec<Option<Vec<f32>>> {
        let of_bag = |index: usize| {
            let bag = bags.get(index);
            bag.sentences.iter().map(move |&hop| Some(self.tokenizer.passage(&Outline::new(bag.sentence(hop)?))))
        };
        let passages: Vec<Option<Passage>> = (0..bags.len()).into_par_iter().flat_map_iter(of_bag).collect();
        let memory = || self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let recall = |passage: &Option<Passage>| memory().get(passage.as_ref()?).cloned();
        let (mut readings, mut seen) = (Vec::from_iter(passages.iter().map(recall)), HashSet::new());
        let unread =
            passages.iter().zip(&readings).filter_map(|(passage, known)| passage.as_ref().filter(|_| known.is_none()));
        let unread = Vec::from_iter(unread.filter(|&passage| seen.insert(passage)));
        let read: HashMap<&Passage, Vec<f32>> = unread.iter().copied().zip(self.read(&unread, room)).collect();
        for (passage, readings) in passages.iter().zip(&mut readings).filter(|(_, readings)| readings.is_none()) {
            *readings = passage.as_ref().map(|passage| read[passage].clone());
        }
        let mut memory = memory();
        for (passage, readings) in read {
            if memory.len() * (256 + size_of_val(&readings[..])) > MEMORY {
                memory.clear();
            }
            memory.insert(passage.clone(), readings);
        }
        readings
    }

    fn read(&self, passages: &[&Passage], room: Option<usize>) -> Vec<Vec<f32>> {
        let batches = self.reader.batches(passages.iter().copied(), BATCH_TOKENS[usize::from(room.is_some())], room);
        let read = |batch| {
            let (batches, pass) = (std::slice::from_ref(batch), Pass::inference());
            let logits = floats(self.reader.classify(self.reader.encode(batches, &pass), &pass));
            Vec::from_iter(logits.chunks(logits.len() / batches[0].len()).map(Vec::from))
        };
        batches.par_iter().with_max_len(1).flat_map_iter(read).collect()
    }
}
