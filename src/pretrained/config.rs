//! An encoder's `config.json`.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::model::TransformerConfig;
use crate::{Error, Result};

/// The architectures that are read, each with whether its positions are counted from after the padding token's id.
const FAMILIES: [(&str, bool); 5] =
    [("bert", false), ("distilbert", false), ("roberta", true), ("xlm-roberta", true), ("camembert", true)];

#[derive(Deserialize)]
struct Kind {
    /// The oldest BERT models do not say.
    model_type: Option<String>,
    #[serde(alias = "activation")]
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
    is_decoder: Option<bool>,
}

/// The aliases are DistilBERT's names.
#[derive(Deserialize)]
struct Sizes {
    vocab_size: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    max_position_embeddings: usize,
    layer_norm_eps: Option<f32>,
    pad_token_id: Option<u16>,
}

/// The text of a file, which an editor may have begun with a byte order mark.
pub(super) fn read_text(path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(Error::io(path))?;
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(file);
    std::io::read_to_string(decoder).map_err(Error::io(path))
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|cause| Error::input(path, cause.line() as u64, cause))
}

/// The encoder's sizes, and the row of its table of positions that a sequence's first token takes.
pub(super) fn read_config(path: &Path) -> Result<(TransformerConfig, usize)> {
    let kind: Kind = read_json(path)?;
    let family = kind.model_type.as_deref().unwrap_or("bert");
    let Some(&(_, skips)) = FAMILIES.iter().find(|(name, _)| *name == family) else {
        let known = FAMILIES.map(|(name, _)| name).join(", ");
        return Err(Error::store(path, format!("the architecture {family:?} is not one that ugre reads: {known}")));
    };
    let settings = [
        ("the activation", kind.hidden_act, "gelu"),
        ("the kind of position", kind.position_embedding_type, "absolute"),
        ("is_decoder", kind.is_decoder.map(|is_decoder| is_decoder.to_string()), "false"),
    ];
    for (what, value, known) in settings {
        if let Some(value) = value.filter(|value| value != known) {
            return Err(Error::store(path, format!("{what} is {value:?}, and ugre reads only {known:?}")));
        }
    }
    let sizes: Sizes = read_json(path)?;
    let first = if skips { usize::from(sizes.pad_token_id.unwrap_or(1)) + 1 } else { 0 };
    let usual =
        TransformerConfig::new(sizes.vocab_size, sizes.hidden_size, sizes.num_hidden_layers, sizes.num_attention_heads);
    let config = TransformerConfig {
        inner: sizes.intermediate_size,
        places: sizes.max_position_embeddings.saturating_sub(first),
        epsilon: sizes.layer_norm_eps.unwrap_or(usual.epsilon),
        ..usual
    };
    config.check().map_err(|cause| Error::store(path, cause))?;
    Ok((config, first))
}
