//! The paper's equations as it writes them: in double precision, one token at a time, with nothing shared or fused.

use std::collections::BTreeSet;

use ugre::bag::{Batch, Evidence, Facts};
use ugre::model::{KgLoss, PaperConfig};
use ugre::ops::Activation;

use crate::weights::{Matrix, Weights};

/// Table rows, and the places among them where the hop starts and ends.
pub type Hop = (Vec<u32>, [usize; 2]);

/// A sentence or a path.
pub type Item = Vec<Hop>;

/// The items of each bag, spelt out.
pub fn bags(evidence: &Evidence) -> Vec<Vec<Item>> {
    let hop = |&hop: &u32| {
        let tokens = evidence.hops.tokens(hop as usize).map(|token| evidence.rows[token as usize]);
        (tokens.collect(), evidence.hops.ends(hop as usize))
    };
    let mut items = evidence.items.iter().map(|hops| hops.iter().map(hop).collect());
    evidence.sizes.iter().map(|&size| items.by_ref().take(size).collect()).collect()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn minus(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub fn softmax(scores: &[f64]) -> Vec<f64> {
    let total: f64 = scores.iter().map(|score| score.exp()).sum();
    scores.iter().map(|score| score.exp() / total).collect()
}

fn activate(activation: Activation, value: f64) -> f64 {
    match activation {
        Activation::Tanh => value.tanh(),
        Activation::Relu => value.max(0.0),
        Activation::Identity => value,
    }
}

/// A model: its settings, its weights, and the number of training pairs in each class.
#[derive(Clone, Copy)]
pub struct Naive<'a> {
    pub config: &'a PaperConfig,
    pub weights: &'a Weights,
    pub label_counts: &'a [u64],
}

impl Naive<'_> {
    /// `W x + b` for a layer.
    fn affine(&self, layer: &str, input: &[f64]) -> Vec<f64> {
        let [weight, bias] = ["weight", "bias"].map(|part| &self.weights[&format!("{layer}.{part}")]);
        assert_eq!(input.len(), weight.len());
        let output = |at: usize| bias[0][at] + input.iter().zip(weight).map(|(x, row)| x * row[at]).sum::<f64>();
        (0..bias[0].len()).map(output).collect()
    }

    /// Equation 2.
    pub fn latent(&self, head: u32, tail: u32) -> Vec<f64> {
        let table =
            &self.weights[if self.config.tables.separate_entities { "tables.entities" } else { "tables.tokens" }];
        minus(&table[tail as usize], &table[head as usize])
    }

    /// Equation 1 for each relation.
    pub fn plausibility(&self, latent: &[f64], bias: f64) -> Vec<f64> {
        let gaps = self.weights["kg.relations"].iter().map(|relation| minus(latent, relation));
        gaps.map(|gap| bias - dot(&gap, &gap).sqrt()).collect()
    }

    /// Equation 3 in equation 7, or the authors' hinge against the next fact's head or tail in turn.
    pub fn kg_loss(&self, facts: &Facts) -> f64 {
        let count = facts.heads.len();
        let loss = |at: usize| {
            let (head, relation, tail) = (facts.heads[at], facts.relations[at] as usize, facts.tails[at]);
            let KgLoss::Hinge { margin } = self.config.kg_loss else {
                return -softmax(&self.plausibility(&self.latent(head, tail), 0.0))[relation].ln();
            };
            let l1 = |(head, tail)| {
                let gap = minus(&self.latent(head, tail), &self.weights["kg.relations"][relation]);
                gap.into_iter().map(f64::abs).sum::<f64>()
            };
            let wrong = [(facts.heads[(at + 1) % count], tail), (head, facts.tails[(at + 1) % count])][at % 2];
            (f64::from(margin) + l1((head, tail)) - l1(wrong)).max(0.0)
        };
        (0..count).map(loss).sum::<f64>() / count as f64
    }

    /// Equation 10. Beyond a hop's edge the word is zero.
    fn token(&self, (tokens, ends): &Hop, at: isize) -> Vec<f64> {
        let word = tokens.get(at as usize).map(|&row| self.weights["tables.tokens"][row as usize].clone());
        let mut vector = word.unwrap_or(vec![0.0; self.config.tables.width]);
        for (table, &end) in ["tables.from_start", "tables.from_end"].into_iter().zip(ends) {
            let reach = self.weights[table].len() as isize / 2;
            vector.extend(&self.weights[table][((at - end as isize).clamp(-reach, reach) + reach) as usize]);
        }
        vector
    }

    /// Equation 11, with the activation before the maximum.
    pub fn cnn_max(&self, encoder: &str, item: &Item) -> Vec<f64> {
        let mut best = vec![f64::NEG_INFINITY; self.config.filters];
        let places = self.weights.get(&format!("{encoder}.places"));
        for (place, hop) in item.iter().enumerate() {
            for at in 0..hop.0.len() as isize {
                let window = [at - 1, at, at + 1].map(|at| self.token(hop, at)).concat();
                for (filter, response) in self.affine(encoder, &window).into_iter().enumerate() {
                    let response = response + places.map_or(0.0, |places| places[place][filter]);
                    best[filter] = best[filter].max(activate(self.config.activation, response));
                }
            }
        }
        best
    }

    /// Equations 4 and 5: the items' weights, and their sum.
    pub fn attend(&self, items: &[Vec<f64>], latent: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let key = |item: &[f64]| -> Vec<f64> {
            self.affine("attention.key", item)
                .into_iter()
                .map(|x| activate(self.config.attention_activation, x))
                .collect()
        };
        let weights = softmax(&items.iter().map(|item| dot(latent, &key(item))).collect::<Vec<_>>());
        let sum = |at: usize| items.iter().zip(&weights).map(|(item, weight)| weight * item[at]).sum();
        let sum = (0..self.config.filters).map(sum).collect();
        (weights, sum)
    }

    /// `[p_all; p_complex; p_simple]` of equations 5 and 8, or `p_all` alone.
    pub fn paths(&self, paths: &[Item], vectors: &[Vec<f64>], latent: &[f64]) -> Vec<f64> {
        let all = self.attend(vectors, latent).1;
        let Some(ranking) = &self.config.ranking else { return all };
        let complexity = |path: &Item| {
            let tokens: Vec<u32> = path.iter().flat_map(|hop| hop.0.clone()).collect();
            dot(&ranking.weights, &[tokens.len() as f64, BTreeSet::from_iter(&tokens).len() as f64])
        };
        let mut ranked: Vec<_> = paths.iter().map(complexity).zip(vectors).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ranked: Matrix = ranked.into_iter().map(|(_, vector)| vector.clone()).collect();
        let j = ranking.top.min(ranked.len());
        [all, self.attend(&ranked[ranked.len() - j..], latent).1, self.attend(&ranked[..j], latent).1].concat()
    }

    /// The `o` of equations 6 and 9.
    pub fn classify(&self, vector: &[f64]) -> Vec<f64> {
        self.affine("classifier.output", vector)
    }

    pub fn logits(&self, batch: &Batch) -> Matrix {
        let logits = |(bag, (sentences, paths)): (usize, (Vec<Item>, Vec<Item>))| {
            let latent = self.latent(batch.heads[bag], batch.tails[bag]);
            let encode =
                |encoder, items: &[Item]| items.iter().map(|item| self.cnn_max(encoder, item)).collect::<Matrix>();
            let sentences = self.attend(&encode("sentence_encoder", &sentences), &latent).1;
            self.classify(&[sentences, self.paths(&paths, &encode("path_encoder", &paths), &latent)].concat())
        };
        bags(&batch.sentences).into_iter().zip(bags(&batch.paths)).enumerate().map(logits).collect()
    }

    /// The text term of equation 7.
    pub fn text_loss(&self, logits: &Matrix, classes: &[u32]) -> f64 {
        let loss = |(logits, &class): (&Vec<f64>, &u32)| {
            let weight = (self.label_counts[class as usize] as f64).powf(self.config.class_weight_power.into());
            -weight * softmax(logits)[class as usize].ln()
        };
        logits.iter().zip(classes).map(loss).sum::<f64>() / classes.len() as f64
    }

    /// Equation 7.
    pub fn loss(&self, batch: &Batch) -> f64 {
        self.text_loss(&self.logits(batch), &batch.classes()) + self.kg_loss(&batch.facts)
    }
}
