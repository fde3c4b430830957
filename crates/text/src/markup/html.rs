//! Reads the text of HTML. It builds no tree, so nesting costs nothing.

use super::{Kind, Pieces};

const CODE: &str = "pre code tt kbd samp";
const HIDDEN: &str = "script style";
const INLINE: &str = "a abbr b big del em font i ins mark s small span strike strong sub sup u";
const BLOCK: &str = "blockquote body br dd details div dl dt h1 h2 h3 h4 h5 h6 head hr html img li \
                     ol p summary table tbody td th thead title tr ul !doctype";

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn starts_with_block(text: &str) -> bool {
    Tag::at(text.trim_start()).is_some_and(|tag| tag.name == "pre" || is_among(tag.name, BLOCK))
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
    /// What ends the comment, script or style sheet being skipped.
    hidden_until: Option<&'static str>,
}

impl Reader {
    pub(super) fn kind(&self) -> Kind {
        if self.code_depth > 0 { Kind::Code } else { Kind::Prose }
    }

    pub(super) fn read(&mut self, mut rest: &str, pieces: &mut Pieces) {
        while !rest.is_empty() {
            if let Some(end) = self.hidden_until {
                let Some(at) = rest.find(end) else { return };
                rest = &rest[at + end.len()..];
                self.hidden_until = None;
            }
            let text;
            (text, rest) = rest.split_at(rest.find('<').unwrap_or(rest.len()));
            pieces.push_decoded(self.kind(), text);
            if let Some(comment) = rest.strip_prefix("<!--") {
                (rest, self.hidden_until) = (comment, Some("-->"));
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
        } else if HIDDEN.split(' ').any(|name| name == tag.name) && !tag.is_closing {
            self.hidden_until = Some(if tag.name == "script" { "</script>" } else { "</style>" });
        } else {
            // A lone capital is a type parameter.
            return is_among(tag.name, INLINE) && !matches!(tag.name, "A" | "B" | "I" | "S" | "U");
        }
        true
    }
}
