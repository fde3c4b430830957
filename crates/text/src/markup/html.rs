//! Reads the text of HTML. It builds no tree, so nesting costs nothing.

use super::{Kind, Pieces};

const CODE: &str = "pre code tt kbd samp";
/// What starts and ends a comment, a script and a style sheet.
const HIDDEN: [(&str, &str); 3] =
    [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];
/// People paste these into Markdown, so they say nothing of the text around them.
const PASTED: &str = "details img summary";
const INLINE: &str = "a abbr b big del em font i ins mark s small span strike strong sub sup u";
const BLOCK: &str = "blockquote body br dd details div dl dt h1 h2 h3 h4 h5 h6 head hr html img li \
                     ol p summary table tbody td th thead title tr ul !doctype";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn starts_with_block(text: &str) -> bool {
    let mut rest = text.trim_start();
    while let Some(tag) = Tag::at(rest) {
        if !is_among(tag.name, PASTED) {
            return tag.name == "pre" || is_among(tag.name, BLOCK);
        }
        rest = rest[tag.length..].trim_start();
    }
    false
}

/// What follows the comment, script or style sheet that `text` starts with, if it is ever closed.
/// `unclosed` remembers the searches that failed, which keeps reading linear.
fn skip_hidden<'a>(text: &'a str, unclosed: &mut [bool; HIDDEN.len()]) -> Option<&'a str> {
    let which = HIDDEN.iter().position(|(start, _)| text.starts_with(start))?;
    let (start, end) = HIDDEN[which];
    let opens = start == "<!--" || Tag::at(text).is_some_and(|tag| tag.name == &start[1..]);
    if !opens || unclosed[which] {
        return None;
    }
    let after = text[start.len()..].split_once(end).map(|(_, after)| after);
    unclosed[which] = after.is_none();
    after
}

struct Tag<'a> {
    name: &'a str,
    is_closing: bool,
    length: usize,
}

impl<'a> Tag<'a> {
    /// It looks no further than the next `<`, which keeps reading linear.
    fn at(text: &'a str) -> Option<Self> {
        let inner = text.strip_prefix('<')?;
        let inner = &inner[..inner.find('<').unwrap_or(inner.len())];
        let mut is_quoted = false;
        let end = inner.find(|c| {
            is_quoted ^= c == '"';
            c == '>' && !is_quoted
        })?;
        let name =
            inner[..end].trim_start_matches('/').split([' ', '\t', '\r', '\n', '/']).next()?;
        Some(Self { name, is_closing: inner.starts_with('/'), length: end + "<>".len() })
    }
}

/// Markdown hands its HTML over in fragments, so the state outlives one call.
#[derive(Default)]
pub(super) struct Reader {
    code_depth: usize,
}

impl Reader {
    pub(super) fn kind(&self) -> Kind {
        if self.code_depth > 0 { Kind::Code } else { Kind::Prose }
    }

    pub(super) fn read(&mut self, mut rest: &str, pieces: &mut Pieces) {
        let mut unclosed = [false; HIDDEN.len()];
        while !rest.is_empty() {
            let text;
            (text, rest) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            pieces.push_decoded(self.kind(), text);
            if let Some(after) = skip_hidden(rest, &mut unclosed) {
                rest = after;
            } else if let Some(tag) = Tag::at(rest).filter(|tag| self.obey(tag, pieces)) {
                rest = &rest[tag.length..];
            } else if let Some(after) = rest.strip_prefix('<') {
                pieces.push(self.kind(), "<");
                rest = after;
            }
        }
    }

    /// Returns whether it is an HTML tag, unlike the one in `Vec<String>`.
    fn obey(&mut self, tag: &Tag, pieces: &mut Pieces) -> bool {
        if is_among(tag.name, CODE) {
            self.code_depth = if tag.is_closing {
                self.code_depth.saturating_sub(1)
            } else {
                self.code_depth + 1
            };
            pieces.break_line();
        } else if is_among(tag.name, BLOCK) {
            pieces.break_line();
        } else {
            // A lone capital is a type parameter.
            return is_among(tag.name, INLINE) && !matches!(tag.name, "A" | "B" | "I" | "S" | "U");
        }
        true
    }
}
