//! A benchmark's counts, beside those of the paper's Table 1.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::bag::Dataset;
use crate::data::{Pair, printable};
use crate::pipeline::Preset;

/// What a benchmark holds, and how it differs from the paper's. It displays as a summary for people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Census {
    /// What the data is called.
    pub name: String,
    /// The dataset of the paper whose form it has, if any.
    pub paper: Option<Preset>,
    /// Its sizes. Those of the training set include the validation pairs.
    pub counts: Vec<Count>,
    /// What was set aside or left out.
    pub notes: Vec<String>,
    /// Why scores cannot be compared with the paper's; empty if they can.
    pub differences: Vec<String>,
}

/// One size of a benchmark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Count {
    /// What is counted.
    pub what: String,
    /// The number in the data.
    pub found: usize,
    /// The number in Table 1.
    pub published: Option<usize>,
}

/// Table 1: each size of NYT10, and of the biomedical set.
const TABLE_1: [(&str, usize, usize); 9] = [
    ("relations, with NA", 53, 40),
    ("training pairs", 281_270, 100_549),
    ("test pairs", 96_678, 21_081),
    ("training facts", 18_252, 10_936),
    ("test facts", Census::NYT10_TEST_FACTS, 1_804),
    ("training sentences", 522_611, 165_692),
    ("test sentences", 172_448, 28_912),
    ("training paths", 8_967_153, 12_854_696),
    ("test paths", 2_984_611, 2_346_007),
];

/// The first five sizes of [`TABLE_1`].
fn sizes<'a>(train: impl Iterator<Item = &'a Pair> + Clone, test: &'a [Pair]) -> Vec<usize> {
    let [train_facts, test_facts]: [Vec<_>; 2] = [
        train.clone().flat_map(|pair| &pair.relations).collect(),
        test.iter().flat_map(|pair| &pair.relations).collect(),
    ];
    let relations = BTreeSet::from_iter(train_facts.iter().chain(&test_facts)).len();
    vec![relations + 1, train.count(), test.len(), train_facts.len(), test_facts.len()]
}

impl Census {
    pub(crate) const NYT10_TEST_FACTS: usize = 1_950;

    fn new(name: String, paper: Option<Preset>, sizes: Vec<usize>) -> Self {
        let count = |(found, (what, nyt10, biomedical)): (usize, (&str, usize, usize))| Count {
            what: what.into(),
            found,
            published: paper.map(|paper| if paper == Preset::Nyt10 { nyt10 } else { biomedical }),
        };
        Self { name, paper, counts: sizes.into_iter().zip(TABLE_1).map(count).collect(), ..Self::default() }
    }

    pub(super) fn of_other_data(name: String, dataset: &Dataset, test: &[Pair]) -> Self {
        let mut census = Self::new(name, None, sizes(dataset.train.iter().chain(&dataset.valid), test));
        census.differences.push("the data is neither NYT10 nor the paper's biomedical set".into());
        census
    }

    /// `rows` counts each file's sentences, and `listed` the relations other than NA in the benchmark's own list.
    pub(super) fn of_labelled_sentences(
        name: String,
        sets @ [train, test]: [&[Pair]; 2],
        rows: [usize; 2],
        listed: Option<usize>,
        has_paths: bool,
    ) -> Self {
        let mut sizes = sizes(train.iter(), test);
        sizes[0] = listed.map_or(sizes[0], |listed| listed + 1);
        sizes.extend(rows);
        if has_paths {
            sizes.extend(sets.map(|pairs| pairs.iter().map(|pair| pair.paths.len()).sum::<usize>()));
        }
        // Both of the paper's datasets are released in one form, and only NYT10's relations are Freebase's.
        let is_freebase = train.iter().flat_map(|pair| &pair.relations).any(|relation| relation.starts_with('/'));
        let paper = if has_paths && !is_freebase { Preset::Biomedical } else { Preset::Nyt10 };
        let mut census = Self::new(name, Some(paper), sizes);
        let differing: Vec<&str> = census
            .counts
            .iter()
            .filter(|count| count.published != Some(count.found))
            .map(|count| &*count.what)
            .collect();
        if !differing.is_empty() {
            census.differences.push(format!("these counts differ from Table 1: {}", differing.join("; ")));
        }
        if !has_paths {
            census.differences.push(
                "paths are searched in the KG and the training sentences, and the authors' came from Freebase and ClueWeb12"
                    .into(),
            );
        }
        census
    }

    /// Notes that `count` things met a fate, if any did.
    pub(crate) fn note(&mut self, count: usize, fate: &str) {
        self.notes.extend((count > 0).then(|| format!("{count} {fate}")));
    }
}

impl Display for Census {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", printable(&self.name))?;
        for Count { what, found, published } in &self.counts {
            write!(out, "\n  {what:<20}{found:>10}")?;
            published.iter().try_for_each(|published| write!(out, "   Table 1: {published}"))?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\n{}", printable(note)))?;
        self.differences.iter().try_for_each(|cause| write!(out, "\nNot comparable with the paper: {cause}"))
    }
}
