use std::fmt;

use serde::Serialize;

/// What reading found and left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The reports read.
    pub reports: u64,
    /// Those of them with neither title nor body. They are kept, since links may point to them.
    pub blank: u64,
    /// Those of them that had no id, and were named after their file.
    pub named_after_file: u64,
    /// Pull requests and merge requests left out.
    pub pull_requests: u64,
    /// Other records left out as not being reports, such as tag wikis and totals rows.
    pub skipped: u64,
    /// Repeats of a report that were merged into it.
    pub merged: u64,
    /// What the user should know, a line each, safe to print. Whatever was left out has one.
    pub warnings: Vec<String>,
}

impl Summary {
    /// Adds the counts and warnings of another file.
    pub fn add(&mut self, other: &Self) {
        self.reports += other.reports;
        self.blank += other.blank;
        self.named_after_file += other.named_after_file;
        self.pull_requests += other.pull_requests;
        self.skipped += other.skipped;
        self.merged += other.merged;
        self.warnings.extend_from_slice(&other.warnings);
    }
}

/// The counts, on one line.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.reports, "report"))?;
        let details = [
            (self.blank, "report", "without text"),
            (self.merged, "repeat", "merged"),
            (self.pull_requests, "pull request", "skipped"),
            (self.skipped, "other record", "skipped"),
        ];
        for (count, noun, fate) in details.into_iter().filter(|detail| detail.0 > 0) {
            write!(f, ", {} {fate}", counted(count, noun))?;
        }
        Ok(())
    }
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What a reader notices in one file, besides its reports.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    pub(crate) summary: Summary,
    /// How many records the tracker says that the whole search has.
    pub(crate) total: u64,
    /// Duplicate links that stand apart from their reports: the duplicate, then its target.
    pub(crate) links: Vec<(String, String)>,
    /// Each kind of remark, with its first line and its count.
    remarks: Vec<(&'static str, u64, u64)>,
}

impl Notes {
    /// Records a warning that is given once however often it applies.
    pub(crate) fn remark(&mut self, line: u64, message: &'static str) {
        match self.remarks.iter_mut().find(|remark| remark.0 == message) {
            Some(remark) => remark.2 += 1,
            None => self.remarks.push((message, line, 1)),
        }
    }

    pub(crate) fn skip(&mut self, line: u64, message: &'static str) {
        self.summary.skipped += 1;
        self.remark(line, message);
    }

    pub(crate) fn skip_pull_request(&mut self, line: u64) {
        self.summary.pull_requests += 1;
        self.remark(line, "skipped a pull request");
    }

    pub(crate) fn warn(&mut self, message: impl Into<String>) {
        self.summary.warnings.push(message.into());
    }

    /// Completes the warnings, each with the file's `name`.
    pub(crate) fn close(&mut self, name: &str) {
        let remarks = self.remarks.drain(..).map(|(message, line, count)| match count {
            1 => format!("{name}, line {line}: {message}"),
            _ => format!("{name}, line {line}: {message} ({count} in all)"),
        });
        let warnings = self.summary.warnings.iter().map(|message| format!("{name}: {message}"));
        self.summary.warnings =
            remarks.chain(warnings).map(|line| bugsift_core::terminal_text(&line).into()).collect();
    }
}
