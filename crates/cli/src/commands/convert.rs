use std::path::PathBuf;

use anyhow::Result;
use bugsift::repo::{LinkOptions, Repository, link_fixes};
use clap::Args;

use crate::console::Console;
use crate::input::{Globs, Reading};

#[derive(Args)]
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
        let mut set = self.reading.options(console).load(&self.files)?;
        console.warn(&set.summary.warnings);
        console.note(&set.summary);
        if let Some(repository) = repository {
            let mut options =
                LinkOptions { filter: self.globs.filter()?, ..LinkOptions::default() };
            options.revision = self.rev.unwrap_or(options.revision);
            let links = link_fixes(&repository, &mut set.reports, &options, &console.progress())?;
            console.note(format_args!(
                "{} with fixed files; fixes: {} given, {} by pull request, {} by commit message, {} not found",
                links.labelled, links.given, links.by_pull_request, links.by_message, links.unlinked
            ));
            let problems = [
                (links.unknown_commits, "commits that the reports name are not in the clone"),
                (links.unresolved_files, "fixed files that the reports name are not in the tree"),
            ];
            console.warn(
                problems
                    .iter()
                    .filter(|(count, _)| *count > 0)
                    .map(|(count, what)| format!("{count} {what}")),
            );
        }
        console.json_lines(&set.reports)
    }
}
