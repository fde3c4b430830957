use std::borrow::Cow;

use crate::Report;

/// Named fields of text under one id: what an index takes.
///
/// ```
/// let page = bugsift_core::Document::new("intro").field("title", "Welcome").field("body", "…");
/// assert_eq!(page.fields().count(), 2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document<'a> {
    id: Cow<'a, str>,
    fields: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Document<'a> {
    /// A document with no text yet.
    pub fn new(id: impl Into<Cow<'a, str>>) -> Self {
        Self { id: id.into(), fields: Vec::new() }
    }

    /// Adds text to a field. A field may be given several times.
    #[must_use]
    pub fn field(mut self, name: &'a str, text: impl Into<Cow<'a, str>>) -> Self {
        self.fields.push((name, text.into()));
        self
    }

    /// The id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Each field's name and text, in the order given.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        self.fields.iter().map(|(name, text)| (*name, text.as_ref()))
    }
}

/// A report's title and body.
impl<'a> From<&'a Report> for Document<'a> {
    fn from(report: &'a Report) -> Self {
        Self::new(&report.id).field(Report::TITLE, &report.title).field(Report::BODY, &report.body)
    }
}
