use std::fmt;
use std::str::FromStr;

use bugsift_core::Error;

/// A kind of report file. It parses from and prints as its `--format` name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// bugsift's JSON Lines, or other JSON objects with recognisable keys.
    Native,
    /// GitHub issues from `gh`, REST, GraphQL or an event payload.
    GitHub,
    /// GitLab issues as CSV, from REST or from a webhook.
    GitLab,
    /// Jira issues as CSV, XML or from REST.
    Jira,
    /// Bugzilla bugs as CSV, XML or from REST.
    Bugzilla,
    /// A Stack Exchange dump's `Posts.xml` or `PostLinks.xml`.
    StackExchange,
    /// BugLocator's XML.
    BugLocator,
    /// SWE-bench instances.
    SweBench,
    /// A table separated by commas, semicolons or tabs.
    Csv,
    /// A table separated by tabs.
    Tsv,
    /// An Excel workbook. Reading one needs the `xlsx` feature.
    Xlsx,
    /// Plain text or Markdown: one report, or in a corpus one sentence a line.
    Text,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Native,
        Self::GitHub,
        Self::GitLab,
        Self::Jira,
        Self::Bugzilla,
        Self::StackExchange,
        Self::BugLocator,
        Self::SweBench,
        Self::Csv,
        Self::Tsv,
        Self::Xlsx,
        Self::Text,
    ];

    /// Its name for `--format`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "jsonl",
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
            Self::Jira => "jira",
            Self::Bugzilla => "bugzilla",
            Self::StackExchange => "stackexchange",
            Self::BugLocator => "buglocator",
            Self::SweBench => "swebench",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Xlsx => "xlsx",
            Self::Text => "text",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let name = name.to_ascii_lowercase().replace('-', "");
        let name = match name.as_str() {
            "native" | "json" => "jsonl",
            "markdown" | "md" | "txt" => "text",
            name => name,
        };
        Self::ALL.iter().copied().find(|format| format.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            Error::parameter("--format", format!("must be one of {}", names.join(", ")))
        })
    }
}
