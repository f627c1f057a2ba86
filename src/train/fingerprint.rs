//! What a run depends on, so that it is resumed only if none of that has changed.

use std::hash::{Hash, Hasher};

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::Curriculum;
use crate::bag::Dataset;
use crate::data::{Blob, Pair};
use crate::model::Architecture;
use crate::store::Fingerprint;

pub(crate) fn fingerprint(curriculum: &Curriculum, architecture: &impl Architecture, dataset: &Dataset) -> Fingerprint {
    let hash = |write: &dyn Fn(&mut Xxh3)| {
        let mut hasher = Xxh3::new();
        write(&mut hasher);
        format!("#{:016x}", hasher.finish())
    };
    let pairs = |pairs: &[Pair]| hash(&|hasher| pairs.hash(hasher));
    let (graph, corpus) = (&dataset.graph, &dataset.graph.corpus);
    let facts = hash(&|hasher| {
        graph.facts().iter().for_each(|fact| {
            (graph.entity_id(fact.head), graph.relation_name(fact.relation), graph.entity_id(fact.tail)).hash(hasher)
        });
    });
    let sentences = hash(&|hasher| {
        Blob::default()
            .with_columns("", &corpus.texts)
            .with_columns("", &corpus.sources)
            .with_columns("", &corpus.source_of)
            .hash()
            .hash(hasher);
        corpus.mentions.values().iter().for_each(|mention| {
            (mention.span(), graph.entity_id(mention.entity), graph.entity_kind(mention.entity)).hash(hasher)
        });
    });
    let vectors =
        dataset.word_vectors.as_ref().map(|vectors| (&vectors.words, bytemuck::cast_slice::<f32, u8>(&vectors.values)));
    let data = [
        ("the knowledge graph (kg)", facts),
        ("the corpus", sentences),
        ("the names", hash(&|hasher| graph.names().for_each(|name| (name.id, name.name).hash(hasher)))),
        ("the training pairs", pairs(&dataset.train)),
        ("the validation pairs", pairs(&dataset.valid)),
        ("the target relations", hash(&|hasher| dataset.relations.hash(hasher))),
        ("the decisions", hash(&|hasher| dataset.judged.hash(hasher))),
        ("the word vectors", hash(&|hasher| vectors.hash(hasher))),
    ];
    let mut all: Fingerprint = data.into_iter().map(|(key, value)| (key.into(), value)).collect();
    all.extend(
        (!dataset.rules.is_empty())
            .then(|| ("the relations' rules".into(), hash(&|hasher| dataset.rules.hash(hasher)))),
    );
    let settings = serde_json::json!({ "training": curriculum, "model": architecture, "evidence": dataset.search, "stored": dataset.stored });
    flatten(String::new(), &settings, &mut all);
    all
}

fn flatten(key: String, value: &Value, all: &mut Fingerprint) {
    let inner = |name: &dyn std::fmt::Display| if key.is_empty() { name.to_string() } else { format!("{key}.{name}") };
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| flatten(inner(name), value, all)),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().enumerate().for_each(|(at, item)| flatten(inner(&at), item, all))
        }
        _ => drop(all.insert(key, value.to_string())),
    }
}
