//! BioC XML. One passage is in memory at a time.

use std::io::{BufReader, Read};
use std::mem::take;
use std::path::Path;

use memchr::memchr_iter;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::document::{Annotation, Passage};
use super::infons::{BestIds, Citation, Infon};
use crate::data::limits::LINE_BYTES;
use crate::formats::account::{Flaws, Tally};
use crate::formats::scan::{Parsed, clip, quote};
use crate::{Error, Result};

/// BioC nests six elements deep.
const DEPTH: usize = 64;

pub(super) fn read(path: &Path, source: impl Read, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
    let mut reader = Reader::from_reader(BufReader::with_capacity(1 << 16, source).take(0));
    reader.config_mut().expand_empty_elements = true;
    let mut state = State { line: 1, ..State::default() };
    let mut buffer = Vec::new();
    loop {
        // A whole collection may stand on one line, so the line limit applies to each tag and each text.
        reader.get_mut().set_limit(LINE_BYTES as u64 + 1);
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let line = state.line;
        let error = |cause| Error::input(path, line, cause);
        if reader.get_ref().limit() == 0 || state.content.len() > LINE_BYTES {
            return Err(error(format!("a tag or a text is longer than the limit of {} MiB", LINE_BYTES >> 20)));
        }
        match event.map_err(|cause| error(clip(&cause.to_string(), 200)))? {
            Event::Start(tag) => state.open(&tag).map_err(error)?,
            Event::End(_) => state.close(path, flaws, tally)?,
            Event::Text(text) if state.wants_content() => state.content.push_str(&text.xml10_content()),
            Event::CData(text) => state.content.push_str(&text.xml10_content()),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                state
                    .content
                    .push_str(&unescape(&reference).map_err(|_| error(format!("{} is unknown", quote(&reference))))?);
            }
            Event::Eof if !state.open.is_empty() => return Err(error("the file ends inside an element".into())),
            Event::Eof if !state.has_root => return Err(error("expected BioC XML, with a <collection>".into())),
            Event::Eof => return Ok(()),
            _ => {}
        }
        state.line += memchr_iter(b'\n', &buffer).count() as u64;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Document,
    /// A `<passage>`, or a `<sentence>` within one.
    Passage,
    Annotation,
    Id,
    Offset,
    Text,
    Source,
    Infon(Infon),
    Other,
}

#[derive(Default)]
struct State {
    line: u64,
    has_root: bool,
    open: Vec<Element>,
    /// The text of the innermost open element.
    content: String,
    /// Where the collection comes from.
    source: String,
    citation: Citation,
    offset: usize,
    passage: Option<Passage>,
    // The open annotation.
    locations: usize,
    span: [usize; 2],
    text: String,
    kind: String,
    ids: BestIds,
}

impl State {
    fn wants_content(&self) -> bool {
        use Element::*;
        matches!(self.open.last(), Some(Id | Offset | Text | Source | Infon(_)))
    }

    fn open(&mut self, tag: &BytesStart) -> Parsed<()> {
        let attribute =
            |name: &str| match tag.attributes().with_checks(false).flatten().find(|a| a.key.as_ref() == name) {
                Some(attribute) => Ok(attribute.value),
                None => Err(format!("the element has no attribute {name}")),
            };
        let element = match tag.local_name().as_ref() {
            "collection" => Element::Other,
            "document" => Element::Document,
            name if self.open.is_empty() => return Err(format!("expected BioC's <collection>, found {}", quote(name))),
            _ if self.open.len() >= DEPTH => return Err("the elements nest too deeply for BioC".into()),
            "passage" | "sentence" => Element::Passage,
            "annotation" => Element::Annotation,
            "id" => Element::Id,
            "offset" => Element::Offset,
            "text" => Element::Text,
            "source" => Element::Source,
            "infon" => Infon::of_key(&attribute("key")?).map_or(Element::Other, Element::Infon),
            "location" => {
                let start = number(&attribute("offset")?)?;
                let end = start.saturating_add(number(&attribute("length")?)?);
                // A mention in several pieces runs from the first to the last.
                self.span =
                    if self.locations == 0 { [start, end] } else { [self.span[0].min(start), self.span[1].max(end)] };
                self.locations += 1;
                Element::Other
            }
            _ => Element::Other,
        };
        match element {
            Element::Document => self.citation = Citation::default(),
            Element::Passage => self.offset = 0,
            Element::Annotation => {
                self.locations = 0;
                [&mut self.text, &mut self.kind, &mut self.ids.ids].into_iter().for_each(String::clear);
            }
            _ => {}
        }
        if !self.wants_content() {
            self.content.clear();
        }
        // Markup within a text, such as <i>, is part of that text.
        self.open.push(if self.open.last() == Some(&Element::Text) { Element::Text } else { element });
        self.has_root = true;
        Ok(())
    }

    fn close(&mut self, path: &Path, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
        use Element::*;
        let line = self.line;
        let error = |cause| Error::input(path, line, cause);
        let content = if self.wants_content() { self.content.trim() } else { "" };
        match (self.open.pop(), self.open.last()) {
            (Some(Source), _) => content.clone_into(&mut self.source),
            (Some(Id), Some(Document)) => content.clone_into(&mut self.citation.id),
            (Some(Infon(self::Infon::Pmid)), _) => content.clone_into(&mut self.citation.pmid),
            (Some(Infon(self::Infon::Pmc)), _) => content.clone_into(&mut self.citation.pmc),
            (Some(Offset), Some(Passage)) => self.offset = number(content).map_err(error)?,
            (Some(Text), Some(Passage)) => {
                self.end_passage(path, flaws, tally)?;
                self.passage = Some(self::Passage::new(take(&mut self.content)));
            }
            (Some(Text), Some(Annotation)) => content.clone_into(&mut self.text),
            (Some(Infon(self::Infon::Kind)), Some(Annotation)) => content.clone_into(&mut self.kind),
            (Some(Infon(self::Infon::Ids(rank))), Some(Annotation)) => self.ids.offer(rank, content),
            (Some(Annotation), _) => self.end_annotation(tally),
            (Some(Passage), _) => self.end_passage(path, flaws, tally)?,
            _ => {}
        }
        Ok(())
    }

    fn end_annotation(&mut self, tally: &mut Tally) {
        let text = (self.locations == 1 && !self.text.is_empty()).then_some(&*self.text);
        let span = (self.locations > 0).then_some(self.span);
        let Self { kind, ids, line, offset, passage, .. } = self;
        let annotation = span.map(|span| Annotation { span, text, kind, ids: &ids.ids, line: *line });
        Passage::mark_from(passage.as_mut(), *offset, annotation, *line, tally);
    }

    fn end_passage(&mut self, path: &Path, flaws: &mut Flaws, tally: &mut Tally) -> Result<()> {
        self.passage
            .take()
            .map_or(Ok(()), |passage| passage.finish(&self.citation.id(&self.source), path, flaws, tally))
    }
}

fn number(text: &str) -> Parsed<usize> {
    text.trim().parse().map_err(|_| format!("expected an offset or a length, found {}", quote(text)))
}
