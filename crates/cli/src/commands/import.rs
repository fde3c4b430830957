use std::path::PathBuf;

use anyhow::Result;
use bugsift::dedup::Finder;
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
        let reports = if self.files.is_empty() {
            // With nothing to add, a mistyped folder must not become a new store.
            Finder::open(&self.store).map(|_| Vec::new())?
        } else {
            self.reading.load(&self.files, console)?
        };
        let finder = Finder::open_for_writing(&self.store)?;
        let imported = finder.import(reports.into_iter().map(Ok), &console.progress())?;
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
