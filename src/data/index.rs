//! The file that holds one part of a corpus, read and indexed.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::{Array, Blob, Columns, Opened, Strings, columns, map};
use crate::{Error, Result};

/// The version of the file's format.
const FORMAT: u64 = 1;

/// An open file that [`write_index`](crate::pipeline::write_index) wrote.
pub struct Index {
    file: Opened,
    pub(crate) about: About,
    pub(crate) census: Census,
}

/// What was read into an index.
#[derive(Clone, Copy)]
pub(crate) struct About {
    /// A hash of the settings that decide which mentions there are, and their ids.
    pub settings: u64,
    pub sentences: u64,
    pub linked_sentences: u64,
}

/// The entities of an index, so that it can be checked against a knowledge graph as its documents would be.
pub(crate) struct Census {
    pub ids: Strings,
    /// Each one's type, which is empty if it has none, and its number of mentions.
    pub kinds: Strings,
    pub mentions: Array<u32>,
}
columns!(Census { ids, kinds, mentions });

impl Index {
    /// The extension by which an index is told from the other files of a corpus.
    pub const EXTENSION: &str = "ugre";

    pub(crate) fn write(
        part: &impl Columns,
        about: About,
        census: &Census,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let about = Array::from(vec![FORMAT, about.settings, about.sentences, about.linked_sentences]);
        let blob =
            Blob::default().with_columns("part", part).with_columns("about", &about).with_columns("census", census);
        let checksum = Array::from(vec![blob.hash_by_name()]);
        blob.with_columns("checksum", &checksum).write(out)
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let unsound = || Error::store(path, "is no index, or is damaged; index its documents again");
        let mapped = File::open(path).and_then(|file| map(&file)).map_err(Error::io(path))?;
        let file = Opened::new(path.into(), mapped).map_err(|_| unsound())?;
        let [about, checksum] = ["about", "checksum"].map(|name| file.columns::<Array<u64>>(name).unwrap_or_default());
        match *about {
            [FORMAT, settings, sentences, linked_sentences]
                if *checksum == [file.blob().without("checksum").hash_by_name()] && sentences <= u32::MAX.into() =>
            {
                let about = About { settings, sentences, linked_sentences: linked_sentences.min(sentences) };
                Ok(Self { census: file.columns("census")?, file, about })
            }
            [newer, ..] if newer > FORMAT => {
                Err(Error::store(path, format!("has format {newer}, and this version reads {FORMAT}; upgrade ugre")))
            }
            _ => Err(unsound()),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub(crate) fn part<T: Columns>(&self) -> Result<T> {
        self.file.columns("part")
    }
}
