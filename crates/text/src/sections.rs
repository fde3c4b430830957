//! A report's text, sorted into prose, code and stack traces.

use bugsift_core::strip_terminal_codes;
use serde::Serialize;

use crate::markup::{Kind, Markup};
use crate::traces::{self, Trace};

/// The text of a report by kind, without its markup. Pieces are joined by line breaks.
///
/// ```
/// use bugsift_text::Sections;
///
/// let sections = Sections::of("Calling `load()` fails: TypeError: no path at load (io.js:3:9)");
/// assert_eq!(sections.prose, "Calling\nfails:");
/// assert_eq!(sections.code, "load()");
/// assert_eq!(sections.parsed_traces()[0].frames[0].file, Some("io.js"));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Sections {
    /// Natural language.
    pub prose: String,
    /// What is marked as code, apart from stack traces.
    pub code: String,
    /// The text of each stack trace, whether or not it was marked as code.
    pub traces: Vec<String>,
}

impl Sections {
    /// Sorts `text`, whose markup is [detected](Markup::detect).
    pub fn of(text: &str) -> Self {
        Self::with_markup(text, Markup::detect(text))
    }

    /// Sorts `text`, whose markup is known.
    pub fn with_markup(text: &str, markup: Markup) -> Self {
        let (mut prose, mut code, mut traces) = (String::new(), String::new(), Vec::new());
        let mut add = |kind, piece: &str| {
            let section = if kind == Kind::Prose { &mut prose } else { &mut code };
            if !section.is_empty() && !piece.is_empty() {
                section.push('\n');
            }
            section.push_str(piece);
        };
        // HTML escapes a trace. Other markup leaves it as printed, and reading would garble it.
        if markup == Markup::Html {
            markup.separate(text, &mut |kind, piece| {
                add(kind, cut_traces(piece, &mut traces).trim());
            });
        } else {
            markup.separate(&cut_traces(&strip_terminal_codes(text), &mut traces), &mut add);
        }
        Self { prose, code, traces }
    }

    /// The frames and exceptions of [`traces`](Self::traces). Spans count from each trace's start.
    pub fn parsed_traces(&self) -> Vec<Trace<'_>> {
        self.traces.iter().flat_map(|trace| traces::parse(trace)).collect()
    }
}

/// Moves the traces of `text` to `found` and returns the rest.
fn cut_traces(text: &str, found: &mut Vec<String>) -> String {
    let (mut rest, mut at) = (String::new(), 0);
    for Trace { span, .. } in traces::parse(text) {
        rest.extend([&text[at..span.start], " "]);
        at = span.end;
        found.push(text[span].to_owned());
    }
    rest + &text[at..]
}
