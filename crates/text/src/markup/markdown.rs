//! Reads the text of Markdown.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{Kind, Pieces, html};

pub(super) fn read(text: &str, pieces: &mut Pieces) {
    let mut html = html::Reader::default();
    let mut html_block = String::new();
    let mut in_code_block = false;
    for (event, source) in Parser::new(text).into_offset_iter() {
        // People write `__init__` far more often than they mean emphasis by it.
        let is_underscored = text.as_bytes().get(source.start) == Some(&b'_');
        let delimiter = |underscores| if is_underscored { underscores } else { "" };
        match event {
            Event::Text(text) if in_code_block => pieces.push(Kind::Code, &text),
            Event::Text(text) => pieces.push(html.kind(), &text),
            Event::Code(code) => {
                pieces.push(Kind::Code, &code);
                pieces.break_line();
            }
            Event::InlineHtml(tag) => html.read(&tag, pieces),
            // A block is read whole, since a comment or script may end on a later line.
            Event::Html(line) => html_block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                html.read(&std::mem::take(&mut html_block), pieces);
                pieces.break_line();
            }
            Event::Start(Tag::CodeBlock(_)) => in_code_block = true,
            Event::End(TagEnd::CodeBlock) => {
                in_code_block = false;
                pieces.break_line();
            }
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                pieces.push(html.kind(), delimiter("_"));
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                pieces.push(html.kind(), delimiter("__"));
            }
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => {}
            _ => pieces.break_line(),
        }
    }
}
