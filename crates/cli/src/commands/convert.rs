use std::path::PathBuf;

use anyhow::Result;
use bugsift::repo::{LinkOptions, LinkSummary, Repository, link_fixes};
use clap::Args;

use crate::console::Console;
use crate::input::{Globs, Reading};

#[derive(Args)]
#[command(group = Globs::need_repo())]
pub(crate) struct Convert {
    /// Tracker exports, dumps or benchmark files, gzipped or not; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Label each report with the commit and the files that fixed it in this clone
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
    /// Look for fixes among the ancestors of this revision [default: HEAD]
    #[arg(long, requires = "repo")]
    rev: Option<String>,
    #[command(flatten)]
    globs: Globs,
    #[command(flatten)]
    reading: Reading,
}

impl Convert {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let repository = self.repo.map(Repository::open).transpose()?;
        let reports = self.reading.options(console).merge(&self.files)?;
        console.warn(&reports.summary().warnings);
        console.note(reports.summary());
        let Some(repository) = repository else {
            let mut outcome = Ok(());
            console.json_lines(
                reports.map_while(|it| it.map_err(|error| outcome = Err(error)).ok()),
            )?;
            return Ok(outcome?);
        };
        let mut reports: Vec<_> = reports.collect::<Result<_, _>>()?;
        let mut options = LinkOptions { filter: self.globs.filter()?, ..LinkOptions::default() };
        options.revision = self.rev.unwrap_or(options.revision);
        describe(&link_fixes(&repository, &mut reports, &options, &console.progress())?, console);
        console.json_lines(&reports)
    }
}

fn describe(links: &LinkSummary, console: &Console) {
    console.note(format_args!(
        "{} with fixed files; fixes: {} given, {} by pull request, {} by commit message, {} not found",
        links.labelled, links.given, links.by_pull_request, links.by_message, links.unlinked
    ));
    let problems = [
        (links.unknown_commits, "commits that the reports name are not in the clone"),
        (links.unresolved_files, "fixed files that the reports name are not in the tree"),
    ];
    let problems = problems.iter().filter(|(count, _)| *count > 0);
    console.warn(problems.map(|(count, what)| format!("{count} {what}")));
}
