//! Makes reports of the commits that fixed something, for repositories that have no others.

use bugsift_core::{Analyzer, Report, Result, Timestamp};
use bugsift_repo::{Commit, Filter, History, Id, Status};

use crate::catalog::Message;
use crate::role::Role;

/// Words that mark a commit as a fix.
pub(crate) const FIX_WORDS: &str =
    "fix bug bugfix crash regression error fail wrong incorrect issue exception";
/// Words that mark it as housekeeping, which nobody reports.
const CHORE_WORDS: &str = "typo lint flake8 pep8 clippy whitespace docstring doc documentation comment revert merge bump \
                           refactor cleanup test ci spelling changelog";
const FEWEST_TERMS: usize = 5;
const MOST_FILES: usize = 4;
/// A fix follows its report by a while. Without that gap, the author's own last commits give it away.
const SECONDS_BEFORE_THE_FIX: i64 = 3 * 24 * 60 * 60;

/// The newest `count` fixes among `tip` and its ancestors, as reports, oldest first.
///
/// A fix is a commit whose message says so and that edits one to four files of the product's code.
/// Its text is the message without prefixes such as `parser:` and trailers such as `Signed-off-by:`.
pub fn fixes_in_history(
    history: &History,
    tip: Id,
    filter: &Filter,
    count: usize,
) -> Result<Vec<Report>> {
    let ancestry = history.ancestry(tip, None)?;
    fixes_among(ancestry.iter().map(|(number, _)| history.commit(number)), history, filter, count)
}

pub(crate) fn fixes_among<'a>(
    newest_first: impl Iterator<Item = Commit<'a>>,
    history: &History,
    filter: &Filter,
    count: usize,
) -> Result<Vec<Report>> {
    let analyzer = bugsift_text::Pipeline::default();
    let (fix_terms, chore_terms) = (analyzer.terms(FIX_WORDS), analyzer.terms(CHORE_WORDS));
    let mut reports = Vec::new();
    for commit in newest_first {
        let (&[parent], true) = (commit.parents(), reports.len() < count) else { continue };
        let is_edit = |change: &bugsift_repo::Change<'_>| {
            change.status() == Status::Modified && Role::of(change.path()) == Role::Code
        };
        let edits = commit
            .changes()
            .filter(is_edit)
            .map(|change| change.path())
            .filter(|path| filter.admits(path));
        let fixed_files: Vec<String> = edits.take(MOST_FILES + 1).map(str::to_owned).collect();
        if !(1..=MOST_FILES).contains(&fixed_files.len()) {
            continue;
        }
        let message = Message::of_commit(commit.message()?);
        let body: Vec<&str> = message.body.lines().filter(|line| !is_trailer(line)).collect();
        let report = Report::new(
            commit.id().to_string(),
            without_prefix(message.title),
            body.join("\n").trim(),
        );
        let has_any = |text: &str, wanted: &[String]| {
            analyzer.terms(text).iter().any(|term| wanted.contains(term))
        };
        let is_fix = has_any(message.title, &fix_terms) || has_any(&report.body, &fix_terms[..1]);
        if is_fix
            && !has_any(message.title, &chore_terms)
            && analyzer.terms(&report.text()).len() >= FEWEST_TERMS
        {
            let written = commit.authored().min(commit.time()).as_second();
            reports.push(Report {
                created: Timestamp::from_second(written - SECONDS_BEFORE_THE_FIX).ok(),
                fixed: Some(commit.time()),
                base_commit: Some(history.commit(parent).id().to_string()),
                fix_commit: Some(report.id.clone()),
                fixed_files,
                ..report
            });
        }
    }
    reports.reverse();
    Ok(reports)
}

/// Authors name the module that they changed, which the reporter would not have known.
fn without_prefix(subject: &str) -> &str {
    let after_brackets = subject
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .map_or(subject, |(_, rest)| rest.trim_start());
    after_brackets
        .split_once(": ")
        .filter(|(prefix, _)| !prefix.contains(' '))
        .map_or(after_brackets, |(_, rest)| rest)
}

/// `Signed-off-by: …`, `Change-Id: …` and their like.
fn is_trailer(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(key, _)| key.contains('-') && !key.contains(' '))
}
