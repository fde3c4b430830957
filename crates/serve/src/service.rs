//! What there is to ask about, whichever protocol asks.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use bugsift::dedup::Finder;
use bugsift::locate::{Located, Locator, LocatorBuilder, Warning};
use bugsift::store::View;
use bugsift::{Error, Neighbour, Progress, Report, Result, WordSimilarity, wordsim};
use parking_lot::Mutex;

use crate::derived::{Derived, on_one_thread};

/// The most results that one question may ask for.
pub(crate) const MOST_RESULTS: usize = 100;
pub(crate) const NO_REPOSITORY: &str = "the service was started without a repository (--repo)";
/// A store with fewer reports has too few words that occur five times, the usual least.
const FEW_REPORTS: usize = 1_000;
/// Learning time grows with the square of this.
const MOST_LEARNED_WORDS: usize = 30_000;

/// Reports, a repository and a word model, any of which may be missing.
#[derive(Default)]
pub struct Service {
    reports: Option<Reports>,
    locator: Option<Arc<Derived<Locator>>>,
    words: Words,
}

enum Reports {
    Open(Arc<Finder>),
    /// A store that others write, as it was last opened.
    Folder(PathBuf, Mutex<Arc<Finder>>),
}

enum Words {
    Given(Arc<dyn WordSimilarity>),
    Learned(Arc<Derived<wordsim::Model>>),
}

impl Default for Words {
    fn default() -> Self {
        Self::Learned(Derived::new(|view| on_one_thread(|| learn_words(view))))
    }
}

impl Service {
    /// A service with nothing to ask about yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finds duplicates among the reports of `finder`, and writes to it.
    #[must_use]
    pub fn with_finder(self, finder: impl Into<Arc<Finder>>) -> Self {
        Self { reports: Some(Reports::Open(finder.into())), ..self }
    }

    /// Only reads the store in `folder`, which another process may write. Each question sees every
    /// write that was acknowledged before it.
    pub fn with_store_reader(self, folder: impl Into<PathBuf>) -> Result<Self> {
        let folder = folder.into();
        let finder = Arc::new(Finder::open(&folder)?);
        Ok(Self { reports: Some(Reports::Folder(folder, finder.into())), ..self })
    }

    /// Locates bugs in a repository. The service's reports are added to its past reports.
    pub fn with_locator(self, builder: LocatorBuilder) -> Result<Self> {
        builder.clone().open()?;
        let open = move |view: Option<&View>| {
            let reports = view.map_or(Ok(Vec::new()), |view| view.reports()?.collect())?;
            let locator = builder.clone().reports(reports).open()?;
            locator.refresh().map(|_| locator)
        };
        Ok(Self { locator: Some(Derived::new(open)), ..self })
    }

    /// Looks words up in `model`. By default a model is learned from the reports, on first use.
    #[must_use]
    pub fn with_words(self, model: Arc<dyn WordSimilarity>) -> Self {
        Self { words: Words::Given(model), ..self }
    }

    /// Learns from the reports and indexes the repository now, so that no question has to wait.
    pub fn prepare(&self, progress: &Progress) -> Result<Vec<Warning>> {
        if self.has_reports() {
            self.finder()?.prepare(progress)?;
        }
        if self.has_repository() { self.locator()?.refresh() } else { Ok(Vec::new()) }
    }

    pub(crate) fn has_reports(&self) -> bool {
        self.reports.is_some()
    }

    pub(crate) fn is_ready_to_search(&self) -> bool {
        matches!(&self.reports, Some(Reports::Open(finder)) if finder.is_ready())
    }

    pub(crate) fn has_repository(&self) -> bool {
        self.locator.is_some()
    }

    pub(crate) fn has_words(&self) -> bool {
        self.has_reports() || matches!(self.words, Words::Given(_))
    }

    pub(crate) fn finder(&self) -> Result<Arc<Finder>> {
        match &self.reports {
            Some(Reports::Open(finder)) => Ok(finder.clone()),
            Some(Reports::Folder(folder, last)) => {
                let mut last = last.lock();
                if !last.store().is_current() {
                    *last = Arc::new(Finder::open(folder)?);
                }
                Ok(last.clone())
            }
            None => Err(Error::input("the service was started without a store (--store)")),
        }
    }

    pub(crate) fn locate(&self, report: &Report, top: usize, explain: bool) -> Result<Located> {
        let locator = self.locator()?;
        if explain { locator.explain(report, top) } else { locator.locate(report, top) }
    }

    pub(crate) fn similar_words(&self, word: &str, top: usize) -> Result<Vec<Neighbour>> {
        match &self.words {
            Words::Given(model) => model.neighbours(word, top),
            Words::Learned(model) => model.get(self.view()?)?.neighbours(word, top),
        }
    }

    fn locator(&self) -> Result<Arc<Locator>> {
        self.locator.as_ref().ok_or_else(|| Error::input(NO_REPOSITORY))?.get(self.view()?)
    }

    fn view(&self) -> Result<Option<Arc<View>>> {
        self.has_reports().then(|| Ok(self.finder()?.store().view())).transpose()
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service")
            .field("has_reports", &self.has_reports())
            .field("has_repository", &self.has_repository())
            .finish_non_exhaustive()
    }
}

/// `top`, unless it is out of range.
pub(crate) fn checked_top(top: Option<usize>) -> Result<Option<usize>> {
    match top {
        Some(top) if !(1..=MOST_RESULTS).contains(&top) => {
            Err(Error::parameter("top", format!("{top} is not from 1 to {MOST_RESULTS}")))
        }
        _ => Ok(top),
    }
}

fn learn_words(view: Option<&View>) -> Result<wordsim::Model> {
    let mut settings = wordsim::Settings { max_words: MOST_LEARNED_WORDS, ..Default::default() };
    if view.is_none_or(|view| view.len() < FEW_REPORTS) {
        settings.min_count = 2;
    }
    let mut builder = wordsim::Builder::new(settings)?;
    if let Some(view) = view {
        view.reports()?.try_for_each(|report| builder.add_report(&report?))?;
    }
    builder.fit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_opens_its_store_again_only_after_a_write() {
        let folder = tempfile::tempdir().unwrap();
        let writer = Finder::open_for_writing(&folder).unwrap();
        let service = Service::new().with_store_reader(folder.path()).unwrap();
        let before = service.finder().unwrap();
        assert!(Arc::ptr_eq(&before, &service.finder().unwrap()));
        writer.put(&Report::new("1", "Crash", "")).unwrap();
        assert_eq!((before.len(), service.finder().unwrap().len()), (0, 1));
    }
}
