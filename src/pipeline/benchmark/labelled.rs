//! Benchmarks that come as labelled sentences, as NYT10 does.
//!
//! Each pair carries its own sentences, so a bag holds just what its file gave it. The graph serves for TransE and
//! for the search for paths, and only the training pairs' sentences enter it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::{Benchmark, Census};
use crate::bag::{Dataset, Stored};
use crate::data::{NA, Pair};
use crate::formats::{Format, Inputs, Reading, read_relation_list};
use crate::graph::{Graph, GraphBuilder};
use crate::train::{Event, Observer};
use crate::{Error, Result};

/// `files` are the training and the test set, and `list` names the benchmark's relations.
pub(super) fn read(
    name: String,
    files: &[PathBuf; 2],
    list: Option<&Path>,
    inputs: &Inputs,
    observer: &mut dyn Observer,
) -> Result<Benchmark> {
    let (list, mut builder) = (list.map(read_relation_list).transpose()?, GraphBuilder::default());
    Event::Read(&inputs.read(&mut builder)?).tell(observer)?;
    let mut read = |path: &Path| {
        let (pairs, reading) = inputs.read_examples(path)?;
        Event::Read(&reading).tell(observer).map(|()| (pairs, reading))
    };
    let ((mut train, train_reading), (mut test, test_reading)) = (read(&files[0])?, read(&files[1])?);
    let has_paths = is_release(&train_reading);
    if has_paths != is_release(&test_reading) {
        let [train, test] = files.each_ref().map(|path| path.display());
        return Err(Error::Data(format!("only one of {train} and {test} has ready-made paths")));
    }
    let rows = [train_reading, test_reading].map(|reading| reading.labelled_sentences());
    let listed = list.as_ref().map(|list| list.iter().filter(|name| *name != NA).count());
    let mut census = Census::of_labelled_sentences(name, [&train, &test], rows, listed, has_paths);
    if let Some(list) = &list {
        drop_unlisted(train.iter_mut().chain(&mut test), list, &mut census);
    }
    census.note(drop_test_sentences(&mut train, &test), "training sentences are also test sentences, and are left out");

    let mut dataset = Dataset::split(Graph::default(), train);
    for sentence in dataset.train.iter().filter(|_| !has_paths).flat_map(|pair| &pair.sentences) {
        builder.sentence(sentence)?;
    }
    dataset.graph = builder.build()?;
    require_shared_id(&dataset)?;
    Ok(Benchmark::sealed(dataset.with_stored(if has_paths { Stored::Nothing } else { Stored::Paths }), test, census))
}

fn is_release(reading: &Reading) -> bool {
    reading.files.iter().any(|file| file.format == Format::Release.name())
}

fn drop_unlisted<'a>(pairs: impl Iterator<Item = &'a mut Pair>, list: &BTreeSet<String>, census: &mut Census) {
    let dropped: Vec<String> =
        pairs.flat_map(|pair| pair.relations.extract_if(.., |name| !list.contains(name))).collect();
    let names: Vec<&str> = BTreeSet::from_iter(&dropped).into_iter().take(10).map(String::as_str).collect();
    census.note(
        dropped.len(),
        &format!("labels are not in the list of relations, and count as NA: {}", names.join(", ")),
    );
}

/// Returns how many there were.
fn drop_test_sentences(train: &mut [Pair], test: &[Pair]) -> usize {
    let texts: HashSet<&str> = test.iter().flat_map(|pair| &pair.sentences).map(|sentence| &*sentence.text).collect();
    let drop = |pair: &mut Pair| pair.sentences.extract_if(.., |sentence| texts.contains(&*sentence.text)).count();
    train.iter_mut().map(drop).sum()
}

/// A graph whose ids are spelt in another way would give no KG path, and nothing else would show it.
fn require_shared_id(Dataset { graph, train, .. }: &Dataset) -> Result<()> {
    let ids: HashSet<&str> = train.iter().flat_map(|pair| [&*pair.head, &*pair.tail]).collect();
    let mut known = graph.facts().iter().flat_map(|fact| [fact.head, fact.tail]).map(|entity| graph.entity_id(entity));
    match (known.clone().next(), train.first()) {
        (Some(id), Some(pair)) if !known.any(|id| ids.contains(id)) => Err(Error::Data(format!(
            "the training pairs share no id with the KG: they have {:?}, and it has {id:?}; respell theirs with `id_maps`",
            pair.head
        ))),
        _ => Ok(()),
    }
}
