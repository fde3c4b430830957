use std::sync::Arc;

use jiff::Timestamp;

use crate::{Neighbour, Report};

/// What to search for.
///
/// A query holds surface text, and each retriever analyses it as its own index was analysed. So
/// one query serves systems that stem, lemmatize or do neither.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    /// The report asked about, for methods that read its structure.
    pub report: Arc<Report>,
    /// When it was asked. `None` means now.
    pub time: Option<Timestamp>,
    /// The weighted text to search for.
    pub clauses: Vec<Clause>,
    /// Words that may stand in for words of the clauses.
    pub groups: Vec<Group>,
}

/// A piece of a query. Each occurrence of a term in `text` counts `weight` times.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// The part of the query that it belongs to, such as [`Report::TITLE`].
    pub field: String,
    /// The text, not yet analysed.
    pub text: String,
    /// Its weight.
    pub weight: f32,
}

/// A word of the query and its alternatives.
///
/// A bag-of-words retriever searches each alternative with its score as its weight. `word` itself
/// is searched through the clause that holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The query's own word.
    pub word: String,
    /// The words that may replace it.
    pub alternatives: Vec<Neighbour>,
}

impl Query {
    /// A query for a report's title and body, asked when the report was filed.
    pub fn new(report: impl Into<Arc<Report>>) -> Self {
        let report = report.into();
        let clauses = [(Report::TITLE, &report.title), (Report::BODY, &report.body)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(field, text)| Clause::new(field, text, 1.0))
            .collect();
        Self { time: report.created, clauses, groups: Vec::new(), report }
    }

    /// The same report and time with other text to search for.
    #[must_use]
    pub fn with_clauses(&self, clauses: impl IntoIterator<Item = Clause>) -> Self {
        Self {
            report: Arc::clone(&self.report),
            time: self.time,
            clauses: clauses.into_iter().collect(),
            groups: Vec::new(),
        }
    }
}

impl Clause {
    /// A clause.
    pub fn new(field: impl Into<String>, text: impl Into<String>, weight: f32) -> Self {
        Self { field: field.into(), text: text.into(), weight }
    }
}

/// Text whose first line is the title.
impl From<&str> for Query {
    fn from(text: &str) -> Self {
        Self::new(Report::from_text(text))
    }
}

impl From<&Report> for Query {
    fn from(report: &Report) -> Self {
        Self::new(report.clone())
    }
}
