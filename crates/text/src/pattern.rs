//! Regular expressions that are compiled on first use, so that a short run pays for few of them.

use std::sync::OnceLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// A pattern whose classes (`\w`, `\s`, `\b`) are ASCII and whose spaces are written `\x20`.
pub(crate) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(crate) const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl std::ops::Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let built =
                RegexBuilder::new(self.source).unicode(false).ignore_whitespace(true).build();
            built.expect("the tests compile every pattern")
        })
    }
}

/// What a named group matched in `text`.
pub(crate) fn group<'a>(text: &'a str, captures: &Captures, name: &str) -> Option<&'a str> {
    text.get(captures.name(name)?.range())
}
