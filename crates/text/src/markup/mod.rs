//! Separates prose from code in the markup that trackers and forums use.
//!
//! ```
//! use bugsift_text::markup::{Kind, Markup};
//!
//! let post = "<p>Why is <code>a &lt; b</code> false?</p>";
//! let mut code = String::new();
//! Markup::detect(post).separate(post, &mut |kind, piece| {
//!     if kind == Kind::Code {
//!         code.push_str(piece);
//!     }
//! });
//! assert_eq!(code, "a < b");
//! ```

mod html;
mod jira;
mod markdown;

use bugsift_core::strip_terminal_codes;

/// A way of marking text up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Markup {
    /// None: everything is prose.
    Plain,
    /// HTML, as on Stack Exchange. Code is in `pre`, `code`, `tt`, `kbd` and `samp`.
    Html,
    /// CommonMark, with the HTML that it may hold. Code is fenced, indented or in backticks.
    Markdown,
    /// Jira's wiki markup. Code is in `{code}`, `{noformat}` and `{{…}}`.
    Jira,
}

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Natural language.
    Prose,
    /// Source code, commands or a program's output.
    Code,
}

impl Markup {
    /// The markup that `text` seems to use. Plain text counts as Markdown.
    pub fn detect(text: &str) -> Self {
        let is_fenced = text.contains("```");
        if !is_fenced && html::starts_with_block(text) {
            Self::Html
        } else if !is_fenced && jira::is_used_in(text) {
            Self::Jira
        } else {
            Self::Markdown
        }
    }

    /// Emits the prose and code of `text` in order, without tags, comments, link targets and colour
    /// codes, and with entities decoded. No word runs from one piece into the next.
    pub fn separate(self, text: &str, emit: &mut dyn FnMut(Kind, &str)) {
        let text = strip_terminal_codes(text);
        let mut pieces = Pieces { kind: Kind::Prose, text: String::new(), emit };
        match self {
            Self::Plain => pieces.push(Kind::Prose, &text),
            Self::Html => html::Reader::default().read(&text, &mut pieces),
            Self::Markdown => markdown::read(&text, &mut pieces),
            Self::Jira => jira::read(&text, &mut pieces),
        }
        pieces.flush();
    }
}

/// Joins neighbouring text of one kind.
struct Pieces<'a> {
    kind: Kind,
    text: String,
    emit: &'a mut dyn FnMut(Kind, &str),
}

impl Pieces<'_> {
    fn push(&mut self, kind: Kind, text: &str) {
        if kind != self.kind && !text.is_empty() {
            self.flush();
            self.kind = kind;
        }
        self.text.push_str(text);
    }

    fn push_decoded(&mut self, kind: Kind, text: &str) {
        self.push(kind, &html_escape::decode_html_entities(text));
    }

    fn break_line(&mut self) {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn flush(&mut self) {
        if !self.text.trim().is_empty() {
            (self.emit)(self.kind, self.text.trim());
        }
        self.text.clear();
    }
}
