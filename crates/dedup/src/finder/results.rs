//! What a search and a scan give, as data and as Markdown.

use bugsift_core::{Contribution, Report, Timestamp, markdown_text};
use serde::Serialize;

/// Longer titles and words are cut in Markdown, so that one report cannot fill a comment.
const MOST_SHOWN_CHARS: usize = 200;

/// What a search found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Found {
    /// One for each bucket, best first.
    pub results: Vec<Duplicate>,
}

/// A bucket that the query may duplicate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Duplicate {
    /// The report that it is listed under. Its fields can be read directly, as in `result.id`.
    #[serde(flatten)]
    pub report: Member,
    /// Higher is closer. Scores compare within one search only.
    pub score: f32,
    /// The chance that a triager would mark the query a duplicate of it. Only the default method
    /// has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f32>,
    /// Whether it reaches the search's threshold, which by default is lower for `similar_text`.
    pub likely: bool,
    /// Whether it has nearly the same words as the query, or clearly says the same in others.
    pub similar_text: bool,
    /// The words that matched, weightiest first.
    pub words: Vec<String>,
    /// How many reports the bucket has.
    pub size: usize,
    /// The first twenty of its other reports.
    pub members: Vec<Member>,
    /// What adds to the score, if [`Search::explain`](crate::Search::explain) was set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Contribution>,
}

impl std::ops::Deref for Duplicate {
    type Target = Member;

    fn deref(&self) -> &Member {
        &self.report
    }
}

/// A report as results show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Member {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its page, as the tracker gave it. Check the scheme before making it a link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Its status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// When it was filed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
}

impl From<Report> for Member {
    fn from(Report { id, title, url, status, created, .. }: Report) -> Self {
        Self { id, title, url, status, created }
    }
}

/// What a scan found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scan {
    /// Surest first.
    pub groups: Vec<Group>,
}

/// A report and the later ones that likely duplicate it or each other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The earliest report.
    #[serde(flatten)]
    pub report: Member,
    /// The highest probability among `duplicates`.
    pub probability: f32,
    /// The others, oldest first.
    pub duplicates: Vec<Suspect>,
}

/// A report that likely duplicates an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suspect {
    /// The report.
    #[serde(flatten)]
    pub report: Member,
    /// The id of the earlier one, which is in the same group.
    pub like: String,
    /// The chance that a triager would mark it a duplicate of that one.
    pub probability: f32,
    /// Whether the two have nearly the same words, or clearly say the same in others.
    pub similar_text: bool,
}

impl Found {
    /// A list in Markdown. Reports' text is shown as text: it makes no markup, link or mention.
    pub fn to_markdown(&self) -> String {
        let has_probabilities = self.results.iter().all(|result| result.probability.is_some());
        let mut lines = Vec::new();
        if has_probabilities && !self.results.iter().any(|result| result.likely) {
            let nearest = if self.results.is_empty() { "" } else { " The nearest reports:\n" };
            lines.push(format!("No likely duplicate.{nearest}"));
        }
        for (number, result) in (1..).zip(&self.results) {
            let sureness = result.probability.map_or(format!("score {:.2}", result.score), percent);
            let note = likeness_note(result.similar_text);
            lines.push(format!("{number}. {} ({sureness}{note})", result.to_markdown()));
            if !result.words.is_empty() {
                let words: Vec<_> = result.words.iter().map(|word| shown(word)).collect();
                lines.push(format!("    - Matched: {}", words.join(", ")));
            }
            if !result.members.is_empty() {
                let mut links: Vec<_> = result.members.iter().map(Member::link).collect();
                let unlisted = result.size - 1 - links.len();
                links.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
                lines.push(format!("    - Same bucket: {}", links.join(", ")));
            }
        }
        lines.join("\n") + "\n"
    }
}

impl Scan {
    /// A list in Markdown. Reports' text is shown as text: it makes no markup, link or mention.
    pub fn to_markdown(&self) -> String {
        let mut lines =
            Vec::from_iter(self.groups.is_empty().then(|| "No likely duplicate.".into()));
        for group in &self.groups {
            lines.push(format!("- {}", group.report.to_markdown()));
            for Suspect { report, like, probability, similar_text } in &group.duplicates {
                let (report, sureness) = (report.to_markdown(), percent(*probability));
                let note = likeness_note(*similar_text);
                lines.push(format!("    - {report} (of {}: {sureness}{note})", shown(like)));
            }
        }
        lines.join("\n") + "\n"
    }
}

impl Member {
    fn to_markdown(&self) -> String {
        let title = Some(self.title.trim()).filter(|title| !title.is_empty()).map(shown);
        let status = self.status.as_deref().map(|status| format!("is {}", shown(status)));
        let parts: Vec<_> = [Some(self.link()), title, status].into_iter().flatten().collect();
        parts.join(" ")
    }

    /// The id, linked to the report's page if that is a plain web address.
    fn link(&self) -> String {
        let is_plain = |url: &&str| {
            (url.starts_with("https://") || url.starts_with("http://"))
                && url.chars().all(|c| c.is_alphanumeric() || "-._~:/?#@!$&'*+,;=%".contains(c))
        };
        match self.url.as_deref().filter(is_plain) {
            Some(url) => format!("[{}]({url})", shown(&self.id)),
            None => shown(&self.id),
        }
    }
}

fn shown(text: &str) -> String {
    match text.char_indices().nth(MOST_SHOWN_CHARS) {
        Some((end, _)) => markdown_text(&format!("{}…", &text[..end])),
        None => markdown_text(text),
    }
}

fn likeness_note(is_similar: bool) -> &'static str {
    if is_similar { ", similar text" } else { "" }
}

fn percent(probability: f32) -> String {
    format!("{:.0}%", 100.0 * probability)
}
