//! The prose of a Markdown file, linked by names.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::plain::{Paragraphs, end_line, whole};
use crate::Result;
use crate::data::Linker;
use crate::formats::account::Tally;
use crate::formats::scan::Lines;

/// The file is one document, whose source is its `name`.
pub(crate) fn read(lines: Lines, name: &str, linker: &Linker, tally: &mut Tally) -> Result<()> {
    let path = lines.path().to_owned();
    let (text, mut all, mut line, mut counted) = (whole(lines)?, Paragraphs::new(&path, name, linker), 1, 0);
    for (start, mut paragraph) in paragraphs(&text) {
        line += text[counted..start.max(counted)].matches('\n').count() as u64;
        counted = counted.max(start);
        all.take(&mut paragraph, line, tally)?;
    }
    all.flush(tally)
}

/// Each heading, paragraph, item of a list and row of a table, with the byte at which it starts.
pub(super) fn paragraphs(text: &str) -> impl Iterator<Item = (usize, String)> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let options = options | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_WIKILINKS;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    std::iter::from_fn(move || {
        let (mut start, mut prose, mut in_tag) = (0, String::new(), false);
        while let Some((event, span)) = events.next() {
            start = if prose.is_empty() { span.start } else { start };
            match event {
                Event::Start(tag) if is_no_prose(&tag) => {
                    drop(events.find(|(end, _)| *end == Event::End(tag.to_end())))
                }
                Event::Text(text) => prose.push_str(&text),
                Event::Html(html) => {
                    let shown = |&sign: &char| {
                        let is_markup = in_tag || sign == '<';
                        in_tag = is_markup && sign != '>';
                        !is_markup
                    };
                    prose.extend(html.chars().filter(shown));
                    end_line(&mut prose);
                }
                Event::SoftBreak | Event::HardBreak => end_line(&mut prose),
                Event::InlineHtml(tag) if tag.starts_with("<br") => end_line(&mut prose),
                Event::Code(_) => prose.push('…'),
                Event::End(TagEnd::TableCell) => prose.push_str(" | "),
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
                Event::Start(Tag::List(_) | Tag::Paragraph) | Event::End(_) if !prose.trim().is_empty() => break,
                _ => {}
            }
        }
        let prose = prose.trim().trim_end_matches(" |");
        (!prose.is_empty()).then(|| (start, prose.into()))
    })
}

fn is_no_prose(tag: &Tag) -> bool {
    matches!(tag, Tag::CodeBlock(_) | Tag::MetadataBlock(_) | Tag::Image { .. } | Tag::Strikethrough)
        || matches!(tag, Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. })
}
