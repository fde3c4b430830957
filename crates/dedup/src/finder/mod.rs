//! A tracker's reports, kept up to date and searched.

mod baseline;
mod filter;
mod results;
mod scan;
mod search;
mod upkeep;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bugsift_core::{Error, Progress, Report, Result};
use bugsift_store::{Imported, Settings, Store, Written};
use bugsift_text::Pipeline;
use parking_lot::Mutex;

use self::baseline::Baseline;
pub use self::filter::Filter;
pub use self::results::{Duplicate, Found, Group, Member, Scan, Suspect};
pub use self::search::Search;
use self::upkeep::Upkeep;
use crate::Learned;
use crate::sketch::Sketcher;

/// An import compacts the store once it holds this many deleted or replaced reports, if those are
/// more than the live ones.
const TOLERATED_WASTE: usize = 1_000;

/// Finds duplicates among a tracker's reports. All methods take `&self`: share it between threads.
///
/// Searches go on during writes, and see every write that has returned. As reports come in, it
/// learns from them again on a thread of its own.
pub struct Finder {
    store: Arc<Store>,
    upkeep: Upkeep,
    /// The last method other than the default that was asked for.
    baseline: Mutex<Option<Baseline>>,
}

impl Finder {
    /// A finder over `reports`, in memory. Of several with one id, the last counts.
    pub fn new(reports: impl IntoIterator<Item = Report>, progress: &Progress) -> Result<Self> {
        let finder = Self::unprepared(reports, progress)?;
        finder.upkeep.prepare(progress)?;
        Ok(finder)
    }

    /// As [`new`](Self::new), but what the default method needs is learned only if it is used.
    pub fn unprepared(
        reports: impl IntoIterator<Item = Report>,
        progress: &Progress,
    ) -> Result<Self> {
        let store = Store::in_memory(settings())?;
        store.import(reports.into_iter().map(Ok), progress)?;
        Self::over(store)
    }

    /// This finder with other settings for the default method, such as signals of your own.
    ///
    /// What it learns under them stays in memory, and a store's own model is left as it is.
    pub fn with_method(self, method: Learned) -> Result<Self> {
        Ok(Self { upkeep: Upkeep::new(self.store.clone(), method)?, ..self })
    }

    /// Opens the store in `folder` as it is now, for reading. A writer may have it open.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Self::over(Store::open(folder, settings())?)
    }

    /// Opens the store in `folder` as its only writer, making it if there is none.
    pub fn open_for_writing(folder: impl AsRef<Path>) -> Result<Self> {
        Self::over(Store::open_for_writing(folder, settings())?)
    }

    fn over(store: Store) -> Result<Self> {
        let store = Arc::new(store);
        let upkeep = Upkeep::new(store.clone(), Learned::default())?;
        Ok(Self { upkeep, store, baseline: Mutex::default() })
    }

    /// Adds a report or replaces the one with its id. On success it is on disk and searchable.
    pub fn put(&self, report: &Report) -> Result<Written> {
        if report.is_blank() {
            return Err(Error::input(format!(
                "the report {:?} has no title and no body",
                report.id
            )));
        }
        self.store.put(report).inspect(|_| self.upkeep.notice_write())
    }

    /// Deletes the report with this id, and says whether there was one.
    pub fn delete(&self, id: &str) -> Result<bool> {
        self.store.delete(id).inspect(|_| self.upkeep.notice_write())
    }

    /// Adds or replaces many reports, all or none, and then learns from them.
    pub fn import(
        &self,
        reports: impl IntoIterator<Item = Result<Report>>,
        progress: &Progress,
    ) -> Result<Imported> {
        let imported = self.store.import(reports, progress)?;
        let view = self.store.view();
        if view.index().documents_added() - view.len() > view.len().max(TOLERATED_WASTE) {
            self.store.compact(progress)?;
        }
        self.prepare(progress).map(|()| imported)
    }

    /// Writes the store anew, so that nothing of deleted or replaced reports stays on disk.
    pub fn compact(&self, progress: &Progress) -> Result<()> {
        self.store.compact(progress)?;
        self.prepare(progress)
    }

    /// Learns from the reports now if that is due, so that no search has to wait for it.
    pub fn prepare(&self, progress: &Progress) -> Result<()> {
        self.upkeep.prepare(progress)
    }

    /// As [`prepare`](Self::prepare), for a finder in memory that is made again and again.
    ///
    /// What is learned is kept in the file `cache`, and read from it while the reports are the same.
    /// Results do not depend on it. A file that is damaged or cannot be written only costs time.
    pub fn prepare_with_cache(&self, cache: impl AsRef<Path>, progress: &Progress) -> Result<()> {
        self.upkeep.prepare_with_cache(cache.as_ref(), progress)
    }

    /// Whether a search by the default method has nothing to learn or to set up first. The first
    /// one after a write has. It does not wait.
    pub fn is_ready(&self) -> bool {
        self.upkeep.is_ready()
    }

    /// The report with this id.
    pub fn get(&self, id: &str) -> Result<Option<Report>> {
        self.store.view().get(id)
    }

    /// Every report, oldest first. [`Store::view`] gives them one at a time.
    pub fn reports(&self) -> Result<Vec<Report>> {
        self.store.view().reports()?.collect()
    }

    /// The number of reports.
    pub fn len(&self) -> usize {
        self.store.view().len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The store that holds the reports.
    pub fn store(&self) -> &Store {
        &self.store
    }
}

impl fmt::Debug for Finder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finder").field("reports", &self.len()).finish_non_exhaustive()
    }
}

fn settings() -> Settings {
    let sketcher = Sketcher::new(Arc::new(Pipeline::default()));
    Settings { analyzer: None, sketcher: Some(Arc::new(sketcher)) }
}
