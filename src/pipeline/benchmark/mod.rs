//! Data with a held-out test set: a dataset folder, or NYT10 in any of its published forms.

mod census;
mod labelled;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use census::{Census, Count};

use super::Job;
use crate::bag::Dataset;
use crate::data::Scratch;
use crate::data::{Pair, builders};
use crate::formats::{Inputs, read_labelled_pairs, read_word_vectors};
use crate::train::{Event, Observer};
use crate::{Error, Result};

/// A dataset to train on, and pairs to test on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Benchmark {
    /// What is trained on. Its graph has no fact between the two entities of a test pair.
    pub dataset: Dataset,
    /// The test pairs.
    pub test: Vec<Pair>,
    /// What the data holds, and how it differs from the paper's.
    pub census: Census,
}

impl Benchmark {
    /// A benchmark of data that is in memory. Facts between the two entities of a test pair leave the graph.
    pub fn new(name: impl Into<String>, dataset: Dataset, test: Vec<Pair>) -> Self {
        let census = Census::of_other_data(name.into(), &dataset, &test);
        Self::sealed(dataset, test, census)
    }

    fn sealed(mut dataset: Dataset, test: Vec<Pair>, mut census: Census) -> Self {
        let before = dataset.graph.facts().len();
        dataset.graph = Scratch::in_memory(|scratch| dataset.graph.without_facts_between(&test, scratch));
        census.note(before - dataset.graph.facts().len(), "facts between test pairs were taken out of the KG");
        census.note(dataset.valid.len(), "of the training pairs serve for validation");
        Self { dataset, test, census }
    }
}

/// Where a benchmark's files are. The folder's own files show its form:
///
/// | form | files |
/// |---|---|
/// | a dataset folder | `kg.tsv`, `corpus.jsonl`, `train.tsv`, `test.tsv`; optionally `valid.tsv` and `names.tsv` |
/// | Lin et al. (2016) | `train.txt`, `test.txt` |
/// | OpenNRE | `nyt10_train.txt`, `nyt10_test.txt` |
/// | the paper's release | `text/train.txt` and `text/test.txt` (or `train0.txt` and `test0.txt`), `kg/train.txt` |
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchmarkFiles {
    /// The folder. Any file in it may be gzipped.
    pub folder: PathBuf,
    /// The knowledge graph, in place of the folder's `kg.tsv`, `kg/train.txt` or `fb60k.triples`.
    pub kg: Option<PathBuf>,
    /// See [`Inputs::with_kg_columns`]. The relation comes last in `kg/train.txt` and `fb60k.triples`.
    pub kg_columns: Option<String>,
    /// A table of the sentences' ids and the knowledge graph's ids for them.
    pub id_map: Option<PathBuf>,
    /// Word vectors, in place of the folder's `text/vec.txt`, `vec.txt` or `vec.bin`.
    pub word_vectors: Option<PathBuf>,
}

/// The published graphs, whose columns are head, tail and relation.
const RELATION_LAST: [&str; 2] = ["kg/train.txt", "fb60k.triples"];
/// What stands before `train.txt` and `test.txt` in each form of labelled sentences.
const PREFIXES: [&str; 3] = ["text/", "", "nyt10_"];

impl BenchmarkFiles {
    /// The files in `folder`.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), kg: None, kg_columns: None, id_map: None, word_vectors: None }
    }

    builders! {
        with_kg: kg: Option<PathBuf>,
        with_kg_columns: kg_columns: Option<String>,
        with_id_map: id_map: Option<PathBuf>,
        with_word_vectors: word_vectors: Option<PathBuf>,
    }

    /// Reads the files, and tells `observer` what was found.
    pub fn read(&self, observer: &mut dyn Observer) -> Result<Benchmark> {
        let folder = self.folder.canonicalize().map_err(Error::io(&self.folder))?;
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let labelled = PREFIXES.iter().find_map(|prefix| Some((prefix, self.find(&[&format!("{prefix}train.txt")])?)));
        let mut benchmark = match (self.find(&["train.tsv"]), labelled) {
            (Some(train), _) => {
                let inputs = self.inputs()?.with_corpus(self.require("corpus.jsonl")?);
                let test = read_labelled_pairs(&self.require("test.tsv")?)?;
                let job = Job::new(inputs).with_train(Some(train)).with_valid(self.find(&["valid.tsv"]));
                Benchmark::new(name, job.dataset(observer)?, test)
            }
            (None, Some((prefix, train))) => {
                let list = self.find(&[&format!("{prefix}relation2id.txt"), &format!("{prefix}rel2id.json")]);
                let files = [train, self.require(&format!("{prefix}test.txt"))?];
                labelled::read(name, &files, list.as_deref(), &self.inputs()?, observer)?
            }
            (None, None) => return Err(self.lacks("train.tsv, train.txt, nyt10_train.txt or text/train.txt")),
        };
        let vectors = self.word_vectors.clone().or_else(|| self.find(&["text/vec.txt", "vec.txt", "vec.bin"]));
        benchmark.dataset.word_vectors = vectors.as_deref().map(read_word_vectors).transpose()?;
        if vectors.is_none() && benchmark.census.paper.is_some() {
            benchmark.census.differences.push("words start at random, and the paper's start from word2vec".into());
        }
        Event::Note(&benchmark.census.to_string()).tell(observer)?;
        Ok(benchmark)
    }

    /// The knowledge graph, the names and the id map.
    fn inputs(&self) -> Result<Inputs> {
        let kg = self.kg.clone().or_else(|| self.find(&["kg.tsv"])).or_else(|| self.find(&RELATION_LAST));
        let kg = kg.ok_or_else(|| self.lacks("kg.tsv, kg/train.txt or fb60k.triples; name a KG with `kg`"))?;
        let is_published = RELATION_LAST.into_iter().flat_map(spellings).any(|name| kg.ends_with(name));
        let columns = self.kg_columns.clone().or(is_published.then(|| "head,tail,relation".into()));
        Ok(Inputs {
            kg: vec![kg],
            kg_columns: Vec::from_iter(columns),
            names: Vec::from_iter(self.find(&["names.tsv"])),
            id_maps: Vec::from_iter(self.id_map.clone()),
            ..Inputs::default()
        })
    }

    /// The first of `names` that the folder holds.
    fn find(&self, names: &[&str]) -> Option<PathBuf> {
        names.iter().copied().flat_map(spellings).map(|name| self.folder.join(name)).find(|path| path.exists())
    }

    fn require(&self, name: &str) -> Result<PathBuf> {
        self.find(&[name]).ok_or_else(|| self.lacks(name))
    }

    fn lacks(&self, what: &str) -> Error {
        Error::Data(format!("{}: the folder has no {what}", self.folder.display()))
    }
}

/// The names that a file may have. The biomedical release numbers its sentences' files: `text/train0.txt`.
fn spellings(name: &str) -> impl Iterator<Item = PathBuf> {
    let names = [name.into(), name.replace(".txt", "0.txt")].into_iter();
    names.flat_map(|name: String| ["", ".gz", ".bz2"].map(|packed| format!("{name}{packed}").into()))
}
