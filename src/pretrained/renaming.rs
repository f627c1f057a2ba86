//! From the names and layouts of a checkpoint's tensors to those of a [`Transformer`](crate::model::Transformer).

use super::tensors::Tensors;
use crate::model::TransformerConfig;
use crate::store::Weights;

/// Older spellings and DistilBERT's, each with BERT's own.
const SYNONYMS: [(&str, &str); 11] = [
    (".gamma", ".weight"),
    (".beta", ".bias"),
    ("transformer.layer.", "encoder.layer."),
    ("q_lin", "self.query"),
    ("k_lin", "self.key"),
    ("v_lin", "self.value"),
    ("out_lin", "output.dense"),
    ("sa_layer_norm", "attention.output.LayerNorm"),
    ("ffn.lin1", "intermediate.dense"),
    ("ffn.lin2", "output.dense"),
    ("output_layer_norm", "output.LayerNorm"),
];

/// The name that BERT's bare encoder has for a tensor; `None` for one of a pooler or of a task's head.
pub(super) fn usual_name(name: &str) -> Option<String> {
    let name = SYNONYMS.iter().fold(format!(".{name}"), |name, (other, usual)| name.replace(other, usual));
    let start = name.find(".embeddings.").or(name.find(".encoder.layer."))?;
    Some(name[start + 1..].into())
}

struct Renaming {
    tensors: Tensors,
    weights: Weights,
}

impl Renaming {
    fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        match self.tensors.remove(name) {
            Some((own, values)) if own == shape => Ok(values),
            Some((own, _)) => Err(format!("has {name} of shape {own:?}, where config.json implies {shape:?}")),
            None => Err(format!("has no tensor of floats for {name}")),
        }
    }

    fn norm(&mut self, ours: &str, theirs: &str, width: usize) -> Result<(), String> {
        for (part, their_part) in [("gain", "weight"), ("bias", "bias")] {
            let values = self.take(&format!("{theirs}.LayerNorm.{their_part}"), &[width])?;
            self.weights.insert_values(format!(".{ours}.{part}"), vec![1, width], values);
        }
        Ok(())
    }

    /// Makes one layer of several that read the same input. PyTorch keeps a weight as `[outputs, inputs]`.
    fn dense(&mut self, ours: &str, theirs: &[String], [inputs, outputs]: [usize; 2]) -> Result<(), String> {
        let (mut rows, mut bias) = (Vec::new(), Vec::new());
        for theirs in theirs {
            rows.extend(self.take(&format!("{theirs}.weight"), &[outputs, inputs])?);
            bias.extend(self.take(&format!("{theirs}.bias"), &[outputs])?);
        }
        let weight = (0..inputs).flat_map(|input| rows[input..].iter().step_by(inputs).copied()).collect();
        self.weights.insert_values(format!(".{ours}.weight"), vec![inputs, bias.len()], weight);
        self.weights.insert_values(format!(".{ours}.bias"), vec![1, bias.len()], bias);
        Ok(())
    }
}

/// The weights of an encoder whose positions start at row `first`. The error says what the file lacks.
pub(super) fn weights(tensors: Tensors, config: &TransformerConfig, first: usize) -> Result<Weights, String> {
    let TransformerConfig { vocabulary, width, inner, places, .. } = *config;
    let mut all = Renaming { tensors, weights: Weights::default() };
    let words = all.take("embeddings.word_embeddings.weight", &[vocabulary, width])?;
    all.weights.insert_values(".words".into(), vec![vocabulary, width], words);
    let mut positions =
        all.take("embeddings.position_embeddings.weight", &[first + places, width])?.split_off(first * width);
    // A sequence is always one segment, so the first segment's vector is simply a part of each position's.
    if let Some((_, segments)) = all.tensors.remove("embeddings.token_type_embeddings.weight") {
        positions.iter_mut().zip(segments.iter().take(width).cycle()).for_each(|(value, segment)| *value += segment);
    }
    all.weights.insert_values(".places".into(), vec![places, width], positions);
    all.norm("input_norm", "embeddings", width)?;
    for layer in 0..config.layers {
        let (ours, theirs) =
            (|name: &str| format!("layers.{layer}.{name}"), |name: &&str| format!("encoder.layer.{layer}.{name}"));
        for (name, parts, shape) in [
            ("query", &["attention.self.query"][..], [width, width]),
            ("key_value", &["attention.self.key", "attention.self.value"], [width, width]),
            ("merge", &["attention.output.dense"], [width, width]),
            ("expand", &["intermediate.dense"], [width, inner]),
            ("contract", &["output.dense"], [inner, width]),
        ] {
            all.dense(&ours(name), &Vec::from_iter(parts.iter().map(theirs)), shape)?;
        }
        all.norm(&ours("attention_norm"), &theirs(&"attention.output"), width)?;
        all.norm(&ours("output_norm"), &theirs(&"output"), width)?;
    }
    Some(all.weights).filter(Weights::are_finite).ok_or_else(|| "has weights that are not numbers".into())
}
