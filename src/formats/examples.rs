//! Files in which each row is a sentence about one pair of entities, usually with a label.

use std::path::Path;

use super::account::{Facts, Flaws, Reading, Tally};
use super::labelled::{Example, NO_ENTITY, lin, opennre, release, ukg};
use super::scan::{Line, Lines, Units, files};
use super::settings::{Format, Inputs};
use super::source::Source;
use super::tables::{Pairs, label};
use crate::data::{Pair, check_mention_count};
use crate::{Error, Result};

/// Hands each row to `take`. Labels and paths are read only `as_pairs`.
pub(super) fn read<'a>(
    lines: Lines,
    format: Format,
    as_pairs: bool,
    tally: &mut Tally<'a>,
    mut take: impl FnMut(Example, &mut Tally<'a>) -> Result<()> + Send,
) -> Result<()> {
    let parse = |line: Line| {
        let example = match format {
            Format::OpenNre => opennre::parse(line, as_pairs),
            Format::Release => release::parse(line.text, as_pairs),
            Format::Ukg => ukg::parse(line.text),
            _ => lin::parse(line.text),
        };
        if let Ok(Example { sentence: Some(sentence), .. }) = &example {
            check_mention_count(sentence.mentions.len())?;
        }
        Ok((line.number, example))
    };
    let path = lines.path().to_owned();
    // People write OpenNRE's format themselves; the others come only from public benchmarks.
    let (mut flaws, mut units) = (Flaws::of_lines(format != Format::OpenNre), Units::default());
    let (mut count, mut lost) = (0, 0);
    lines.parse_all(parse, |rows| {
        for (line, example) in rows {
            let example = example.map_err(|cause| Error::input(&path, line, cause));
            let Some(example) = flaws.pass(example, tally)? else { continue };
            count += 1;
            lost += usize::from(example.irregular.contains(&NO_ENTITY));
            example.irregular.iter().for_each(|what| tally.irregular(what, line));
            units.see(example.unit, line);
            take(example, tally)?;
        }
        units.check(&path, Units::DECISIVE)
    })?;
    flaws.check()?;
    units.check(&path, 0)?;
    if lost > 2 && lost * 2 > count {
        let cause = format!("{lost} of {count} sentences lack their entities, so this is not `format` {format}");
        return Err(Error::input(&path, 1, cause));
    }
    Ok(())
}

/// Reads labelled sentences in the [`Lin`](Format::Lin), [`OpenNre`](Format::OpenNre) or
/// [`Release`](Format::Release) format, whichever the file has.
///
/// Gives one [`Pair`] for each distinct ordered pair, in order of first appearance, with its relations, and its
/// sentences and paths without repeats. The [`Reading`] counts sentences with their repeats.
pub fn read_examples(path: &Path) -> Result<(Vec<Pair>, Reading)> {
    Inputs::default().read_examples(path)
}

impl Inputs {
    /// As [`read_examples`], with ids respelt as they are in the corpus. The files named here are not read.
    pub(crate) fn read_examples(&self, path: &Path) -> Result<(Vec<Pair>, Reading)> {
        let mut sink = Facts(None);
        let mut tally = Tally::new(self, &mut sink)?;
        let mut pairs = Pairs::default();
        for file in files::list(path)? {
            let source = Source::open(&file, self)?;
            if !source.format.has_labels() {
                return Err(Error::input(&file, 1, "expected labelled sentences: lin, opennre or release"));
            }
            source.read(&file, &mut tally, |bytes, format, tally| {
                read(Lines::new(&file, bytes), format, true, tally, |example, tally| {
                    add(example, &mut pairs, tally);
                    Ok(())
                })
            })?;
        }
        Ok((pairs.finish(), tally.finish()?))
    }
}

impl Reading {
    /// The labelled sentences as publications count them: with their repeats, and with those that lack an entity.
    pub(crate) fn labelled_sentences(&self) -> usize {
        let lost = self.files.iter().flat_map(|file| &file.irregular).filter(|rows| rows.what == NO_ENTITY);
        (self.sentences + lost.map(|rows| rows.count).sum::<u64>()) as usize
    }
}

fn add(mut example: Example, pairs: &mut Pairs, tally: &mut Tally) {
    tally.ids.respell(&mut example.head);
    tally.ids.respell(&mut example.tail);
    let pair = pairs.get(&example.head, &example.tail);
    example.relations.iter().for_each(|relation| label(pair, relation));
    pair.sentences.extend(example.sentence.take_if(|sentence| tally.sentence(sentence)));
    pair.paths.append(&mut example.paths);
}
