use std::path::PathBuf;

use anyhow::Result;
use bugsift::dedup::Finder;
use bugsift::{Error, Report};
use clap::{ArgGroup, Args};

use crate::console::Console;
use crate::input::Reading;

#[derive(Args)]
#[command(group = ArgGroup::new("work").required(true).multiple(true))]
pub(crate) struct Import {
    /// Report files in any format; a report replaces the stored one with its id
    #[arg(value_name = "FILE", group = "work")]
    files: Vec<PathBuf>,
    /// The store's folder, which is made if there is none
    #[arg(long, value_name = "DIR")]
    store: PathBuf,
    /// Delete the report with this id
    #[arg(long, value_name = "ID", group = "work")]
    delete: Vec<String>,
    /// Write the store anew, so that nothing of deleted or replaced reports stays on disk
    #[arg(long, group = "work")]
    compact: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Import {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        if self.files.is_empty() {
            self.reading.refuse_flags()?;
            // With nothing to add, a mistyped folder must not become a new store.
            Finder::open(&self.store)?;
        }
        // Every file is read to its end first, so a bad row leaves no trace, not even a new store.
        let reports = self.reading.options(console).merge(&self.files)?;
        console.warn(&reports.summary().warnings);
        let has_made_up_ids = reports.summary().named_after_file > 0;
        let finder = Finder::open_for_writing(&self.store)?;
        let checked = reports.map(|report| check_id(report?, has_made_up_ids, &finder));
        let imported = finder.import(checked, &console.progress())?;
        let mut deleted = 0;
        for id in &self.delete {
            if finder.delete(id)? {
                deleted += 1;
            } else {
                console.warn([format_args!("the store has no report `{id}` to delete")]);
            }
        }
        if self.compact {
            finder.compact(&console.progress())?;
        }
        console.lines([format_args!(
            "{} added, {} replaced, {} unchanged, {deleted} deleted; the store has {}",
            imported.added,
            imported.replaced,
            imported.unchanged,
            finder.len()
        )])
    }
}

/// Refuses to replace a stored report with another one that only happens to have its id.
fn check_id(report: Report, is_made_up: bool, finder: &Finder) -> Result<Report, Error> {
    let id = &report.id;
    let may_clash = is_made_up || report.repo.is_some();
    let Some(stored) = (if may_clash { finder.get(id)? } else { None }) else { return Ok(report) };
    if let (Some(old), Some(new)) = (&stored.repo, &report.repo)
        && !old.eq_ignore_ascii_case(new)
    {
        return Err(Error::input(format!(
            "the store's `{id}` is from {old}, not {new}; use another store, or if the project \
             moved, a new one"
        )));
    }
    if is_made_up && stored.title != report.title {
        return Err(Error::input(format!(
            "`{id}` would replace a different report, as ids were made from a file's name; rename \
             the file, or use --column id=HEADER"
        )));
    }
    Ok(report)
}
